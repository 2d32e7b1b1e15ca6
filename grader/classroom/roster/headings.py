"""What the headings of a roster mean."""

import re
from functools import cache

from grader.classroom.intake.names import words
from grader.language import LANGUAGES, entry

_ASSIGNMENTS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<title>.+)\(\d+\)",  # Canvas
        # Blackboard. A column that shows letters or percentages gives no scale.
        r"(?P<title>.+)\[(?:Total Pts|Puntos totales): "
        r"(?:(?P<most>[\d.,]+) (?:Score|Puntuación)|[^]]*)\](?: *\|\d+)?",
        # Brightspace
        r"(?P<title>.+?)(?: Points Grade)? ?<Numeric MaxPoints:(?P<most>[\d.,]+)[^>]*>",
        r"(?P<title>.+) Points Grade",
    )
]
_LONGEST = 500


def assignment_in(heading: str) -> dict[str, str]:
    """Its `title` and perhaps its `most` points, if a platform wrote it. Otherwise empty."""
    found = (each.fullmatch(heading.strip()[:_LONGEST]) for each in _ASSIGNMENTS)
    return next((match.groupdict("") for match in found if match), {})


def meaning_of(text: str) -> str | None:
    """Its key in the catalogues' `roster.headings`."""
    return _meanings().get(plain(text))


def plain(text: str) -> str:
    return "".join(words(text))


@cache
def _meanings() -> dict[str, str]:
    """The platform's language need not be the instructor's."""
    return {
        plain(heading): meaning
        for language in LANGUAGES
        for meaning, headings in entry("roster.headings", language).items()
        for heading in headings.split(",")
    }
