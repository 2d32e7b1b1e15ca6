"""What must hold of each lesson in each language. Each function yields the faults that it finds."""

from collections.abc import Iterator

from grader.authoring.build import project_root, targets
from grader.checking.verdict import Status
from grader.language import say
from grader.lessons.cells import issued_cells
from grader.lessons.source import Lesson
from grader.notebook.file import NotebookFile
from grader.replay.marks import Mark
from grader.replay.verdicts import replay
from grader.replay.work import SavedWork


def stale_builds(lesson: Lesson, language: str) -> Iterator[str]:
    root = project_root()
    for target in targets(root, [lesson.name], [language]):
        if target.is_stale():
            yield say("authoring.stale", path=target.path.relative_to(root).as_posix())


def failing_solutions(lesson: Lesson, language: str) -> Iterator[str]:
    for mark in _marks(lesson, language, solved=True):
        if mark.status is not Status.PASSED:
            yield say("authoring.solution-fails", id=mark.id, why=mark.explanation)


def started_starters(lesson: Lesson, language: str) -> Iterator[str]:
    for mark in _marks(lesson, language, solved=False):
        if mark.status is not Status.NOT_STARTED:
            yield say("authoring.starter-counts", id=mark.id, status=mark.status.value)


def _marks(lesson: Lesson, language: str, *, solved: bool) -> list[Mark]:
    work = SavedWork.of(NotebookFile(issued_cells(lesson, language, solved=solved), {}))
    marks = replay(work).marks
    assert [mark.id for mark in marks] == list(lesson.exercise_parts)
    return marks
