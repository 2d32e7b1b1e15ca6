"""Gets marks for saved work, whatever its code does to the process that runs it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from grader.checking.exercise import CodeExercise
from grader.checking.verdict import Status, Verdict
from grader.language import Message
from grader.lessons.tasks import Task
from grader.replay.child.launch import Editions, Launcher
from grader.replay.child.protocol import REACHED, Lost
from grader.replay.marks import Mark, NotebookMarks
from grader.replay.work import SavedWork
from grader.views.render import presentable

if TYPE_CHECKING:
    from grader.replay.child.watch import Child

MOST_LOST_STEPS = 30
NOTEBOOK_SECONDS = 120.0
WARM_UP_AT = 3
"""The number of notebooks of one lesson at which warming its caches starts to pay."""


class Runner:
    """Without a launcher it runs the work in this process, which is all that a browser has."""

    def __init__(self, launcher: Launcher | None) -> None:
        self._launcher = launcher
        self._common: Editions = ()

    def expect(self, editions: Iterable[tuple[str, str]]) -> None:
        """Takes a lesson and a language for each notebook of a class that has been worked on."""
        self._common = [each for each, count in Counter(editions).items() if count >= WARM_UP_AT]

    def marks(self, notebooks: Iterable[SavedWork]) -> Iterator[NotebookMarks | None]:
        """For one learner's notebooks. None for one that could not be checked at all.

        They share a child, whose caches are warm. But an earlier notebook may have damaged it,
        so only a new child may fail an answer.
        """
        child: Child | None = None
        try:
            for work in notebooks:
                if work.is_untouched:
                    yield NotebookMarks(marks=[_not_started(task) for task in work.tasks])
                elif self._launcher is None:
                    from grader.replay.verdicts import replay

                    yield replay(work)
                else:
                    if not (child and (found := _if_flawless(child, work))):
                        child, found = self._in_new_child(self._launcher, child, work)
                    yield found and found.model_copy(update={"modules": work.modules})
        finally:
            if child:
                child.end()

    def _in_new_child(
        self, launcher: Launcher, child: "Child | None", work: SavedWork
    ) -> "tuple[Child | None, NotebookMarks | None]":
        """A step that ends or freezes its child is left out of the next try."""
        from grader.replay.child.watch import Child  # It needs psutil, which a browser lacks.

        lost: dict[str, str] = {}
        seconds = NOTEBOOK_SECONDS
        if child:
            child.end()
        while len(lost) <= MOST_LOST_STEPS:
            child = Child(launcher, self._common)
            try:
                return child, child.marks(work, lost, seconds)
            except Lost as loss:
                child.end()
                if loss.reason == REACHED:
                    return None, _nothing_earned(work, loss.step)
                seconds -= child.spent
                if not loss.step or loss.step in lost or seconds < 0:
                    break
                lost[loss.step] = loss.reason
            except BaseException:
                child.end()
                raise
        return None, None


def _if_flawless(child: "Child", work: SavedWork) -> NotebookMarks | None:
    with suppress(Lost):
        found = child.marks(work, {}, NOTEBOOK_SECONDS)
        if not any(mark.status.is_miss for mark in found.marks):
            return found
    return None


def _nothing_earned(work: SavedWork, step: str) -> NotebookMarks:
    kind, _, number = step.partition(":")
    cell = next((n for n in work.code if kind == "cell" and number == str(n)), 0)
    verdict = Verdict(Status.FAILED, Message("replay.reached", {"cell": cell}))
    marks = [Mark.of(task.id, verdict) for task in work.tasks]
    code = {number: presentable(source) for number, source in work.code.items()}
    return NotebookMarks(marks=marks, code_run=code, reached_in=cell)


def _not_started(task: Task) -> Mark:
    message = Message("verdict.not-answered")
    if isinstance(task.exercise, CodeExercise):
        message = Message("verdict.not-started", {"name": task.exercise.defines})
    return Mark.of(task.id, Verdict(Status.NOT_STARTED, message))
