"""Which calls the model is asked to fill once more, and the values that it is then held to."""

import json
import re
from difflib import get_close_matches

from grader.practice.exchange import Json
from grader.practice.standin.conversation import clipped
from grader.practice.standin.fields import kind_of
from grader.practice.standin.local.unseen import given_in, is_in, leaves
from grader.practice.standin.words import words_of

_PATH = re.compile(r"[\w.~/-]{0,200}[/.]\w[\w-]*")


def _is_garbled(value: str, given: str) -> bool:
    """It writes accents as escapes, and gets them wrong: Valparaño for Valparaíso."""
    has_escapes = "\\u" in value or not value.isascii()
    return has_escapes and len(value) < 40 and not is_in(value, given.lower())


def to_fill_again(
    tools: list[Json], calls: list[Json], lacking: dict[str, list[str]], request: Json, english: str
) -> list[Json]:
    """All the tools that it chose, or none if no value is in doubt."""
    given = clipped(given_in(request))
    values = {leaf for call in calls for _, leaf in leaves(call["arguments"])}
    own_words = words_of(f"{given} {json.dumps(tools, ensure_ascii=False)}")
    is_translated = set(words_of(" ".join(values))) & set(words_of(english)) - set(own_words)

    def narrowed(name: str, field: str, schema: Json) -> Json:
        if field in lacking.get(name, ()) and kind_of(field, "", "") == "path":
            # A small model puts /home/user before a path, whatever it is told.
            return {"enum": paths} if (paths := _PATH.findall(given)) else schema
        chosen = [call["arguments"].get(field) for call in calls if call["name"] == name]
        if garbled := [c for c in chosen if isinstance(c, str) and _is_garbled(c, given)]:
            spans = re.findall(rf"\b(?=(\w+(?: \w+){{{garbled[0].count(' ')}}}))", given)
            if meant := get_close_matches(garbled[0], spans, n=1, cutoff=0.65):
                return {"enum": [c for c in chosen if c != garbled[0]] + meant}
        return schema

    def held(tool: Json) -> Json:
        fields = tool["input_schema"].get("properties", {})
        narrow = {field: narrowed(tool["name"], field, fields[field]) for field in fields}
        schema = tool["input_schema"] | {"properties": narrow}
        return tool if narrow == fields else tool | {"input_schema": schema}

    names = {call["name"] for call in calls} | lacking.keys()
    again = [held(tool) for tool in tools if tool["name"] in names]
    return again if lacking or is_translated or any(tool not in tools for tool in again) else []
