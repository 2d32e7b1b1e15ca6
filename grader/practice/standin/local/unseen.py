"""Nobody can know what a real model made up, only what the conversation doesn't contain."""

import re
from collections.abc import Iterator
from typing import Any

from grader.practice.exchange import Json
from grader.practice.standin.local.prompting import text_of


def unseen_values(value: Any, request: Json) -> dict[str, str]:
    text = given_in(request).lower()
    return {path: "unseen" for path, leaf in leaves(value) if not is_in(leaf, text)}


def is_in(leaf: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(leaf.lower())}(?![\w-])", text))


def given_in(request: Json) -> str:
    given = (turn["content"] for turn in request["messages"] if turn["role"] != "assistant")
    return "\n".join(map(text_of, [request.get("system", ""), *given]))


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{path}.{name}" if path else str(name))
    elif value not in (None, ""):
        yield path, value if isinstance(value, str) else str(value).removesuffix(".0")
