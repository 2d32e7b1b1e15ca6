"""What this process has spent, and what it may."""

import atexit
import math
import sys
import threading
from functools import cache

from grader.language import CourseError, say
from grader.practice.live.errors import LiveError
from grader.practice.runaway import MAX_REPEATS, LoopStopped

DEFAULT_CAP = 0.50


def dollars(amount: float) -> str:
    """With two decimals, or up to six where it takes them."""
    whole, _, fraction = f"{amount:.6f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


class Budget:
    """A request counts at its worst case from before it is sent until its real cost is known.

    So a stream that is abandoned, or a reply that never arrives, needs no cleaning up.
    """

    def __init__(self) -> None:
        self.cap = DEFAULT_CAP
        self.spent = 0.0
        self._held: list[float] = []
        self._refusals = 0
        self._reported = (0.0, 0.0)
        self._lock = threading.Lock()

    @property
    def held(self) -> float:
        return sum(self._held)

    def set_cap(self, cap: float) -> None:
        if isinstance(cap, bool) or not (isinstance(cap, int | float) and 0 <= cap < math.inf):
            raise CourseError("live.bad-cap")
        self.cap = cap

    def hold(self, worst_case: float) -> None:
        with self._lock:
            used = self.spent + self.held
            if used + worst_case <= self.cap:
                self._held.append(worst_case)
                self._refusals = 0
                return
            refusal = LiveError(
                "live.cap", worst=dollars(worst_case), used=dollars(used), cap=dollars(self.cap)
            )
            self._refusals += 1
            if self._refusals % MAX_REPEATS == 0:  # Some `except` is hiding it.
                raise LoopStopped(str(refusal))
            raise refusal

    def settle(self, worst_case: float, real_cost: float) -> None:
        with self._lock:
            self._held.remove(worst_case)
            self.spent += real_cost

    def summary(self) -> str:
        held = dollars(self.held) if self.held else ""
        return say("live.spent", spent=dollars(self.spent), cap=dollars(self.cap), held=held)

    def report(self) -> None:
        """Shows the summary if it has changed since the last time."""
        if (now := (self.spent, self.held)) != self._reported:
            self._reported = now
            print(self.summary(), file=sys.stderr)


BUDGET = Budget()


@cache
def keep_reporting() -> None:
    """After each cell in a notebook; at the end of any other program."""
    ipython = sys.modules.get("IPython")
    if shell := ipython and ipython.get_ipython():
        shell.events.register("post_run_cell", lambda _: BUDGET.report())
    else:
        atexit.register(BUDGET.report)
