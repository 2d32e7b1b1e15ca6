"""Who a piece of work belongs to. A copy remembers it, and each packed file carries it."""

import time
import uuid
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from grader.store.files import STATE, write_atomically
from grader.store.records import read_record

IN_COPY = "learner.json"
IN_PACK = "hand-in.json"
MAX_NAME = 100


class Identity(BaseModel):
    format: Literal[1] = 1
    name: str = Field(min_length=1, max_length=MAX_NAME)
    copy_id: str = Field(default_factory=lambda: uuid.uuid4().hex, max_length=64)
    """Tells two people of one name apart, and one person's second hand-in from someone else's."""
    packed_at: float = Field(default_factory=time.time, allow_inf_nan=False)


def remembered(folder: Path) -> Identity | None:
    return read_record(Identity, folder / STATE / IN_COPY)


def remember(folder: Path, identity: Identity) -> None:
    write_atomically(folder / STATE / IN_COPY, identity.model_dump_json())
