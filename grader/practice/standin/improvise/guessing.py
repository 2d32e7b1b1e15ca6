"""A plan for a message that nobody prepared, from the words that it shares with the tools."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from grader.practice.exchange import Json
from grader.practice.standin.conversation import clipped
from grader.practice.standin.course_texts import Need
from grader.practice.standin.fields import IDENTIFYING
from grader.practice.standin.filling import Evidence, Filled, fill
from grader.practice.standin.improvise.candidates import Reading
from grader.practice.standin.improvise.evidence import is_asked_for, leaves_a_number, ruled_out
from grader.practice.standin.improvise.routing import acts, has_a_twin, shares, tools_for
from grader.practice.standin.plan import Plan, PlannedCall
from grader.practice.standin.tools import Tool
from grader.practice.standin.words import Ideas

MOST_REPEATS = 5
_ENDS_A_LIST = re.compile(r" (?:and|or|[yeo]|vs\.?) (?:\w+ ){0,2}#?$")
_ENDS_A_BARE_LIST = re.compile(r" (?:and|[ye]) #?$")
"""For a tool that acts, since a word in between may be another verb."""


class GuessedPlan(Plan):
    def steps(self, tools: Sequence[Tool], freely: bool) -> list[PlannedCall]:
        goal = self.goal
        if goal.known:
            return super().steps(tools, freely)
        fitting = tools_for(goal.words, tools) or tools_for(goal.topic, tools)
        said = f"{goal.words}\n{goal.topic}"
        if freely and len(fitting) == 1 and has_a_twin(fitting[0], said, tools):
            return []
        steps = []
        for tool, share in shares(goal.words, fitting).items():
            # Once a tool has been called, values in its results must not breed more calls.
            heard = replace(goal, results=[]) if goal.calls[tool.name] else goal
            step = GuessedPlan(replace(heard, opening=share, follow_ups=[])).step_for(tool)
            if step.filled.made_up and share != goal.words:
                step = GuessedPlan(heard).step_for(tool)
            waits = acts(tool) and not all(map(acts, fitting))
            step = replace(step, need=Need(after=waits), may_invent=not freely)
            own = [step, *_repeats(step, goal.words)]
            steps += [each for each in own if not freely or is_asked_for(each, said)]
        is_ready = freely and not goal.results and not any(step.missing for step in steps)
        if steps and is_ready and leaves_a_number(steps, goal.words, tools):
            return []
        return sorted(steps, key=lambda step: (bool(step.missing), acts(step.tool)))

    def allowed(self, tools: Sequence[Tool]) -> list[Tool]:
        if self.goal.known:
            return super().allowed(tools)
        refused = ruled_out(self.goal, tools)
        return [tool for tool in super().allowed(tools) if tool not in refused]

    def filled(
        self, need: Need, schema: Json, prose: str = "", about: Ideas = frozenset()
    ) -> Filled:
        goal = self.goal
        returned = "" if goal.known else clipped(goal.returned, goal.reach)
        message, later = f"{goal.words}\n{returned}".strip(), clipped("\n".join(goal.follow_ups))
        reader = partial(Reading, message, later, None if goal.known else about)
        return fill(schema, Evidence(need.facts, need.guesses, prose, reader))

    def is_off_script(self, step: PlannedCall) -> bool:
        return step.filled.improvised


def _repeats(step: PlannedCall, message: str) -> list[PlannedCall]:
    """One more call for each further place or id, as in "the weather in Lima and Quito"."""
    reading, arguments = step.filled.reader, step.filled.value
    used = [(m.kind, m.value) for m in reading.taken if m.kind in (*IDENTIFYING, "name")]
    if len(used) != 1 or not isinstance(reading, Reading) or step.filled.made_up:
        return []
    kind, first = used[0]
    names = [name for name, value in arguments.items() if value == first]
    others = [other.value for other in reading.unused(message, kind) if other.value != first]
    # Without a conjunction it is no list, as in "Paris, France".
    listed = others[:MOST_REPEATS]
    ending = _ENDS_A_BARE_LIST if acts(step.tool) else _ENDS_A_LIST
    while listed and not ending.search(message.partition(listed[-1])[0][-40:]):
        listed.pop()
    repeated = (Evidence(arguments | {name: value}, {}) for name in names[:1] for value in listed)
    return [replace(step, filled=fill(step.tool.schema, evidence)) for evidence in repeated]
