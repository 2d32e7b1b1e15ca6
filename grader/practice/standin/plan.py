"""The calls that a task takes, and which of them are due now."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.practice.draft import Call
from grader.practice.exchange import Json
from grader.practice.standin.conversation import Task, clipped
from grader.practice.standin.course_texts import Need
from grader.practice.standin.fields import kind_of
from grader.practice.standin.filling import Evidence, Filled, Origin, fill
from grader.practice.standin.routing import Tool, tool_for, tools_for

MOST_REPEATS = 5
_IDENTIFYING = ("id", "place", "email", "url", "phone")


@dataclass(frozen=True)
class Step:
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


def due_steps(task: Task, tools: Sequence[Tool]) -> list[Step]:
    """A tool's nth step is done once it has had n calls, so every task comes to an end."""
    due: list[Step] = []
    planned: Counter[str] = Counter()
    for step in _steps(task, tools):
        planned[step.tool.name] += 1
        if planned[step.tool.name] <= task.calls[step.tool.name]:
            continue
        if due and (step.need.after or step.need.found or step.missing):
            break
        if step.need.found.keys() <= step.need.facts.keys():
            due.append(step)
    return due


def step_for(task: Task, tool: Tool, prose: str = "") -> Step:
    """A call of this tool, whether or not the task needs one."""
    needs = _needs(task)
    own = [need for need in needs if tool_for(need.about, [tool])]
    need = own[-1] if own else overall_need(task)
    return Step(tool, need, filled_for(task, need, tool.schema, prose))


def overall_need(task: Task) -> Need:
    needs = _needs(task)[::-1]
    return Need(
        facts={name: fact for need in needs for name, fact in need.facts.items()},
        guesses={name: guess for need in needs for name, guess in need.guesses.items()},
    )


def filled_for(task: Task, need: Need, schema: Json, prose: str = "") -> Filled:
    later = "\n".join(task.follow_ups)
    message = task.words if task.known else clipped(f"{task.words}\n{_results(task)}".strip())
    return fill(schema, Evidence(message, need.facts, need.guesses, clipped(later), prose))


def _steps(task: Task, tools: Sequence[Tool]) -> list[Step]:
    if task.known:
        routed = ((tool_for(need.about, tools), need) for need in _needs(task))
        return [Step(t, need, filled_for(task, need, t.schema)) for t, need in routed if t]
    fitting = tools_for(task.words, tools) or tools_for(task.topic, tools)
    steps = []
    for tool in fitting:
        # Once a tool has been called, values in its results must not breed more calls.
        heard = replace(task, results=[]) if task.calls[tool.name] else task
        step = step_for(heard, tool)
        steps += [step, *_repeats(step, task.words)]
    return sorted(steps, key=lambda step: bool(step.missing))


def _repeats(step: Step, message: str) -> list[Step]:
    """One more call for each further place or id, as in "the weather in Lima and Quito"."""
    mentions, arguments = step.filled.mentions, step.filled.value
    used = [(kind, value) for kind, value in mentions.taken if kind in _IDENTIFYING]
    if len(used) != 1:
        return []
    kind, first = used[0]
    names = [name for name, value in arguments.items() if value == first]
    others = [value for _, value in mentions.unused(kind) if value in message]
    listed = re.search(rf"{re.escape(first)}.*\b(?:and|y|e|or|o)\b", message)
    repeated = (
        Evidence(mentions.text, arguments | {name: value}, {})
        for name in names[:1]
        for value in others[: MOST_REPEATS if listed else 0]
    )
    return [replace(step, filled=fill(step.tool.schema, evidence)) for evidence in repeated]


def _needs(task: Task) -> list[Need]:
    """Each with the facts that the results so far supply."""
    needs = list(task.known.needs) if task.known else []
    for index, need in enumerate(needs):
        matches = {name: re.search(form, _results(task)) for name, form in need.found.items()}
        found = {name: match[match.lastindex or 0] for name, match in matches.items() if match}
        needs[index] = replace(need, facts=need.facts | found) if found else need
    return needs


def _results(task: Task) -> str:
    return clipped("\n".join(result.text for result in task.results[-20:] if not result.failed))
