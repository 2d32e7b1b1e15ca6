"""What the name of a file or folder says about its owner."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from grader.classroom.intake.items import Trail
from grader.classroom.syllabus import number_of
from grader.language import LANGUAGES, entry
from grader.lessons.source import all_lessons

_ENDING = re.compile(
    r"(?:\.(?:zip|rar|7z|tar|tgz|gz|xz|bz2|zst|ipynb|json|txt|html?|pdf|py|docx?)){1,3}$", re.I
)
COLLISION = re.compile(r"\(\d+\)")
"""What a browser or a shared drive adds when a name is taken."""


def is_as_issued(name: str) -> bool:
    return any(name == f"{lesson.name}.ipynb" for lesson in all_lessons())


def lessons_named(name: str) -> list[str]:
    graded = (lesson.name for lesson in all_lessons() if lesson.exercise_parts)
    return [lesson for lesson in graded if lesson in name]


def stem(name: str) -> str:
    return _ENDING.sub("", name) or name


def words(text: str) -> list[str]:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    if not letters.isascii():
        letters = "".join(c for c in letters if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", letters)


def spelled(name: str) -> str:
    """The same for `Pérez, Ana` and `ana_perez`."""
    return " ".join(sorted(words(name)))


def without_lesson(name: str, lessons: Collection[str]) -> str:
    """`ana` for `ana-01-auto`. Any other number may be what tells two people apart."""
    numbers = [str(number_of(lesson)).zfill(2) for lesson in lessons if len(lessons) == 1]
    return " ".join(w for w in owner_hint((name,)).split() if w.zfill(2) not in numbers)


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
