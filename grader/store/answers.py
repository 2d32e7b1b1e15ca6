"""Answers given in widgets. Each is kept twice: in its cell's output and in a file of its own."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from grader.store.files import ANSWERS, STATE, write_atomically
from grader.store.records import read_record

MIME_TYPE = "application/vnd.tool-choice.answer+json"


class SavedAnswer(BaseModel):
    """The answer alone. A verdict is never stored, so none is ever trusted."""

    format: Literal[1] = 1
    exercise: str = Field(pattern=r"^[a-z0-9-]{1,64}$")
    answer: Any
    """None after a reset: being the latest, it outranks older copies wherever they are."""
    saved_at: float = Field(default_factory=time.time, allow_inf_nan=False)


def save_answer(folder: Path, saved: SavedAnswer) -> None:
    write_atomically(answer_path(folder, saved.exercise), saved.model_dump_json())


def adopt_answers(folder: Path, cells: Iterable[Mapping[str, Any]]) -> None:
    """Gives the folder the answers that only these cells hold, before their outputs are lost."""
    held = latest(answers_in_folder(folder))
    for saved in latest(answers_in_cells(cells)).values():
        if saved.exercise not in held or held[saved.exercise].saved_at < saved.saved_at:
            save_answer(folder, saved)


def answer_path(folder: Path, exercise_id: str) -> Path:
    return _folder(folder) / f"{exercise_id}.json"


def answers_in_folder(folder: Path) -> Iterator[SavedAnswer]:
    for path in sorted(_folder(folder).glob("*.json")):
        if saved := read_record(SavedAnswer, path):  # If not, the notebook holds the other copy.
            yield saved


def answers_in_cells(cells: Iterable[Mapping[str, Any]]) -> Iterator[SavedAnswer]:
    for cell in cells:
        match cell.get("outputs"):
            case list(outputs):
                yield from _answers_in_outputs(outputs)


def latest(answers: Iterable[SavedAnswer]) -> dict[str, SavedAnswer]:
    return {saved.exercise: saved for saved in sorted(answers, key=lambda saved: saved.saved_at)}


def _answers_in_outputs(outputs: list[Any]) -> Iterator[SavedAnswer]:
    for output in outputs:
        match output:
            case {"data": dict(data)} if MIME_TYPE in data:
                with suppress(ValidationError):
                    yield SavedAnswer.model_validate(data[MIME_TYPE])


def _folder(folder: Path) -> Path:
    return folder / STATE / ANSWERS
