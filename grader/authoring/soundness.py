"""What must hold of each lesson in each language. Each function yields the faults that it finds."""

from collections.abc import Iterator

from grader.authoring.build import project_root, targets
from grader.checking.verdict import Status
from grader.language import say
from grader.lessons.cells import issued_cells
from grader.lessons.source import Lesson
from grader.replay.notebook import check_notebook
from grader.replay.results import Result
from grader.store.notebook_file import NotebookFile
from grader.views import render


def stale_builds(lesson: Lesson, language: str) -> Iterator[str]:
    root = project_root()
    for target in targets(root, [lesson.name], [language]):
        if target.is_stale():
            yield say("authoring.stale", path=target.path.relative_to(root).as_posix())


def failing_solutions(lesson: Lesson, language: str) -> Iterator[str]:
    for result in _results(lesson, language, solved=True):
        why = render.text("explanation", verdict=result.verdict)
        if not result.verdict.passed:
            yield say("authoring.solution-fails", id=result.id, why=why)


def started_starters(lesson: Lesson, language: str) -> Iterator[str]:
    for result in _results(lesson, language, solved=False):
        if result.verdict.status is not Status.NOT_STARTED:
            yield say("authoring.starter-counts", id=result.id, status=result.verdict.status.value)


def _results(lesson: Lesson, language: str, *, solved: bool) -> list[Result]:
    results = check_notebook(NotebookFile(issued_cells(lesson, language, solved=solved), {}))
    assert [result.id for result in results] == list(lesson.exercise_parts)
    return results
