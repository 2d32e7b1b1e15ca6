"""Lesson 8: a required call from a model that refuses forcing."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import match, prediction
from grader.checking.trial import Trial
from grader.exercises.shared.conversations import try_asking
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
    IgnoreInstruction,
    Refuse,
    SchemaFailure,
    Step,
    Truncate,
)
from grader.practice.builders import ANY, forcing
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
    document, tool = document_and_tool(trial, contact=model != NO_FORCING_MODEL)
    outcome = trial.attempt(trial.client, model, document, tool)
    refused_once = [exchange.error_code for exchange in trial.exchanges] == ["forcing"]
    gave_up = refused_once and type(outcome.error).__name__ == "BadRequestError"
    trial.require(not gave_up, "no-fallback")
    value = outcome.unwrap()
    exchanges = rules.sent_as_given(trial, model, document, [tool])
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


def _other_error(trial: Trial, *, name: object) -> None:
    document, tool = document_and_tool(trial, contact=False)
    outcome = trial.attempt(trial.client, MODEL, document, tool | {"name": name})
    trial.require(len(trial.exchanges) < 2, "retried-other-error")
    trial.require(type(outcome.error).__name__ == "BadRequestError", "hid-other-error")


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

    for exchange in trial.exchanges[:1]:
        trial.require(not wire.forces(exchange.request), "forced")
    rules.got_its_reply(trial, outcome)
    exchanges = rules.sent_as_given(trial, model, document, [tool])
    first, last = exchanges[0].request, exchanges[-1]
    trial.require(wire.mode(first) == "auto", "not-auto", mode=wire.mode(first))
    trial.require(_instructs(first, tool["name"]), "no-instruction", name=tool["name"])
    trial.require(all(e.request["tools"][0].get("strict") for e in exchanges), "not-strict")
    for before, after in pairwise(exchanges):
        _judge_retry(trial, before, after)
    if wire.stop_reason(last) == "tool_use":
        rules.at_most(trial, cap)
        rules.reads_whole(outcome, last, wire.calls(last)[0]["input"])
    elif wire.stop_reason(last) in ("max_tokens", "refusal"):
        rules.refuses_incomplete(outcome, last)
    else:
        trial.require(not isinstance(outcome.error, StopIteration | IndexError), "not-verified")
        rules.gave_up_at_cap(trial, outcome, cap)


def _judge_retry(trial: Trial, before: Exchange, after: Exchange) -> None:
    reason, old, new = wire.stop_reason(before), before.request, after.request
    trial.require(reason != "tool_use", "needless-retry")
    trial.require(reason not in ("max_tokens", "refusal"), "futile-retry", reason=reason)
    kept = len(old["messages"])
    same_start = all(old.get(part) == new.get(part) for part in ("system", "tools"))
    trial.require(same_start and new["messages"][:kept] == old["messages"], "rewritten")
    if reason == "schema_enforcement_failed":
        added = new["messages"][kept:]
        trial.require(all(message["role"] != "assistant" for message in added), "failure-kept")
    elif wire.blocks(before.response):
        trial.require(len(new["messages"]) > kept + 1, "no-reminder")
        rules.turn_kept(before, after)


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
        minutes=7,
        difficulty=2,
        points=3,
        defines="force_or_ask",
        parameters=("client", "model", "document", "tool"),
        cases=(
            Case("accepts", partial(_fallback, model=MODEL)),
            Case("refuses", partial(_fallback, model=NO_FORCING_MODEL)),
            Case("older", partial(_fallback, model=OTHER_FORCING_MODEL)),
            Case("another", partial(_fallback, model=OTHER_REFUSING_MODEL)),
            Case("other-error", partial(_other_error, name="record incident")),
            Case("choice-error", partial(_other_error, name=404)),
        ),
    ),
    CodeExercise(
        id="portable-require",
        minutes=12,
        difficulty=3,
        points=4,
        defines="required_call",
        parameters=("client", "model", "document", "tool", "max_requests"),
        cases=(
            Case("obeys", _require),
            Case("forcing-model", partial(_require, model=MODEL)),
            Case("ignores", partial(_require, script=[IgnoreInstruction()], cap=2)),
            Case("empty", partial(_require, script=[EmptyReply()])),
            Case("schema-failure", partial(_require, script=[SchemaFailure()])),
            Case("stubborn", partial(_require, then=IgnoreInstruction(), cap=4)),
            Case("truncated", partial(_require, script=[Truncate()])),
            Case("refused", partial(_require, script=[Refuse()])),
        ),
    ),
)
