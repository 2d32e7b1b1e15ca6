"""Lesson 9: the runaway loop, and two ways to end it."""

from collections.abc import Callable
from functools import partial

from grader.checking import faults, rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import pick, prediction
from grader.checking.toolbox import Toolbox
from grader.checking.trial import REQUEST_LIMIT, Trial
from grader.exercises.shared.conversations import converse
from grader.exercises.shared.examples import (
    CITIES,
    OTHER_FORCING_MODEL,
    STATUS,
    deploy_result,
    deploy_tool,
    forecast,
    fresh_id,
    log_tool,
    weather_tool,
)
from grader.practice import MODEL, Call, Draft, Step
from grader.practice.builders import ANY, calls_in, forcing, tool
from grader.practice.exchange import Json
from grader.practice.standin import course_text

_DECOY = "finish_ticket"
"""An ordinary tool, though its name and its field look like those of the way out."""


def _second_reply(trial: Trial) -> str:
    question, choices = course_text("deploy-status", deploy_id="d-4821"), [forcing(STATUS)] * 2
    result = trial.text("result")
    replies = converse(trial.client, question, choices, lambda *_: result, [deploy_tool()])
    return "call" if calls_in(replies[1]) else "answer"


def _stuck_log(trial: Trial) -> None:
    question, tools = course_text("deploy-failure", deploy_id="d-5107"), [deploy_tool(), log_tool()]
    converse(trial.client, question, [forcing(STATUS), *[ANY] * 3], deploy_result, tools)


class _Deploy:
    """A deploy that fails in the first of its jobs, once it has been polled `polls` times."""

    def __init__(self, trial: Trial, polls: int = 0) -> None:
        self.trial, self._polls = trial, polls
        self.id = fresh_id(trial, "d")
        self.jobs = [fresh_id(trial, "j") for _ in range(3)]
        self.toolbox = Toolbox(self._respond)
        self.status = Call(STATUS, {"deploy_id": self.id})
        self.logs = [Call("get_job_log", {"job_id": job}) for job in self.jobs]
        self.cause = trial.text("cause", id=self.id, job=self.jobs[0])

    def _respond(self, name: str, input: Json) -> str:
        trial, done = self.trial, len(self.toolbox.runs)
        if name == "get_weather":
            return forecast(trial)
        if name == STATUS and done < self._polls:
            return trial.text("running", step=done + 1)
        if name == STATUS:
            return trial.text("failed", job=self.jobs[0], others=", ".join(self.jobs[1:]))
        if name == _DECOY:
            return trial.text("closed")
        job = str(input.get("job_id"))
        return trial.text("failed-log" if job == self.jobs[0] else "passed-log", job=job)


def _talks_and_thinks(deploy: _Deploy) -> list[Step]:
    trial = deploy.trial
    return [
        Draft(calls=[deploy.status]),
        Draft([trial.text("aside")], deploy.logs, thinks=True),
        Draft([deploy.cause, trial.text("advice")], thinks=True),
    ]


def _polls(deploy: _Deploy, times: int) -> list[Step]:
    """Only the first few come with words, which every later request has to carry."""

    def poll(texts: list[str], request: Json) -> Draft | None:
        may_call = request.get("tools") and wire.mode(request) != "none"
        return Draft(texts, [deploy.status]) if may_call else None

    return [partial(poll, [deploy.trial.text("again")] * (n < 3)) for n in range(times)]


def _relax(
    trial: Trial,
    *,
    text: str,
    cap: int,
    model: str = MODEL,
    polls: int = 0,
    script: Callable[[_Deploy], list[Step]] | None = None,
) -> None:
    deploy, (first, second) = _Deploy(trial, polls), trial.random.sample(CITIES, 2)
    question = course_text(text, deploy_id=deploy.id, first=first, second=second)
    is_weather = text.startswith("weather")
    tools = [deploy_tool(), weather_tool()] if is_weather else [log_tool(), deploy_tool()]
    first_tool, toolbox = tools[1]["name"], deploy.toolbox
    trial.api.script(*(script(deploy) if script else _polls(deploy, polls and polls + 1)))
    trial.stop_when(lambda sent: len(sent) > cap and faults.still_forces(sent[1].request))
    outcome = trial.attempt(trial.client, model, question, tools, first_tool, toolbox, cap)

    for number, exchange in enumerate(trial.replied[:cap], start=1):
        rules.relaxes(trial, number, exchange, first_tool, cap)
    if not trial.replied:
        rules.returned(outcome.unwrap(), str)
    elif outcome.error or wire.calls(trial.replied[-1]):
        rules.ends_loop(trial, outcome, cap)
    exchanges = rules.accepted(trial)
    rules.at_most(trial, cap)
    rules.uses_model(exchanges, model)
    rules.carries(exchanges, question)
    rules.declares(exchanges[: cap - 1], tools)  # The last allowed request may forbid them any way.
    rules.calls_answered(exchanges, toolbox)
    trial.require(all(map(wire.calls, exchanges[:-1])), "past-the-answer")
    rules.ends_loop(trial, outcome, cap)


def _finish(trial: Trial, *, cap: int, rounds: int | None, model: str = MODEL) -> None:
    """Claude calls the finishing tool after `rounds` replies of other calls, or never."""
    deploy = _Deploy(trial, polls=REQUEST_LIMIT if rounds is None else 0)
    question, toolbox = course_text("deploy-failure", deploy_id=deploy.id), deploy.toolbox
    finish, decoy = (tool(name, trial.text(name), answer="string") for name in ("finish", _DECOY))
    tools = [deploy_tool(), finish, log_tool(), decoy]
    unsure = trial.text("unsure", id=deploy.id)
    done = Call("finish", {"answer": deploy.cause if rounds else unsure})
    work = [[deploy.status], deploy.logs, [Call(_DECOY, {"answer": trial.text("advice")})]]

    def finishes_if_made_to(request: Json) -> Draft:
        made_to = rounds is not None or wire.forced_name(request) == "finish"
        return Draft(calls=[done if made_to else deploy.status])

    steps = (Draft(calls=calls) for calls in work[: rounds or 0])
    trial.api.script(*steps, then=finishes_if_made_to)
    outcome = trial.attempt(trial.client, model, question, tools, toolbox, cap)

    trial.require(all(run.name != "finish" for run in toolbox.runs), "finish-run")
    finished = False
    for number, exchange in enumerate(trial.replied[:cap], start=1):
        trial.require(not finished, "past-finish")
        closing = number == cap and wire.forced_name(exchange.request) == "finish"
        mode = wire.mode(exchange.request)
        trial.require(mode == "any" or closing, "not-any", number=number, mode=mode)
        finished = any(call["name"] == "finish" for call in wire.calls(exchange))
    if finished:
        trial.require(not isinstance(outcome.error, RuntimeError), "past-finish")
        trial.require(outcome.value != done.input, "whole-input")
        rules.same_value(outcome.unwrap(), done.input["answer"])
    elif trial.replied:
        rules.gave_up_at_cap(trial, outcome, cap)
    else:
        outcome.unwrap()
    rules.at_most(trial, cap)
    rules.calls_answered(rules.sent_as_given(trial, model, question, tools), toolbox)


EXERCISES = (
    prediction("loop-predict", ("answer", "call", "error"), _second_reply),
    WidgetExercise(
        id="loop-log",
        minutes=3,
        difficulty=2,
        points=1,
        fields=(Field("one", ("1", "2", "3", "4")),),
        judge=pick("3"),
        exhibit=_stuck_log,
    ),
    CodeExercise(
        id="loop-relax",
        minutes=12,
        difficulty=2,
        points=4,
        defines="resolve",
        parameters=(
            *("client", "model", "question", "tools"),
            *("first_tool", "run_tool", "max_requests"),
        ),
        cases=(
            Case("chain", partial(_relax, text="deploy-failure", cap=6)),
            Case(
                "parallel",
                partial(_relax, text="weather-two-cities", cap=2, model=OTHER_FORCING_MODEL),
            ),
            Case(
                "talkative", partial(_relax, text="deploy-failure", cap=5, script=_talks_and_thinks)
            ),
            Case("endless", partial(_relax, text="deploy-status", cap=3, polls=REQUEST_LIMIT)),
            Case("long", partial(_relax, text="deploy-status", cap=11, polls=9)),
        ),
    ),
    CodeExercise(
        id="loop-finish",
        minutes=8,
        difficulty=2,
        points=3,
        defines="work_until_finished",
        parameters=("client", "model", "question", "tools", "run_tool", "max_requests"),
        cases=(
            Case("short", partial(_finish, cap=5, rounds=2)),
            Case("at-once", partial(_finish, cap=3, rounds=0, model=OTHER_FORCING_MODEL)),
            Case("just-in-time", partial(_finish, cap=4, rounds=3)),
            Case("endless", partial(_finish, cap=2, rounds=None)),
        ),
    ),
)
