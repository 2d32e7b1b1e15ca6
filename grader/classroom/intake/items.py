"""What a file among the hand-ins turns out to be."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from grader.language import Message
from grader.store.answers import SavedAnswer
from grader.store.identity import Identity

Trail = tuple[str, ...]
"""The names that lead to a file from the top. An archive counts as a folder."""


@dataclass(frozen=True, slots=True)
class Item:
    trail: Trail

    @property
    def path(self) -> str:
        return "/".join(self.trail)


@dataclass(frozen=True, slots=True)
class FoundNotebook(Item):
    digest: str
    """Its `SavedWork` is in the store under this."""
    lessons: tuple[str, ...]
    language: str
    holds_key: bool
    is_stripped: bool = False
    """It was worked on, yet has no outputs, which is where a notebook keeps widget answers."""


@dataclass(frozen=True, slots=True)
class OwnFile(Item):
    """A module or a data file, which one of its learner's notebooks may use."""

    digest: str | None
    """It is in the store under this, in Base64. None if it is too large."""
    holds_key: bool = False
    lessons: tuple[str, ...] = ()
    """Those whose exercises it names, as an export of a notebook does."""


@dataclass(frozen=True, slots=True)
class FoundAnswer(Item):
    saved: SavedAnswer


@dataclass(frozen=True, slots=True)
class AttemptLog(Item):
    misses: dict[str, int]
    """Failed checks, for each exercise that was never passed."""
    passed: frozenset[str]


@dataclass(frozen=True, slots=True)
class PackLabel(Item):
    """Marks a file made by `pack`."""

    identity: Identity


@dataclass(frozen=True, slots=True)
class CopyLabel(Item):
    """Marks a copy made by `init`."""

    identity: Identity | None = None
    """Who last packed it."""


@dataclass(frozen=True, slots=True)
class Skipped(Item):
    reason: Message
    lost_work: bool = False
    """It may hold answers, so the instructor should look."""


def skipped(trail: Trail, why: str, /, *, lost_work: bool = False, **values: Any) -> Skipped:
    return Skipped(trail, Message(f"classroom.skipped.{why}", values), lost_work)


def tidy(name: str) -> str:
    """One spelling of accents (macOS has another), and nothing that could upset a terminal."""
    unsafe = ("Cc", "Cs", "Zl", "Zp")
    composed = unicodedata.normalize("NFC", name)
    if composed.isprintable():
        return composed
    return "".join("\ufffd" if unicodedata.category(c) in unsafe else c for c in composed)
