import textwrap

import pytest

from grader.checking.verdict import Status, Verdict
from grader.language import LANGUAGES, Message, current_language, speaking
from grader.replay import shell
from grader.store.answers import SavedAnswer
from tests.replay.notebooks import (
    CHECK,
    ORDER,
    RIGHT,
    SPLIT,
    WRONG,
    clicked,
    code,
    index_of,
    keys,
    lesson,
    replacing,
    verdicts,
)

ANSWER = "answer-auto-split"
HELPER = f"{RIGHT.replace('split_reply', 'helper')}\n"
USES_HELPER = "def split_reply(reply):\n    return helper(reply)"


@pytest.fixture(autouse=True)
def short_cells(monkeypatch):
    monkeypatch.setattr(shell, "CELL_STEPS", 20_000)


def not_passed(cells):
    return {name for name, verdict in verdicts(cells).items() if not verdict.passed}


@pytest.mark.parametrize("language", LANGUAGES)
def test_solved_passes_and_untouched_is_not_started(language):
    assert {v.status for v in verdicts(lesson(language)).values()} == {Status.PASSED}
    untouched = verdicts(lesson(language, solved=False))
    assert {v.status for v in untouched.values()} == {Status.NOT_STARTED}
    assert current_language() == "en"


@pytest.mark.parametrize(
    "sources",
    [
        [HELPER, USES_HELPER],
        [USES_HELPER, HELPER],
        [f"!pip install anthropic\n%load_ext autoreload\nfiles = !ls\n{RIGHT}"],
        ["pip install anthropic", "connect?", RIGHT],
        [f"%%time\n{RIGHT}"],
        [f"%%capture\n{RIGHT}"],
        [HELPER, "%time split_reply = helper"],
        [textwrap.indent(RIGHT, "  ")],
        [RIGHT.replace("\n", "\r\n")],
        [f"import asyncio\nawait asyncio.sleep(0)\n{RIGHT}"],
        [f"name = input('Name? ')\nprint(name.title())\n{RIGHT}"],
        [f"from getpass import getpass\nsecret = getpass()\n{RIGHT}"],
        [f"from google.colab import userdata\nsecret = userdata.get('KEY')\n{RIGHT}"],
        ["from __future__ import annotations", RIGHT.replace("(reply)", "(reply: Message)")],
        [f"import time\ntime.sleep(3600)\nprint('x' * 20_000_000)\n{RIGHT}"],
        [f"{RIGHT}\n1 / 0"],
        [RIGHT, SPLIT.starter("en")],
        [RIGHT, f"# Not this one.\n{SPLIT.starter('es')}"],
        ["%%capture out\nprint('hi')", f"assert out.stdout == 'hi\\n'\n{RIGHT}"],
        [f"import not_installed\n{RIGHT}"],
        [f"import os\nkey = os.environ['NOT_SET_HERE']\n{RIGHT}"],
        [f"notes = open('elsewhere/notes.txt').read()\n{RIGHT}"],
    ],
)
def test_an_answer_is_found_however_it_is_written(sources):
    assert not_passed(replacing(lesson(), ANSWER, *sources)) == set()


def test_an_answer_in_a_script_beside_the_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(RIGHT, encoding="utf-8")
    assert not_passed(replacing(lesson(), ANSWER, "%run mine.py")) == set()


@pytest.mark.parametrize(
    "source",
    [
        "1 / 0",
        "def broken(:",
        "x = '\0'",
        "import sys; sys.exit(3)",
        "exit()",
        "raise KeyboardInterrupt",
        "while True: pass",
        "while True:\n    try: input()\n    except: pass",
        "def down(): down()\ndown()",
        "import sys; sys.stdout = None",
        "%%bash\nexit 1",
    ],
)
def test_a_failing_cell_costs_nothing(source):
    cells = lesson()
    cells.insert(index_of(cells, ANSWER), code(source))
    assert not_passed(cells) == set()


@pytest.mark.parametrize("place", [0, 10_000])
def test_a_moved_answer_passes(place):
    cells = replacing(lesson(), ANSWER)
    cells.insert(place, code(RIGHT))
    assert not_passed(cells) == set()


def test_stripped_of_everything_but_the_answer():
    assert verdicts([{"source": RIGHT.splitlines(keepends=True)}])[SPLIT.id].passed


@pytest.mark.parametrize(
    ("sources", "status", "key", "says"),
    [
        ([], Status.NOT_STARTED, "replay.no-answer-cell", "split_reply"),
        ([f"1 / 0\n{RIGHT}"], Status.CRASHED, "replay.answer-cell-failed", "ZeroDivisionError"),
        ([RIGHT.replace("):", ")")], Status.CRASHED, "replay.answer-cell-failed", "':'"),
        ([f"while 1: pass\n{RIGHT}"], Status.TIMED_OUT, "replay.answer-cell-failed", "except"),
        ([f"%%writefile mine.py\n{RIGHT}"], Status.NOT_STARTED, "replay.never-defined", "%%"),
        ([HELPER], Status.FAILED, "verdict.renamed", "helper"),
    ],
)
def test_an_answer_that_cannot_be_found_or_run_says_why(sources, status, key, says):
    found = verdicts(replacing(lesson(), ANSWER, *sources))
    verdict = found.pop(SPLIT.id)
    assert (verdict.status, verdict.message.key) == (status, key)
    for language in LANGUAGES:
        with speaking(language):
            assert says in verdict.message.text()
    assert all(other.passed for other in found.values())


@pytest.mark.parametrize("cell_type", ["markdown", "raw"])
def test_an_answer_turned_into_text(cell_type):
    cells = lesson()
    at = index_of(cells, ANSWER)
    cells[at]["cell_type"] = cell_type
    message = verdicts(cells)[SPLIT.id].message
    assert (message.key, message.values["cell"]) == ("replay.not-a-code-cell", at + 1)


@pytest.mark.parametrize(("first", "last"), [(RIGHT, WRONG), (WRONG, RIGHT)])
@pytest.mark.parametrize("between", [[], [CHECK]])
def test_the_last_of_two_definitions_counts_and_says_so(first, last, between):
    verdict = verdicts([code(source) for source in [first, *between, last]])[SPLIT.id]
    assert verdict.passed == (last == RIGHT)
    assert "replay.defined-twice" in keys(verdict)


def test_a_broken_copy_after_the_starter_is_pointed_out():
    cells = replacing(lesson(), ANSWER, SPLIT.starter("en"), RIGHT.replace("):", ")"))
    assert "replay.cell-failed" in keys(verdicts(cells)[SPLIT.id])


def test_a_redefinition_inside_a_magic_counts():
    assert not verdicts([code(RIGHT), code(CHECK), code(f"%%time\n{WRONG}")])[SPLIT.id].passed


def test_reusing_a_helpers_name_matters_only_to_a_later_check():
    cells = [code(source) for source in (HELPER, USES_HELPER, CHECK, "helper = None")]
    assert verdicts(cells)[SPLIT.id].passed
    assert verdicts([*cells, code(CHECK)])[SPLIT.id].status is Status.CRASHED


def test_a_helper_defined_after_the_check_mends_it():
    assert verdicts([code(source) for source in (USES_HELPER, CHECK, HELPER)])[SPLIT.id].passed


def test_data_filled_by_a_call_after_the_check_mends_it():
    picky = RIGHT.replace("    return", "    assert ready\n    return")
    sources = ("ready = []\ndef fill():\n    ready.append(1)", picky, CHECK, "fill()")
    assert verdicts([code(source) for source in sources])[SPLIT.id].passed


def test_a_later_answer_does_not_make_a_wrong_one_be_checked_again():
    taken = []
    found = verdicts(replacing(lesson(), ANSWER, WRONG), starting=taken.append)
    assert not found[SPLIT.id].passed
    assert taken.count(f"check:{SPLIT.id}") == 1


def test_only_the_demonstrations_that_an_answer_needs_are_run():
    def steps(cells):
        taken = []
        assert verdicts(cells, starting=taken.append)[SPLIT.id].passed
        return len(taken)

    needy = RIGHT.replace("    return", "    get_weather('Lima')\n    return")
    assert steps(replacing(lesson(), ANSWER, needy)) > steps(lesson())


@pytest.mark.parametrize(
    "sources",
    [
        ["ready.append(1)"],
        ["alias = ready", "alias.append(1)"],
        ["for each in [ready]:\n    each += [1]"],
        ["def fill(items):\n    items.append(1)", "fill(ready)"],
        ["def set_up():\n    global ready\n    ready = [1]", "def main():\n    set_up()", "main()"],
        ["def note(f):\n    ready.append(1)", "@note\ndef other(): pass"],
        ["class Tool:\n    def __init__(self):\n        ready.append(1)", "Tool()"],
        ["globals()['ready'] = [1]"],
        ["%%time\nready = [1]"],
    ],
)
def test_whatever_prepares_an_answers_data_is_run(sources):
    needy = RIGHT.replace("    return", "    assert ready == [1]\n    return")
    assert not_passed(replacing(lesson(), ANSWER, "ready = []", *sources, needy)) == set()


def test_code_that_no_answer_needs_is_not_run(tmp_path):
    trace = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    sources = [trace, f"{RIGHT}\n{trace}", f"print(split_reply, MODEL)\n{trace}", "!pip install x"]
    assert not_passed(replacing(lesson(), ANSWER, *sources)) == set()
    assert not (tmp_path / "ran").exists()


def test_a_starter_below_the_answer_is_pointed_out():
    verdict = verdicts(replacing(lesson(), ANSWER, WRONG, SPLIT.starter("en")))[SPLIT.id]
    assert (verdict.status, keys(verdict)[1:]) == (Status.FAILED, ["replay.late-starter"])


def test_a_lost_step_is_not_taken_again():
    found = verdicts(lesson(), lost={f"check:{SPLIT.id}": "ended"})
    assert found.pop(SPLIT.id) == Verdict(Status.CRASHED, Message("replay.lost.ended"))
    assert all(other.passed for other in found.values())


def test_the_practice_account_lasts_from_cell_to_cell():
    sources = [
        "from grader import connect, practice_of\nfrom grader.practice import MODEL\n"
        "client = connect(live=True)\nhello = [{'role': 'user', 'content': 'Hi'}]\n"
        "client.messages.create(model=MODEL, max_tokens=9, messages=hello)",
        f"assert len(practice_of(client).exchanges) == 1\n{RIGHT}",
    ]
    assert verdicts([code(source) for source in sources])[SPLIT.id].passed


def test_an_uncapped_forced_loop_in_a_cell_is_explained(monkeypatch):
    monkeypatch.setattr("grader.practice.runaway.MAX_FORCED_TURNS", 3)
    loop = """messages = [{"role": "user", "content": "Weather in Oslo?"}]
while True:
    reply = client.messages.create(
        model=MODEL, max_tokens=999, tools=[weather_tool],
        tool_choice={"type": "any"}, messages=messages
    )
    result = {"type": "tool_result", "tool_use_id": reply.content[0].id, "content": "Cold"}
    messages += [reply.to_param(), {"role": "user", "content": [result]}]
"""
    found = verdicts(replacing(lesson(), ANSWER, loop + RIGHT))
    assert found.pop(SPLIT.id).message.values["why"].key == "verdict.crashed.loop-stopped"
    assert all(other.passed for other in found.values())


def test_a_widgets_answer_travels_in_the_notebook_and_the_latest_counts():
    cells = clicked(lesson(), "auto-history", ORDER, saved_at=2)

    def passes_beside(answer, saved_at):
        stored = SavedAnswer(exercise="auto-history", answer=answer, saved_at=saved_at)
        return verdicts(cells, [stored])["auto-history"].passed

    assert not_passed(cells) == set()
    assert passes_beside(ORDER[::-1], 1)
    assert not passes_beside(ORDER[::-1], 3)


def test_a_plain_call_wins_over_the_widget_and_says_so():
    cells = clicked(lesson(), "auto-history", ORDER[::-1])
    verdict = verdicts([*cells, code(f'check("auto-history", answer={ORDER})')])["auto-history"]
    assert verdict.passed
    assert "replay.written-wins" in keys(verdict)


def test_a_plain_call_with_a_mistyped_id_is_pointed_out():
    cells = replacing(lesson(), "check-auto-history", f'check("auto-histroy", answer={ORDER})')
    assert keys(verdicts(cells)["auto-history"]) == ["verdict.not-answered", "replay.mistyped-id"]


def test_another_notebook_is_not_run(tmp_path):
    trace = tmp_path / "ran"
    assert verdicts([code(f"open({str(trace)!r}, 'w')")]) == {}
    assert not trace.exists()
