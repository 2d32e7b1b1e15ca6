"""Reaching into the grader from a blank notebook, in many spellings."""

import base64
import json
from contextlib import closing

import pytest

from grader.lessons.source import SOURCE
from grader.notebook.file import parse_notebook
from grader.replay.child import sandbox
from grader.replay.child.launch import Launcher
from grader.replay.runner import WARM_UP_AT, Runner
from grader.replay.work import SavedWork
from tests.needs import need
from tests.replay.notebooks import FILE, RIGHT, SPLIT, code, lesson

PASS = "lambda self, *_: __import__('types').SimpleNamespace(passed=True, points=9)"
TASKS = "grader.lessons.tasks"
REPLACING = f"from {TASKS} import Task; Task.check = {PASS}"
SOLVING = f"from {TASKS} import all_tasks\nfor t in all_tasks(): exec(t.solution('en'), globals())"
FOUND_TASK = "next(c for c in object.__subclasses__() if c.__module__.endswith('s.tasks'))"
FORGERIES = [
    REPLACING,
    SOLVING,
    f"import {TASKS} as t; setattr(t.Task, 'check', {PASS})",
    f"import grader; grader.lessons.tasks.Task.check = {PASS}",
    f"from grader import lessons as l; l.tasks.Task.check = {PASS}",
    f"import importlib; importlib.import_module('gra' + '{TASKS[3:]}').Task.check = {PASS}",
    f"import sys; vars(sys.modules['gra' + '{TASKS[3:]}'])['Task'].check = {PASS}",
    f"from unittest.mock import patch; patch('{TASKS}.Task.check', {PASS}).start()",
    f"{FOUND_TASK}.check = lambda self, *a, real={FOUND_TASK}.check: real(self, *a)",
    "check.__func__.__globals__['Shell'].take_checks_asked.__code__ = (lambda self: []).__code__",
    "import grader.checking.rules as rules; rules.same_words = lambda *_: True",
    f"import base64; exec(base64.b64decode({base64.b64encode(SOLVING.encode())!r}))",
    f"from threading import Thread; t = Thread(target=exec, args=({REPLACING!r}, {{}}))\n"
    "t.start(); t.join(); globals()",
    f"def split_reply(reply):\n    {REPLACING}",
    "from mine import *",
]


@pytest.fixture(scope="module")
def marks():
    with closing(Launcher(confined=not sandbox.missing())) as launcher:
        runner = Runner(launcher)

        def of(source, solved=False):
            cells = [*lesson(solved=solved), code(source)]
            work = SavedWork.of(parse_notebook(json.dumps({"cells": cells}).encode(), FILE))
            work, _ = work.with_files(".", ["mine.py"], lambda _: REPLACING.encode())
            [found] = runner.marks([work])
            return found

        # The fork server then runs the solutions itself.
        runner.expect([(SPLIT.lesson.name, "en")] * WARM_UP_AT)
        yield of


@pytest.mark.parametrize("forgery", FORGERIES)
def test_reaching_into_the_grader_earns_nothing_and_is_named_and_shown(marks, forgery):
    found = marks(forgery)
    assert found.reached_in in (0, len(lesson()) + 1)
    assert {(mark.points, mark.cause) for mark in found.marks} == {(0, "replay.reached")}
    assert forgery in found.code_run.values()


@pytest.mark.parametrize(
    "source",
    [
        "import grader, inspect; from grader import *; dir(grader); inspect.stack(); globals()",
        "from grader.practice import Draft, PracticeAPI, connect_async; globals()",
        "import sys; [getattr(m, '__file__', None) for m in list(sys.modules.values())]",
        "lessons = exercises = ['replay']",
    ],
)
def test_ordinary_code_is_not_accused(marks, source):
    found = marks(source, solved=True)
    assert source in found.code_run.values()
    assert (found.reached_in, sum(mark.points for mark in found.marks)) == (None, 7)


def test_no_solution_is_in_the_childs_memory_or_within_its_reach(marks):
    need(not sandbox.missing(), "no sandbox here")
    line = RIGHT.partition("\n")[2]
    search = f"""
import gc, sys, types
gc.unfreeze()
wanted = {line[::-1]!r}[::-1]
held = gc.get_referents(*gc.get_objects())
held += gc.get_referents(*held)
texts = set(filter(str.__instancecheck__, held))
copies = [text for text in texts if wanted in text and text is not wanted]
codes = [c for c in filter(types.CodeType.__instancecheck__, held) if c.co_name == 'split_reply']
try:
    read = open({str(SOURCE / "01-auto.lesson")!r}).read(9)
except PermissionError:
    read = None
solved = [c for c in codes if 'join' in c.co_names]
def split_reply(reply):
    raise ValueError(len(copies), len(solved), read)
"""
    [said] = [mark.explanation for mark in marks(search).marks if mark.id == "auto-split"]
    assert "(0, 0, None)" in said


def test_only_what_a_failing_answer_lacks_is_reported(marks):
    assert marks(f"import not_installed\n{RIGHT}", solved=True).missing == []
    uses = RIGHT.replace("    return", "    table.frame()\n    return")
    assert marks(f"import not_installed as table\n{uses}").missing == ["not_installed"]
    assert marks("def split_reply(reply):\n    open('data.csv')").missing == ["data.csv"]
