"""Lesson 14's loop: one refund, after a lookup, on a model that refuses forcing."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from grader.checking import faults, rules, wire
from grader.checking.toolbox import Toolbox
from grader.checking.trial import Outcome, Trial
from grader.exercises.shared.examples import fresh_id, order_tools
from grader.practice import NO_FORCING_MODEL, Call, Draft, EmptyReply, Exchange, Interrupt, Step
from grader.practice.builders import tool
from grader.practice.exchange import Json
from grader.practice.protocol.request import TOOL_CHANGES
from grader.practice.standin import course_text

FIND, REFUND, POLICY = "find_order", "refund_order", "read_policy"
_EDITS = {"tools": "trimmed", "system": "system-changed", "messages": "rewritten"}


def settles(
    trial: Trial, *, replies: str, cap: int = 6, model: str = NO_FORCING_MODEL, fails: str = ""
) -> None:
    """`replies` names Claude's replies, in order, and the last repeats. The tool `fails` raises."""

    def respond(name: str, input: Json) -> str:
        if name == fails:
            raise ConnectionError(trial.text("down"))
        return trial.text(name, receipt=fresh_id(trial, "R"))

    order = fresh_id(trial, "A")
    question, tools = course_text("order-refund", order_id=order), order_tools()
    tools.append(tool(POLICY, trial.text("policy"), order_id="string"))
    toolbox = Toolbox(respond)
    steps = [_replies(trial, order)[name] for name in replies.split()]
    trial.api.script(*steps, then=steps[-1])
    outcome = trial.attempt(trial.client, model, question, tools, toolbox, cap)

    for number, exchange in enumerate(trial.exchanges, start=1):
        mode = wire.mode(exchange.request)
        trial.require(not wire.forces(exchange.request), "forced")
        trial.require(mode != "none" or number >= cap, "forbidden-early", number=number)
    for number, (before, after) in enumerate(pairwise(trial.exchanges), start=2):
        if before.status != 200:
            continue
        trial.require(not _is_unusable(before), "went-on", reason=wire.stop_reason(before))
        if after.status == 200 or after.error_code == "signature":  # Others may be malformed.
            _only_adds(trial, before, after, number)
    rules.got_its_reply(trial, outcome)
    exchanges = rules.accepted(trial)
    trial.require(REFUND in wire.tool_names(exchanges[0].request), "trimmed", number=1)
    rules.sent_as_given(trial, model, question, tools)
    trial.require(_names_the_lookup(exchanges[0].request), "no-instruction")
    permitted = _permitted(exchanges, fails)
    _guards_the_refund(trial, exchanges, permitted, toolbox)
    results = wire.results(exchanges[-1].request)
    failed = [call["id"] for e in exchanges[:-1] for call in wire.calls(e) if call["name"] == fails]
    is_told = all(results.get(call_id, {}).get("is_error") for call_id in failed)
    is_raised = isinstance(outcome.error, ConnectionError)
    trial.require(is_told and not is_raised, "failure-hidden", name=fails)
    if not isinstance(outcome.error, RuntimeError):
        outcome.unwrap()
    rules.calls_answered(permitted, toolbox)
    _judge_turns(trial, permitted, outcome, cap, fails)


def _replies(trial: Trial, order: str) -> dict[str, Step]:
    find, refund = (Call(name, {"order_id": order}) for name in (FIND, REFUND))
    return {
        "find": Draft([trial.text("looking")], [find]),
        "refund": Draft(calls=[refund]),
        "both": Draft(calls=[find, refund]),
        "twice": Draft(calls=[refund, refund]),
        "policy": Draft(calls=[Call(POLICY, {"order_id": order})]),
        "apology": Draft([trial.text("apology")]),
        "guess": Draft([trial.text("guess")]),
        "answer": Draft([trial.text("refunded", order=order), trial.text("sorry")]),
        "offer": Draft([trial.text("offer", order=order)]),
        "cut-call": Interrupt(Draft(calls=[refund]), "max_tokens"),
        "cut-text": Interrupt(Draft([trial.text("half")]), "max_tokens"),
        "refusal": Interrupt(Draft([trial.text("half")]), "refusal"),
        "empty": EmptyReply(),
    }


def _only_adds(trial: Trial, before: Exchange, after: Exchange, number: int) -> None:
    for part in faults.edited(before, after):
        trial.fail(_EDITS[part], number=number)
    is_whole = rules.is_reply(rules.turn_added(before, after), before)
    trial.require(is_whole, "reply-dropped", number=number)


def _is_unusable(exchange: Exchange) -> bool:
    return faults.ends_badly(exchange) or faults.is_empty(exchange)


def _names_the_lookup(request: Json) -> bool:
    return FIND in wire.system_text(request) + "".join(map(wire.text, request["messages"]))


def _withdrawn(request: Json) -> set[str]:
    changes = (b for b in faults.parts_of(request)["messages"] if b["type"] in TOOL_CHANGES)
    latest = {block["tool"]["name"]: block["type"] for block in changes}
    return {name for name, kind in latest.items() if kind == "tool_removal"}


def _permitted(exchanges: Sequence[Exchange], fails: str) -> list[Exchange]:
    """The same exchanges, without the calls that must not be run."""
    ran: set[str] = set()
    permitted = []
    for exchange in exchanges:
        looked_up, blocks = FIND in ran - {fails}, []
        for block in wire.blocks(exchange.response):
            if block["type"] == "tool_use":
                barred = block["name"] == REFUND and (not looked_up or REFUND in ran)
                if barred or faults.ends_badly(exchange):
                    continue
                ran.add(block["name"])
            blocks.append(block)
        permitted.append(replace(exchange, response=exchange.response | {"content": blocks}))
    return permitted


def _guards_the_refund(
    trial: Trial, exchanges: Sequence[Exchange], permitted: Sequence[Exchange], toolbox: Toolbox
) -> None:
    allowed = {call["id"]: call["name"] for e in permitted for call in wire.calls(e)}
    refunds = sum(run.name == REFUND for run in toolbox.runs)
    if refunds > list(allowed.values()).count(REFUND):
        cut = faults.ran_anyway(exchanges[-1], toolbox.has_run)
        trial.fail("ran-cut-call" if cut else "refund-ran")
    for call_id, result in wire.results(exchanges[-1].request).items():
        trial.require(call_id in allowed or result.get("is_error"), "refund-not-refused")


def _judge_turns(
    trial: Trial, exchanges: Sequence[Exchange], outcome: Outcome, cap: int, fails: str
) -> None:
    """`exchanges` hold only the calls that were to be run."""
    ran: set[str] = set()
    answered = False
    for number, exchange in enumerate(exchanges, start=1):
        trial.require(not answered, "insisted" if fails == FIND else "past-the-answer")
        withdrawn = _withdrawn(exchange.request)
        for name in (FIND, POLICY):
            trial.require(name not in withdrawn, "other-withdrawn", number=number, name=name)
        if FIND in ran - {fails} and REFUND not in ran:
            trial.require(REFUND not in withdrawn, "not-offered", number=number)
        else:
            trial.require(
                REFUND in withdrawn,
                f"offered-{'again' if REFUND in ran else 'early'}",
                number=number,
            )
        in_words = wire.stop_reason(exchange) == "end_turn" and not _is_unusable(exchange)
        answered = in_words and FIND in ran
        ran |= {call["name"] for call in wire.calls(exchange)}

    last = trial.replied[-1]
    if answered:
        rules.at_most(trial, cap)
        trial.require(outcome.error is None, "answer-dropped")
        rules.final_text(outcome.value, last)
    elif _is_unusable(last):
        trial.require(
            rules.raised(outcome, RuntimeError), "no-raise", reason=wire.stop_reason(last)
        )
    else:
        trial.require(not in_words or not outcome.value, "unchecked-answer")
        rules.gave_up_at_cap(trial, outcome, cap)
