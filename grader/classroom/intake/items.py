"""What a file among the hand-ins turns out to be."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from grader.language import Message
from grader.lessons.source import all_lessons
from grader.store.identity import Identity

Trail = tuple[str, ...]
"""The names that lead to a file from the top. A zip counts as a folder."""


@dataclass(frozen=True, slots=True)
class Item:
    trail: Trail

    @property
    def path(self) -> str:
        return "/".join(self.trail)


@dataclass(frozen=True, slots=True)
class Notebook(Item):
    digest: str
    """Its cells are on the shelf under this."""
    lessons: tuple[str, ...]
    language: str | None
    holds_key: bool
    untouched: bool = False
    """Its cells are as the course issued them."""

    @property
    def exercises(self) -> frozenset[str]:
        held = (lesson for lesson in all_lessons() if lesson.name in self.lessons)
        return frozenset(exercise for lesson in held for exercise in lesson.exercise_parts)


@dataclass(frozen=True, slots=True)
class Module(Item):
    """A learner's own `.py` file, which a notebook beside it may import."""

    digest: str | None
    """It is on the shelf under this, in Base64. None if it is too large."""
    holds_key: bool = False


@dataclass(frozen=True, slots=True)
class Answer(Item):
    exercise: str
    saved: str
    """A `SavedAnswer` as JSON."""


@dataclass(frozen=True, slots=True)
class Log(Item):
    misses: dict[str, int]
    """Failed checks, for each exercise that was never passed."""
    passed: frozenset[str]


@dataclass(frozen=True, slots=True)
class Label(Item):
    """Marks a file made by `pack`."""

    identity: Identity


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
