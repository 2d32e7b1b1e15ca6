"""The faults that a log of exchanges proves by itself."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace

from grader.checking import faults, wire
from grader.doctor import caching, wording
from grader.doctor.conversations import Log, Turn
from grader.doctor.finding import Finding, found
from grader.doctor.model import callable_tools
from grader.practice import MODELS, Exchange, cost
from grader.practice.exchange import Json
from grader.practice.refusals import refusal_of

OUR_LIMITS = ("not-simulated", "cannot-fill", "unknown-model", "broke", "local-model")
"""Refusals that say nothing about the program: the real API might have accepted it."""
FORCED_ROUNDS = 2
FORCED_ROUNDS_WHILE_RUNNING = 10
"""A program that is still running may yet relax its choice, so it gets more rounds."""
_OPENING_WORDS = 30
"""The characters in which a failed call says so. Further on, `error` may be the tool's data."""
_LESSON_OF_RULE = {
    "unknown-tool": 3,
    "no-name": 3,
    "no-tools": 2,
    "flag-on-none": 4,
    "answered-twice": 5,
    "open-object": 7,
    "strict-keyword": 7,
    "thinking-forced": 8,
    "signature": 8,
    "marks": 10,
    "mark-ttl": 10,
}


def findings_in(exchanges: Iterable[Exchange]) -> list[Finding]:
    """One finding for each fault, in the log of a program that has ended."""
    log = Log(exchanges)
    return distinct([*every_finding(log), *caching.never_reused(log)])


def every_finding(
    log: Log, *, ended: bool = True, other_work: Container[Turn] = ()
) -> Iterator[Finding]:
    """The turns in `other_work` are known to be no fallback."""
    yield from _forced_loops(log, ended)
    for turn in log.turns:
        if finding := _unanswered(turn) or _refused(turn, log, other_work):
            yield finding
        yield from ran_anyway(turn, lambda _, result: wording.seems_run(result))
    yield from caching.lost_in_conversations(log)


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """The first of each code, and of each rule that a bad request broke."""
    first: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        rule = finding.exchanges[-1].error_code if finding.code == "bad-request" else ""
        first.setdefault((finding.code, rule), finding)
    return list(first.values())


def runaway(code: str, how: str, turn: Turn, /, **values: object) -> Finding:
    """A finding about a loop, with its bill."""
    turns = turn.history()
    bills = [cost(t.request["model"], t.exchange.response["usage"]) for t in turns if t.accepted]
    price = f"${sum(bills):.2f}" if sum(bills) >= 0.1 else f"${sum(bills):.2g}"
    model = turn.request["model"]
    return found(code, how, turn, turns, count=len(turns), price=price, model=model, **values)


def _forced_loops(log: Log, ended: bool) -> Iterator[Finding]:
    followed = {turn.position.parent for turn in log.turns}
    for turn in log.accepted:
        if ended and turn not in followed:
            streak = forced_streak(turn)
            if len(streak) >= FORCED_ROUNDS and _has_no_way_out(turn, streak):
                yield runaway("forced-loop", "capped", turn, mode=wire.mode(turn.request))
        elif not ended and turn.position.rounds == FORCED_ROUNDS_WHILE_RUNNING:
            streak = forced_streak(turn)
            if len(streak) >= turn.position.rounds - 1 and _has_no_way_out(turn, streak):
                yield runaway("forced-loop", "so-far", turn, mode=wire.mode(turn.request))


def forced_streak(turn: Turn) -> list[Turn]:
    """The latest requests that brought results, and still forced the same tools as before."""
    streak = []
    while (parent := turn.position.parent) and turn.position.rounds and turn.accepted:
        if not (faults.still_forces(turn.request) and _forced(turn) == _forced(parent)):
            break
        streak.append(turn)
        turn = parent
    return streak


def _forced(turn: Turn) -> set[str]:
    tools = callable_tools(turn.request) if wire.forces(turn.request) else []
    return {tool["name"] for tool in tools}


def _has_no_way_out(turn: Turn, streak: list[Turn]) -> bool:
    """Every tool on offer was called, and led only to more forcing. A retry is no such loop."""
    tools = callable_tools(turn.request)
    answers = [answer for step in streak for answer in step.position.answers]
    good = [
        (call["name"], result)
        for call, result in answers
        if not wording.is_failure(result, _OPENING_WORDS)
    ]
    if len(tools) == 1:
        if wording.records(tools[0]):
            good = [(name, result) for name, result in good if wording.says_accepted(result)]
        return len(good) >= FORCED_ROUNDS
    tried = {call["name"] for call, _ in answers} >= _forced(turn)
    finishing = {tool["name"] for tool in tools if wording.finishes(tool)}
    return tried and bool(good) and finishing <= dict(good).keys()


def _unanswered(turn: Turn) -> Finding | None:
    parent, answered = turn.position.parent, {call["id"] for call, _ in turn.position.answers}
    if not (parent and answered and faults.unanswered(parent.exchange, answered)):
        return None
    how = "refused" if turn.exchange.status == 400 else "dropped"
    return found("unanswered-call", how, turn, [parent, turn], calls=len(parent.calls))


def _refused(turn: Turn, log: Log, other_work: Container[Turn]) -> Finding | None:
    rule, why = turn.exchange.error_code, refusal_of(turn.exchange)
    if turn.exchange.status != 400 or rule in OUR_LIMITS:
        return None
    if rule == "forcing":
        later = (each.exchange for each in log.turns[turn.number :] if each not in other_work)
        if not faults.lacks_fallback(turn.exchange, later):
            return None
        model = MODELS[turn.request["model"]]
        return found("needs-forcing", "refused", turn, [turn], model=model.id, today=model.forcing)
    finding = found("bad-request", "refused", turn, turn.history()[-2:], why=why)
    return replace(finding, lesson=_LESSON_OF_RULE.get(rule, finding.lesson))


def ran_anyway(turn: Turn, shows_a_run: Callable[[Json, Json], bool]) -> Iterator[Finding]:
    """The tools are out of sight, so only a call's result can show that it ran."""
    parent = turn.position.parent

    def has_run(call: Json) -> bool:
        return any(each is call and shows_a_run(call, sent) for each, sent in turn.position.answers)

    if parent and (call := faults.ran_anyway(parent.exchange, has_run)):
        reason = wire.stop_reason(parent.exchange)
        yield found("bad-ending", "ran", turn, [parent, turn], name=call["name"], reason=reason)
