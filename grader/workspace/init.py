"""Creates a learner's copy, or brings it up to date."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from grader.language import LANGUAGES, CourseError, Message, current_language, use_language
from grader.lessons.cells import cells_of, metadata_of
from grader.lessons.source import Lesson, all_lessons
from grader.lessons.tasks import answer_names
from grader.notebook.file import RawCell, read_notebook
from grader.notebook.recognise import language_of, stamp
from grader.store.answers import adopt_answers, stored_answers
from grader.store.files import STATE, write_atomically
from grader.store.records import read_record
from grader.store.settings import Settings, load_settings, save_settings
from grader.workspace.folder import back_up, changing, write_notebook
from grader.workspace.merge import digest, merged
from grader.workspace.saved_views import with_current_answers, without_views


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
    fresh = [c.stored for c in cells_of(lesson, all_lessons(), language)]
    # With no record, every cell that this release doesn't know is kept as the learner's.
    issued = read_record(Issued, record) or Issued()
    issuing = Issued(cells={cell["id"]: digest(cell["source"]) for cell in fresh})
    if not path.exists():
        write_notebook(path, fresh, metadata_of(lesson, language))
    elif _update(path, lesson, fresh, issued.cells, language):
        changes.updated += 1
    if issued != issuing:
        write_atomically(record, issuing.model_dump_json())


def _update(
    path: Path, lesson: Lesson, fresh: list[RawCell], issued: dict[str, str], language: str
) -> bool:
    """Returns whether the notebook needed a change."""
    old = read_notebook(path)
    # A tab left open during a switch of language may have saved the old edition back.
    same_language = stamp(old, "language") in (language, None)
    present = {str(c.get("id")) for c in old.cells} | {digest(c["source"]) for c in old.cells}
    is_whole = all({name, mark} & present for name, mark in issued.items())
    if same_language and is_whole and issued == {c["id"]: digest(c["source"]) for c in fresh}:
        return False
    known = {mark: cell_id for cell_id, mark in issued.items()}
    for edition in LANGUAGES:
        known |= {digest(c.source): c.id for c in cells_of(lesson, all_lessons(), edition)}
    names = {f"answer-{exercise}": name for exercise, name in answer_names(lesson).items()}
    cells = merged(old.cells, fresh, issued, known, names, language)
    if same_language and [c["source"] for c in cells] == [c["source"] for c in old.cells]:
        return False
    back_up(path)
    adopt_answers(path.parent, old.cells)  # A cell that goes takes its output with it.
    cells = cells if language_of(old) == language else without_views(cells)
    cells = with_current_answers(cells, stored_answers(path.parent))
    write_notebook(path, cells, old.metadata | metadata_of(lesson, language))
    return True


def _language_found(folder: Path) -> str:
    """A copy whose settings are lost or damaged still keeps its language."""
    try:
        first = read_notebook(folder / f"{all_lessons()[0].name}.ipynb")
    except CourseError:
        return current_language()
    return language_of(first) or current_language()
