"""Runs a learner's code so that it always ends, without signals, sockets or subprocesses.

The code runs in a thread whose executed lines are counted. At the limit that thread is parked for
good instead of being sent an exception, because a loop with a bare `except` would swallow one.
"""

import dis
import linecache
import sys
import sysconfig
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any, Literal

from grader.checking.unattended import Printed, unattended
from grader.checking.verdict import Place

CASE_STEPS = 300_000
BACKSTOP_SECONDS = 4
"""For code that waits or computes without executing lines of its own. Steps decide the rest."""
STEPS_PER_SLEEP = 200
_TICK = 0.25
_SPARE_FRAMES = 50
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
_NOT_THE_LEARNERS = ("<", sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]))

Reason = Literal["steps", "requests", "clock", "depth"]


class LimitedRun:
    """One run of code whose globals are `namespace`. It gets `share` of the backstop's time."""

    def __init__(
        self, namespace: dict[str, Any], steps: int = CASE_STEPS, share: float = 1
    ) -> None:
        self.share_left = share
        self.error: BaseException | None = None
        self.stopped_by: Reason | None = None
        self.stopped_at: Place | None = None
        self._namespace = namespace
        self._steps = self._steps_left = steps
        self._spent_on: Reason = "steps"
        self._printed = Printed()
        self._ended = threading.Event()

    @property
    def printed(self) -> str:
        return self._printed.kept

    def run(self, work: Callable[[], object]) -> None:
        thread = threading.Thread(target=self._traced, args=(work,), daemon=True)
        with unattended(self._namespace, self._printed, thread, self._charge_sleep):
            thread.start()
            try:
                if not self._ends_in_time():
                    self.stopped_by = self._spent_on = "clock"
            finally:  # The learner may also have interrupted the kernel.
                self._steps_left = 0  # If it ever wakes, it parks on its next line.
                if not self._ended.is_set():
                    self._close_in(thread)

    def charge_refused_request(self) -> None:
        """A loop that swallows the request limit's error gets only a few more tries."""
        self._spent_on = "requests"
        self._steps_left -= self._steps // 5

    def _ends_in_time(self) -> bool:
        """Waiting for a core counts little, so that a busy machine changes no verdict."""
        while self.share_left > 0:
            before = time.process_time()
            ended = self._ended.wait(_TICK)
            computed = time.process_time() - before
            if ended:
                self.share_left -= computed / BACKSTOP_SECONDS
                return True
            blocked = computed < _TICK / 50
            self.share_left -= (_TICK if blocked else max(computed, _TICK / 4)) / BACKSTOP_SECONDS
        return False

    def _close_in(self, thread: threading.Thread) -> None:
        """Notes where it is, and lets it park in the learner's modules too, which aren't counted.

        Never in a library: there it could be holding a lock.
        """
        innermost = sys._current_frames().get(thread.ident or 0)
        for frame, line in traceback.walk_stack(innermost) if innermost else ():
            file = frame.f_code.co_filename
            if frame.f_globals is self._namespace:
                self.stopped_at = self.stopped_at or place_of(frame, line)
            elif not file.startswith(_NOT_THE_LEARNERS) and "-packages" not in file:
                frame.f_trace = self._follow(frame)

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
        if frame.f_globals is not self._namespace:
            return None
        # A RecursionError in this very function would switch the counting off.
        with suppress(ValueError):
            sys._getframe(sys.getrecursionlimit() - _SPARE_FRAMES)
            self._spent_on, self._steps_left = "depth", 0
        return self._follow(frame)

    def _follow(self, frame: FrameType) -> Any:
        # On Python 3.11, `while True: pass` is one instruction, and never starts a new line.
        if _JUMP_TO_ITSELF in frame.f_code.co_code:
            frame.f_trace_opcodes = True
        return self._on_step

    def _on_step(self, frame: FrameType, event: str, arg: object) -> Any:
        self._steps_left -= 1
        if self._steps_left < 0 and event in ("line", "opcode"):
            self.stopped_by = self._spent_on
            self.stopped_at = place_of(frame, frame.f_lineno)
            self._ended.set()
            threading.Event().wait()
        return self._on_step

    def _charge_sleep(self) -> None:
        self._steps_left -= STEPS_PER_SLEEP


def place_of(frame: FrameType, line: int) -> Place:
    code = frame.f_code
    return Place(code.co_name, line, linecache.getline(code.co_filename, line).strip()[:200])
