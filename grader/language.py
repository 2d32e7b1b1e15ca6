"""The message catalogues: every sentence a user sees, in each language.

The key `loop.loop-relax.passed` names the entry `passed` of the table `loop-relax` in
`locales/<language>/loop.toml`. An entry is Markdown with Jinja placeholders.
"""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment, Template
    from markdown_it import MarkdownIt
    from markupsafe import Markup

LANGUAGES = ("en", "es")
LANGUAGE_VARIABLE = "TOOL_CHOICE_LANG"
LOCALES = Path(__file__).with_name("locales")

_chosen: str | None = None
# A private-use character holds each value's place while the Markdown around it is rendered.
_SLOT = "\ue000"
_EMPHASIS = re.compile(r"(`[^`]*`)|\*\*")  # Inside backticks, `**` is Python.


def use_language(language: str) -> None:
    """Choose the language of feedback, hints and widgets: "en" or "es"."""
    global _chosen
    if language not in LANGUAGES:
        raise ValueError(say("language.unknown", language=language, known=", ".join(LANGUAGES)))
    _chosen = language


def current_language() -> str:
    language = _chosen or os.environ.get(LANGUAGE_VARIABLE, "")
    return language if language in LANGUAGES else LANGUAGES[0]


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Use `language` inside the block, and go back afterwards."""
    global _chosen
    before = _chosen
    use_language(language)
    try:
        yield
    finally:
        _chosen = before


@dataclass(frozen=True)
class Message:
    """A sentence not yet put into a language. Values are JSON data or other messages."""

    key: str
    values: Mapping[str, Any] = field(default_factory=dict)

    def text(self) -> str:
        """The sentence for a terminal: backticks stay, emphasis marks go."""
        wording, values = self._fill()
        pieces = (v.text() if isinstance(v, Message) else str(v) for v in values)
        return re.sub(_SLOT, lambda _: next(pieces), _EMPHASIS.sub(r"\1", wording))

    def html(self, *, inline: bool = True) -> Markup:
        """The sentence as HTML. Values are escaped and never read as Markdown."""
        from markupsafe import Markup, escape

        wording, values = self._fill()
        markup = _markdown().renderInline(wording) if inline else _markdown().render(wording)
        pieces = (v.html() if isinstance(v, Message) else escape(v) for v in values)
        return Markup(re.sub(_SLOT, lambda _: next(pieces), markup))

    def _fill(self) -> tuple[str, list[Any]]:
        shown: list[Any] = []
        template = _template(current_language(), self.key)
        return template.render(self.values, _shown=shown).strip(), shown


class CourseError(Exception):
    """A problem that the user can fix. The command line prints it as one line and exits with 2."""

    def __init__(self, key: str, /, **values: Any) -> None:
        self.message = Message(key, values)
        super().__init__(self.message.text())


def say(key: str, /, **values: Any) -> str:
    if all(type(v) is int or (type(v) is str and len(v) < 200) for v in values.values()):
        return _said(current_language(), key, **values)
    return Message(key, values).text()


@lru_cache(maxsize=4096)
def _said(language: str, key: str, /, **values: int | str) -> str:
    """A check says the same few sentences hundreds of times."""
    return Message(key, values).text()


def entry(key: str, language: str | None = None) -> Any:
    """The raw catalogue entry (a string, list or table), or None. List items count from 0."""
    name, *path = key.split(".")
    found: Any = catalogue(language or current_language(), name)
    for part in path:
        if isinstance(found, list):
            found = dict(enumerate(found)).get(int(part))
        else:
            found = found.get(part) if isinstance(found, dict) else None
    return found


@cache
def catalogue(language: str, name: str) -> dict[str, Any]:
    return tomllib.loads((LOCALES / language / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _template(language: str, key: str) -> Template:
    wording = entry(key, language)
    if not isinstance(wording, str):
        raise KeyError(f"no message {key!r} in the {language} catalogue")
    return jinja().from_string(wording)


@cache
def jinja() -> Environment:
    from jinja2 import Environment, StrictUndefined, pass_context

    @pass_context
    def hold_place(context: Any, value: Any) -> str:
        str(value)  # A value that the caller forgot must fail here, with its name.
        context["_shown"].append(value)
        return _SLOT

    return Environment(finalize=hold_place, undefined=StrictUndefined)


@cache
def _markdown() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False})
