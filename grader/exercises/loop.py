"""Lesson 9: the runaway loop, and two ways to end it."""

from collections.abc import Callable
from functools import partial

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import pick, prediction
from grader.checking.toolbox import Toolbox
from grader.checking.trial import Trial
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
from grader.practice import MODEL, Call, Draft, Exchange, Step
from grader.practice.builders import ANY, calls_in, forcing, tool
from grader.practice.exchange import Json
from grader.practice.standin import course_text

DEPLOY = "d-7306"
Scripter = Callable[[Trial], None]


def _second_reply(trial: Trial) -> str:
    question, choices = course_text("deploy-status", deploy_id="d-4821"), [forcing(STATUS)] * 2
    result = trial.text("result")
    replies = converse(trial.client, question, choices, lambda *_: result, [deploy_tool()])
    return "call" if calls_in(replies[1]) else "answer"


def _stuck_log(trial: Trial) -> None:
    question, tools = course_text("deploy-failure", deploy_id="d-5107"), [deploy_tool(), log_tool()]
    converse(trial.client, question, [forcing(STATUS), *[ANY] * 3], deploy_result, tools)


def _toolbox(trial: Trial) -> Toolbox:
    def respond(name: str, input: Json) -> str:
        if name == "get_weather":
            return forecast(trial)
        return f"{fresh_id(trial, 'j')}: exit {trial.random.randrange(1, 128)}"

    return Toolbox(respond)


def _lookups(trial: Trial, count: int = 1) -> list[Call]:
    """First the deploy that was asked about, and from then on the logs of its jobs."""
    if not trial.replied:
        return [Call(STATUS, {"deploy_id": DEPLOY})]
    return [Call("get_job_log", {"job_id": fresh_id(trial, "j")}) for _ in range(count)]


def _works_for(trial: Trial, rounds: int) -> list[Step]:
    return [lambda _: Draft(calls=_lookups(trial, 1 + len(trial.replied) % 2))] * rounds


def _never_answers(trial: Trial) -> None:
    trial.api.script(then=lambda _: Draft(calls=_lookups(trial)))


def _talks_and_thinks(trial: Trial) -> None:
    trial.api.script(
        Draft(calls=_lookups(trial)),
        lambda _: Draft([trial.text("aside")], _lookups(trial, 2), thinks=True),
        Draft([trial.text("part", id=fresh_id(trial, "j")) for _ in range(2)], thinks=True),
    )


def _takes_long(trial: Trial) -> None:
    trial.api.script(*_works_for(trial, 11))


def _relax(
    trial: Trial, *, text: str, cap: int, model: str = MODEL, script: Scripter | None = None
) -> None:
    first, second = trial.random.sample(CITIES, 2)
    question = course_text(
        text, deploy_id=DEPLOY if script else fresh_id(trial, "d"), first=first, second=second
    )
    first_tool = "get_weather" if text.startswith("weather") else STATUS
    tools, toolbox = [log_tool(), deploy_tool(), weather_tool()], _toolbox(trial)
    if script:
        script(trial)
    outcome = trial.attempt(trial.client, model, question, tools, first_tool, toolbox, cap)

    _judge_choices(trial, trial.replied[:cap], first_tool, cap)
    unanswered = trial.replied and wire.calls(trial.replied[-1])
    if unanswered:
        rules.gave_up_at_cap(trial, outcome, cap)
    elif trial.replied and isinstance(outcome.error, RuntimeError):
        trial.fail("answer-dropped", number=len(trial.replied))
    else:
        rules.returned(outcome.unwrap(), str)
    exchanges = rules.accepted(trial)
    rules.at_most(trial, cap)
    rules.uses_model(exchanges, model)
    rules.carries(exchanges, question)
    rules.declares(exchanges[: cap - 1], tools)  # The last allowed request may forbid them any way.
    rules.calls_answered(exchanges, toolbox)
    trial.require(all(map(wire.calls, exchanges[:-1])), "past-the-answer")
    if not unanswered:
        rules.final_text(outcome.value, exchanges[-1])


def _judge_choices(trial: Trial, exchanges: list[Exchange], first_tool: str, cap: int) -> None:
    for number, exchange in enumerate(exchanges, start=1):
        if number == 1:
            rules.forces_tool(exchange, first_tool)
            continue
        mode = wire.mode(exchange.request)
        trial.require(not wire.forces(exchange.request), "still-forced", number=number, mode=mode)
        trial.require(mode != "none" or number == cap, "forbidden-early", number=number, cap=cap)


def _finish(trial: Trial, *, cap: int, rounds: int | None, model: str = MODEL) -> None:
    """Claude calls the finishing tool after `rounds` replies of other calls, or never."""
    question, toolbox = course_text("deploy-failure", deploy_id=DEPLOY), _toolbox(trial)
    tools = [deploy_tool(), tool("finish", trial.text("finish"), answer="string"), log_tool()]
    done = Call("finish", {"answer": trial.text("answer", id=fresh_id(trial, "j"))})

    def finishes_if_made_to(request: Json) -> Draft:
        made_to = rounds is not None or wire.forced_name(request) == "finish"
        return Draft(calls=[done] if made_to else _lookups(trial))

    trial.api.script(*_works_for(trial, rounds or 0), then=finishes_if_made_to)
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
        minutes=2,
        difficulty=2,
        points=1,
        fields=(Field("one", ("1", "2", "3", "4")),),
        judge=pick("3"),
        exhibit=_stuck_log,
    ),
    CodeExercise(
        id="loop-relax",
        minutes=10,
        difficulty=2,
        points=4,
        defines="resolve",
        parameters=(
            *("client", "model", "question", "tools"),
            *("first_tool", "run_tool", "max_requests"),
        ),
        cases=(
            Case("lookup", partial(_relax, text="deploy-status", cap=4)),
            Case("chain", partial(_relax, text="deploy-failure", cap=6)),
            Case(
                "parallel",
                partial(_relax, text="weather-two-cities", cap=5, model=OTHER_FORCING_MODEL),
            ),
            Case(
                "talkative", partial(_relax, text="deploy-status", cap=5, script=_talks_and_thinks)
            ),
            Case("just-in-time", partial(_relax, text="deploy-failure", cap=3)),
            Case("endless", partial(_relax, text="deploy-status", cap=4, script=_never_answers)),
            Case("tight", partial(_relax, text="deploy-failure", cap=2)),
            Case("long", partial(_relax, text="deploy-status", cap=13, script=_takes_long)),
        ),
    ),
    CodeExercise(
        id="loop-finish",
        minutes=6,
        difficulty=2,
        points=3,
        defines="work_until_finished",
        parameters=("client", "model", "question", "tools", "run_tool", "max_requests"),
        cases=(
            Case("short", partial(_finish, cap=4, rounds=1)),
            Case("at-once", partial(_finish, cap=3, rounds=0, model=OTHER_FORCING_MODEL)),
            Case("just-in-time", partial(_finish, cap=6, rounds=5)),
            Case("endless", partial(_finish, cap=3, rounds=None)),
        ),
    ),
)
