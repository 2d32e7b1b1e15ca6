"""Lesson 8: a required call from a model that refuses forcing."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from grader.checking import faults, rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import match, prediction
from grader.checking.schemas import declared, keeps_schema
from grader.checking.trial import Outcome, Trial
from grader.exercises.shared.conversations import try_asking
from grader.exercises.shared.endings import call_then
from grader.exercises.shared.examples import (
    OTHER_FORCING_MODEL,
    OTHER_REFUSING_MODEL,
    deploy_tool,
    document_and_tool,
)
from grader.practice import (
    MODEL,
    MODELS,
    NO_FORCING_MODEL,
    EmptyReply,
    Exchange,
    Fail,
    IgnoreInstruction,
    Refuse,
    SchemaFailure,
    Step,
    Truncate,
)
from grader.practice.builders import ANY, forcing, record
from grader.practice.exchange import Json
from grader.practice.standin import course_text

_MANUAL_THINKER = next(
    m.id for m in MODELS.values() if m.status == "older" and "adaptive" not in m.thinking_types
)
_FIXES = ("ask", "declare", "thinking")


def _thinking_and_forcing(trial: Trial) -> str:
    question, thinking = course_text("deploy-status", deploy_id="d-4821"), {"type": "adaptive"}
    reply = try_asking(
        trial.client, MODEL, question, tools=[deploy_tool()], tool_choice=ANY, thinking=thinking
    )
    return "error" if not reply else "both" if reply.content[0].type == "thinking" else "call"


def _three_refusals(trial: Trial) -> None:
    question = course_text("deploy-status", deploy_id="d-4821")
    attempt = partial(try_asking, tools=[deploy_tool()], tool_choice=ANY)
    attempt(trial.client, NO_FORCING_MODEL, question, tool_choice=forcing("get_status"))
    attempt(trial.client, NO_FORCING_MODEL, question)
    budget = {"type": "enabled", "budget_tokens": 1024}
    attempt(trial.client, _MANUAL_THINKER, question, thinking=budget, max_tokens=2048)


def _instructs(request: Json, name: str) -> bool:
    said = (wire.text(message) for message in request["messages"] if message["role"] != "assistant")
    return any(name in text for text in (wire.system_text(request), *said))


def _fallback(trial: Trial, *, model: str) -> None:
    document, tool = document_and_tool(trial, contact=model not in (MODEL, NO_FORCING_MODEL))
    outcome = trial.attempt(trial.client, model, document, tool)
    if trial.exchanges and type(outcome.error).__name__ == "BadRequestError":
        first, *later = trial.exchanges
        trial.require(not faults.lacks_fallback(first, later), "no-fallback")
    value = outcome.unwrap()
    exchanges = rules.sent_as_given(trial, model, document, [tool])
    keeps_schema(trial, exchanges, tool)
    request = exchanges[0].request
    if MODELS[model].forcing:
        trial.require(wire.forces(request), "not-tried", model=model)
        rules.forces_tool(exchanges[0], tool["name"])
    else:
        trial.require(wire.mode(request) == "auto", "not-auto", mode=wire.mode(request))
        trial.require(_instructs(request, tool["name"]), "no-instruction", name=tool["name"])
    trial.require(len(exchanges) == 1, "paid-twice")
    rules.at_most(trial, 2)
    rules.final_reply(value, exchanges[0])


def _other_error(trial: Trial, *, fault: Json) -> None:
    document, tool = document_and_tool(trial, contact=False)
    outcome = trial.attempt(trial.client, MODEL, document, tool | fault)
    _lets_it_through(trial, outcome, "BadRequestError")


def _outage(trial: Trial, *, model: str) -> None:
    document, tool = document_and_tool(trial, contact=False)
    trial.api.script(then=Fail(529))
    outcome = trial.attempt(trial.client.with_options(max_retries=0), model, document, tool)
    _lets_it_through(trial, outcome, "OverloadedError")


def _lets_it_through(trial: Trial, outcome: Outcome, error: str) -> None:
    others = [exchange for exchange in trial.exchanges if exchange.error_code != "forcing"]
    trial.require(len(others) < 2, "retried-other-error", error=error)
    rules.lets_through(trial, outcome, error)


def _require(
    trial: Trial,
    *,
    script: Sequence[Step] = (),
    then: Step = None,
    cap: int = 3,
    model: str = NO_FORCING_MODEL,
) -> None:
    document, tool = document_and_tool(trial, contact=model != NO_FORCING_MODEL)
    trial.api.script(*script, then=then)
    outcome = trial.attempt(trial.client, model, document, tool, cap)

    for exchange in trial.exchanges:
        trial.require(not wire.forces(exchange.request), "forced")
    rules.got_its_reply(trial, outcome)
    exchanges = rules.sent_as_given(trial, model, document, [tool])
    keeps_schema(trial, exchanges, tool)
    for exchange in exchanges:
        request = exchange.request
        trial.require(wire.mode(request) == "auto", "not-auto", mode=wire.mode(request))
        trial.require(_instructs(request, tool["name"]), "no-instruction", name=tool["name"])
        trial.require(declared(exchange, tool["name"]).get("strict"), "not-strict")
    last = exchanges[-1]
    for before, after in pairwise(exchanges):
        _judge_retry(trial, before, after)
    if wire.stop_reason(last) == "tool_use":
        rules.at_most(trial, cap)
        rules.reads_whole(outcome, last, wire.calls(last)[0]["input"])
    elif _is_hopeless(last):
        rules.refuses_incomplete(outcome, last)
    else:
        trial.require(not faults.found_nothing(type(outcome.error).__name__), "not-verified")
        read = any(call["input"] == outcome.value for call in wire.calls(last))
        trial.require(not read, "failure-read")
        rules.gave_up_at_cap(trial, outcome, cap)


def _lax_tool(trial: Trial) -> None:
    """Judges only what is sent: the statement doesn't warn that `tool` may have this key."""
    document, tool = document_and_tool(trial, contact=False)
    trial.attempt(trial.client, NO_FORCING_MODEL, document, tool | {"strict": False}, 1)
    for exchange in trial.replied:
        sent = exchange.request.get("tools", ())
        trial.require(all(each.get("strict") is not False for each in sent), "still-lax")


def _is_hopeless(exchange: Exchange) -> bool:
    return faults.ends_badly(exchange) and wire.stop_reason(exchange) != "schema_enforcement_failed"


def _judge_retry(trial: Trial, before: Exchange, after: Exchange) -> None:
    reason, turn = wire.stop_reason(before), rules.turn_added(before, after)
    trial.require(reason != "tool_use", "needless-retry")
    trial.require(not _is_hopeless(before), "futile-retry", reason=reason)
    trial.require(not faults.edited(before, after), "rewritten")
    if faults.ends_badly(before):
        trial.require(not turn, "failure-kept")
    elif wire.blocks(before.response):
        trial.require(turn, "no-reminder")
        rules.turn_kept(before, after)
        trial.require(rules.is_reply(turn, before), "reply-altered")


_BOUNDED = {"strict": True, "input_schema": record(minutes={"type": "integer", "minimum": 1})}
_WORDS = IgnoreInstruction()
_HALF_FAILED = call_then("schema_enforcement_failed")
_BAD_LUCK = (_WORDS, SchemaFailure(), EmptyReply())


EXERCISES = (
    WidgetExercise(
        id="portable-errors",
        minutes=3,
        difficulty=2,
        points=1,
        fields=tuple(Field("one", _FIXES, name) for name in ("first", "second", "third")),
        judge=match(first="declare", second="ask", third="thinking"),
        exhibit=_three_refusals,
    ),
    prediction("portable-predict", ("error", "both", "call"), _thinking_and_forcing),
    CodeExercise(
        id="portable-fallback",
        minutes=8,
        difficulty=2,
        points=3,
        defines="force_or_ask",
        parameters=("client", "model", "document", "tool"),
        cases=(
            Case("accepts", partial(_fallback, model=MODEL)),
            Case("refuses", partial(_fallback, model=NO_FORCING_MODEL)),
            Case("older", partial(_fallback, model=OTHER_FORCING_MODEL)),
            Case("another", partial(_fallback, model=OTHER_REFUSING_MODEL)),
            Case("other-error", partial(_other_error, fault={"name": "record incident"})),
            Case("choice-error", partial(_other_error, fault={"name": 404})),
            Case("schema-error", partial(_other_error, fault=_BOUNDED)),
            Case("outage", partial(_outage, model=MODEL)),
            Case("outage-later", partial(_outage, model=NO_FORCING_MODEL)),
        ),
    ),
    CodeExercise(
        id="portable-require",
        minutes=15,
        difficulty=3,
        points=4,
        defines="required_call",
        parameters=("client", "model", "document", "tool", "max_requests"),
        cases=(
            Case("obeys", _require),
            Case("ignores", partial(_require, script=[_WORDS], cap=2)),
            Case("empty", partial(_require, script=[EmptyReply()])),
            Case("schema-failure", partial(_require, script=[SchemaFailure()])),
            Case("half-failed", partial(_require, script=[_HALF_FAILED], cap=1)),
            Case("forcing-model", partial(_require, then=_WORDS, model=MODEL)),
            Case("stubborn", partial(_require, script=_BAD_LUCK, then=_WORDS, cap=4)),
            Case("truncated", partial(_require, script=[Truncate()])),
            Case("refused", partial(_require, script=[Refuse()])),
            Case("refused-later", partial(_require, script=[_WORDS, Refuse()])),
            Case("lax", _lax_tool),
        ),
    ),
)
