"""What the name of a file or folder says about its owner."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache

from grader.classroom.intake.items import Trail
from grader.language import LANGUAGES, entry
from grader.lessons.source import all_lessons

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_CANVAS = re.compile(
    r"(?P<name>[^_]+)_(?:LATE_)?(?P<id>[1-9]\d*)_(?P<upload>[1-9]\d*)_(?P<file>.+)"
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?:LATE_)?(?P<name>anon_(?P<id>[^_]+))_(?P<upload>\d+)_(?P<file>.+)"
)
_ENDING = re.compile(r"\.(zip|rar|7z|tar|tar\.gz|tgz|ipynb(\.json|\.txt)?)$", re.IGNORECASE)
COLLISION = re.compile(r"\(\d+\)")
"""What a browser or a shared drive adds when a name is taken."""


@dataclass(frozen=True)
class PlatformAccount:
    platform: str
    id: str
    name: str
    upload: int = field(default=0, compare=False)
    """Canvas numbers files as they arrive."""


def account_in(name: str) -> PlatformAccount | None:
    if found := _MOODLE.fullmatch(name):
        return PlatformAccount("moodle", found["id"], found["name"])
    if found := _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name):
        # `lesson_9_2_ana.ipynb` has the same shape.
        is_person = owner_hint((found["name"],))
        return (
            PlatformAccount("canvas", found["id"], found["name"], int(found["upload"][:18]))
            if is_person
            else None
        )
    return None


def as_uploaded(name: str) -> str:
    """A file's name without what the platform added. Canvas also numbers a name that repeats."""
    if found := _MOODLE.fullmatch(name):
        return found["file"] or name
    found = _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name)
    return re.sub(r"-\d+(?=\.\w+$)", "", found["file"]) if found else name


def is_as_issued(name: str) -> bool:
    return any(name == f"{lesson.name}.ipynb" for lesson in all_lessons())


def stem(name: str) -> str:
    return _ENDING.sub("", name) or name


def words(text: str) -> list[str]:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    if not letters.isascii():
        letters = "".join(c for c in letters if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", letters)


def owner_hint(names: Trail, known: Collection[str] = ()) -> str:
    """What is left of a path without the course's own words and those for "another version"."""
    left: list[str] = []
    for name in names:
        found = words(COLLISION.sub("", stem(name)))
        # `any.ipynb` and `02-any/` are a lesson. `any/` may be a person.
        may_be_lesson = ".ipynb" in name.lower() or any(word.isdigit() for word in found)
        fillers = _fillers(with_lessons=may_be_lesson)
        kept = [w for w in found if w not in known and w.rstrip("0123456789") not in fillers]
        if kept == found or any(not re.fullmatch(r"\d\d?|20\d\d", word) for word in kept):
            left += kept
    return " ".join(left)


@cache
def _fillers(*, with_lessons: bool) -> frozenset[str]:
    texts = [lesson.name for lesson in all_lessons() if with_lessons]
    for language in LANGUAGES:
        texts += [language, entry("classroom.filler-words", language)]
    return frozenset(words(" ".join(texts)))
