"""Runs a learner's code so that it always ends, with no signal, socket or process.

Its lines are counted, so a busy machine changes no verdict. A thread, where there is one to be
had, adds only this: the check can give up on a call that blocks.
"""

import dis
import linecache
import math
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FrameType
from typing import Any, ClassVar, Literal

from grader.checking.stopping import PATIENCE, Stop, risk_of, stop
from grader.checking.unattended import Printed, unattended
from grader.checking.verdict import Place
from grader.checking.worker import Worker

CASE_STEPS = 300_000
CHECK_SECONDS = 4
"""For code that waits or computes without running lines of its own."""
STEPS_PER_SLEEP = 200
_TICK = 0.25
_SPARE_FRAMES = 50
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
_LIBRARIES = ("<", str(Path(dis.__file__).parent), str(Path(__file__).parents[1]))
_one_at_a_time = threading.RLock()  # A kernel can handle a click while a cell runs.

Reason = Literal["steps", "requests", "clock", "depth"]


class LimitedRun:
    """One run of code whose globals are `namespace`, with the threads that it starts."""

    current: ClassVar["LimitedRun | None"] = None

    def __init__(
        self, namespace: dict[str, Any], steps: int = CASE_STEPS, seconds: float | None = None
    ) -> None:
        self.seconds_left = CHECK_SECONDS if seconds is None else seconds
        self.error: BaseException | None = None
        self.stopped_by: Reason | None = None
        self.stopped_at: Place | None = None
        self.printed = Printed()
        self._namespace = namespace
        self._steps = self._steps_left = steps
        self._spent_on: Reason = "steps"
        self._stops = 0
        self._deadline = math.inf
        self._thread = threading.current_thread()
        self._ended = threading.Event()

    def run(self, work: Callable[[], object], worker: Worker | None = None) -> None:
        """In the worker's thread, or else in this one."""
        with _one_at_a_time, unattended(self._namespace, self.printed, self._skips_sleep):
            outer, LimitedRun.current = LimitedRun.current, self
            threads, trace = set(threading.enumerate()), threading.gettrace()
            threading.settrace(_on_call)
            try:
                if worker and worker.accepts(partial(self._traced, work)):
                    self._wait()
                else:
                    self._deadline = time.monotonic() + self.seconds_left
                    self._traced(work)
                    self.seconds_left = self._deadline - time.monotonic()
            except KeyboardInterrupt:
                self._give_up()
                raise
            finally:
                if worker and self.stopped_by:  # Its thread may be blocked, or still hold a lock.
                    worker.close()
                until = time.monotonic() + 2 * _TICK
                for thread in set(threading.enumerate()) - threads if self.stopped_by else ():
                    with suppress(RuntimeError):  # It is about to start, or is not Python's.
                        thread.join(max(0, until - time.monotonic()))
                threading.settrace(trace)
                LimitedRun.current = outer

    def charge_refused_request(self) -> None:
        """A loop that swallows the request limit's error gets only a few more tries."""
        self._spent_on = "requests"
        self._steps_left = max(self._steps_left - self._steps // 5, min(self._steps_left, 0))

    def stop_if_overdue(self) -> None:
        """For a signal's handler, where no thread can give up on a call that runs no lines."""
        if time.monotonic() > self._deadline + 4 * _TICK and not self._ended.is_set():
            self._give_up()
            raise Stop

    def _wait(self) -> None:
        while self.seconds_left > 0:
            before = time.process_time()
            ended = self._ended.wait(_TICK)
            computed = time.process_time() - before
            if ended:
                self.seconds_left -= computed
                return
            # Waiting for a core counts little. Waiting by the code's own choice counts in full.
            self.seconds_left -= _TICK if computed < _TICK / 50 else max(computed, _TICK / 4)
        self._give_up()

    def _give_up(self) -> None:
        """If the blocked call ever returns, the code is stopped at its next line."""
        self.stopped_by = self.stopped_by or "clock"
        self._steps_left = min(self._steps_left, 0)
        innermost = sys._current_frames().get(self._thread.ident or 0)
        for frame, line in traceback.walk_stack(innermost) if innermost else ():
            if frame.f_globals is self._namespace:
                self.stopped_at = self.stopped_at or place_of(frame, line)

    def _traced(self, work: Callable[[], object]) -> None:
        self._thread, before = threading.current_thread(), sys.gettrace()
        sys.settrace(_on_call)
        try:
            work()
        except BaseException as error:  # SystemExit is a result here too.
            self.error = error
        finally:
            sys.settrace(None if before is _on_call else before)
            self._ended.set()

    def _follow(self, frame: FrameType) -> Any:
        # A RecursionError in a trace function would switch the counting off.
        with suppress(ValueError):
            sys._getframe(sys.getrecursionlimit() - _SPARE_FRAMES)
            self._spent_on, self._steps_left = "depth", -7 * PATIENCE
        # On Python 3.11, `while True: pass` is one instruction, and never starts a new line.
        if _JUMP_TO_ITSELF in frame.f_code.co_code:
            frame.f_trace_opcodes = True
        return self._on_step

    def _on_step(self, frame: FrameType, event: str, arg: object) -> None:
        self._steps_left -= 1
        if self._steps_left >= 0:
            if time.monotonic() <= self._deadline:
                return
            self._spent_on, self._steps_left = "clock", -1
        self.stopped_by = self.stopped_by or self._spent_on
        if not frame.f_trace_opcodes:
            # Some Python versions lose the handlers of an exception raised at a line event.
            frame.f_trace_opcodes = True
            sys.settrace(_on_call)
        if event == "line" and self.stopped_by == "clock" and not self._stops:
            self._steps_left -= PATIENCE // 5  # Its lines may be very slow ones.
        risk = risk_of(frame) if event == "opcode" else 6
        risk -= self._stops // 8  # Code that keeps swallowing the exception gets less care.
        if -self._steps_left > risk * PATIENCE:
            if frame.f_globals is self._namespace:
                self.stopped_at = self.stopped_at or place_of(frame, frame.f_lineno)
            self._steps_left, self._stops = 0, self._stops + 1
            stop(frame, _on_call)

    def _skips_sleep(self) -> bool:
        """Other threads keep their sleeps, which may be what orders them."""
        if is_ours := threading.current_thread() is self._thread:
            self._steps_left -= STEPS_PER_SLEEP if self._steps_left > 0 else 0
        return is_ours


def _on_call(frame: FrameType, event: str, arg: object) -> Any:
    """A pool's thread outlives the run that started it, so each call asks which run is current."""
    run = LimitedRun.current
    if run and (frame.f_globals is run._namespace or _is_own_module(frame.f_code.co_filename)):
        return run._follow(frame)
    return None


@cache
def _is_own_module(file: str) -> bool:
    return not file.startswith(_LIBRARIES) and "-packages" not in file


def place_of(frame: FrameType, line: int) -> Place:
    code = frame.f_code
    return Place(code.co_name, line, linecache.getline(code.co_filename, line).strip()[:200])
