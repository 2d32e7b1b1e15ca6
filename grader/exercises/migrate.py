"""Lesson 14: a router and a loop, moved to a model that refuses forcing."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import match, prediction
from grader.checking.quoting import brief
from grader.checking.schemas import declared, keeps_schema
from grader.checking.trial import Outcome, Trial
from grader.exercises.shared.examples import OTHER_REFUSING_MODEL, fresh_id, ticket_tools
from grader.exercises.shared.refund_loop import FIND, REFUND, settles
from grader.language import say
from grader.practice import NO_FORCING_MODEL, Call, Draft, EmptyReply, Fail, Interrupt, Refuse, Step
from grader.practice.builders import AUTO
from grader.practice.exchange import Json
from grader.practice.standin import course_text

_CHANCES = {"rare": 0.01, "tenth": 0.1, "third": 1 / 3}
_ERRORS = {"outage": "OverloadedError", "limited": "RateLimitError"}
_KEYS = ("right", "wrong", "missed")


def _chance_of_a_perfect_score(trial: Trial) -> str:
    return min(_CHANCES, key=lambda option: abs(_CHANCES[option] - (19 / 20) ** 20))


def _actions() -> dict[str, Any]:
    """Named as the lesson's are, but with other rules, and one more."""
    import pydantic

    def action(name: str, **fields: Any) -> Any:
        title = name.title().replace("_", "")
        description = say(f"examples.{name.replace('_', '-')}")
        return pydantic.create_model(title, __doc__=description, **fields)

    fields: dict[str, Json] = {
        "create_ticket": {"summary": (str, ...), "priority": (int, pydantic.Field(ge=1, le=3))},
        "search_tickets": {"query": (str, ...)},
        "close_ticket": {"ticket_id": (str, pydantic.Field(pattern=r"^T-\d+$"))},
    }
    return {name: action(name, **fields[name]) for name in fields}


def _inbox(trial: Trial) -> dict[str, tuple[str, Step]]:
    """By name, a customer's message and Claude's reply to it."""
    ticket, invoice = fresh_id(trial, "T"), fresh_id(trial, "F")
    solved = course_text("ticket-close", ticket_id=ticket)
    both = course_text("ticket-two", ticket_id=ticket, invoice=invoice)
    close = Call("close_ticket", {"ticket_id": ticket})
    summary = trial.text("summary", invoice=invoice)
    create, unranked = (Call("create_ticket", {"summary": summary, "priority": n}) for n in (2, 5))
    again = Call("close_ticket", {"ticket_id": fresh_id(trial, "T")})
    search = Call("search_tickets", {"query": ticket})
    return {
        "one": (solved, Draft(calls=[close])),
        "two": (both, Draft([trial.text("preamble")], [create, close, again])),
        "repeated": (solved, Draft(calls=[close, close])),
        "other": (solved, Draft(calls=[search])),
        "extra": (solved, Draft(calls=[close, search])),
        "extra-first": (solved, Draft(calls=[search, close])),
        "words": (solved, Draft([trial.text("words")])),
        "empty": (solved, EmptyReply()),
        "refusal": (solved, Refuse()),
        "invalid": (both, Draft(calls=[close, unranked])),
        "cut": (both, Interrupt(Draft(calls=[close]), "max_tokens")),
        "dropped": (both, Interrupt(Draft(calls=[close]), "schema_enforcement_failed")),
        "outage": (solved, Fail(529)),
        "limited": (solved, Fail(429)),
    }


def _routes(trial: Trial, *, reply: str, model: str = NO_FORCING_MODEL) -> None:
    actions, (message, step) = _actions(), _inbox(trial)[reply]
    trial.api.script(then=step)
    outcome = trial.attempt(trial.client.with_options(max_retries=0), model, message, actions)
    if reply in _ERRORS:
        rules.lets_through(trial, outcome, _ERRORS[reply])
        return

    for exchange in trial.exchanges:
        trial.require(not wire.forces(exchange.request), "forced")
        trial.require(exchange.error_code not in ("open-object", "strict-keyword"), "raw-schema")
    rules.got_its_reply(trial, outcome)
    tools = [{"name": n, "input_schema": a.model_json_schema()} for n, a in actions.items()]
    exchange, *more = rules.sent_as_given(trial, model, message, tools)
    trial.require(not more, "retried")
    request = exchange.request
    trial.require(wire.mode(request) == "auto", "not-auto")
    trial.require(not wire.one_call_only(request), "one-call")
    for tool in tools:
        keeps_schema(trial, [exchange], tool)
        trial.require(declared(exchange, tool["name"]).get("strict"), "not-strict", **tool)
    words = wire.system_text(request) + "".join(map(wire.text, request["messages"]))
    trial.require(not rules.same_words(words, message), "no-instruction")

    if reply in ("one", "two"):
        _returns_the_actions(trial, outcome, actions, wire.calls(exchange))
        return
    reason = wire.stop_reason(exchange)
    trial.require(type(outcome.error).__name__ != "ValidationError", "invalid-raised")
    trial.require(not isinstance(outcome.error, RuntimeError), "raised", reason=reason)
    fault = "invalid" if reply == "invalid" else "incomplete" if wire.calls(exchange) else "lost"
    trial.require(outcome.unwrap() is None, fault, reason=reason, got=brief(outcome.value))


def _returns_the_actions(
    trial: Trial, outcome: Outcome, actions: dict[str, Any], calls: list[Json]
) -> None:
    trial.require(outcome.unwrap() is not None, "handed-over")
    wanted = [actions[call["name"]].model_validate(call["input"]) for call in calls]
    rules.same_value(outcome.value, wanted)


def _tallies(trial: Trial, *, replies: Mapping[str, str]) -> None:
    """`replies` gives the key that each reply counts under. One more sample is always right."""
    drawn = [_inbox(trial)[name] for name in replies]
    samples = [(message, "close_ticket") for message, _ in drawn]
    steps = dict(drawn)
    samples.append((course_text("ticket-search"), "search_tickets"))
    steps[samples[-1][0]] = Draft(calls=[Call("search_tickets", {"query": trial.text("login")})])

    def reply_to(request: Json) -> Step:
        return next((s for m, s in steps.items() if rules.quotes(wire.user_text(request), m)), None)

    trial.api.script(then=reply_to)
    settings = {"model": NO_FORCING_MODEL, "max_tokens": 900, "tools": ticket_tools()}
    settings["system"] = trial.text("instruction")
    outcome = trial.attempt(trial.client.with_options(max_retries=0), settings, samples)
    if (case := next(iter(replies))) in _ERRORS:
        rules.lets_through(trial, outcome, _ERRORS[case])
        return

    got = rules.returned(outcome.unwrap(), dict)
    requests = [exchange.request for exchange in rules.accepted(trial)]
    for request in requests:
        same = {key: request[key] for key in request if key not in ("messages", "stream")}
        default = {"tool_choice": AUTO}
        trial.require(default | same == default | settings, "settings-changed")
        trial.require(len(request["messages"]) == 1, "not-alone")
    sent = sorted(map(wire.user_text, requests))
    trial.require(len(sent) == len(samples), "not-once", sent=len(sent), wanted=len(samples))
    trial.require(sent == sorted(message for message, _ in samples), "not-alone")
    trial.require(set(got) <= set(_KEYS), "other-keys", got=brief(got))
    wanted = Counter([*replies.values(), "right"])
    counts = {key: wanted[key] for key in _KEYS}
    right = all(got.get(key, 0) == counts[key] for key in _KEYS)
    trial.require(right, f"miscounted.{case}", wanted=brief(counts), got=brief(got))


EXERCISES = (
    CodeExercise(
        id="migrate-router",
        minutes=8,
        difficulty=2,
        points=3,
        defines="dispatch",
        parameters=("client", "model", "message", "actions"),
        cases=(
            Case("one", partial(_routes, reply="one")),
            Case("two", partial(_routes, reply="two", model=OTHER_REFUSING_MODEL)),
            *(
                Case(name, partial(_routes, reply=name))
                for name in ("words", "invalid", "cut", "dropped", "refusal", *_ERRORS)
            ),
        ),
    ),
    prediction("migrate-predict", tuple(_CHANCES), _chance_of_a_perfect_score),
    CodeExercise(
        id="migrate-tally",
        minutes=5,
        difficulty=1,
        points=2,
        defines="tally",
        parameters=("client", "settings", "samples"),
        cases=tuple(
            Case(next(iter(replies)), partial(_tallies, replies=replies))
            for replies in (
                {"one": "right"},
                {"words": "missed", "empty": "missed", "refusal": "missed"},
                {"other": "wrong"},
                {"extra": "wrong", "extra-first": "wrong"},
                {"repeated": "right"},
                {"cut": "missed"},
                *({name: ""} for name in _ERRORS),
            )
        ),
    ),
    CodeExercise(
        id="migrate-loop",
        minutes=15,
        difficulty=3,
        points=4,
        defines="settle",
        parameters=("client", "model", "question", "tools", "run_tool", "max_requests"),
        cases=(
            Case("refund", partial(settles, replies="find refund answer", cap=3)),
            Case("no-refund", partial(settles, replies="find offer", model=OTHER_REFUSING_MODEL)),
            Case("reminded", partial(settles, replies="guess find refund answer")),
            Case("other-tool", partial(settles, replies="policy guess find offer")),
            Case("stubborn", partial(settles, replies="guess", cap=3)),
            Case("too-soon", partial(settles, replies="refund both refund answer")),
            Case("twice", partial(settles, replies="find twice find answer")),
            Case("no-lookup", partial(settles, replies="find refund apology", fails=FIND)),
            Case("unpaid", partial(settles, replies="find refund refund apology", fails=REFUND)),
            Case("endless", partial(settles, replies="find", cap=2)),
            Case("cut-call", partial(settles, replies="find cut-call")),
            Case("cut-text", partial(settles, replies="find cut-text")),
            Case("refusal", partial(settles, replies="refusal")),
            Case("empty", partial(settles, replies="find empty")),
        ),
    ),
    WidgetExercise(
        id="migrate-server",
        minutes=3,
        difficulty=2,
        points=1,
        fields=(
            Field("one", ("keep", "any", "ask"), "forced"),
            Field("one", ("remind", "resume", "withdraw"), "paused"),
            Field("one", ("own", "both", "resume"), "mixed"),
        ),
        judge=match(forced="ask", paused="resume", mixed="own"),
    ),
)
