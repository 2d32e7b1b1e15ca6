"""The five outcomes, beginners' slips, and checks that leave nothing behind."""

import builtins
import random
import sys
import time
from dataclasses import replace

import pytest

from grader.checking import limits
from grader.checking.code import check_code
from grader.checking.exercise import Case
from grader.checking.verdict import Status
from grader.language import LANGUAGES, speaking
from grader.lessons.tasks import task_named
from grader.practice import MODEL, PracticeAPI
from grader.practice.builders import user
from grader.replay.shell import Shell
from grader.views import render

TASK = task_named("start-words-only")
RIGHT = TASK.solution("en")
HEAD, BODY = RIGHT.split("\n", 1)
ASK = "client.messages.create(model=model, max_tokens=99, messages=[])"
LAZY = ASK.replace("[]", "turns()")
ENDLESS_VALIDATOR = (
    "class Answer(pydantic.BaseModel):",
    "  def model_post_init(self, context):",
    "    while True: pass",
)
PARSE = ASK.replace("create", "parse").replace(
    "[]", "[{'role': 'user', 'content': question}], output_format=Answer"
)


def namespace_of(*sources):
    shell = Shell()
    assert [shell.run(source) for source in sources] == [None] * len(sources)
    return shell.namespace


def doing(*lines):
    """The right answer, after these lines."""
    return "\n".join([HEAD, *(f"    {line}" for line in lines), BODY])


@pytest.mark.parametrize(
    ("source", "status", "key"),
    [
        (RIGHT, "passed", "passed"),
        (doing("import time; time.sleep(3600)", "print('x' * 10**7)"), "passed", "passed"),
        (TASK.starter("en"), "not_started", "not-started"),
        (TASK.starter("es"), "not_started", "not-started"),
        ("", "not_started", "not-defined"),
        (RIGHT.replace("return ", ""), "failed", "no-return"),
        (RIGHT.replace("words_only", "my_answer"), "failed", "renamed"),
        (RIGHT.replace("question, tools)", "question)"), "failed", "signature"),
        (RIGHT.replace("(client, model", "(model, client"), "failed", "signature"),
        (f"async {RIGHT}", "failed", "async"),
        ("words_only = 'none'", "failed", "not-a-function"),
        (doing("import anthropic; client = anthropic.Anthropic()"), "failed", "own-client"),
        (doing("import grader; client = grader.connect(live=True)"), "failed", "own-client"),
        (RIGHT.replace('"none"', '"required"'), "failed", "refused.required"),
        (RIGHT.replace('{"type": "none"}', '"required"'), "failed", "refused.required"),
        (RIGHT.replace('{"type": "none"}', '"none"'), "failed", "refused.choice-shape"),
        (RIGHT.replace('{"type": "none"}', "None"), "failed", "refused.choice-null"),
        (doing("helper()"), "crashed", "crashed.name"),
        (doing("input()"), "crashed", "no-input"),
        (doing("import sys; sys.exit()"), "crashed", "crashed.exit"),
        (doing("words_only(client, model, question, tools)"), "crashed", "recursion"),
        (doing("def f(): f()", "while 1:", "  try: f()", "  except: pass"), "crashed", "recursion"),
        (doing("1 / 0"), "crashed", "crashed.other"),
        (doing("while True: pass"), "timed_out", "steps"),
        (doing("import time", "while True: time.sleep(1)"), "timed_out", "steps"),
        (
            doing("while True:", "  try: 1 / 0", "  except BaseException: pass"),
            "timed_out",
            "steps",
        ),
        (doing("def turns():", "  while True: yield {}", LAZY), "timed_out", "steps"),
        (
            doing("import pydantic", *ENDLESS_VALIDATOR, PARSE),
            "timed_out",
            "steps",
        ),
        (doing("while True:", f"  try: {ASK}", "  except: pass"), "timed_out", "requests"),
    ],
)
def test_each_ending_gets_its_own_sentence(source, status, key):
    verdict = TASK.check(namespace_of(source))
    assert verdict.status == status
    assert verdict.message.key.endswith(f".{key}")
    for language in LANGUAGES:
        with speaking(language):
            shown = render.text("explanation", verdict=verdict)
        assert "Traceback" not in shown
        assert ".py" not in shown
        assert len(shown) < 1_000


def test_a_crash_points_at_the_learners_own_line():
    helper = "import json\ndef helper():\n    return json.loads('{')"
    place = TASK.check(namespace_of(helper, doing("helper()"))).place
    assert (place.function, place.line, place.code) == ("helper", 3, "return json.loads('{')")


def test_a_renamed_copy_beside_the_starter_is_pointed_out():
    verdict = TASK.check(namespace_of(TASK.starter("en"), RIGHT.replace("words_only", "mine")))
    assert [note.values["found"] for note in verdict.notes] == ["mine"]


@pytest.fixture
def short_backstop(monkeypatch):
    TASK.check(namespace_of(RIGHT))  # Loads the SDK.
    monkeypatch.setattr(limits, "CHECK_SECONDS", 0.2)


@pytest.mark.usefixtures("short_backstop")
def test_a_call_that_blocks_ends_the_whole_check():
    started = []

    def run(trial):
        started.append(trial)
        trial.call(None, None, None, None)

    exercise = replace(TASK.exercise, cases=(Case("course-model", run, points=1),) * 3)
    namespace = namespace_of("import queue", doing("queue.Queue().get()"))
    verdict = check_code(exercise, namespace, [])
    assert (verdict.message.key, len(started)) == ("verdict.timed-out.clock", 1)
    assert verdict.place.code == "queue.Queue().get()"


@pytest.mark.usefixtures("short_backstop")
def test_a_loop_in_the_learners_own_module_is_stopped_for_good(tmp_path):
    spin = "def spin():\n  global turns\n  while True:\n    try: turns += 1\n    except: pass"
    module = {"turns": 0}
    exec(compile(spin, str(tmp_path / "mine.py"), "exec"), module)
    namespace = namespace_of(doing("spin()"))
    namespace["spin"] = module["spin"]
    assert TASK.check(namespace).status is Status.TIMED_OUT
    turns = module["turns"]
    time.sleep(0.05)
    assert turns <= module["turns"] <= turns + 1


@pytest.mark.parametrize(
    ("setup", "change", "reading"),
    [
        ("log = []", "log.append(1)", "len(log)"),
        ("count = 0", "global count; count += 1", "count"),
        ("", "global fresh; fresh = 1", "'fresh' in globals()"),
        ("deep = {'a': [set()]}", "deep['a'][0].add(1)", "len(deep['a'][0])"),
        ("from collections import Counter; n = Counter(a=1)", "n['a'] += 1", "n['a']"),
        ("from collections import deque; log = deque()", "log.append(1)", "len(log)"),
        ("def note(log=[]): log.append(1)", "note()", "len(note.__defaults__[0])"),
        ("class Tally: n = 0", "Tally.n += 1", "Tally.n"),
        ("class Tally: n = 0\ntally = Tally()", "tally.n += 1", "tally.n"),
        (
            "def make(n):\n  def step():\n    nonlocal n; n += 1\n  return step\nstep = make(0)",
            "step()",
            "step.__closure__[0].cell_contents",
        ),
        ("import functools\n@functools.cache\ndef one(): pass", "one()", "one.cache_info()"),
        ("import random", "random.random()", "random.getstate()"),
    ],
)
def test_a_check_changes_nothing_in_the_notebook(setup, change, reading):
    namespace = namespace_of(setup, doing(change))
    before = eval(reading, namespace)
    assert TASK.check(namespace).passed
    assert eval(reading, namespace) == before


def test_the_same_answer_gets_the_same_verdict_whatever_ran_before():
    namespace = namespace_of("import random", doing("print(random.random())"))
    first = TASK.check(namespace)
    random.random()
    TASK.check(namespace_of(doing("tools[0].clear()", "while True: pass")))
    assert TASK.check(namespace) == first


def test_a_debugger_still_sees_inside_a_request_after_a_check():
    TASK.check(namespace_of(RIGHT))
    called, before = set(), sys.gettrace()
    sys.settrace(lambda frame, *_: called.add(frame.f_code.co_name))
    try:
        PracticeAPI().client().messages.count_tokens(model=MODEL, messages=[user("Hi")])
    finally:
        sys.settrace(before)
    assert "handle_request" in called


def test_a_stopped_check_gives_back_what_it_borrowed():
    def borrowed():
        return sys.stdout, sys.stderr, builtins.input, time.sleep, sys.breakpointhook

    before = borrowed()
    namespace = namespace_of("from time import sleep", doing("while True: sleep(1)"))
    assert TASK.check(namespace).status is Status.TIMED_OUT
    assert borrowed() == before
    assert namespace["sleep"] is time.sleep
