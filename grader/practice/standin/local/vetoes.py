"""Which tools the model is offered under `auto`, and which of its calls are kept.

Nothing here adds a call or a value.
"""

import re
from dataclasses import replace

from grader.practice.exchange import Json
from grader.practice.standin.conversation import Goal
from grader.practice.standin.fields import kind_of
from grader.practice.standin.filling import is_valid
from grader.practice.standin.improvise.evidence import ruled_out
from grader.practice.standin.improvise.routing import READING, acts
from grader.practice.standin.local.grounding import groundless_fields
from grader.practice.standin.local.prompting import calls_in
from grader.practice.standin.local.restatement import Restatement
from grader.practice.standin.tools import Tool, is_forbidden, some_tool_demanded
from grader.practice.standin.words import Ideas, ideas

MOST_IN_A_TASK = 12
_SUPPOSITION = re.compile(
    r"\b(?:what (?:\w+ ){0,2}if|qu[eé] pasa\w* si|should i)\b|^\W?(?:y )?(?:if|si) [^.]*\?", re.I
)
_BAN = re.compile(
    r"\b(?:no|nunca) (?:l[oae]s? |me )*(?!pued|tien)\w{3,}[ae]s\b"
    r"|(?<!\bI )(?<!\bwe )\b(?:don['’]?t|do not) (?!forget)",
    re.I,
)
_READS = READING | ideas(
    "describe fetch calculate convert track status ver muestra suma lee leer devuelve"
)


class Task:
    def __init__(self, request: Json, goal: Goal, restated: Restatement) -> None:
        self._request, self._goal, self._restated = request, goal, restated
        self._tools = {declared["name"]: Tool(declared) for declared in request["tools"]}
        self._text = f"{goal.words} {restated.words} {goal.system}".lower()
        # A system prompt can ask for calls that the message doesn't.
        self._is_instructed = some_tool_demanded(goal) or any(n in goal.system for n in self._tools)
        self.lacking: dict[str, list[str]] = {}
        """For each tool whose call was dropped for want of values, those fields."""
        self._refused = {tool.name for tool in self._not_asked_for()}

    def offered(self) -> list[Json]:
        """The closest in words come first, because a small model favours the first."""
        restated, tools = self._restated, self._request["tools"]
        allowed = [tool for tool in tools if tool["name"] not in self._refused]
        is_long = self._goal.calls.total() >= MOST_IN_A_TASK
        if is_long or not allowed or not (restated.asked or self._is_instructed):
            return []
        # Unless a look-up is surely wanted, a refused tool stays: without it, it calls any other.
        tools = allowed if restated.requests and restated.only_looks else tools
        return sorted(tools, key=lambda tool: -self._closeness(tool["name"]))

    def rivals(self, tools: list[Json]) -> list[Json]:
        """A look-up that lacked values may have been the wrong one, if others are as close."""
        reading = {name for name, tool in self._tools.items() if _only_reads(tool)}
        if not set() < self.lacking.keys() <= reading:
            return []
        least, others = min(map(self._closeness, self.lacking)), reading - self.lacking.keys()
        return [t for t in tools if t["name"] in others and self._closeness(t["name"]) >= least]

    def kept(self, calls: list[Json]) -> list[Json]:
        earlier = [call for turn in self._request["messages"] for call in calls_in(turn)]
        made = earlier[len(earlier) - self._goal.calls.total() :]
        kept: list[Json] = []
        lacking: dict[str, list[str]] = {}
        # A call beyond the number of requests is held to stricter rules.
        for call in calls:
            tool, english = self._tools[call["name"]], self._restated.words
            count = len(made + kept) + len(lacking)
            is_extra = count >= len(self._restated.requests) and not self._is_instructed
            groundless = groundless_fields(call, tool, self._request, english, is_extra)
            values = {k: v for k, v in call["arguments"].items() if k not in groundless}
            if tool.name in self._refused or (call := call | {"arguments": values}) in made + kept:
                continue
            if not is_valid(values, tool.schema):
                lacking |= {} if is_extra and count else {tool.name: groundless}
            elif not (is_extra and made) or self._follows_from_results(values):
                kept.append(call)
        self.lacking |= lacking
        if len(kept) <= len(self._restated.requests) and len(kept) == len(calls):
            return kept
        return [call for call in kept if self._has_own_cause(call, kept)] or kept[:1]

    def _closeness(self, name: str) -> int:
        tool = self._tools[name]
        fields = ideas(" ".join(tool.schema.get("properties", ()))[:1000])
        return len((tool.ideas | fields) & ideas(self._text))

    def _not_asked_for(self) -> set[Tool]:
        goal, restated, tools = self._goal, self._restated, list(self._tools.values())
        said = replace(goal, opening=".\n".join([*restated.refusals, goal.opening]))
        refused = ruled_out(said, tools)
        refused.update(tool for tool in tools if is_forbidden(tool, f"{goal.words}\n{goal.system}"))
        lost_a_ban = _BAN.search(goal.words) and not restated.refusals
        only_asks = not (restated.requests or self._is_instructed)
        if only_asks or lost_a_ban or _SUPPOSITION.search(goal.words):
            refused.update(tool for tool in tools if not _only_reads(tool))
        if only_asks:  # It would search for the answer to any general question.
            refused.update(filter(_takes_text, tools))
        if restated.only_looks and not self._is_instructed:
            # Running a query or a command may be the way to look.
            refused.update(tool for tool in tools if acts(tool) and "run" not in tool.verbs)
        return refused

    def _follows_from_results(self, values: Json) -> bool:
        goal = self._goal
        is_new = (str(v) in goal.returned and str(v) not in goal.words for v in values.values())
        return any(is_new) or any(result.failed for result in goal.results)

    def _has_own_cause(self, call: Json, calls: list[Json]) -> bool:
        """Beside another tool's call, it needs a word or a value of the message to itself."""
        text = self._text
        words = _about(self._tools[call["name"]]) & ideas(text)
        values = {value for v in call["arguments"].values() if (value := str(v).lower()) in text}
        others = [other for other in calls if other["name"] != call["name"]]
        for other in others:
            words -= _about(self._tools[other["name"]])
            values -= {str(value).lower() for value in other["arguments"].values()}
        return bool(words or values or not others)


def _only_reads(tool: Tool) -> bool:
    return not acts(tool) and bool(tool.name.startswith("get") or tool.verbs & _READS)


def _about(tool: Tool) -> Ideas:
    return tool.ideas if acts(tool) else tool.ideas | READING


def _takes_text(tool: Tool) -> bool:
    return any(kind_of(field, "", "") == "text" for field in tool.schema.get("required", ()))
