"""Nobody can know what a real model made up, only what the conversation doesn't contain."""

import json
import re
from collections.abc import Iterator
from typing import Any

from grader.practice.exchange import Json
from grader.practice.standin.local.prompting import text_of
from grader.practice.standin.tools import Tool
from grader.practice.standin.words import VOCABULARY, ideas, words_of

_AN_ID = re.compile(r"(?:^|[._-])id(?:$|[._-])|[a-z]Id$")
_ADDRESS_OR_PATH = re.compile(r"/\S+|[^\s:]{1,200}(?:@\S+|\.[a-z]{2,4})")
_CODE = re.compile(r"[A-Z]{2,5}|[01]|True|False")
_COMPOSED = ideas("command cmd sql expression pattern regex script body content language")
_CALENDAR = [VOCABULARY["calendar"]["days"], *VOCABULARY["calendar"]["months"].values()]
_COUNTS = "two three four five six seven eight nine ten half dozen hour noon week month year"
_QUANTITY = re.compile(
    rf"(?<![\w-])(?:\d|(?:{'|'.join(' '.join([*_CALENDAR, _COUNTS]).split())})\b)"
)


def unseen_values(value: Any, request: Json) -> dict[str, str]:
    text = _given(request).lower()
    return {path: "unseen" for path, leaf in _leaves(value) if not _is_in(leaf, text)}


def groundless_fields(
    call: Json, tool: Tool, request: Json, english: str, strictly: bool
) -> list[str]:
    """Those with a value that nothing in the conversation, or in its restatement, could lead to."""
    given = _given(request).lower()
    text = f"{given}\n{english.lower()}"
    beginnings = {word[:3] for word in words_of(text)}

    def is_grounded(path: str, leaf: str) -> bool:
        if f'"{leaf}"' in json.dumps(tool.schema, ensure_ascii=False) and not strictly:
            return True  # The schema offers it.
        if ideas(path) & _COMPOSED and not (strictly or _AN_ID.search(path)):
            return True
        if re.fullmatch("[A-Z]?[a-z _]+", leaf) and ideas(leaf) <= tool.named | ideas(path):
            return False  # "My order" is no order id.
        if _AN_ID.search(path) or _ADDRESS_OR_PATH.fullmatch(leaf):
            return all(_is_in(part, given) for part in leaf.split("/") if part.strip("."))
        if _is_in(leaf, text) or (_CODE.fullmatch(leaf) and not strictly):
            return True
        if leaf[0].isdigit():  # October may become 10, and half an hour 30.
            return bool(_QUANTITY.search(text))
        # The same beginning will do, since a model may write London for Londres.
        return not strictly and any(w[:3] in beginnings for w in words_of(leaf) if ideas(w))

    return [
        field
        for field, value in call["arguments"].items()
        if not all(is_grounded(*each) for each in _leaves(value, field))
    ]


def is_translated(call: Json, request: Json, english: str) -> bool:
    """Whether it has a word from the restatement that neither the user nor a schema has."""
    own = words_of(f"{_given(request)} {json.dumps(request['tools'], ensure_ascii=False)}")
    written = words_of(" ".join(leaf for _, leaf in _leaves(call["arguments"])))
    return bool(set(written) & set(words_of(english)) - set(own))


def _is_in(leaf: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(leaf.lower())}(?![\w-])", text))


def _given(request: Json) -> str:
    given = (turn["content"] for turn in request["messages"] if turn["role"] != "assistant")
    return "\n".join(map(text_of, [request.get("system", ""), *given]))


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, f"{path}.{name}" if path else str(name))
    elif value not in (None, ""):
        yield path, str(value).removesuffix(".0")
