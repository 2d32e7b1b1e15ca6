"""Gets a notebook's verdicts from a child process, whatever its cells do to that process."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

MOST_LOST_STEPS = 30


class Lost(Exception):
    """The child is of no more use. `reason` is `frozen`, or a message in `replay.lost`."""

    def __init__(self, reason: str, step: str = "") -> None:
        self.reason = reason
        self.step = step
        """The one to leave out next time. Empty if leaving one out would not help."""


class Judged(Protocol):
    @property
    def is_miss(self) -> bool: ...


Job_contra = TypeVar("Job_contra", contravariant=True)
Job = TypeVar("Job")
Finding = TypeVar("Finding", bound=Judged)


class Child(Protocol[Job_contra, Finding]):
    def replay(self, job: Job_contra, lost: Mapping[str, str]) -> list[Finding]:
        """Without the `lost` steps, each of which has its reason. Raises `Lost`."""

    def end(self) -> None: ...


class Supervisor(Generic[Job, Finding]):
    """Notebooks share a child, whose caches are warm, but only a new child may fail one."""

    def __init__(self, new_child: Callable[[], Child[Job, Finding]]) -> None:
        self._new_child = new_child
        self._used: Child[Job, Finding] | None = None

    def findings(self, job: Job) -> list[Finding] | None:
        """None if the notebook could not be checked at all."""
        if self._used:
            with suppress(Lost):
                found = self._used.replay(job, {})
                if not any(finding.is_miss for finding in found):
                    return found
        lost: dict[str, str] = {}
        while len(lost) <= MOST_LOST_STEPS:
            self.close()
            self._used = self._new_child()
            try:
                return self._used.replay(job, lost)
            except Lost as loss:
                if not loss.step or loss.step in lost:
                    break
                lost[loss.step] = loss.reason
        self.close()
        return None

    def close(self) -> None:
        child, self._used = self._used, None
        if child:
            child.end()
