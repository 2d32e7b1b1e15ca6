"""How many of an exercise's hints a learner has opened."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from grader.store.files import STATE


class OpenHints(BaseModel):
    format: Literal[1] = 1
    count: int = 0


def hints_path(folder: Path, exercise_id: str) -> Path:
    return folder / STATE / "hints" / f"{exercise_id}.json"
