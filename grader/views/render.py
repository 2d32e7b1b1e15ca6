"""Fills the templates. `<name>.html` and `<name>.txt` are the two forms of one view."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from grader.checking import wire
from grader.language import Message
from grader.views.keys import without_keys

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class View:
    """What a notebook displays when there is nothing to click."""

    html: str
    text: str

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {"text/html": self.html, "text/plain": self.text}


def view(name: str, /, **values: Any) -> View:
    return View(styled(html(name, **values)), text(name, **values))


def html(name: str, /, **values: Any) -> str:
    rendered = _environment(markup=True).get_template(f"{name}.html").render(values)
    return presentable(rendered.strip())


def text(name: str, /, **values: Any) -> str:
    rendered = _environment(markup=False).get_template(f"{name}.txt").render(values)
    return presentable(rendered.strip())


def compile_panel() -> None:
    for name in ("panel", "parts", "verdict"):
        _environment(markup=True).get_template(f"{name}.html")
        _environment(markup=False).get_template(f"{name}.txt")


def presentable(content: str) -> str:
    """Without API keys, terminal codes, or characters that UTF-8 cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", without_keys(content))


def styled(markup: str) -> str:
    # Or Jupyter would set whatever lies between two dollar signs as mathematics.
    return f'<div class="tc mathjax_ignore tex2jax_ignore">{stylesheet()}{markup}</div>'


@cache
def stylesheet() -> str:
    rules = _environment(markup=False).get_template("style.css").render()
    return f"<style>{' '.join(rules.split())}</style>"


@cache
def _environment(*, markup: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader("grader.views"),
        autoescape=markup,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    word = Message.html if markup else Message.text

    def translate(key: str, /, **values: Any) -> str:
        return word(Message(key, values))

    environment.globals.update(t=translate, wire=wire)
    environment.filters |= {
        "said": word,
        "json": _as_json,
        "dollars": lambda amount: f"${amount:.6f}",
    }
    return environment


def _as_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)
