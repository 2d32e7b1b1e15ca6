"""Which of the model's calls are kept under `auto`. Nothing here adds a call or a value."""

import re
from dataclasses import replace

from grader.practice.exchange import Json
from grader.practice.standin.conversation import Goal
from grader.practice.standin.fields import kind_of
from grader.practice.standin.filling import is_valid
from grader.practice.standin.improvise.evidence import ruled_out
from grader.practice.standin.improvise.routing import READING, acts
from grader.practice.standin.local.prompting import calls_in
from grader.practice.standin.local.unseen import groundless_fields
from grader.practice.standin.tools import Tool, is_forbidden, some_tool_demanded
from grader.practice.standin.words import Ideas, ideas

MOST_IN_A_TASK = 12
# The model doesn't always keep to the labels of prompts.toml.
_REFUSAL = re.compile(r"(?:Do: )?(?:don't|do not|never|no|keep|leave|hold off|avoid|skip)\b", re.I)
_REMARK = re.compile(r"Chat(?!.*\b(?:(?:would like|wants?|needs?) to|(?:how|, any)\b(?!.*you)))")
_QUESTION = re.compile(r"Explain|Discuss|Share|Tell me|Chat(?!.* to )|(?!Look up)[^:]*: whether")
_LABEL = re.compile(r"^(?:Do|Chat): |(?<=\w):(?= )")
_SUPPOSITION = re.compile(
    r"\b(?:what (?:\w+ ){0,2}if|qu[eé] pasa\w* si|should i)\b|^\W?(?:y )?(?:if|si) [^.]*\?", re.I
)
_SPANISH_BAN = re.compile(r"\b(?:no|nunca) (?:l[oae]s? |me )*(?!pued|tien)\w{3,}[ae]s\b", re.I)
_READS = READING | ideas("describe fetch calculate convert consultar ver muestra suma")


class Task:
    def __init__(self, request: Json, goal: Goal, restatement: list[str]) -> None:
        self._request, self._goal = request, goal
        self._tools = {declared["name"]: Tool(declared) for declared in request["tools"]}
        self.refusals = [item for item in restatement if _REFUSAL.match(item)]
        asked = [i for i in restatement if i not in self.refusals and not _REMARK.match(i)]
        self._english = " ".join(item.partition(":")[2] or item for item in asked)
        self._wanted = [_LABEL.sub("", i, count=1) for i in asked if not _QUESTION.match(i)]
        self.restated = ", and also ".join(self._wanted)
        # A system prompt can ask for calls that the message doesn't.
        self._is_instructed = some_tool_demanded(goal) or any(n in goal.system for n in self._tools)
        is_long = goal.calls.total() >= MOST_IN_A_TASK
        self.lacking: list[str] = []
        """The fields for want of which a call was dropped."""
        self.may_need_calls = (bool(asked) or self._is_instructed) and not is_long

    def kept(self, calls: list[Json]) -> list[Json]:
        earlier = [call for turn in self._request["messages"] for call in calls_in(turn)]
        made, refused = earlier[len(earlier) - self._goal.calls.total() :], self._refused()
        kept: list[Json] = []
        self.lacking = []
        for call in calls:
            tool = self._tools[call["name"]]
            is_extra = len(made + kept) >= len(self._wanted) and not self._is_instructed
            groundless = groundless_fields(call, tool, self._request, self._english, is_extra)
            values = {k: v for k, v in call["arguments"].items() if k not in groundless}
            if tool in refused or (call := call | {"arguments": values}) in made + kept:
                continue
            if not is_valid(values, tool.schema):
                self.lacking += [] if is_extra else groundless
            elif not (is_extra and made) or self._follows_from_results(values):
                kept.append(call)
        return [call for call in kept if self._has_own_cause(call, kept)] or kept[:1]

    def _refused(self) -> set[Tool]:
        goal, tools = self._goal, list(self._tools.values())
        said = replace(goal, opening=".\n".join([*self.refusals, goal.opening]))
        # "It's not needed, so close it" denies nothing, and the restatement shows that.
        ordered = ideas(" ".join(item.partition(" ")[0] for item in self._wanted))
        refused = {tool for tool in ruled_out(said, tools) if not tool.verbs & ordered}
        refused.update(tool for tool in tools if is_forbidden(tool, f"{goal.words}\n{goal.system}"))
        only_asks = not (self._wanted or self._is_instructed)
        lost_a_ban = _SPANISH_BAN.search(goal.words) and not self.refusals
        if only_asks or lost_a_ban or _SUPPOSITION.search(goal.words):
            refused.update(tool for tool in tools if not _only_reads(tool))
        if only_asks:  # The web or a manual may hold an explanation. A mailbox doesn't.
            refused.update(t for t in tools if _takes_text(t) and "knowledge" not in t.ideas)
        return refused

    def _follows_from_results(self, values: Json) -> bool:
        goal = self._goal
        is_new = (str(v) in goal.returned and str(v) not in goal.words for v in values.values())
        return any(is_new) or any(result.failed for result in goal.results)

    def _has_own_cause(self, call: Json, calls: list[Json]) -> bool:
        """Beside another tool's call, it needs a word or a value of the message to itself."""
        text = f"{self._goal.words} {self.restated} {self._english} {self._goal.system}".lower()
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
