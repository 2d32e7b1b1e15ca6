"""Rules that many exercises share. Each raises a `Mistake` that names what went wrong."""

import json
from collections.abc import Sequence
from typing import Any, TypeVar

from grader.checking import faults, wire
from grader.checking.quoting import brief
from grader.checking.toolbox import Toolbox, ToolRun
from grader.checking.trial import Mistake, Outcome, Trial
from grader.practice import Exchange
from grader.practice.exchange import Json

T = TypeVar("T")


def returned(value: object, kind: type[T]) -> T:
    if value is None:
        raise Mistake("rules.no-return")
    if not isinstance(value, kind):
        raise Mistake("rules.wrong-type", wanted=kind.__name__, got=type(value).__name__)
    return value


def pair(value: object, names: str) -> tuple[Any, Any]:
    match returned(value, object):
        case (first, second):
            return first, second
    raise Mistake("rules.not-a-pair", got=brief(value), names=names)


def raised(outcome: Outcome, kind: type[Exception]) -> bool:
    """Whether it raised `kind`, in a case that calls for it. Another exception is the verdict."""
    if isinstance(outcome.error, kind):
        return True
    if isinstance(outcome.value, BaseException):
        raise Mistake("rules.returned-error", got=brief(outcome.value))
    if type(outcome.error) in (Exception, ValueError, RuntimeError, TimeoutError):
        raise Mistake("rules.other-error", wanted=kind.__name__, got=brief(outcome.error))
    outcome.unwrap()
    return False


def lets_through(trial: Trial, outcome: Outcome, error: str) -> None:
    trial.require(type(outcome.error).__name__ == error, "hid-error", error=error)


def gave_up_at_cap(trial: Trial, outcome: Outcome, limit: int) -> None:
    """No reply had what the loop wanted, so it must use every request and then raise."""
    sent = len(trial.exchanges)
    gave_up = raised(outcome, RuntimeError)
    at_most(trial, limit)
    if not gave_up:
        raise Mistake("rules.must-raise" if sent == limit else "rules.stopped-early", sent=sent)
    if sent < limit:
        raise Mistake("rules.gave-up-early", sent=sent, limit=limit)


def relaxes(trial: Trial, number: int, exchange: Exchange, first_tool: str, cap: int) -> None:
    """A loop's first request forces that tool, or none. Only its last may forbid calls."""
    said = {"number": number, "mode": wire.mode(exchange.request), "cap": cap}
    if first_tool and number == 1:
        forces_tool(exchange, first_tool)
    else:
        forces = wire.forces if number == 1 else faults.still_forces
        trial.require(not forces(exchange.request), "still-forced", **said)
    trial.require(said["mode"] != "none" or number == cap, "forbidden-early", **said)


def ends_loop(trial: Trial, outcome: Outcome, cap: int) -> None:
    """A loop returns its last reply's text if that is an answer, and otherwise raises."""
    last = trial.replied[-1]
    if faults.ends_badly(last):
        refuses_incomplete(outcome, last)
    elif wire.calls(last):
        gave_up_at_cap(trial, outcome, cap)
    elif faults.is_empty(last):
        if not raised(outcome, RuntimeError):
            raise Mistake("rules.empty-answer")
    else:
        dropped = isinstance(outcome.error, RuntimeError)
        trial.require(not dropped, "answer-dropped", number=len(trial.replied))
        final_text(outcome.unwrap(), last)


def refuses_incomplete(outcome: Outcome, exchange: Exchange) -> None:
    """The reply ended badly, so the answer must raise `RuntimeError` without reading it."""
    reason, error = wire.stop_reason(exchange), type(outcome.error).__name__
    if faults.found_nothing(error):
        raise Mistake("rules.read-incomplete", reason=reason, error=error)
    if not raised(outcome, RuntimeError):
        raise Mistake("rules.trusted-incomplete", reason=reason, got=brief(outcome.value))


def reads_whole(outcome: Outcome, exchange: Exchange, wanted: object) -> None:
    """The reply ended normally, so the answer must return `wanted` rather than give up."""
    if type(outcome.error) is RuntimeError:
        raise Mistake("rules.whole-rejected", reason=wire.stop_reason(exchange))
    same_value(outcome.unwrap(), wanted)


def turn_kept(exchange: Exchange, following: Exchange) -> None:
    """The next request holds each kind of block of that reply."""
    turns = [message for message in following.request["messages"] if message["role"] == "assistant"]
    kept = {block["type"] for turn in turns for block in wire.blocks(turn)}
    for block in wire.blocks(exchange.response):
        if block["type"] not in kept:
            raise Mistake("rules.turn-trimmed", type=block["type"])


def turn_added(before: Exchange, after: Exchange) -> list[Json]:
    """The blocks that a request adds in Claude's name."""
    old, new = (faults.parts_of(exchange.request)["messages"] for exchange in (before, after))
    return [block for block in new[len(old) :] if block["role"] == "assistant"]


def is_reply(turn: list[Json], exchange: Exchange) -> bool:
    whole = [b["type"] for b in turn] == [b["type"] for b in wire.blocks(exchange.response)]
    return whole and same_words(wire.text({"content": turn}), wire.text(exchange.response))


def got_its_reply(trial: Trial, outcome: Outcome) -> None:
    """If its last request got no reply, or it sent none, what it raised is the verdict."""
    if not trial.exchanges or trial.exchanges[-1].status != 200:
        outcome.unwrap()


def accepted(trial: Trial) -> list[Exchange]:
    """The requests that got a reply. There must be at least one."""
    if not trial.replied:
        raise Mistake("rules.no-request")
    return trial.replied


def forces_tool(exchange: Exchange, name: str) -> None:
    """With one tool declared, `any` can only mean that one."""
    request = exchange.request
    only_one = wire.mode(request) == "any" and wire.tool_names(request) == [name]
    if wire.forced_name(request) not in (None, name):
        raise Mistake("rules.other-tool-forced", name=name, got=wire.forced_name(request))
    if wire.forced_name(request) is None and not only_one:
        sent = json.dumps(request.get("tool_choice", {"type": "auto"}))
        raise Mistake("rules.not-forced", name=name, sent=sent)


def same_value(value: object, wanted: object) -> None:
    if returned(value, type(wanted)) != wanted:
        raise Mistake("rules.wrong-value", wanted=brief(wanted), got=brief(value))


def at_most(trial: Trial, limit: int) -> None:
    if len(trial.exchanges) > limit:
        raise Mistake("rules.too-many-requests", sent=len(trial.exchanges), limit=limit)


def uses_model(exchanges: Sequence[Exchange], model: str) -> None:
    for exchange in exchanges:
        if exchange.request["model"] != model:
            raise Mistake("rules.other-model", wanted=model, got=exchange.request["model"])


def carries(exchanges: Sequence[Exchange], question: str) -> None:
    for number, exchange in enumerate(exchanges, start=1):
        if not quotes(wire.user_text(exchange.request), question):
            raise Mistake("rules.question-missing", number=number, question=brief(question))


def declares(exchanges: Sequence[Exchange], tools: Sequence[Json]) -> None:
    for number, exchange in enumerate(exchanges, start=1):
        declared = wire.tool_names(exchange.request)
        if missing := [tool["name"] for tool in tools if tool["name"] not in declared]:
            raise Mistake("rules.tools-missing", number=number, names=", ".join(missing))


def calls_answered(exchanges: Sequence[Exchange], toolbox: Toolbox) -> None:
    """Each call was run once, and its own result is in every later request.

    Calls in the last reply may be run or not: nothing can answer them.
    """
    unclaimed, results = list(toolbox.runs), [wire.results(e.request) for e in exchanges]
    for number, exchange in enumerate(exchanges, start=1):
        later, runs = results[number:], {}
        for call in wire.calls(exchange):
            if run := _claim(unclaimed, call, later[0].get(call["id"]) if later else None):
                runs[call["id"]] = run
            elif later:
                raise Mistake("rules.call-not-run", name=call["name"], input=brief(call["input"]))
        for following, sent in enumerate(later, start=number + 1):
            holds_results(following, sent, exchange)
            for call_id, run in runs.items():
                result_sent(sent[call_id], run)
    if unclaimed:
        extra = unclaimed[0]
        asked = any(extra.is_of(call) for e in exchanges for call in wire.calls(e))
        key = "rules.run-twice" if asked else "rules.run-unasked"
        raise Mistake(key, name=extra.name, input=brief(extra.input))


def holds_results(number: int, results: dict[str, Json], earlier: Exchange) -> None:
    for call in faults.unanswered(earlier, results):
        raise Mistake("rules.result-missing", number=number, name=call["name"])


def result_sent(sent: Json, run: ToolRun) -> None:
    if not _holds(sent, run):
        got = brief(wire.text(sent))
        raise Mistake("rules.result-altered", name=run.name, wanted=brief(run.result), got=got)


def final_text(value: object, exchange: Exchange) -> None:
    """The value is the text of that reply, however its blocks were joined."""
    text, wanted = returned(value, str), wire.text(exchange.response)
    parts = [block["text"] for block in wire.blocks(exchange.response, "text")]
    if parts[1:] and any(same_words(text, part) for part in parts):
        raise Mistake("rules.text-partial", count=len(parts), got=brief(value))
    if not same_words(text, wanted):
        raise Mistake("rules.wrong-text", wanted=brief(wanted), got=brief(value))


def quotes(text: str, part: str) -> bool:
    """Passing a text through json.dumps, or wrapping its lines, doesn't change its meaning."""
    if part in text:
        return True
    dumped = (json.dumps(part, ensure_ascii=escape)[1:-1] for escape in (True, False))
    return any(_squeezed(form) in _squeezed(text) for form in (part, *dumped))


def same_words(first: str, second: str) -> bool:
    return _squeezed(first) == _squeezed(second)


def final_reply(value: object, exchange: Exchange) -> None:
    """The value is that reply itself, as the SDK gave it."""
    if getattr(returned(value, object), "id", None) != exchange.response["id"]:
        raise Mistake("rules.not-the-reply", got=type(value).__name__)
    if len(getattr(value, "content", None) or ()) != len(wire.blocks(exchange.response)):
        raise Mistake("rules.reply-changed")


def sent_as_given(trial: Trial, model: str, question: str, tools: Sequence[Json]) -> list[Exchange]:
    """The accepted requests, each of which must use that model, question and tools."""
    exchanges = accepted(trial)
    uses_model(exchanges, model)
    carries(exchanges, question)
    declares(exchanges, tools)
    return exchanges


def _claim(runs: list[ToolRun], call: Json, sent: Json | None) -> ToolRun | None:
    fitting = [run for run in runs if run.is_of(call)]
    if not fitting:
        return None
    # Identical calls may have been run in any order.
    run = next((run for run in fitting if sent and _holds(sent, run)), fitting[0])
    runs.remove(run)
    return run


def _holds(sent: Json, run: ToolRun) -> bool:
    return run.result is None or quotes(wire.text(sent), run.result)


def _squeezed(text: str) -> str:
    return "".join(text.split())
