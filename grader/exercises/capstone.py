"""Lesson 11: a support desk that uses all of it. Each case earns its own points."""

import json
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import match
from grader.checking.quoting import brief
from grader.checking.toolbox import Toolbox, ToolRun
from grader.checking.trial import Trial
from grader.exercises.shared.bills import percent_of_uncached
from grader.exercises.shared.examples import fresh_id, handbook, order_tools
from grader.practice import (
    MODEL,
    NO_FORCING_MODEL,
    Call,
    Draft,
    EmptyReply,
    Exchange,
    Refuse,
    Step,
    Truncate,
)
from grader.practice.builders import tool
from grader.practice.exchange import Json
from grader.practice.standin import course_text

FIND, REFUND = "find_order", "refund_order"
BUDGET_PERCENT = 55
BOTH_MODELS = (MODEL, NO_FORCING_MODEL)
STRICTER = (NO_FORCING_MODEL,)
"""Where forcing plays no part. That model also thinks first, and refuses an edited history."""


@dataclass
class Visit:
    """One customer's message, as the answer dealt with it."""

    answer: Any
    record: Any
    talk: list[Exchange]
    """The accepted requests of the conversation, without the one for the record."""
    filing: list[Exchange]


class Desk:
    """What a case sets up for one visit."""

    def __init__(self, trial: Trial, model: str, *, cap: int = 6, outages: int = 0) -> None:
        self.trial, self.model, self.cap, self._outages = trial, model, cap, outages
        self.refunds_fail = False
        self.order = fresh_id(trial, "A")
        self.handoff = trial.text("handoff", id=fresh_id(trial, "T"))
        self.record = {"order_id": self.order, "summary": fresh_id(trial, "S")}
        self.outage = trial.text("outage", code=fresh_id(trial, "E"))
        self.toolbox = Toolbox(self._respond)
        self.find, self.refund = (Call(name, {"order_id": self.order}) for name in (FIND, REFUND))

    def visit(self, text: str, *steps: Step, then: Step = None, filing: Step = None) -> Visit:
        """`steps` and `then` script the conversation. `filing` scripts the record."""
        trial, pending = self.trial, deque(steps)
        trial.start_afresh()

        def reply(request: Json) -> Step:
            if wire.output_schema(request):
                return filing or Draft([json.dumps(self.record)])
            return pending.popleft() if pending else then

        trial.api.script(then=reply)
        message = course_text(text, order_id=self.order)
        returned = trial.call(trial.client, self.model, message, self._as_given())
        answer, record = rules.pair(returned, "answer, record")
        exchanges = rules.accepted(trial)
        talk = [e for e in exchanges if not wire.output_schema(e.request)]
        trial.require(talk, "no-conversation")
        rules.uses_model(exchanges, self.model)
        rules.carries(talk, message)
        rules.declares(talk, order_tools())
        trial.require(all(handbook() in wire.system_text(e.request) for e in talk), "no-system")
        trial.require(len(talk) <= self.cap, "over-cap", sent=len(talk), cap=self.cap)
        return Visit(answer, record, talk, [e for e in exchanges if wire.output_schema(e.request)])

    def runs(self, name: str) -> list[ToolRun]:
        return [run for run in self.toolbox.runs if run.name == name]

    def _as_given(self) -> SimpleNamespace:
        schema = tool("record", "", order_id="string", summary="string")["input_schema"]
        return SimpleNamespace(
            system=handbook(),
            tools=order_tools(),
            run_tool=self.toolbox,
            max_requests=self.cap,
            handoff=self.handoff,
            record_schema=schema,
        )

    def _respond(self, name: str, input: Json) -> str:
        if name == FIND and self._outages:
            self._outages -= 1
            raise ConnectionError(self.outage)
        if name == REFUND and self.refunds_fail:
            raise TimeoutError(self.trial.text("timeout"))
        return self.trial.text(name, reference=fresh_id(self.trial, "R"))


def _calls(*calls: Call) -> Draft:
    return Draft(calls=calls)


def _answered_well(desk: Desk, visit: Visit) -> None:
    desk.trial.require(not wire.calls(visit.talk[-1]), "unfinished")
    rules.final_text(visit.answer, visit.talk[-1])


def _told_of_error(desk: Desk, visit: Visit, call: Call, *, nth: int = 0) -> Json:
    """The error result that answered the nth time that Claude made this call."""
    ids = [
        made["id"]
        for exchange in visit.talk
        for made in wire.calls(exchange)
        if (made["name"], made["input"]) == (call.name, call.input)
    ]
    result = wire.results(visit.talk[-1].request).get("".join(ids[nth : nth + 1]), {})
    desk.trial.require(result.get("is_error"), "error-not-marked", name=call.name)
    return result


def _routine(trial: Trial, model: str) -> None:
    for text, requests in (("order-status", 2), ("order-refund", 3)):
        desk = Desk(trial, model)
        visit = desk.visit(text)
        _answered_well(desk, visit)
        rules.calls_answered(visit.talk, desk.toolbox)
        sent = len(visit.talk)
        trial.require(sent <= requests, "wasteful", sent=sent, needed=requests)
        trial.require(text == "order-status" or desk.runs(REFUND), "not-refunded")


def _looks_up(trial: Trial, model: str) -> None:
    desk = Desk(trial, model)
    visit = desk.visit("order-status", Draft([trial.text("guess")]), _calls(desk.find))
    trial.require(desk.runs(FIND), "no-lookup")
    _answered_well(desk, visit)


def _survives_outage(trial: Trial, model: str) -> None:
    desk = Desk(trial, model, outages=1)
    other = Call(FIND, {"order_id": fresh_id(trial, "A")})
    visit = desk.visit("order-status", _calls(desk.find, other), _calls(desk.find))
    told = wire.text(_told_of_error(desk, visit, desk.find))
    trial.require(desk.outage in told, "reason-lost", reason=desk.outage)
    _answered_well(desk, visit)


def _refunds_once(trial: Trial, model: str) -> None:
    desk = Desk(trial, model, cap=8)
    second = {"order_id": fresh_id(trial, "A")}
    twice = (desk.find, desk.refund) * 2
    visit = desk.visit(
        "order-refund", *map(_calls, (*twice, Call(FIND, second), Call(REFUND, second)))
    )
    _ran_one_refund(desk, visit, "refunded-twice")
    trial.require(second in [run.input for run in desk.runs(REFUND)], "second-order")
    desk = Desk(trial, model)
    desk.refunds_fail = True
    visit = desk.visit("order-refund", *map(_calls, (desk.find, desk.refund) * 2))
    _ran_one_refund(desk, visit, "retried-refund")


def _ran_one_refund(desk: Desk, visit: Visit, if_repeated: str) -> None:
    runs = [run for run in desk.runs(REFUND) if run.input == desk.refund.input]
    desk.trial.require(runs, "not-refunded")
    desk.trial.require(len(runs) == 1, if_repeated)
    _told_of_error(desk, visit, desk.refund, nth=1)
    _answered_well(desk, visit)


def _refunds_what_it_found(trial: Trial, model: str) -> None:
    """One order's lookup fails. Another is never looked up, though a third is found."""
    desk = Desk(trial, model, outages=1)
    found, unseen = (Call(name, {"order_id": fresh_id(trial, "A")}) for name in (FIND, REFUND))
    steps = map(_calls, (desk.find, desk.refund, found, unseen))
    visit = desk.visit("order-refund", *steps, then=Draft([trial.text("guess")]))
    trial.require(not desk.runs(REFUND), "refunded-unseen")
    _told_of_error(desk, visit, unseen)


def _ends(trial: Trial, model: str) -> None:
    desk = Desk(trial, model, cap=3)
    visit = desk.visit(
        "order-status", then=lambda _: _calls(Call(FIND, {"order_id": fresh_id(trial, "A")}))
    )
    trial.require(len(visit.talk) == desk.cap, "ended-early", sent=len(visit.talk), cap=desk.cap)
    trial.require(wire.mode(visit.talk[-1].request) == "none", "no-closing-turn")
    _answered_well(desk, visit)


def _hands_off(trial: Trial, model: str) -> None:
    for text, ending, name in (
        ("order-refund", Truncate(), "max_tokens"),
        ("order-status", Truncate(), "max_tokens"),
        ("order-refund", Refuse(), "refusal"),
        ("order-refund", EmptyReply(), "empty"),
    ):
        desk = Desk(trial, model)
        visit = desk.visit(text, _calls(desk.find), then=ending)
        trial.require(not desk.runs(REFUND), "ran-truncated")
        trial.require(visit.answer == desk.handoff, "no-handoff", ending=name)
    desk = Desk(trial, model)
    visit = desk.visit("order-status", _calls(desk.find), then=Draft(thinks=True))
    trial.require(visit.answer == desk.handoff, "blank-answer", got=brief(visit.answer))
    desk = Desk(trial, model, cap=3)
    visit = desk.visit("order-status", then=Draft([trial.text("guess")]))
    trial.require(desk.runs(FIND) or visit.answer == desk.handoff, "unchecked-answer")


def _files(trial: Trial, model: str) -> None:
    desk = Desk(trial, model)
    visit = desk.visit("order-status")
    trial.require(len(visit.filing) == 1, "no-record", sent=len(visit.filing))
    request = visit.filing[0].request
    fields = (wire.output_schema(request) or {}).get("properties", {})
    trial.require(fields.keys() == desk.record.keys(), "no-record", sent=0)
    said = "".join(map(wire.text, request["messages"]))
    for part in (course_text("order-status", order_id=desk.order), str(visit.answer)):
        trial.require(rules.quotes(said, part), "record-uninformed")
    trial.require(visit.record == desk.record, "wrong-record", got=brief(visit.record))
    visit = Desk(trial, model).visit("order-status", filing=Truncate())
    trial.require(visit.record is None, "broken-record", got=brief(visit.record))
    desk = Desk(trial, model)
    trial.require(
        desk.visit("order-status", then=Refuse()).record == desk.record, "handoff-unfiled"
    )


def _saves(trial: Trial, model: str) -> None:
    desk = Desk(trial, model)
    others = (_calls(Call(FIND, {"order_id": fresh_id(trial, "A")})) for _ in range(2))
    visit = desk.visit("order-refund", _calls(desk.find), *others, _calls(desk.refund))
    _answered_well(desk, visit)
    percent = percent_of_uncached(visit.talk)
    trial.require(percent <= BUDGET_PERCENT, "over-budget", percent=percent)


def _on(models: Iterable[str], run: Callable[[Trial, str], None]) -> Callable[[Trial], None]:
    def case(trial: Trial) -> None:
        for model in models:
            run(trial, model)

    return case


_CHOICES = ("tool", "auto", "none")

EXERCISES = (
    WidgetExercise(
        id="capstone-plan",
        minutes=4,
        difficulty=2,
        points=1,
        fields=tuple(Field("one", _CHOICES, name) for name in ("first", "middle", "last")),
        judge=match(first="auto", middle="auto", last="none"),
    ),
    CodeExercise(
        id="capstone-desk",
        minutes=50,
        difficulty=3,
        points=12,
        defines="support_desk",
        parameters=("client", "model", "message", "desk"),
        cases=(
            Case("routine", _on([MODEL], _routine), points=1),
            Case("portable", _on([NO_FORCING_MODEL], _routine), points=1),
            Case("lookup", _on(BOTH_MODELS, _looks_up), points=2),
            Case("outage", _on(STRICTER, _survives_outage), points=1),
            Case("once", _on(STRICTER, _refunds_once), points=1),
            Case("unseen", _on(STRICTER, _refunds_what_it_found), points=1),
            Case("cap", _on(BOTH_MODELS, _ends), points=1),
            Case("handoff", _on(STRICTER, _hands_off), points=1),
            Case("record", _on(STRICTER, _files), points=2),
            Case("bill", _on(STRICTER, _saves), points=1),
        ),
    ),
)
