"""The calls that a goal takes, and which of them are due now."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.practice.draft import Call
from grader.practice.exchange import Json
from grader.practice.standin.conversation import Goal, clipped
from grader.practice.standin.course_texts import Need
from grader.practice.standin.fields import kind_of
from grader.practice.standin.filling import Evidence, Filled, Origin, fill
from grader.practice.standin.routing import Tool, last_resort, supplier_of, tool_for, tools_for
from grader.practice.standin.words import Ideas

MOST_REPEATS = 5
_ENDS_A_LIST = re.compile(r" (?:and|or|[yeo]|vs\.?) (?:\w+ ){0,2}#?$")
_IDENTIFYING = ("id", "code", "place", "email", "url", "phone", "recipient", "path")


@dataclass(frozen=True)
class PlannedCall:
    tool: Tool
    need: Need
    filled: Filled

    @property
    def call(self) -> Call:
        return Call(self.tool.name, self.filled.value)

    @property
    def missing(self) -> list[str]:
        """The fields that it would rather ask about than make up."""
        return [
            path
            for path, origin in self.filled.origins.items()
            if (origin is Origin.GUESSED and self.need.ask)
            or (origin is Origin.INVENTED and kind_of(path, "", "") in _IDENTIFYING)
        ]


def due_steps(goal: Goal, tools: Sequence[Tool]) -> list[PlannedCall]:
    """A tool's nth step is done once it has had n calls, so every goal comes to an end."""
    due: list[PlannedCall] = []
    planned: Counter[str] = Counter()
    for step in _steps(goal, tools):
        planned[step.tool.name] += 1
        if planned[step.tool.name] <= goal.calls[step.tool.name]:
            continue
        if due and (step.need.after or step.need.found or step.missing):
            break
        if step.need.found.keys() <= step.need.facts.keys():
            due.append(step)
    return due


def step_for(goal: Goal, tool: Tool, prose: str = "") -> PlannedCall:
    """A call of this tool, whether or not the goal needs one."""
    needs = _needs(goal)
    own = [need for need in needs if tool_for(need.about, [tool])]
    need = own[-1] if own else overall_need(goal)
    return PlannedCall(tool, need, filled_for(goal, need, tool.schema, prose, tool.ideas))


def overall_need(goal: Goal) -> Need:
    needs = _needs(goal)[::-1]
    return Need(
        facts={name: fact for need in needs for name, fact in need.facts.items()},
        guesses={name: guess for need in needs for name, guess in need.guesses.items()},
    )


def filled_for(
    goal: Goal, need: Need, schema: Json, prose: str = "", about: Ideas = frozenset()
) -> Filled:
    later = "\n".join(goal.follow_ups)
    message = (
        goal.words if goal.known else f"{goal.words}\n{clipped(_results(goal), goal.reach)}".strip()
    )
    instruction = None if goal.known else about
    evidence = Evidence(message, need.facts, need.guesses, clipped(later), prose, instruction)
    return fill(schema, evidence)


def _steps(goal: Goal, tools: Sequence[Tool]) -> list[PlannedCall]:
    if goal.known:
        routed = ((tool_for(need.about, tools), need) for need in _needs(goal))
        return [PlannedCall(t, need, filled_for(goal, need, t.schema)) for t, need in routed if t]
    fitting = tools_for(goal.words, tools) or tools_for(goal.topic, tools)
    fitting = fitting or last_resort(goal.words, tools)
    steps = []
    for tool in fitting:
        # Once a tool has been called, values in its results must not breed more calls.
        heard = replace(goal, results=[]) if goal.calls[tool.name] else goal
        step = step_for(heard, tool)
        if tool.acts and not all(other.acts for other in fitting):
            step = replace(step, need=Need(after=True))
        steps += [step, *_repeats(step, goal.words)]
        if step.missing and not goal.calls[tool.name]:
            steps += _look_up(goal, step, [t for t in tools if t not in fitting], steps)
    return sorted(steps, key=lambda step: (bool(step.missing), step.tool.acts))


def _look_up(
    goal: Goal, step: PlannedCall, spare: Sequence[Tool], planned: list[PlannedCall]
) -> list[PlannedCall]:
    """A call that could supply what the step lacks, as `find_user` could a `user_id`."""
    tool = supplier_of(step.missing[0], spare)
    if not tool or goal.calls[tool.name] or any(other.tool is tool for other in planned):
        return []
    supplying = step_for(goal, tool)
    return [] if supplying.missing else [supplying]


def _repeats(step: PlannedCall, message: str) -> list[PlannedCall]:
    """One more call for each further place or id, as in "the weather in Lima and Quito"."""
    mentions, arguments = step.filled.mentions, step.filled.value
    used = [(m.kind, m.value) for m in mentions.taken if m.kind in (*_IDENTIFYING, "name")]
    if len(used) != 1:
        return []
    kind, first = used[0]
    names = [name for name, value in arguments.items() if value == first]
    others = [other.value for other in mentions.unused(kind) if other.value in message]
    # Without a conjunction it is no list, as in "Paris, France".
    listed = others[:MOST_REPEATS]
    while listed and not _ENDS_A_LIST.search(message.partition(listed[-1])[0][-40:]):
        listed.pop()
    repeated = (
        Evidence(mentions.text, arguments | {name: value}, {})
        for name in names[:1]
        for value in listed
    )
    return [replace(step, filled=fill(step.tool.schema, evidence)) for evidence in repeated]


def _needs(goal: Goal) -> list[Need]:
    """Each with the facts that the results so far supply."""
    needs = list(goal.known.needs) if goal.known else []
    for index, need in enumerate(needs):
        matches = {name: re.search(form, _results(goal)) for name, form in need.found.items()}
        found = {name: match[match.lastindex or 0] for name, match in matches.items() if match}
        needs[index] = replace(need, facts=need.facts | found) if found else need
    return needs


def _results(goal: Goal) -> str:
    return clipped("\n".join(result.text for result in goal.results[-20:] if not result.failed))
