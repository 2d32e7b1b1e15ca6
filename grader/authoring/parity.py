"""Finds what one language has and another lacks."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.language import LANGUAGES, say
from grader.practice.standin.course_texts import read_texts


def catalogue_gaps(locales: Path, name: str) -> Iterator[str]:
    entries = {language: dict(_entries(_read(locales / language / name))) for language in LANGUAGES}
    for key in sorted(set().union(*entries.values())):
        lacking = [language for language in LANGUAGES if not entries[language].get(key, "").strip()]
        for language in lacking:
            yield say("authoring.no-message", file=f"{language}/{name}", key=key)
        if not lacking and len({_placeholders(own[key]) for own in entries.values()}) > 1:
            yield say("authoring.other-placeholders", file=name, key=key)


def text_gaps(path: Path) -> Iterator[str]:
    """In the stand-in's course texts, where any value may be a table by language."""
    keys = dict(_entries(read_texts(path)))
    for key in keys:
        stem, _, last = key.rpartition(".")
        for language in LANGUAGES if last in LANGUAGES else ():
            if f"{stem}.{language}" not in keys:
                yield say("authoring.no-message", file=path.name, key=f"{stem}.{language}")


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _entries(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict | list):
        yield key, str(value)
        return
    for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _entries(inner, f"{key}.{name}" if key else str(name))


def _placeholders(wording: str) -> frozenset[str]:
    """Those that are shown. One language may need a value for a plural that another doesn't."""
    return frozenset(re.findall(r"{{ *(\w+)", wording))
