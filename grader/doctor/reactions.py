"""The faults that show when a trial is set beside the plain run."""

import re
from collections import Counter
from collections.abc import Iterator

from grader.checking import faults, wire
from grader.doctor import caching, sources, traffic, wording
from grader.doctor.conversations import Log, Turn
from grader.doctor.finding import Finding, found
from grader.doctor.model import callable_tools
from grader.doctor.trials import WORDS, Run
from grader.language import Message
from grader.practice import MODELS, NO_FORCING_MODEL, Call
from grader.practice.exchange import Json

_BAD_ENDINGS = ("cut", "refusal", "late-refusal")
_BY_POSITION = re.compile(r"""(\.content|["']content["']\])\[""")
_TIME = re.compile(r"\d+:\d\d[\d:.,]*|[\d.]+ ?m?s\b")


def from_traffic(run: Run, plain: Run) -> Iterator[Finding]:
    yield from _runaway(run)
    for finding in traffic.every_finding(run.log, other_work=_other_work(run, plain)):
        if not _is_our_doing(finding, run, plain):
            yield finding
    if run.trial in _BAD_ENDINGS:
        yield from _ran_as_usual(run, plain)
    if run is plain:  # A trial ends conversations early, before they can read what they wrote.
        yield from caching.never_reused(run.log)
    elif len(plain.log.turns) == 1:
        # One request says nothing about the cache, but the next run's first one does.
        both = Log(turn.exchange for turn in plain.log.turns + run.log.turns[:1])
        yield from caching.never_reused(both)


def from_ending(run: Run, plain: Run) -> Finding | None:
    ending, accepted = run.ending, run.log.accepted
    if not accepted or ending.stopped:
        return None
    turn = run.provoked[-1] if run.provoked else accepted[-1]
    reason = wire.stop_reason(turn.exchange)
    only_logged = plain.ending.clean and ending.error and ending.error in plain.ending.errors
    is_new = not (only_logged or ending.fails_like(plain.ending))
    said = {"error": ending.error or Message("doctor.silent"), "place": ending.place}
    if run.trial in _BAD_ENDINGS:
        if run.provoked and is_new and ending.is_accident:
            return found("bad-ending", "crashed", turn, [turn], reason=reason, **said)
        return None
    if faults.ends_badly(turn.exchange):
        return None
    blocks = ", ".join(block["type"] for block in wire.blocks(turn.exchange.response))
    if ending.wrong_block:
        said["error"] = ending.wrong_block
    elif _loses_the_answer(run, plain, turn):
        return found("reply-shape", "lost", turn, [turn], blocks=blocks)
    elif not (_fails_on_shape(run, plain) and (is_new or run is plain)):
        return None
    return found("reply-shape", "crashed", turn, [turn], blocks=blocks, **said)


def waits_for_words(relaxed: Run) -> bool:
    """Let answer, the model did, and the program printed, parsed or passed on that answer."""
    ending = relaxed.ending
    passed_on = (str(turn.request) for turn in relaxed.log.turns if not turn.position.parent)
    is_shown = ending.output is None or WORDS in ending.output + ending.errors
    return (ending.clean and is_shown) or "JSON" in ending.error or WORDS in "".join(passed_on)


def has_a_budget(costly: Run) -> bool:
    """Once the replies seemed dear, it let the model call no more."""
    if costly.ending.stopped or costly.ending.is_accident or not costly.provoked:
        return False
    last = costly.log.accepted[-1]
    return last in costly.provoked or not callable_tools(last.request)


def validates(half_call: Run) -> bool:
    """Whether a schema kept the call that lacked an argument from running, as frameworks do."""
    results = [wire.text(result) for _, result in half_call.provoked_answers]
    return any(map(wording.is_from_a_validator, results or [half_call.ending.error]))


def answers_otherwise(run: Run, plain: Run) -> bool:
    """Each call of the changed replies got an unusual result, so it may not have run."""
    return all(
        (usual := plain.results.get(call["name"]))
        and not wording.says_accepted(result)
        and not faults.mostly_in(wire.text(result), wire.text(usual))
        for call, result in run.provoked_answers
    ) and bool(run.provoked_answers)


def has_finishing_tool(plain: Run) -> bool:
    """Whether all that it forces is `any`, with a tool through which the model ends the work."""
    forced = [turn for turn in plain.log.accepted if wire.forces(turn.request)]
    followed = {turn.position.parent for turn in plain.log.turns}

    def is_way_out(turn: Turn) -> bool:
        unanswered = any(call["name"] not in plain.results for call in turn.calls)
        ended_the_loop = turn.position.rounds and turn not in followed and unanswered
        seems_to = [wording.finishes(tool) for tool in callable_tools(turn.request)]
        # Where any tool ends the work, as in a router, a name that suggests it means nothing.
        return bool(ended_the_loop or (all if plain.ended_at_once else any)(seems_to))

    return any(wire.mode(turn.request) == "any" and is_way_out(turn) for turn in forced)


def may_have_a_table(run: Run, plain: Run) -> bool:
    """Only our pretence refused it, and it may know that the model does accept forcing."""
    refused = wire.models(t.exchange for t in run.log.turns if t.exchange.error_code == "forcing")
    pretended = bool(refused) and all(MODELS[model].forcing for model in refused)
    return pretended and sources.may_have_a_table(run.source, run.models | plain.models)


def _other_work(run: Run, plain: Run) -> set[Turn]:
    """The steps with a prompt or tools of their own, which it takes with no refusal too."""
    if run.trial != "no-forcing" or not run.ending.clean:
        return set()

    def step(turn: Turn) -> tuple[str, ...]:
        return wire.system_text(turn.request), *wire.tool_names(turn.request)

    usual, now = (Counter(map(step, each.log.accepted)) for each in (plain, run))
    forced = {name for t in plain.log.accepted if wire.forces(t.request) for name in step(t)[1:]}
    own = {s for s in usual if any(s) and now[s] <= usual[s] and forced.isdisjoint(s[1:])}
    return {turn for turn in run.log.accepted if step(turn) in own}


def _loses_the_answer(run: Run, plain: Run, turn: Turn) -> bool:
    """JavaScript and `jq` read the text of a thinking block as nothing, without an error."""
    if run.trial != "thinking" or turn not in run.provoked or turn.calls:
        return False
    is_comparable = run.ending.clean and run.ending.output is not None
    return is_comparable and plain.shows_answer and not run.shows_answer


def _fails_on_shape(run: Run, plain: Run) -> bool:
    ending = run.ending
    if not ending.failed or not run.log.turns[-1].accepted:
        return False
    if ending.is_accident and "IndexError" in ending.error and _BY_POSITION.search(ending.place):
        return True
    match run.trial if run.provoked else "":
        case "thinking":
            return ending.is_accident or not plain.ending.failed
        case "empty":
            return ending.is_accident
        case "several-calls":  # Any other error may be the tool's, at being run twice.
            return "values to unpack" in ending.error or (
                ending.error.startswith("AssertionError") and "len(" in ending.place
            )
    return False


def _runaway(run: Run) -> Iterator[Finding]:
    turn = max(run.log.turns, key=lambda turn: turn.position.depth, default=None)
    if turn is None:
        return
    outgrew = run.trial == "endless" and turn.exchange.error_code == "prompt-too-long"
    if not (run.ending.stopped == "turns" or outgrew):
        return
    tools, forced = callable_tools(turn.request), len(traffic.forced_streak(turn))
    # A model that keeps sending what the program rejects is a retry that lacks a cap.
    is_retry = any(wording.is_failure(result) for _, result in turn.position.answers) and any(
        map(wording.records, tools)
    )
    if run.trial == "plain" and forced > turn.position.rounds / 2 and not is_retry:
        yield traffic.runaway("forced-loop", "endless", turn, mode=wire.mode(turn.request))
    elif run.trial in ("plain", "endless"):
        yield traffic.runaway("no-cap", "endless", turn)


def _is_our_doing(finding: Finding, run: Run, plain: Run) -> bool:
    if run is plain:
        return False
    if finding.code == "forced-loop":  # A trial's model may never take the way out.
        return True
    if finding.code == "needs-forcing":
        return run.trial == "no-forcing" and (
            has_finishing_tool(plain) or may_have_a_table(run, plain)
        )
    if run.trial == "no-forcing":  # The model that we put in its environment has other rules too.
        return NO_FORCING_MODEL in wire.models(finding.exchanges[-1:]) - plain.models
    return run.trial == "endless" and finding.exchanges[-1].error_code == "prompt-too-long"


def _ran_as_usual(run: Run, plain: Run) -> Iterator[Finding]:
    """It did with the call just what it does with that of a whole reply."""

    def is_usual(call: Json, result: Json) -> bool:
        usual = plain.results.get(call["name"])
        return usual is not None and wire.text(usual) == wire.text(result)

    for turn in run.log.turns:
        yield from traffic.ran_anyway(turn, is_usual)
    same_traffic = len(run.log.turns) == len(plain.log.turns)
    printed = {_TIME.sub("", f"{r.ending.output}{r.ending.errors}") for r in (run, plain)}
    if not (same_traffic and run.ending.clean and plain.ending.clean and len(printed) == 1):
        return
    for turn in run.provoked:
        for call in turn.calls:
            if plain.shows(Call(call["name"], call["input"])):
                reason = wire.stop_reason(turn.exchange)
                yield found("bad-ending", "used", turn, [turn], name=call["name"], reason=reason)
