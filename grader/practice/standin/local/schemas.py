"""The JSON Schemas that hold the model to a request's tools and `tool_choice`."""

import json
import re
from functools import partial
from typing import Any

from grader.practice.exchange import Json

MOST_CALLS = 6
RESTATEMENT = {
    "type": "array",
    "items": {"type": "string", "maxLength": 200},
    "minItems": 1,
    "maxItems": MOST_CALLS,
}
_WORDS = {"type": "string", "minLength": 1, "maxLength": 600}
# On any other pattern, llama.cpp may drop the whole schema, and Ollama's runner may crash.
_PLAIN_PATTERN = re.compile(
    r"\^(?:(?:[\w @#:/-]|\\\.|\[[\w .@+-]+\])(?:[+*?]|\{\d\d?(?:,\d?\d?)?\})?){1,99}\$", re.ASCII
)


def for_calls(tools: list[Json], forced: bool) -> Json:
    """Forced, it makes exactly one: no veto could drop the others that a small model adds."""
    schemas = {f"tool{number}": tool["input_schema"] for number, tool in enumerate(tools)}
    calls = [
        _object(name={"const": tool["name"]}, arguments={"$ref": f"#/$defs/{key}"})
        for key, tool in zip(schemas, tools, strict=True)
    ]
    count = {"minItems": 1, "maxItems": 1} if forced else {"maxItems": MOST_CALLS}
    return {"type": "array", "items": {"anyOf": calls}, **count, "$defs": _defined(schemas)}


def for_words(output: Json | None) -> Json:
    return _object(reply={"$ref": "#/$defs/reply"}) | {
        "$defs": _defined({"reply": output or _WORDS})
    }


def portable(schema: Json) -> Any:
    """With only the patterns that servers can apply."""

    def adjusted(node: Json) -> Json:
        if isinstance(node.get("pattern"), str):
            spelled_out = re.sub(r"\[[^\]]{0,99}\]|\\.", _without_shorthands, node.pop("pattern"))
            if _PLAIN_PATTERN.fullmatch(spelled_out):
                node["pattern"] = spelled_out
        return node

    return json.loads(json.dumps(schema), object_hook=adjusted)


def _object(**fields: Json) -> Json:
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields, **closed}


def _defined(schemas: dict[str, Json]) -> Json:
    """Each schema, with its references adjusted to its place under `$defs`."""

    def moved(key: str, node: Json) -> Json:
        if not isinstance(reference := node.get("$ref"), str):
            return node
        # A server would fetch any other reference.
        return node | {"$ref": f"#/$defs/{key}{reference[1:]}"} if reference[:1] == "#" else {}

    return {
        key: json.loads(json.dumps(schema), object_hook=partial(moved, key))
        for key, schema in schemas.items()
    }


def _without_shorthands(piece: re.Match[str]) -> str:
    plain = piece[0].replace(r"\d", "0-9").replace(r"\w", "A-Za-z0-9_")
    return f"[{plain}]" if piece[0] in (r"\d", r"\w") else plain
