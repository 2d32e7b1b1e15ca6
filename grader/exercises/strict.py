"""Lesson 7: strict tools and structured outputs."""

import json
from collections.abc import Callable
from functools import partial

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import match, pick_all
from grader.checking.quoting import brief
from grader.checking.schemas import acceptor, outline, without
from grader.checking.trial import Outcome, Trial
from grader.exercises.shared.conversations import send_for
from grader.exercises.shared.examples import document_and_tool, fresh_id
from grader.practice import (
    MODEL,
    NO_FORCING_MODEL,
    Draft,
    Exchange,
    Fail,
    Refuse,
    SchemaFailure,
    Step,
    Truncate,
)
from grader.practice.builders import forcing, user
from grader.practice.exchange import Json
from grader.practice.standin import course_text

_LINE = {"item": "cable", "quantity": 5}
_INVOICE: Json = {"number": "F-1", "lines": [_LINE]}
_STILL_GOOD = (
    _INVOICE,
    _INVOICE | {"number": 2210, "lines": [_LINE, _LINE]},
    _INVOICE | {"number": "2026/0041 b", "lines": [_LINE | {"quantity": 1}]},
    _INVOICE | {"lines": [{"item": "Cable USB-C, 2 m (cañón, 4K), negro mate", "quantity": 2500}]},
)
_BAD_LINES = (
    *("cable", None, without(_LINE, "quantity"), without(_LINE, "item")),
    *(_LINE | {"quantity": value} for value in ("five", 2.5, None)),
    *(_LINE | {"item": value} for value in (7, None)),
)
_STILL_BAD: tuple[Json, ...] = (
    without(_INVOICE, "number"),
    without(_INVOICE, "lines"),
    *(_INVOICE | {"number": value} for value in (True, 2.5, None)),
    *(_INVOICE | {"lines": value} for value in (list[Json](), "cable", None)),
    *(_INVOICE | {"lines": [line]} for line in _BAD_LINES),
)


def _repaired(trial: Trial) -> None:
    tool = trial.answer
    is_tool = isinstance(tool, dict) and isinstance(tool.get("input_schema"), dict)
    trial.require(is_tool and "name" in tool, "not-a-tool")
    trial.require(tool.get("strict") is True, "not-strict")
    document = course_text("invoice", number=fresh_id(trial, "F"))
    send_for(trial, [user(document)], tools=[tool], tool_choice=forcing(tool["name"]))
    accepts = acceptor(tool["input_schema"])
    for record in _STILL_GOOD:
        trial.require(accepts(record), "too-narrow", record=brief(record))
    for record in _STILL_BAD:
        trial.require(not accepts(record), "too-wide", record=brief(record))


def _one_structured_request(trial: Trial, outcome: Outcome, model: str, document: str) -> Exchange:
    rules.got_its_reply(trial, outcome)
    exchange = rules.sent_as_given(trial, model, document, [])[0]
    trial.require(wire.output_schema(exchange.request), "no-format")
    rules.at_most(trial, 1)
    return exchange


def _output(trial: Trial, *, model: str, contact: bool = False, ending: Step = None) -> None:
    document, tool = document_and_tool(trial, contact=contact)
    schema = tool["input_schema"]
    trial.api.script(then=ending)
    outcome = trial.attempt(trial.client, model, document, schema)
    exchange = _one_structured_request(trial, outcome, model, document)
    sent = wire.output_schema(exchange.request) or {}
    trial.require(outline(sent) == outline(schema), "other-schema")
    if ending:
        rules.refuses_incomplete(outcome, exchange)
    else:
        rules.reads_whole(outcome, exchange, json.loads(wire.text(exchange.response)))


def _parse(
    trial: Trial, *, dated: bool = True, amount: float | None = None, ending: Step = None
) -> None:
    """With an `amount` or an `ending`, no valid expense comes back."""
    large, tiny = trial.random.randrange(5_000_000, 9_000_000) + 0.5, 0.004
    facts: Json = {
        "merchant": trial.random.choice(["Nube Sur", "Datos Andinos", "Servidores Sol"]),
        "amount": (large if dated else tiny) if amount is None else amount,
        "date": f"2026-11-{trial.random.randrange(10, 29)}" if dated else None,
    }
    model = NO_FORCING_MODEL if dated else MODEL
    document = course_text("expense" if dated else "expense-undated", **facts)

    def reply(request: Json) -> Draft:
        """An absent date is null or left out, as the schema has it."""
        leaves_out = not dated and "date" not in (wire.output_schema(request) or {}).get(
            "required", ()
        )
        stated = without(facts, "date") if leaves_out else facts
        return Draft([json.dumps(stated, ensure_ascii=False)], thinks=True)

    trial.api.script(ending or reply)
    outcome = trial.attempt(trial.client, model, document)

    exchange = _one_structured_request(trial, outcome, model, document)
    schema = wire.output_schema(exchange.request) or {}
    trial.require(facts.keys() <= schema.get("properties", {}).keys(), "fields")
    accepts, usual = acceptor(schema), facts | {"amount": 5, "date": "2026-11-20"}
    trial.require(accepts(usual), "fields")
    trial.require(accepts(usual | {"amount": 5.25}), "no-decimals")
    trial.require(
        accepts(usual | {"date": None}) or accepts(without(usual, "date")), "date-required"
    )
    trial.require(type(outcome.error).__name__ != "ValidationError", "not-caught")
    expense = outcome.unwrap()
    if ending or amount is not None:
        trial.require(expense is None, "not-none" if ending else "bad-amount", amount=amount)
        return
    trial.require(expense is not None, "valid-dropped", record=brief(facts))
    has_fields = all(hasattr(expense, name) for name in facts)
    trial.require(has_fields and _is_expense(trial, expense), "not-an-expense")
    found = {name: getattr(expense, name) for name in facts}
    # A `datetime.date` or a `Decimal` is as good as the plain value.
    found |= {"date": found["date"] and str(found["date"]), "amount": float(found["amount"])}
    rules.same_value(found, facts)
    if not dated:
        _blanks_are_dropped(trial, document, usual, accepts)


def _is_expense(trial: Trial, value: object) -> bool:
    """By its class's name, unless `Expense` is a second name for that class."""
    named = getattr(trial.answer, "__globals__", {}).get("Expense")
    return any(kind is named or kind.__name__ == "Expense" for kind in type(value).__mro__)


def _blanks_are_dropped(
    trial: Trial, document: str, record: Json, accepts: Callable[[object], bool]
) -> None:
    """A schema may let Claude leave any field null, if no such expense is returned."""
    for name in ("merchant", "amount"):
        if accepts(blank := record | {name: None}):
            trial.start_afresh()
            trial.api.script(Draft([json.dumps(blank, ensure_ascii=False)]))
            expense = trial.call(trial.client, MODEL, document)
            kept = expense is not None and getattr(expense, name, None) is None
            trial.require(not kept, "blank-kept", field=name)


def _outage(trial: Trial, *, error: str, failure: Step = None, model: str = MODEL) -> None:
    trial.api.script(then=failure)
    document = course_text("expense-undated", merchant="Kiosko", amount=3)
    outcome = trial.attempt(trial.client.with_options(max_retries=0), model, document)
    rules.lets_through(trial, outcome, error)


_NO_ROOM = Truncate("model_context_window_exceeded")
_ROUTES = ("format", "strict", "forcing", "prompt")

EXERCISES = (
    CodeExercise(
        id="strict-repair",
        minutes=8,
        difficulty=2,
        points=3,
        defines="invoice_tool",
        parameters=None,
        cases=(Case("invoice", _repaired),),
    ),
    WidgetExercise(
        id="strict-promises",
        minutes=2,
        difficulty=2,
        points=1,
        fields=(Field("many", ("types", "called", "email", "true", "cut")),),
        judge=pick_all(["types", "email"]),
    ),
    CodeExercise(
        id="strict-output",
        minutes=6,
        difficulty=1,
        points=2,
        defines="read_json",
        parameters=("client", "model", "document", "schema"),
        cases=(
            Case("incident", partial(_output, model=MODEL)),
            Case("no-forcing", partial(_output, model=NO_FORCING_MODEL, contact=True)),
            Case("truncated", partial(_output, model=MODEL, ending=Truncate())),
            Case("refused", partial(_output, model=MODEL, ending=Refuse())),
            Case("no-room", partial(_output, model=MODEL, ending=_NO_ROOM)),
            Case("failed", partial(_output, model=NO_FORCING_MODEL, ending=SchemaFailure())),
        ),
    ),
    CodeExercise(
        id="strict-parse",
        minutes=10,
        difficulty=2,
        points=3,
        defines="parse_expense",
        parameters=("client", "model", "document"),
        cases=(
            Case("dated", _parse),
            Case("undated", partial(_parse, dated=False)),
            Case("negative", partial(_parse, amount=-12.5)),
            Case("zero", partial(_parse, amount=0)),
            Case("truncated", partial(_parse, ending=Truncate())),
            Case("refused", partial(_parse, ending=Refuse())),
            Case("outage", partial(_outage, error="OverloadedError", failure=Fail(529))),
            Case("rate-limit", partial(_outage, error="RateLimitError", failure=Fail(429))),
            Case("bad-request", partial(_outage, error="BadRequestError", model="")),
        ),
    ),
    WidgetExercise(
        id="strict-choose",
        minutes=2,
        difficulty=2,
        points=1,
        fields=(Field("one", _ROUTES, "batch"), Field("one", _ROUTES, "agent")),
        judge=match(batch="format", agent="strict"),
    ),
)
