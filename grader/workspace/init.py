"""Creates a learner's copy, or brings it up to date."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from grader.checking.exercise import CodeExercise
from grader.language import LANGUAGES, CourseError, Message, current_language, use_language
from grader.lessons.cells import cells_of
from grader.lessons.source import Lesson, all_lessons
from grader.lessons.tasks import tasks_of
from grader.replay.recognise import language_of, stamp
from grader.store.answers import adopt_answers
from grader.store.files import STATE, write_atomically
from grader.store.notebook_file import NotebookFile, read_notebook
from grader.store.records import read_record
from grader.store.settings import Settings, load_settings, save_settings
from grader.workspace.folder import back_up, changing, write_notebook
from grader.workspace.merge import digest, merged


class Issued(BaseModel):
    """The digest of each cell as it was written: whatever differs is the learner's work."""

    format: Literal[1] = 1
    cells: dict[str, str] = {}


@dataclass
class Changes:
    settings: Settings
    updated: int = 0
    warnings: list[Message] = field(default_factory=list)


def init_copy(folder: Path, language: str | None = None, workshop: bool | None = None) -> Changes:
    """Whatever is left as None stays as the copy has it."""
    before = load_settings(folder) or Settings(language=_language_found(folder))
    settings = Settings(
        language=language or before.language,
        workshop=before.workshop if workshop is None else workshop,
    )
    use_language(settings.language)
    changes = Changes(settings)
    with changing(folder):
        save_settings(folder, settings)
        for lesson in all_lessons():
            try:
                _install(folder, lesson, changes)
            except CourseError as unreadable:
                changes.warnings.append(Message("workspace.left", {"why": unreadable.message}))
    return changes


def _install(folder: Path, lesson: Lesson, changes: Changes) -> None:
    path = folder / f"{lesson.name}.ipynb"
    record = folder / STATE / "issued" / f"{lesson.name}.json"
    language = changes.settings.language
    cells = cells_of(lesson, all_lessons(), language)
    # With no record, every cell that this release doesn't know is kept as the learner's.
    issued = read_record(Issued, record) or Issued()
    issuing = Issued(cells={cell.id: digest(cell.source) for cell in cells})
    old = read_notebook(path) if path.exists() else None
    # A tab left open during a switch of language may have saved the old edition back.
    if old and issued == issuing and stamp(old, "language") in (language, None):
        return

    from grader.lessons.notebooks import notebook_of

    fresh = notebook_of(lesson, all_lessons(), language)
    if old:
        _update(path, old, lesson, fresh, issued, language)
        changes.updated += 1
    else:
        write_notebook(path, fresh.cells, fresh.metadata)
    write_atomically(record, issuing.model_dump_json())


def _update(
    path: Path, old: NotebookFile, lesson: Lesson, fresh: Any, issued: Issued, language: str
) -> None:
    back_up(path)
    adopt_answers(path.parent, old.cells)  # A cell that goes takes its output with it.
    known = {mark: cell_id for cell_id, mark in issued.cells.items()}
    for edition in LANGUAGES:
        known |= {digest(c.source): c.id for c in cells_of(lesson, all_lessons(), edition)}
    answer_names = {
        f"answer-{task.id}": task.exercise.defines
        for task in tasks_of(lesson)
        if isinstance(task.exercise, CodeExercise)
    }
    cells = merged(old.cells, fresh.cells, issued.cells, known, answer_names, language)
    write_notebook(path, cells, old.metadata | fresh.metadata)


def _language_found(folder: Path) -> str:
    """A copy whose settings are lost or damaged still keeps its language."""
    try:
        first = read_notebook(folder / f"{all_lessons()[0].name}.ipynb")
    except CourseError:
        return current_language()
    return language_of(first) or current_language()
