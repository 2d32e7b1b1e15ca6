"""The model of the trials. It understands no prompt: it calls a tool, and then answers."""

import json
import re
from collections.abc import Collection
from typing import Any

from grader.checking import wire
from grader.doctor import wording
from grader.doctor.conversations import Position
from grader.language import say
from grader.practice import Call, Draft, standin
from grader.practice.exchange import Json

# A tool that evaluates its argument would reject any other invented text.
_HARMLESS = {r"\bsql(ite)?\b": "SELECT 1", r"\bexpresi[oó]n\b|\bexpression\b": "1 + 1"}


def usual_reply(request: Json, position: Position, finishing: Collection[str]) -> Draft:
    """`finishing` names the tools that are known to end the program's work."""
    tool = _tool_due(request, position, finishing)
    if tool is not None:
        return Draft(calls=[call_to(tool, position.called[tool["name"]])])
    schema = wire.output_schema(request) or (request.get("output_format") or {}).get("schema")
    if schema is not None:
        return Draft([json.dumps(standin.extraction("", schema).value, ensure_ascii=False)])
    return Draft([say("doctor.model.answer")])


def callable_tools(request: Json) -> list[Json]:
    if wire.mode(request) == "none":
        return []
    name = wire.forced_name(request)
    return [tool for tool in request.get("tools") or [] if name in (None, tool["name"])]


def call_to(tool: Json, variant: int = 0) -> Call:
    """Variants go through the flags, enums and pages, since one may be the way out of a loop."""
    schema = tool["input_schema"]
    values = dict(standin.extraction("", schema).value)
    for name, rules in (schema.get("properties") or {}).items():
        if not isinstance(rules, dict):
            continue
        options = rules.get("enum") or ([False, True] if rules.get("type") == "boolean" else [])
        if options and variant:
            values[name] = options[variant % len(options)]
        elif name == "page" and rules.get("type") == "integer" and "maximum" not in rules:
            values[name] = variant + 1
        elif name in values and is_free_text(rules):
            values[name] = _harmless(f"{tool['name']} {name} {rules}") or values[name]
    return Call(tool["name"], values)


def is_free_text(rules: Any) -> bool:
    plain = {"type", "description", "title"}
    return isinstance(rules, dict) and rules.get("type") == "string" and rules.keys() <= plain


def _harmless(about: str) -> str | None:
    words = about.lower().replace("_", " ")
    return next((value for sign, value in _HARMLESS.items() if re.search(sign, words)), None)


def _tool_due(request: Json, position: Position, finishing: Collection[str]) -> Json | None:
    """Forced, it goes through every tool, so that whichever one ends the loop gets its turn."""
    called, tools = position.called, callable_tools(request)
    named = [t for t in tools if re.search(rf"\b{re.escape(t['name'])}\b", position.words)]
    ends = [tool for tool in tools if tool["name"] in finishing or wording.finishes(tool)]
    if not wire.forces(request):
        if position.rounds:
            tools = [tool for tool in ends if not called[tool["name"]]]
        else:
            tools = named or [tool for tool in tools if not called[tool["name"]]]

    def rank(tool: Json) -> tuple[int, bool, bool]:
        """Work comes first, and finishing straight after it."""
        return called[tool["name"]], tool not in named, (tool in ends) != bool(called)

    return min(tools, key=rank, default=None)
