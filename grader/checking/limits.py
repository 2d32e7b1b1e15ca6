"""Runs a learner's code so that it always ends, without signals, sockets or subprocesses.

The code runs in a thread whose executed lines are counted. At the limit that thread is parked for
good instead of being sent an exception, because a loop with a bare `except` would swallow one.
"""

import builtins
import getpass
import io
import linecache
import sys
import threading
import time
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from types import FrameType
from typing import Any, Literal

from grader.checking.verdict import Place
from grader.language import say

CASE_STEPS = 300_000
BACKSTOP_SECONDS = 10
"""For code that waits or computes without executing lines of its own. Steps decide the rest."""
KEPT_OUTPUT = 2_000
STEPS_PER_SLEEP = 200

Reason = Literal["steps", "requests", "clock"]


class InputNotAvailable(EOFError):
    pass


class _Printed(io.TextIOBase):
    encoding = "utf-8"
    kept = ""

    def write(self, text: str) -> int:
        if len(self.kept) < KEPT_OUTPUT:
            self.kept += text[: KEPT_OUTPUT - len(self.kept)]
        return len(text)


class LimitedRun:
    """One run of code whose globals are `namespace`."""

    def __init__(self, namespace: dict[str, Any], steps: int = CASE_STEPS) -> None:
        self.error: BaseException | None = None
        self.stopped_by: Reason | None = None
        self.stopped_at: Place | None = None
        self._namespace = namespace
        self._steps = self._steps_left = steps
        self._spent_on: Reason = "steps"
        self._printed = _Printed()
        self._ended = threading.Event()

    @property
    def printed(self) -> str:
        return self._printed.kept

    def run(self, work: Callable[[], object]) -> None:
        thread = threading.Thread(target=self._traced, args=(work,), daemon=True)
        with self._unattended(thread):
            thread.start()
            try:
                if not self._ended.wait(BACKSTOP_SECONDS):
                    self.stopped_by = self._spent_on = "clock"
            finally:
                self._steps_left = 0  # If it ever wakes, it parks on its next line.

    def charge_refused_request(self) -> None:
        """A loop that swallows the request limit's error gets only a few more tries."""
        self._spent_on = "requests"
        self._steps_left -= self._steps // 5

    def _traced(self, work: Callable[[], object]) -> None:
        sys.settrace(self._on_call)
        try:
            work()
        except BaseException as error:  # SystemExit is a result here too.
            self.error = error
        finally:
            sys.settrace(None)
            self._ended.set()

    def _on_call(self, frame: FrameType, event: str, arg: object) -> Any:
        return self._on_step if frame.f_globals is self._namespace else None

    def _on_step(self, frame: FrameType, event: str, arg: object) -> Any:
        self._steps_left -= 1
        if self._steps_left < 0 and event == "line":
            self.stopped_by = self._spent_on
            self.stopped_at = place_of(frame, frame.f_lineno)
            self._ended.set()
            threading.Event().wait()
        return self._on_step

    @contextmanager
    def _unattended(self, thread: threading.Thread) -> Iterator[None]:
        """Nobody is there to read, type or wait: keep prints, refuse input, skip sleeps."""
        real_sleep = time.sleep

        def sleep(seconds: float) -> None:
            if threading.current_thread() is thread:
                self._steps_left -= STEPS_PER_SLEEP
            else:
                real_sleep(seconds)

        def refuse_input(*args: object, **kwargs: object) -> str:
            raise InputNotAvailable(say("verdict.no-input"))

        with ExitStack() as stack:
            stack.enter_context(redirect_stdout(self._printed))
            stack.enter_context(redirect_stderr(self._printed))
            stack.enter_context(swapped(vars(time), "sleep", sleep))
            stack.enter_context(swapped(vars(builtins), "input", refuse_input))
            stack.enter_context(swapped(vars(getpass), "getpass", refuse_input))
            # `from time import sleep` binds whichever one was in place at the time.
            _rebind(self._namespace, real_sleep, sleep)
            stack.callback(_rebind, self._namespace, sleep, real_sleep)
            yield


def place_of(frame: FrameType, line: int) -> Place:
    code = frame.f_code
    return Place(code.co_name, line, linecache.getline(code.co_filename, line).strip()[:200])


@contextmanager
def swapped(names: MutableMapping[str, Any], name: str, value: object) -> Iterator[None]:
    original, names[name] = names[name], value
    try:
        yield
    finally:
        names[name] = original


def _rebind(namespace: dict[str, Any], old: object, new: object) -> None:
    namespace.update({name: new for name, value in list(namespace.items()) if value is old})
