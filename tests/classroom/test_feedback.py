"""What a feedback page and the instructor's panel show of one learner's work."""

import base64
import gzip
import re
from dataclasses import replace

import pytest
from markupsafe import Markup

from grader.checking.verdict import Status, Verdict
from grader.classroom.grades import MarkSummary
from grader.classroom.intake.items import FoundNotebook
from grader.classroom.outputs import pages
from grader.classroom.selection import ChosenNotebook
from grader.classroom.syllabus import Syllabus
from grader.language import Message
from grader.replay.marks import MAX_TEXT, Mark, NotebookMarks
from tests.classroom.room import grades

COURSE = Syllabus.of()
DOUBT = Message("replay.no-answer-cell", {"name": "<b>"})


def panel(*arguments):
    return gzip.decompress(base64.b64decode(pages.packed_details(*arguments))).decode()


@pytest.fixture(params=[pages.feedback, panel])
def shown(request):
    def text_of(exercise, answer, doubts=(), **ran):
        mark = Mark.of(exercise, Verdict(Status.FAILED, Message("rules.no-return")), answer)
        chosen = ChosenNotebook(
            FoundNotebook(("a.ipynb",), "", (), "en", False), "", [], True, False
        )
        won_nothing = NotebookMarks(marks=[mark], code_run={1: "in_a_duplicate = 1"})
        work = [(chosen, NotebookMarks(marks=[mark], **ran)), (chosen, won_nothing)]
        return Markup(request.param(grades("Ana", COURSE, doubts=doubts), work, COURSE)).striptags()

    return text_of


def test_a_widget_answer_is_shown_as_its_question_and_options(shown):
    text = shown("auto-first-block", '{"answer": "tool_use"}')
    assert "What is the type of reply.content[0]? ○ It is text" in text
    assert "◉ It is tool_use" in text
    assert shown("start-trust", '{"answer": ["code", "wording"]}').count("☑") == 2
    assert "◉" not in shown("any-enough", '{"chat": ["x"], "inbox": 1}')


def test_all_code_that_ran_has_its_cell_and_line_numbers(shown):
    answer, key = "\ndef split_reply(reply):\n    '\u2028'\n    pass", "sk-ant-" + "abcdefghijkl"
    code_run = {9: answer, 2: "x = '</pre><b>'", 11: "#" * MAX_TEXT}
    text = shown("auto-split", answer, code_run=code_run, modules={"<i>.py": f"a = 1\r\n{key!r}"})
    assert "2 def split_reply(reply): 3 ' ' 4 pass a.ipynb · Cell 9" in text
    assert "Cell 2 1 x = '</pre><b>' Cell 9 1 2 def" in text
    assert "The rest is in the file. <i>.py 1 a = 1 2 '•••'" in text
    assert text.endswith("in_a_duplicate = 1")


def test_a_doubt_is_shown(shown):
    assert "This total may be wrong. No cell defines <b>." in shown("auto-split", "", (DOUBT,))


def test_work_that_was_not_read_is_a_dash_and_no_part_of_the_average():
    ana = grades("Ana", COURSE, {"auto-split": MarkSummary(Status.PASSED, 2)})
    bo = replace(grades("Bo", COURSE, dict.fromkeys(COURSE.tasks, MarkSummary())), doubts=(DOUBT,))
    nothing = {"left_out": [], "notices": [], "numbers": None, "details": str, "live": False}
    report = "".join(pages.report([ana, bo], COURSE, **nothing))
    assert f"<b>2</b> of {COURSE.points} points on average" in report
    assert re.findall(r'<th class="total">(.*?)</th>', report) == ["2", "? –"]
    assert "Bo</button>: No cell defines <code>&lt;b&gt;</code>" in report
    assert f"– of {COURSE.points} points" in pages.feedback(bo, [], COURSE)
