"""A tool loop, one request at a time, with its running bill."""

from typing import Any

import ipywidgets

from grader.checking import wire
from grader.exercises.shared.conversations import converse
from grader.exercises.shared.examples import STATUS, deploy_result, deploy_tool, log_tool
from grader.practice import PracticeAPI
from grader.practice.builders import ANY, AUTO, forcing
from grader.practice.standin import course_text
from grader.widgets.play.plaything import Plaything, one_of, row
from grader.widgets.replies import cost_rows

MAX_STEPS = 20
_FORCED = forcing(STATUS)
POLICIES = {"tool": (_FORCED, _FORCED), "any": (ANY, ANY), "relax": (_FORCED, AUTO)}
"""The choice for the first request, and for each later one."""


def loop_stepper(policy: str = "tool", steps: int = 1) -> None:
    """Step through a loop under the policy "tool", "any" or "relax"."""
    LoopStepper(policy, steps).open()


class LoopStepper(Plaything):
    name = "loop"

    def __init__(self, policy: str, steps: int) -> None:
        super().__init__()
        self.steps = int(one_of(range(1, MAX_STEPS + 1), steps, "steps"))
        self.policy = ipywidgets.RadioButtons(
            options=self.options("policies", POLICIES),
            value=one_of(list(POLICIES), policy, "policy"),
        )
        self.policy.observe(self.callback(self._restart), "value")
        self.next = self.button("next", self._step, primary=True)
        self.controls = [self.policy, row(self.next, self.button("again", self._restart))]

    def values(self) -> dict[str, Any]:
        first, later = POLICIES[self.policy.value]
        api, question = PracticeAPI(), course_text("deploy-failure", deploy_id="d-4821")
        choices, tools = [first, *[later] * (self.steps - 1)], [deploy_tool(), log_tool()]
        converse(api.client(), question, choices, deploy_result, tools)
        made = [[(c["name"], c["input"]) for c in wire.calls(e)] for e in api.exchanges]
        repeats = [calls in made[:index] for index, calls in enumerate(made)]
        costs = cost_rows([exchange.response for exchange in api.exchanges])
        state = "answered" if not made[-1] else "stopped" if self.steps == MAX_STEPS else "waiting"
        self.next.disabled = state != "waiting"
        turns = list(zip(api.exchanges, repeats, costs, strict=True))
        return {"question": question, "turns": turns, "state": state}

    def _step(self) -> None:
        self.steps = min(self.steps + 1, MAX_STEPS)
        self.draw()

    def _restart(self) -> None:
        self.steps = 1
        self.draw()
