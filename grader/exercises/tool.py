"""Lesson 3: forcing one named tool."""

from functools import partial

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import prediction
from grader.checking.quoting import brief
from grader.checking.trial import Trial
from grader.exercises.shared.conversations import ask, try_asking
from grader.exercises.shared.examples import (
    OTHER_FORCING_MODEL,
    STATUS,
    deploy_tool,
    fresh_id,
    log_tool,
    weather_tool,
)
from grader.language import Message
from grader.practice import MODEL, NO_FORCING_MODEL, Call, Draft
from grader.practice.builders import calls_in, forcing, tool
from grader.practice.exchange import Json
from grader.practice.standin import course_text


def _without_an_id(trial: Trial) -> str:
    question = course_text("deploy-without-id")
    reply = ask(trial.client, MODEL, question, tools=[deploy_tool()], tool_choice=forcing(STATUS))
    return "invents" if calls_in(reply) else "asks"


def _build(trial: Trial) -> Message:
    answer, offered = trial.answer, {"deploy": deploy_tool(), "weather": weather_tool()}
    tools = [offered[name] for name in answer["tools"]]
    choice = forcing(STATUS) if answer["mode"] == "tool" else {"type": answer["mode"]}
    model = MODEL if answer["model"] == "haiku" else NO_FORCING_MODEL
    question = course_text("deploy-status", deploy_id="d-4821")
    reply = try_asking(trial.client, model, question, tools=tools, tool_choice=choice)
    trial.require("deploy" in answer["tools"], "why.undeclared")
    trial.require(answer["mode"] in ("any", "tool"), f"why.{answer['mode']}")
    trial.require(reply, "why.model")
    trial.require(answer["mode"] == "tool" or len(tools) == 1, "why.any")
    return trial.exercise.message("passed" if answer["mode"] == "tool" else "passed-with-any")


def _step(trial: Trial, *, wanted: str, model: str = MODEL) -> None:
    message = course_text("deploy-status", deploy_id=fresh_id(trial, "d"))
    rollback = tool("roll_back_deploy", trial.text("rollback"), deploy_id="string")
    tools = [weather_tool(), deploy_tool(), rollback]
    outcome = trial.attempt(trial.client, model, message, tools, wanted)
    trial.require(not isinstance(outcome.error, LookupError) or trial.exchanges, "refused-wrongly")
    value = outcome.unwrap()
    exchange = rules.sent_as_given(trial, model, message, tools)[0]
    rules.forces_tool(exchange, wanted)
    rules.at_most(trial, 1)
    rules.same_value(value, wire.calls(exchange)[0]["input"])


def _missing_step(trial: Trial, *, wanted: str, tools: int) -> None:
    message = course_text("deploy-status", deploy_id=fresh_id(trial, "d"))
    outcome = trial.attempt(trial.client, MODEL, message, [deploy_tool()][:tools], wanted)
    trial.require(not trial.exchanges, "sent-anyway", name=wanted)
    trial.require(rules.raised(outcome, LookupError), "no-error", name=wanted)


def _harness(trial: Trial, *, wrong: tuple[str, ...], name: str) -> None:
    """`wrong` names, for each example, the field that comes back wrong, if any."""
    ids = [fresh_id(trial, "d") for _ in wrong]
    examples = [(trial.text("example", id=id), {"id": id, "region": "eu"}) for id in ids]
    replies = {
        message: expected | ({field: "?"} if field else {})
        for (message, expected), field in zip(examples, wrong, strict=True)
    }

    def asked(request: Json) -> list[str]:
        return [message for message in replies if message in wire.user_text(request)]

    trial.api.script(then=lambda r: Draft(calls=[Call(name, replies[m]) for m in asked(r)[-1:]]))
    tools = [log_tool(), tool(name, "", id="string", region="string"), weather_tool()]
    found = rules.returned(trial.call(trial.client, MODEL, tools, name, examples), list)
    for exchange in rules.accepted(trial):
        rules.forces_tool(exchange, name)
        trial.require(len(asked(exchange.request)) < 2, "shared-history")
    rules.uses_model(trial.replied, MODEL)
    rules.declares(trial.replied, tools)
    sent = {message for exchange in trial.replied for message in asked(exchange.request)}
    for message in replies:
        trial.require(message in sent, "example-skipped", message=brief(message))
    rules.at_most(trial, len(examples))
    trial.require(found != list(replies), "all-failing")
    trial.require(all(isinstance(item, str) for item in found), "not-messages")
    rules.same_value(found, [message for message, wanted in examples if replies[message] != wanted])


EXERCISES = (
    prediction("tool-predict", ("asks", "invents", "error"), _without_an_id),
    WidgetExercise(
        id="tool-build",
        minutes=3,
        difficulty=1,
        points=1,
        fields=(
            Field("one", ("sonnet", "haiku"), "model"),
            Field("many", ("deploy", "weather"), "tools"),
            Field("one", ("auto", "any", "tool", "none"), "mode"),
        ),
        judge=_build,
    ),
    CodeExercise(
        id="tool-step",
        minutes=6,
        difficulty=2,
        points=2,
        defines="run_step",
        parameters=("client", "model", "message", "tools", "step_tool"),
        cases=(
            Case("status", partial(_step, wanted=STATUS)),
            Case("rollback", partial(_step, wanted="roll_back_deploy", model=OTHER_FORCING_MODEL)),
            Case("not-allowed", partial(_missing_step, wanted="roll_back_deploy", tools=1)),
            Case("old-name", partial(_missing_step, wanted="get_deploy", tools=1)),
            Case("no-tools", partial(_missing_step, wanted=STATUS, tools=0)),
        ),
    ),
    CodeExercise(
        id="tool-harness",
        minutes=7,
        difficulty=2,
        points=3,
        defines="failing_examples",
        parameters=("client", "model", "tools", "name", "examples"),
        cases=(
            Case("mixed", partial(_harness, wrong=("", "id", "", "region"), name=STATUS)),
            Case("all-right", partial(_harness, wrong=("", ""), name="roll_back_deploy")),
        ),
    ),
)
