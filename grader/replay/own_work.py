"""Checks a learner's own notebook or folder, on their own computer."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.checking.verdict import Status, merit
from grader.language import CourseError, Message, current_language
from grader.lessons.tasks import all_tasks
from grader.replay.results import Result
from grader.replay.supervisor import Supervisor
from grader.replay.worker import Job, Worker
from grader.store.notebook_file import notebooks_at, read_notebook
from grader.views.keys import key_warnings


@dataclass
class Checked:
    results: list[Result] = field(default_factory=list)
    """In the order of the course, one an exercise."""
    warnings: list[Message] = field(default_factory=list)
    complete: bool = True
    """False if a notebook could not be read."""

    @property
    def all_passed(self) -> bool:
        return self.complete and all(result.verdict.passed for result in self.results)


def check_path(path: Path) -> Checked:
    checked = Checked()
    found: dict[str, list[tuple[Result, Path]]] = {}
    files, language = notebooks_at(path), current_language()
    with closing(Supervisor(Worker)) as supervisor:
        for file in files:
            try:
                notebook = read_notebook(file)
                checked.warnings += key_warnings(notebook, file.name)
                results = supervisor.findings(Job(notebook, file.resolve().parent, language))
                if results is None:
                    raise CourseError("replay.cannot-run", name=file.name)
                for result in results:
                    found.setdefault(result.id, []).append((result, file))
            except CourseError as unreadable:
                if file == path:
                    raise
                checked.warnings.append(unreadable.message)
                checked.complete = False
    if not found:
        causes = " ".join(warning.text() for warning in checked.warnings)
        raise CourseError("replay.no-exercises", path=str(path), causes=causes)
    checked.results = [_best(found[task.id]) for task in all_tasks() if task.id in found]
    return checked


def _best(candidates: list[tuple[Result, Path]]) -> Result:
    started = [pair for pair in candidates if pair[0].verdict.status is not Status.NOT_STARTED]
    result, file = max(candidates, key=lambda c: merit(c[0].verdict.status, c[0].verdict.points))
    if len({pair[0].answer for pair in started}) < 2:
        return result
    note = Message("replay.several-notebooks", {"count": len(started), "name": file.name})
    return replace(result, verdict=result.verdict.noting(note))
