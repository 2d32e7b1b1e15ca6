"""The choices that `init` records for a learner's copy."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from grader.language import LANGUAGES
from grader.store.files import settings_path, write_atomically
from grader.store.records import read_record


class Settings(BaseModel):
    format: Literal[1] = 1
    language: Annotated[str, Field(pattern=f"^({'|'.join(LANGUAGES)})$")] = LANGUAGES[0]
    workshop: bool = False
    """Keeps an exercise's solution closed until it is passed."""


def load_settings(folder: Path) -> Settings | None:
    """None if the folder is no learner's copy, or its settings cannot be read."""
    return read_record(Settings, settings_path(folder))


def save_settings(folder: Path, settings: Settings) -> None:
    write_atomically(settings_path(folder), settings.model_dump_json(indent=2))
