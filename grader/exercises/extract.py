"""Lesson 6: getting an object by forcing a tool that is never run."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise
from grader.checking.forms import prediction
from grader.checking.quoting import brief
from grader.checking.schemas import acceptor, without
from grader.checking.trial import Trial
from grader.exercises.shared.conversations import ask, send_for
from grader.exercises.shared.examples import (
    OTHER_FORCING_MODEL,
    document_and_tool,
    fresh_id,
    incident_chat,
    incident_tool,
    invoice_tool,
)
from grader.practice import MODEL, Call, Draft, Exchange, ListAsString, Refuse, Step, Truncate
from grader.practice.builders import calls_in, forcing, user
from grader.practice.exchange import Json
from grader.practice.standin import course_text

INCIDENT = "record_incident"
_FULL = {"severity": "sev2", "component": "checkout-api", "customer_impact": True}
_NONSENSE = {"severity": ("sev9", "???", 2), "customer_impact": ("???", 7)}
_BLANKS = (None, "unknown", "desconocido", "desconocida")


def _unstated(trial: Trial) -> str:
    chat = course_text("incident-vague", component="checkout-api")
    reply = ask(trial.client, MODEL, chat, tools=[incident_tool()], tool_choice=forcing(INCIDENT))
    return "invented" if "severity" in calls_in(reply)[0].input else "left-out"


def _once(trial: Trial, *, contact: bool = False, ending: Step = None) -> None:
    document, tool = document_and_tool(trial, contact=contact)
    model = OTHER_FORCING_MODEL if contact else MODEL
    trial.api.script(then=ending)
    outcome = trial.attempt(trial.client, model, document, tool)
    rules.got_its_reply(trial, outcome)
    exchange = rules.sent_as_given(trial, model, document, [tool])[0]
    rules.forces_tool(exchange, tool["name"])
    trial.require(len(trial.exchanges) == 1, "second-request")
    if ending:
        rules.refuses_incomplete(outcome, exchange)
    else:
        rules.reads_whole(outcome, exchange, wire.calls(exchange)[0]["input"])


def _schema(trial: Trial, *, field: str) -> None:
    schema = trial.answer
    trial.require(isinstance(schema, dict), "not-a-dict", got=type(schema).__name__)
    accepts = acceptor(schema)
    tools = [incident_tool() | {"input_schema": schema}]
    chat = incident_chat(trial, "incident-vague")
    send_for(trial, [user(chat)], tools=tools, tool_choice=forcing(INCIDENT))
    for fact in ({"severity": "sev1"}, {"severity": "sev3"}, {"customer_impact": False}, {}):
        trial.require(accepts(_FULL | fact), "too-narrow", record=brief(_FULL | fact))
    if field == "component":
        for loose in (without(_FULL, field), _FULL | {field: None}):
            trial.require(not accepts(loose), "component-loosened")
        return
    for value in _NONSENSE[field]:
        trial.require(
            not accepts(_FULL | {field: value}), "too-wide", field=field, value=repr(value)
        )
    if not any(map(accepts, [without(_FULL, field), *(_FULL | {field: b} for b in _BLANKS)])):
        half_done = "null" in str(schema.get("properties", {}).get(field)).lower()
        trial.fail("null-blocked" if half_done else "no-blank", field=field)


def _bad_call_then_good(request: Json) -> Draft:
    lines = [{"item": "cable", "quantity": 5, "price": 4}]
    inputs: list[Json] = [
        {"number": "1", "lines": json.dumps(lines)},
        {"number": "2", "lines": lines},
    ]
    return Draft(calls=[Call("record_invoice", input) for input in inputs])


def _retry(trial: Trial, *, script: Sequence[Step], cap: int, then: Step = None) -> None:
    document, tool = course_text("invoice", number=fresh_id(trial, "F")), invoice_tool()
    problem = trial.text("problem", code=fresh_id(trial, "V"))

    def find_problem(data: object) -> str | None:
        return None if isinstance(data, dict) and isinstance(data.get("lines"), list) else problem

    def is_good(exchange: Exchange) -> bool:
        whole = wire.stop_reason(exchange) == "tool_use"
        return whole and not find_problem(wire.calls(exchange)[0]["input"])

    trial.api.script(*script, then=then)
    outcome = trial.attempt(trial.client, MODEL, document, tool, find_problem, cap)
    rules.at_most(trial, cap)
    rules.got_its_reply(trial, outcome)
    exchanges = rules.sent_as_given(trial, MODEL, document, [tool])
    for exchange in exchanges:
        rules.forces_tool(exchange, tool["name"])
    for before, after in pairwise(exchanges):
        trial.require(not is_good(before), "needless-retry")
        _judge_retry(trial, before, after, problem)
    last = exchanges[-1]
    if wire.stop_reason(last) == "refusal":
        rules.refuses_incomplete(outcome, last)
    elif is_good(last):
        rules.reads_whole(outcome, last, wire.calls(last)[0]["input"])
    else:
        returned_it = outcome.error is None and outcome.value == wire.calls(last)[0]["input"]
        trial.require(not returned_it, f"returned-{wire.stop_reason(last)}")
        rules.gave_up_at_cap(trial, outcome, cap)


def _judge_retry(trial: Trial, before: Exchange, after: Exchange, problem: str) -> None:
    reason, limit = wire.stop_reason(before), before.request["max_tokens"]
    trial.require(reason != "refusal", "retried-refusal")
    if reason == "max_tokens":
        trial.require(after.request["max_tokens"] > limit, "same-limit", limit=limit)
        return
    result = wire.results(after.request).get(wire.calls(before)[0]["id"], {})
    trial.require(problem in wire.text(result), "not-told")
    trial.require(result.get("is_error"), "not-marked")


EXERCISES = (
    CodeExercise(
        id="extract-once",
        minutes=4,
        difficulty=1,
        points=2,
        defines="extract",
        parameters=("client", "model", "document", "tool"),
        cases=(
            Case("incident", _once),
            Case("contact", partial(_once, contact=True)),
            Case("truncated", partial(_once, ending=Truncate())),
            Case("refused", partial(_once, ending=Refuse())),
        ),
    ),
    prediction("extract-predict", ("left-out", "invented", "error"), _unstated),
    CodeExercise(
        id="extract-schema",
        minutes=4,
        difficulty=2,
        points=2,
        defines="honest_schema",
        parameters=None,
        cases=tuple(Case(field, partial(_schema, field=field)) for field in _FULL),
    ),
    CodeExercise(
        id="extract-retry",
        minutes=12,
        difficulty=3,
        points=4,
        defines="extract_checked",
        parameters=("client", "model", "document", "tool", "find_problem", "max_requests"),
        cases=(
            Case("clean", partial(_retry, script=[], cap=3)),
            Case("bad-type", partial(_retry, script=[ListAsString()], cap=3)),
            Case("truncated", partial(_retry, script=[Truncate()], cap=3)),
            Case("two-calls", partial(_retry, script=[_bad_call_then_good], cap=2)),
            Case("bad-luck", partial(_retry, script=[Truncate(), *[ListAsString()] * 2], cap=4)),
            Case("hopeless", partial(_retry, script=[], then=ListAsString(), cap=3)),
            Case("never-fits", partial(_retry, script=[], then=Truncate(), cap=3)),
            Case("refused", partial(_retry, script=[Refuse()], cap=3)),
        ),
    ),
)
