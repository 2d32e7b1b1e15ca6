"""Lesson 7: strict tools and structured outputs."""

import json
from functools import partial

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import match, pick_all
from grader.checking.quoting import brief
from grader.checking.schemas import acceptor, without
from grader.checking.trial import Outcome, Trial
from grader.exercises.shared.conversations import send_for
from grader.exercises.shared.examples import document_and_tool, fresh_id
from grader.practice import MODEL, NO_FORCING_MODEL, Draft, Exchange, Fail, Refuse, Step, Truncate
from grader.practice.builders import forcing, user
from grader.practice.exchange import Json
from grader.practice.standin import course_text

_LINE = {"item": "cable", "quantity": 5}
_INVOICE: Json = {"number": "F-1", "lines": [_LINE]}
_STILL_GOOD = (_INVOICE, _INVOICE | {"number": 2210, "lines": [_LINE, _LINE]})
_STILL_BAD: tuple[Json, ...] = (
    without(_INVOICE, "number"),
    without(_INVOICE, "lines"),
    _INVOICE | {"number": True},
    _INVOICE | {"number": 2.5},
    _INVOICE | {"lines": []},
    _INVOICE | {"lines": ["cable"]},
    _INVOICE | {"lines": [without(_LINE, "quantity")]},
    _INVOICE | {"lines": [_LINE | {"quantity": "five"}]},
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
    trial.require(sent.get("properties", {}).keys() == schema["properties"].keys(), "other-schema")
    if ending:
        rules.refuses_incomplete(outcome, exchange)
    else:
        rules.reads_whole(outcome, exchange, json.loads(wire.text(exchange.response)))


def _parse(
    trial: Trial, *, dated: bool = True, amount: float | None = None, ending: Step = None
) -> None:
    """With an `amount` or an `ending`, no valid expense comes back."""
    facts: Json = {
        "merchant": trial.random.choice(["Café Sur", "Kiosko", "Taquería Sol"]),
        "amount": trial.random.randrange(1, 400) / 4 if amount is None else amount,
        "date": f"2026-11-{trial.random.randrange(10, 29)}" if dated else None,
    }
    facts["amount"] = facts["amount"] if dated else 0.75
    document = course_text("expense" if dated else "expense-undated", **facts)

    def reply(request: Json) -> Draft:
        """An absent date is null or left out, as the schema has it."""
        leaves_out = not dated and "date" not in (wire.output_schema(request) or {}).get(
            "required", ()
        )
        stated = without(facts, "date") if leaves_out else facts
        return Draft([json.dumps(stated, ensure_ascii=False)], thinks=True)

    trial.api.script(ending or reply)
    outcome = trial.attempt(trial.client, NO_FORCING_MODEL, document)

    exchange = _one_structured_request(trial, outcome, NO_FORCING_MODEL, document)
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
    trial.require(all(hasattr(expense, name) for name in facts), "not-an-expense")
    found = {name: getattr(expense, name) for name in facts}
    # A `datetime.date` or a `Decimal` is as good as the plain value.
    found |= {"date": found["date"] and str(found["date"]), "amount": float(found["amount"])}
    rules.same_value(found, facts)


def _outage(trial: Trial) -> None:
    trial.api.script(then=Fail(529))
    document = course_text("expense-undated", merchant="Kiosko", amount=3)
    outcome = trial.attempt(trial.client, NO_FORCING_MODEL, document)
    trial.require(type(outcome.error).__name__ == "OverloadedError", "outage-hidden")


_ROUTES = ("format", "strict", "forcing", "prompt")

EXERCISES = (
    CodeExercise(
        id="strict-repair",
        minutes=6,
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
        minutes=5,
        difficulty=1,
        points=2,
        defines="read_json",
        parameters=("client", "model", "document", "schema"),
        cases=(
            Case("incident", partial(_output, model=MODEL)),
            Case("no-forcing", partial(_output, model=NO_FORCING_MODEL, contact=True)),
            Case("truncated", partial(_output, model=MODEL, ending=Truncate())),
            Case("refused", partial(_output, model=MODEL, ending=Refuse())),
        ),
    ),
    CodeExercise(
        id="strict-parse",
        minutes=6,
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
            Case("outage", _outage),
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
