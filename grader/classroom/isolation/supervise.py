"""Gets the marks of one learner's notebooks, whatever their code does to the workers.

When a worker dies or freezes, a new one replays that notebook without the step that did it.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from grader.classroom.isolation import protocol
from grader.classroom.isolation.launch import Editions, Launcher
from grader.classroom.isolation.protocol import Paper
from grader.classroom.isolation.watched import Lost, Worker
from grader.classroom.marks import Mark

MOST_LOST_STEPS = 30
PAPER_SECONDS = 120.0


@dataclass
class Job:
    paper: Paper
    exercises: frozenset[str]
    """The ids that its marks must have."""
    spent: float = 0


def marks_of(jobs: list[Job], editions: Editions, launcher: Launcher) -> list[list[Mark] | None]:
    """In the order of the jobs. None stands for a notebook that could not be checked at all."""
    pending = deque(jobs)
    outcomes: list[list[Mark] | None] = []
    while pending:
        worker = Worker(launcher, editions)
        try:
            worker.give([job.paper for job in pending])
            for outcome in _outcomes(worker, list(pending)):
                outcomes.append(outcome)
                pending.popleft()
        finally:
            worker.end()
    return outcomes


def _outcomes(worker: Worker, jobs: list[Job]) -> Iterator[list[Mark] | None]:
    """Stops early when the rest needs a new worker."""
    for job in jobs:
        spent_before, step = worker.spent, ""
        try:
            while isinstance(event := worker.next_event(), str):
                if event == protocol.RETIRING and job is not jobs[0]:
                    return
                if event == protocol.OUT_OF_MEMORY:
                    raise Lost(event)
                if job.spent + worker.spent - spent_before > PAPER_SECONDS:
                    raise Lost("frozen")
                step = event
            if not _are_possible(event, job):
                raise Lost("ended")
        except Lost as lost:
            if job is not jobs[0]:  # An earlier notebook may be to blame, so it gets a clean start.
                return
            job.spent += worker.spent - spent_before
            hopeless = not step or step in job.paper.lost or job.spent > PAPER_SECONDS
            if hopeless or len(job.paper.lost) >= MOST_LOST_STEPS:
                yield None
            job.paper.lost[step] = lost.args[0]
            return
        if job is not jobs[0] and any(mark.status.is_miss for mark in event):
            return  # The same goes for a wrong answer.
        yield event


def _are_possible(marks: list[Mark], job: Job) -> bool:
    ids = sorted(mark.id for mark in marks)
    return ids == sorted(job.exercises) and all(mark.is_possible() for mark in marks)
