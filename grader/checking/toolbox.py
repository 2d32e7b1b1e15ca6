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

    def is_of(self, call: dict[str, Any]) -> bool:
        return (self.name, self.input) == (call["name"], call["input"])


class Toolbox:
    """The `run_tool(name, input)` that a case hands to an answer. It records each run."""

    def __init__(self, respond: Callable[[str, dict[str, Any]], str]) -> None:
        self.runs: list[ToolRun] = []
        self._respond = respond

    def has_run(self, call: dict[str, Any]) -> bool:
        return any(run.is_of(call) for run in self.runs)

    def __call__(self, /, *given: Any, **named: Any) -> str:
        arguments = dict(zip(("name", "input"), given, strict=False)) | named
        name, input = arguments.get("name"), arguments.get("input")
        if len(given) + len(named) != 2 or not (isinstance(name, str) and isinstance(input, dict)):
            written = [*map(brief, given), *(f"{key}={brief(named[key])}" for key in named)]
            raise Mistake("rules.run-tool-arguments", got=", ".join(written)[:400])
        result = None
        try:
            result = self._respond(name, input)
            return result
        finally:
            self.runs.append(ToolRun(name, dict(input), result))
