"""A verdict is plain data. Notebook, terminal and class report are three renderings of it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from grader.language import Message
from grader.practice import Exchange


class Status(StrEnum):
    NOT_STARTED = "not_started"
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    TIMED_OUT = "timed_out"

    @property
    def is_miss(self) -> bool:
        return self not in SETTLED


SETTLED = (Status.PASSED, Status.NOT_STARTED)
"""Those that leave nothing to mend."""


@dataclass(frozen=True)
class Place:
    """A line of the learner's own code."""

    function: str
    line: int
    code: str


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: Message
    points: int = 0
    case: Message | None = None
    """The situation that `message`, `exchanges` and `printed` are about."""
    place: Place | None = None
    exchanges: tuple[Exchange, ...] = ()
    printed: str = ""
    checklist: tuple[tuple[Message, bool], ...] = ()
    """Each case and whether it passed, for an exercise with partial credit."""
    missing: str = ""
    """The package, file or environment variable for want of which the code crashed."""
    notes: tuple[Message, ...] = ()

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    def noting(self, *notes: Message) -> "Verdict":
        return replace(self, notes=(*self.notes, *notes))
