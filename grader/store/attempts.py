"""The log of checks made in a learner's copy. It feeds advice, and never supplies a point."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from grader.store.files import ATTEMPTS, STATE


class Attempt(BaseModel):
    format: Literal[1] = 1
    exercise: str
    status: str
    points: int
    message_key: str
    at: float = Field(default_factory=time.time)


def attempts_path(folder: Path) -> Path:
    return folder / STATE / ATTEMPTS


def log_attempt(folder: Path, attempt: Attempt) -> None:
    path = attempts_path(folder)
    # On Windows, two kernels that append at once can overwrite each other.
    with FileLock(path.with_suffix(".lock"), timeout=2), path.open("a", encoding="utf-8") as log:
        # The line break goes first, so that a line cut short by a kill spoils no other.
        log.write(f"\n{attempt.model_dump_json()}")


def attempts_in(folder: Path) -> Iterator[Attempt]:
    with suppress(OSError), attempts_path(folder).open("rb") as log:
        for line in log:
            with suppress(ValidationError):
                yield Attempt.model_validate_json(line)
