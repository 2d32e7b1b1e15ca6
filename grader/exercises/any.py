"""Lesson 2: routing under `any`, and giving the model a way out."""

from functools import partial
from typing import Any

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import match, prediction
from grader.checking.quoting import brief
from grader.checking.toolbox import Toolbox
from grader.checking.trial import Trial
from grader.exercises.shared.conversations import ask
from grader.exercises.shared.examples import (
    OTHER_FORCING_MODEL,
    fresh_id,
    order_tools,
    ticket_tools,
)
from grader.practice import MODEL, Call, Draft, Exchange
from grader.practice.builders import ANY, calls_in
from grader.practice.exchange import Json
from grader.practice.standin import course_text

ASK = "ask_customer"


def _off_topic(trial: Trial) -> str:
    question = course_text("ticket-off-topic")
    reply = ask(trial.client, MODEL, question, tools=ticket_tools(), tool_choice=ANY)
    return "call" if calls_in(reply) else "text"


def _message(trial: Trial, text: str, ticket: str) -> str:
    others = {"invoice": fresh_id(trial, "F"), "other_id": fresh_id(trial, "T")}
    return course_text(text, ticket_id=ticket, **others)


def _tools() -> list[Json]:
    """One more than the lesson has."""
    return [*ticket_tools(), order_tools()[0]]


def _one_request_under_any(trial: Trial, model: str, message: str) -> Exchange:
    exchange = rules.sent_as_given(trial, model, message, _tools())[0]
    trial.require(wire.mode(exchange.request) == "any", "not-any", mode=wire.mode(exchange.request))
    rules.at_most(trial, 1)
    return exchange


def _route(trial: Trial, *, text: str, model: str = MODEL) -> None:
    message = _message(trial, text, fresh_id(trial, "T"))
    found = rules.returned(trial.call(trial.client, model, message, _tools()), object)
    exchange = _one_request_under_any(trial, model, message)
    trial.require(not wire.one_call_only(exchange.request), "one-call-only")
    wanted = [(call["name"], call["input"]) for call in wire.calls(exchange)]
    pairs: Any = found if isinstance(found, list | tuple) else [None]
    are_pairs = all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs)
    trial.require(are_pairs, "not-pairs", got=brief(found))
    trial.require(len(pairs) >= len(wanted), "calls-lost", wanted=len(wanted), got=len(pairs))
    rules.same_value([tuple(pair) for pair in pairs], wanted)


def _chat(trial: Trial, *, text: str, acts: bool, asks: bool) -> None:
    ticket = fresh_id(trial, "T")
    message = _message(trial, text, ticket)
    question = trial.text("question", ticket=fresh_id(trial, "T"))
    toolbox = Toolbox(lambda *_: trial.text("done", reference=fresh_id(trial, "R")))

    def reply(request: Json) -> Draft:
        asking = [Call(ASK, {"question": question})] if asks and _can_ask(request) else []
        acting = [Call("close_ticket", {"ticket_id": ticket})] if acts or not asking else []
        return Draft(calls=acting + asking)

    trial.api.script(reply)
    outcome = trial.attempt(trial.client, MODEL, message, _tools(), toolbox)
    shown = rules.returned(outcome.unwrap(), str)
    exchange = _one_request_under_any(trial, MODEL, message)
    trial.require(ASK in wire.tool_names(exchange.request), "no-way-to-ask")
    trial.require(_can_ask(exchange.request), "question-field")
    trial.require(all(run.name != ASK for run in toolbox.runs), "question-run")
    rules.calls_answered([exchange], toolbox)
    for call in wire.calls(exchange):
        if call["name"] == ASK:
            trial.require(question in shown, "question-hidden", question=question, got=brief(shown))
            continue
        trial.require(toolbox.runs, "not-run", name=call["name"])
        result = str(toolbox.runs[0].result)
        trial.require(result in shown, "result-hidden", result=result, got=brief(shown))
    trial.require(len(shown.strip().splitlines()) >= len(wire.calls(exchange)), "one-line")
    trial.require(outcome.arguments[3] == _tools(), "list-changed")


def _can_ask(request: Json) -> bool:
    schema: Json = next((t["input_schema"] for t in request["tools"] if t["name"] == ASK), {})
    field = (schema.get("properties") or {}).get("question")
    is_text = isinstance(field, dict) and field.get("type") == "string"
    return is_text and "question" in (schema.get("required") or ())


EXERCISES = (
    CodeExercise(
        id="any-route",
        minutes=6,
        difficulty=1,
        points=2,
        defines="route",
        parameters=("client", "model", "message", "tools"),
        cases=(
            Case("create", partial(_route, text="ticket-create")),
            Case("close", partial(_route, text="ticket-close", model=OTHER_FORCING_MODEL)),
            Case("two", partial(_route, text="ticket-two")),
            Case("same-tool", partial(_route, text="ticket-close-two")),
        ),
    ),
    prediction("any-predict", ("text", "call", "error"), _off_topic),
    CodeExercise(
        id="any-chat",
        minutes=9,
        difficulty=2,
        points=3,
        defines="chat_turn",
        parameters=("client", "model", "message", "tools", "run_tool"),
        cases=(
            Case("action", partial(_chat, text="ticket-close", acts=True, asks=False)),
            Case("question", partial(_chat, text="ticket-vague", acts=False, asks=True)),
            Case("both", partial(_chat, text="ticket-two", acts=True, asks=True)),
        ),
    ),
    WidgetExercise(
        id="any-enough",
        minutes=2,
        difficulty=1,
        points=1,
        fields=tuple(Field("one", ("auto", "any"), name) for name in ("chat", "inbox", "skipped")),
        judge=match(chat="auto", inbox="any", skipped="auto"),
    ),
)
