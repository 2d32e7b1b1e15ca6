"""Tells a value that the model may have inferred from one that it must have invented."""

import json
import re

from grader.practice.exchange import Json
from grader.practice.standin.fields import kind_of
from grader.practice.standin.local.unseen import given_in, is_in, leaves
from grader.practice.standin.tools import Tool
from grader.practice.standin.words import VOCABULARY, any_of, ideas, words_of

_AN_ID = re.compile(r"(?:^|[._-])id(?:$|[._-])|[a-z]Id$")
_ADDRESS_OR_PATH = re.compile(r"(?:https?:)?/\S+|[^\s:]{1,200}(?:@\S+|\.[a-z]{2,4})")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_CODE = re.compile(r"[A-Z]{2,5}|[01]|True|False")
_COMPOSED = ideas("command cmd sql pattern regex script body content language")
_CALENDAR = [VOCABULARY["calendar"]["days"], *VOCABULARY["calendar"]["months"].values()]
_COUNTS = "two three four five six seven eight nine ten half dozen hour noon week semana month year"
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_A_DAY = re.compile(rf"\d[/-]\d|\d(?:st|nd|rd|th)\b|\b{any_of(' '.join(_CALENDAR))}")
_QUANTITY = re.compile(rf"(?<![\w-])(?:\d|{any_of(' '.join([*_CALENDAR, _COUNTS]))})")


def groundless_fields(
    call: Json, tool: Tool, request: Json, english: str, strictly: bool
) -> list[str]:
    """Those with a value that nothing in the conversation, or in its restatement, could lead to.

    `strictly` is for a call that nobody clearly asked for: its words must be there as written.
    """
    given = given_in(request).lower()
    text = f"{given}\n{english.lower()}"
    beginnings = {word[:3] for word in words_of(text)}

    def is_grounded(path: str, leaf: str) -> bool:
        if f'"{leaf}"' in json.dumps(tool.schema, ensure_ascii=False) and not strictly:
            return True  # The schema offers it.
        if "expression" in ideas(path):  # It would invent an exchange rate.
            numbers = set(_NUMBER.findall(leaf)) - {"1", "2", "100"}
            said = _NUMBER.findall(text.replace(",", ""))
            return bool(said) and all(n.removeprefix("0.") in said for n in numbers)
        if ideas(path) & _COMPOSED and not (strictly or _AN_ID.search(path)):
            return True
        if re.fullmatch("[A-Z]?[a-z _]+", leaf) and ideas(leaf) <= tool.named | ideas(path):
            return False  # "My order" is no order id.
        is_code = kind_of(path, "", "") == "id" and (not leaf.isdigit() or leaf in "01")
        if is_code and leaf.count(" ") > 2:
            return False  # It has copied the request.
        if is_code or _AN_ID.search(path) or _ADDRESS_OR_PATH.fullmatch(leaf):
            return all(_is_whole(part, given) for part in leaf.split("/") if part.strip("."))
        if is_in(leaf, text) or (_CODE.fullmatch(leaf) and not strictly):
            return True
        if _DATE.match(leaf):
            return bool(_A_DAY.search(text))
        if re.fullmatch(r"\d[\d.:]*" if strictly else r"\d.*", leaf):
            # October may become 10, and half an hour 30.
            return bool(_QUANTITY.search(text))
        # The same beginning will do, since a model may write London for Londres.
        own = (word for word in words_of(leaf) if ideas(word) - tool.named - ideas(path))
        return not strictly and any(word[:3] in beginnings for word in own)

    return [
        field
        for field, value in call["arguments"].items()
        if not all(is_grounded(*each) for each in leaves(value, field))
    ]


def _is_whole(part: str, text: str) -> bool:
    """`dev` is in `config.dev.yaml`, but is no folder of it."""
    return bool(re.search(rf"(?<![\w.-]){re.escape(part.lower())}(?![\w-]|\.\w)", text))
