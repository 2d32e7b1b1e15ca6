"""Stands in for a kernel: runs cells under the limits, with nothing displayed and no shell."""

import inspect
import sys
import tokenize
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import Any
from unittest.mock import patch

import grader
from grader import practice
from grader.checking import crashes
from grader.checking.event_loop import EndlessWait, run_simulated
from grader.checking.limits import LimitedRun
from grader.checking.unattended import InputNotAvailable, swapped
from grader.checking.verdict import Place, Status, Verdict
from grader.language import Message
from grader.notebook.programs import (
    MAGICS_THAT_RUN_CODE,
    NOT_PYTHON,
    Statement,
    compile_cell,
    postpones_annotations,
)
from grader.practice import PracticeAPI

CELL_STEPS = 2_000_000
CELL_SECONDS = 60
"""By the clock, and so generous. A child process is stopped sooner, by the time that it used."""


class Shell:
    def __init__(self) -> None:
        self._module = ModuleType("__main__")
        self.namespace = vars(self._module)
        self.namespace |= {"check": self._check, "display": _ignore, "get_ipython": lambda: self}
        self.namespace |= {"exit": sys.exit, "quit": sys.exit}
        self.written_answers: dict[str, Any] = {}
        self._checks_asked: list[str] = []
        self._api = PracticeAPI()
        self._future = 0

    @contextmanager
    def active(self) -> Iterator[None]:
        views = dict.fromkeys(set(dir(grader)) - {"use_language", *dir(practice)}, _ignore)
        with ExitStack() as stack:
            stack.enter_context(patch.dict(vars(grader), views | {"check": self._check}))
            # Dataclasses and pydantic look their annotations up in the module that defines them.
            stack.enter_context(swapped(sys.modules, "__main__", self._module))
            yield

    def run(self, source: str, only: Collection[Statement] | None = None) -> Verdict | None:
        """Runs a cell, or `only` some of its statements. Returns what went wrong, if anything."""
        try:
            compile_cell(source)
        except NOT_PYTHON as error:
            return _not_python(error)
        run = LimitedRun(self.namespace, CELL_STEPS, CELL_SECONDS)
        with practice.only_practice(self._api):
            # All cells share a thread, as in a kernel: a database connection needs that.
            run.run(lambda: self._execute(source, only))
        if run.stopped_by:
            return crashes.ran_out(run.stopped_by, run.stopped_at)
        if isinstance(run.error, EndlessWait):
            return crashes.ran_out("waiting", None)
        if run.error is None:
            return None
        return crashes.crashed(run.error, crashes.learner_place(run.error, self.namespace))

    def take_checks_asked(self) -> list[str]:
        asked, self._checks_asked = self._checks_asked, []
        return list(dict.fromkeys(asked))

    # IPython turns magics and `!` lines into calls of these four.
    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "run" and line.strip().endswith(".py"):
            with tokenize.open(line.split()[-1]) as script:
                return self._execute(script.read())
        if name not in MAGICS_THAT_RUN_CODE:
            return None
        try:
            expression = compile(line, "<magic>", "eval")
        except SyntaxError:
            return self._execute(line)
        return eval(expression, self.namespace)

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name == "capture" and line.split():
            from IPython.utils.capture import capture_output

            with capture_output(display=False) as self.namespace[line.split()[-1]]:
                self._execute(body)
        elif name in MAGICS_THAT_RUN_CODE:
            self._execute(body)

    def system(self, command: str) -> None:
        pass

    def getoutput(self, command: str) -> list[str]:
        return []

    def _execute(self, source: str, only: Collection[Statement] | None = None) -> None:
        """Stops at an error, unless the learner's own kernel may have got past it."""
        places = {(each.node.lineno, each.node.col_offset) for each in only or ()}
        excused = None
        for statement in compile_cell(source, self._future):
            if (
                only is not None
                and (statement.node.lineno, statement.node.col_offset) not in places
            ):
                continue
            self._future |= postpones_annotations(statement.code)
            try:
                pending = eval(statement.code, self.namespace)
                if inspect.iscoroutine(pending):
                    run_simulated(pending)
            except Exception as error:
                if not (excused or _depends_on_the_computer(error, statement)):
                    raise
                excused = excused or error
        if excused:
            raise excused

    def _check(self, exercise: object, answer: Any = None, **_: object) -> None:
        self._checks_asked.append(str(exercise)[:80])
        if answer is not None:
            self.written_answers[str(exercise)] = answer


def _depends_on_the_computer(error: Exception, statement: Statement) -> bool:
    """Here nobody types, and the learner's packages, folders and variables may be missing."""
    is_variable = isinstance(error, KeyError) and "environ" in statement.code.co_names
    return is_variable or isinstance(error, InputNotAvailable | ImportError | OSError)


def _ignore(*args: object, **kwargs: object) -> None:
    pass


def _not_python(error: BaseException) -> Verdict:
    place = None
    if isinstance(error, SyntaxError) and error.lineno:
        place = Place("<cell>", error.lineno, (error.text or "").strip()[:200])
    reason = getattr(error, "msg", None) or type(error).__name__
    return Verdict(Status.CRASHED, Message("replay.not-python", {"reason": reason}), place=place)
