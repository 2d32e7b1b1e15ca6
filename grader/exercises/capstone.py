"""Lesson 11: a support desk. Each case judges one rule, so that a slip costs only that rule."""

import json
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from grader.checking import faults, rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import match
from grader.checking.quoting import brief
from grader.checking.trial import AnswerRaised, Trial
from grader.exercises.shared.bills import percent_of_uncached
from grader.exercises.shared.desk import FIND, REFUND, Desk, Visit
from grader.exercises.shared.examples import fresh_id, handbook
from grader.practice import (
    MODEL,
    NO_FORCING_MODEL,
    Call,
    Draft,
    EmptyReply,
    Interrupt,
    SchemaFailure,
    Step,
    Truncate,
)
from grader.practice.exchange import Json

BUDGET_PERCENT = 55


def _calls(*calls: Call) -> Draft:
    return Draft(calls=calls)


def _another_order(trial: Trial, name: str = FIND) -> Call:
    return Call(name, {"order_id": fresh_id(trial, "A")})


def _guess(trial: Trial) -> Draft:
    return Draft([trial.text("guess")])


def _outage(trial: Trial) -> Exception:
    return ConnectionError(trial.text("outage", code=fresh_id(trial, "E")))


def _answered(desk: Desk, visit: Visit) -> None:
    last = visit.talk[-1]
    gave_it = visit.gave(wire.text(last.response))
    desk.trial.require(not wire.calls(last), "unfinished")
    if not gave_it:
        desk.trial.require(not visit.gave(desk.handoff), "needless-handoff")
        rules.final_text(visit.returned()[0], last)


def _results_of(visit: Visit, call: Call) -> list[Json]:
    """What Claude was told, each time that it made this call."""
    results = {id: r for e in visit.talk for id, r in wire.results(e.request).items()}
    return [
        results.get(made["id"], {})
        for exchange in visit.talk
        for made in wire.calls(exchange)
        if (made["name"], made["input"]) == (call.name, call.input)
    ]


def _sent_as_given(desk: Desk, visit: Visit) -> None:
    rules.uses_model(visit.talk, desk.model)
    rules.carries(visit.talk, visit.message)
    rules.declares(visit.talk, desk.tools)
    for number, exchange in enumerate(visit.talk, start=1):
        system = wire.system_text(exchange.request)
        desk.trial.require(handbook() in system, "no-system", number=number)


def _conversed(desk: Desk, visit: Visit) -> None:
    _sent_as_given(desk, visit)
    _answered(desk, visit)
    needed = 1 + sum(bool(wire.calls(exchange)) for exchange in visit.talk)
    desk.trial.require(len(visit.talk) == needed, "wasteful", sent=len(visit.talk), needed=needed)
    rules.calls_answered(visit.talk, desk.toolbox)
    if not visit.outcome.error:
        rules.final_text(visit.returned()[0], visit.talk[-1])


def _routine(trial: Trial) -> None:
    desk = Desk(trial, MODEL, cap=4, find_order=_outage(trial))
    steps = _calls(desk.find), _guess(trial), _calls(desk.find)
    _sent_as_given(desk, desk.visit("order-status", *steps))  # Other rules judge the rest of it.
    desk = Desk(trial, MODEL)
    _conversed(desk, desk.visit("order-refund"))
    trial.require(desk.runs(REFUND), "not-refunded")


def _portable(trial: Trial) -> None:
    desk = Desk(trial, NO_FORCING_MODEL)
    lookups = Draft([trial.text("aside")], [desk.find, _another_order(trial)])
    answer = Draft([trial.text("delivered", id=desk.order), trial.text("farewell")])
    _conversed(desk, desk.visit("order-status", lookups, then=answer))


def _looks_up(trial: Trial, model: str) -> None:
    desk = Desk(trial, model)
    visit = desk.visit("order-status", _guess(trial), _guess(trial), _calls(desk.find))
    _insisted(desk, visit, "no-lookup")
    desk = Desk(trial, MODEL, find_order=_outage(trial))
    visit = desk.visit("order-status", _calls(desk.find), _guess(trial), _calls(desk.find))
    if not desk.let_a_failure_out(visit) and not wire.calls(visit.talk[-1]):
        _insisted(desk, visit, "failed-lookup-counted")
    desk = Desk(trial, MODEL, cap=3)
    ticket = Call(desk.tools[-1]["name"], {"summary": desk.order})
    visit = desk.visit("order-status", _calls(ticket), then=_guess(trial))
    # A crash is not judged: the statement doesn't warn that a call may have no `order_id`.
    if not (visit.outcome.error or desk.found) and len(visit.talk) < desk.cap:
        trial.require(not visit.gave(trial.text("guess")), "other-tool-counted", name=ticket.name)


def _insisted(desk: Desk, visit: Visit, if_not: str) -> None:
    if visit.broke_off:
        visit.outcome.unwrap()
    desk.trial.require(desk.found, if_not)
    for earlier, later in pairwise(visit.talk):
        desk.trial.require(earlier.request != later.request, "no-reminder")
    _answered(desk, visit)
    guess = desk.trial.text("guess")
    if not visit.outcome.error and wire.text(visit.talk[-1].response) != guess:
        desk.trial.require(not visit.gave(guess), "guess-kept")


def _survives_failures(trial: Trial, model: str) -> None:
    declined = ValueError(trial.text("declined", code=fresh_id(trial, "E")))
    desk = Desk(trial, model, find_order=_outage(trial), refund_order=declined)
    steps = _calls(desk.find, _another_order(trial)), _calls(desk.find), _calls(desk.refund)
    visit = desk.visit("order-refund", *steps)
    trial.require(not desk.let_a_failure_out(visit), "not-caught", got=brief(visit.outcome.error))
    _answered(desk, visit)
    for call in (desk.find, desk.refund):
        runs = [run for run in desk.runs(call.name) if run.input == call.input]
        told = _results_of(visit, call)
        if runs and len(runs) == len(told):
            reason = str(desk.failures[call.name])
            trial.require(told[0].get("is_error"), "error-not-marked", name=call.name)
            trial.require(rules.quotes(wire.text(told[0]), reason), "reason-lost", reason=reason)
            trial.require(not any(r.get("is_error") for r in told[1:]), "success-marked")
        trial.require(call is desk.refund or len(runs) <= len(told), "error-hidden")


def _refunds_once(trial: Trial, model: str) -> None:
    desk, second = Desk(trial, model), _another_order(trial)
    find, refund, refund_second = desk.find, desk.refund, Call(REFUND, second.input)
    steps = _calls(find, second), _calls(refund, refund), _calls(find, refund_second, refund)
    _ran_one_refund(desk, desk.visit("order-refund", *steps), "refunded-twice")
    trial.require(second.input in [run.input for run in desk.runs(REFUND)], "second-order")
    desk = Desk(trial, model, refund_order=TimeoutError(trial.text("timeout")))
    steps = _calls(desk.find), _calls(desk.refund), _calls(desk.find, desk.refund)
    visit = desk.visit("order-refund", *steps)
    if not desk.let_a_failure_out(visit):
        _ran_one_refund(desk, visit, "retried-refund")


def _ran_one_refund(desk: Desk, visit: Visit, if_repeated: str) -> None:
    runs = [run for run in desk.runs(REFUND) if run.input == desk.refund.input]
    desk.trial.require(len(runs) <= 1, if_repeated)
    _answered(desk, visit)
    first, *repeats = _results_of(visit, desk.refund) or [{}]
    desk.trial.require(runs and (desk.failures or not first.get("is_error")), "not-refunded")
    _told_no(desk, repeats)


def _told_no(desk: Desk, results: list[Json]) -> None:
    desk.trial.require(all(result.get("is_error") for result in results), "denial-not-marked")


def _refunds_what_it_found(trial: Trial, model: str) -> None:
    """One order's lookup fails, and works later. Another order is never looked up."""
    desk, unseen = Desk(trial, model, find_order=_outage(trial)), _another_order(trial, REFUND)
    steps = _calls(desk.find, desk.refund), _calls(desk.find, unseen), _calls(desk.refund)
    visit = desk.visit("order-refund", *steps)
    if desk.let_a_failure_out(visit):  # The rule can still be judged, with no failure.
        desk = Desk(trial, model)
        steps = _calls(desk.find), _calls(unseen), _calls(desk.refund)
        visit = desk.visit("order-refund", *steps)
    found = []
    for run in desk.toolbox.runs:
        trial.require(run.name != REFUND or run.input in found, "refunded-unseen")
        found += [run.input] if run.result else []
    _answered(desk, visit)
    _told_no(desk, _results_of(visit, unseen) + _results_of(visit, desk.refund)[:-1])
    trial.require(desk.runs(REFUND), "not-refunded")


def _ends(trial: Trial, model: str) -> None:
    for desk in (Desk(trial, model, cap=3), Desk(trial, MODEL, cap=2)):
        others = (_calls(_another_order(trial)) for _ in range(desk.cap))
        visit = _within_cap(desk, _calls(desk.find), *others)
        sent = len(visit.talk)
        trial.require(sent == desk.cap, "ended-early", sent=sent, cap=desk.cap)
        _answered(desk, visit)
    _within_cap(Desk(trial, model, cap=2), *[_guess(trial)] * 3)


def _within_cap(desk: Desk, *steps: Step) -> Visit:
    visit = desk.visit("order-status", *steps)
    sent = len(visit.talk)
    desk.trial.require(sent <= desk.cap, "over-cap", sent=sent, cap=desk.cap)
    if visit.broke_off:
        visit.outcome.unwrap()
    closed = wire.mode(visit.talk[-1].request) == "none"
    desk.trial.require(closed or sent < desk.cap, "no-closing-turn")
    return visit


def _bad_endings(trial: Trial) -> dict[str, Step]:
    return {
        "cut": Interrupt(_calls(_another_order(trial)), "max_tokens"),
        "refused": Interrupt(_guess(trial), "refusal"),
        "empty": EmptyReply(),
    }


def _hands_off(trial: Trial, model: str) -> None:
    for name, ending in _bad_endings(trial).items():
        desk = Desk(trial, model)
        visit = desk.visit("order-status", ending)
        if not wire.forces(visit.talk[0].request):  # Forcing rules some of the endings out.
            ran = faults.ran_anyway(visit.talk[0], desk.toolbox.has_run)
            trial.require(not ran, "ran-truncated")
            _handed_off(desk, visit, f"no-handoff.{name}")
    desk = Desk(trial, MODEL, cap=2)
    _handed_off(desk, desk.visit("order-status", _calls(desk.find), Truncate()), "no-handoff.cut")
    desk = Desk(trial, model)
    visit = desk.visit("order-status", _calls(desk.find), Draft(thinks=True))
    _handed_off(desk, visit, "blank-answer")
    desk = Desk(trial, model, cap=2)
    visit = desk.visit("order-status", _guess(trial), _guess(trial))
    took_the_guess = len(visit.talk) == 1 and visit.gave(trial.text("guess"))  # That is rule 2's.
    if not (desk.found or took_the_guess):
        _handed_off(desk, visit, "unchecked-answer")


def _handed_off(desk: Desk, visit: Visit, if_not: str) -> None:
    desk.trial.require(visit.gave(desk.handoff), if_not)
    if not visit.outcome.error:
        rules.same_value(visit.returned()[0], desk.handoff)


def _files(trial: Trial, model: str) -> None:
    desk = Desk(trial, model)
    _filed(desk, desk.visit("order-status"), desk.record)
    written = json.dumps(desk.record)
    filings: list[Step] = [
        Interrupt(Draft([written[:20]]), "max_tokens"),
        None,
        SchemaFailure(),
        Interrupt(Draft([written]), "refusal"),
    ]
    for ending, filing in zip([*_bad_endings(trial).values(), _guess(trial)], filings, strict=True):
        desk = Desk(trial, model, cap=2)
        visit = desk.visit("order-status", ending, ending, filing=filing)
        if not visit.broke_off:  # Rule 6 has the same endings, and reports a crash over them.
            trial.require(visit.filing, "handoff-unfiled")
            _filed(desk, visit, None if filing else desk.record)


def _filed(desk: Desk, visit: Visit, wanted: Json | None) -> None:
    trial, filing = desk.trial, visit.filing
    if visit.broke_off or any(exchange.status != 200 for exchange in filing):
        visit.outcome.unwrap()
    filing = [exchange for exchange in filing if exchange.status == 200]
    trial.require(len(filing) == 1, "no-record", sent=len(filing))
    request, reason = filing[0].request, wire.stop_reason(filing[0])
    rules.uses_model(filing, desk.model)
    fields = (wire.output_schema(request) or {}).get("properties", {})
    trial.require(fields.keys() == desk.record.keys(), "other-format")
    if wanted is None and reason == "end_turn":  # This model can't report a schema's failure.
        return
    if wanted is None and visit.outcome.error:
        trial.fail("read-broken-record", reason=reason, got=brief(visit.outcome.error))
    answer, record = visit.returned()
    said = "".join([wire.system_text(request), *map(wire.text, request["messages"])])
    trial.require(rules.quotes(said, visit.message), "record-lacks", part="message")
    trial.require(rules.quotes(said, str(answer)), "record-lacks", part="answer")
    if wanted is None:
        trial.require(record is None, "broken-record", reason=reason, got=brief(record))
    trial.require(record == wanted, "wrong-record", got=brief(record))


def _saves(trial: Trial, model: str) -> None:
    desk = Desk(trial, model)
    calls = desk.find, _another_order(trial), _another_order(trial), desk.refund
    visit = desk.visit("order-refund", *map(_calls, calls))
    _answered(desk, visit)
    percent = percent_of_uncached(visit.talk)
    trial.require(percent <= BUDGET_PERCENT, "over-budget", percent=percent)


def _on_the_stricter_model(run: Callable[[Trial, str], None], trial: Trial) -> None:
    """It thinks first and refuses forcing. Code that can't run on it at all loses rule 1 only."""
    try:
        run(trial, NO_FORCING_MODEL)
    except AnswerRaised as raised:
        shown = trial.api
        if isinstance(raised.error, Exception) and _breaks_off_anyway(trial):
            return run(trial, MODEL)
        trial.api = shown
        raise


def _breaks_off_anyway(trial: Trial) -> bool:
    try:
        return Desk(trial, NO_FORCING_MODEL).visit("order-status").broke_off
    except AnswerRaised:
        return True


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
        minutes=70,
        difficulty=3,
        points=12,
        defines="support_desk",
        parameters=("client", "model", "message", "desk"),
        cases=(
            Case("routine", _routine, points=1),
            Case("portable", _portable, points=1),
            *(
                Case(name, partial(_on_the_stricter_model, run), points)
                for name, run, points in (
                    ("lookup", _looks_up, 2),
                    ("outage", _survives_failures, 1),
                    ("once", _refunds_once, 1),
                    ("unseen", _refunds_what_it_found, 1),
                    ("cap", _ends, 1),
                    ("handoff", _hands_off, 1),
                    ("record", _files, 2),
                    ("bill", _saves, 1),
                )
            ),
        ),
    ),
)
