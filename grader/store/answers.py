"""Answers given in widgets, and the one rule for which of them counts.

An `answer=` written in a cell counts. Failing that, the latest answer given does, of those in the
notebook's outputs and in `.tool-choice/answers/`. A reset deletes them all.
"""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from grader.store.files import ANSWERS, STATE, copy_of, write_atomically
from grader.store.records import read_record

MIME_TYPE = "application/vnd.tool-choice.answer+json"


class SavedAnswer(BaseModel):
    """The answer alone. A verdict is never stored with it, so none is ever trusted."""

    format: Literal[1] = 1
    exercise: str = Field(pattern=r"^[a-z0-9-]{1,64}$")
    answer: Any
    saved_at: float = Field(default_factory=time.time, allow_inf_nan=False)


def latest(answers: Iterable[SavedAnswer]) -> dict[str, SavedAnswer]:
    in_order = sorted(answers, key=lambda saved: saved.saved_at)
    return {saved.exercise: saved for saved in in_order if saved.answer is not None}


def save_answer(folder: Path, saved: SavedAnswer) -> None:
    path = copy_of(folder) / STATE / ANSWERS / f"{saved.exercise}.json"
    write_atomically(path, saved.model_dump_json())


def adopt_answers(
    folder: Path, cells: Iterable[Mapping[str, Any]], *, replacing: bool = True
) -> None:
    """Stores the answers that only these cells hold, so that clearing outputs loses none."""
    held = latest(stored_answers(folder))
    for saved in latest(answers_in_cells(cells)).values():
        older = held.get(saved.exercise)
        if older is None or (replacing and older.saved_at < saved.saved_at):
            save_answer(folder, saved)


def answer_files(folder: Path) -> list[Path]:
    """For a notebook in this folder: its own, and those of the folders above it in the copy."""
    top = copy_of(folder)
    inside = [each for each in (folder, *folder.parents) if each.is_relative_to(top)]
    return [path for each in inside for path in sorted((each / STATE / ANSWERS).glob("*.json"))]


def stored_answers(folder: Path) -> list[SavedAnswer]:
    return [saved for path in answer_files(folder) if (saved := read_record(SavedAnswer, path))]


def answers_in_cells(cells: Iterable[Mapping[str, Any]]) -> Iterator[SavedAnswer]:
    for outputs in (cell.get("outputs") for cell in cells):
        for output in outputs if isinstance(outputs, list) else ():
            match output:
                case {"data": dict(data)} if MIME_TYPE in data:
                    with suppress(ValidationError):
                        yield SavedAnswer.model_validate(data[MIME_TYPE])
