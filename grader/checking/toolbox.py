"""The tools that an answer runs during a check."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.checking.quoting import brief
from grader.checking.trial import Mistake


@dataclass(frozen=True)
class ToolRun:
    name: str
    input: dict[str, Any]
    result: str | None
    """None if the tool raised."""


class Toolbox:
    """The `run_tool(name, input)` that a case hands to an answer. It records each run."""

    def __init__(self, respond: Callable[[str, dict[str, Any]], str]) -> None:
        self.runs: list[ToolRun] = []
        self._respond = respond

    def __call__(self, name: Any = None, input: Any = None, *more: object, **named: object) -> str:
        if more or named or not isinstance(name, str) or not isinstance(input, dict):
            raise Mistake("rules.run-tool-arguments", name=brief(name), input=brief(input))
        result = None
        try:
            result = self._respond(name, input)
            return result
        finally:
            self.runs.append(ToolRun(name, dict(input), result))
