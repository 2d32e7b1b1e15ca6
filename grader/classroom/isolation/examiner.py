"""Has a worker mark one paper at a time, and believes only what is possible."""

from collections.abc import Mapping
from dataclasses import dataclass

from grader.classroom.isolation import protocol
from grader.classroom.isolation.launch import Editions, Launcher
from grader.classroom.isolation.protocol import Paper
from grader.classroom.isolation.watched import Worker
from grader.classroom.marks import Mark
from grader.replay.supervisor import Lost

PAPER_SECONDS = 120.0


@dataclass
class Job:
    paper: Paper
    exercises: frozenset[str]
    """The ids that its marks must have."""
    spent: float = 0
    """Seconds, in the workers that it has had to itself."""


class Examiner:
    def __init__(self, launcher: Launcher, editions: Editions) -> None:
        self._worker = Worker(launcher, editions)

    def replay(self, job: Job, lost: Mapping[str, str]) -> list[Mark]:
        worker, step = self._worker, ""
        # A first try starts the count afresh: a used worker's trouble may not be this paper's.
        head_start = (job.spent if lost else 0) - worker.spent
        worker.give(job.paper.model_copy(update={"lost": dict(lost)}))
        try:
            while isinstance(event := worker.next_event(), str):
                if event in protocol.GIVING_UP:
                    raise Lost(event)
                if head_start + worker.spent > PAPER_SECONDS:
                    raise Lost("frozen")
                step = event
            if not _are_possible(event, job):
                raise Lost("ended")
        except Lost as loss:
            job.spent = head_start + worker.spent
            raise Lost(loss.reason, step if job.spent <= PAPER_SECONDS else "") from None
        return event

    def end(self) -> None:
        self._worker.end()


def _are_possible(marks: list[Mark], job: Job) -> bool:
    ids = sorted(mark.id for mark in marks)
    return ids == sorted(job.exercises) and all(mark.is_possible() for mark in marks)
