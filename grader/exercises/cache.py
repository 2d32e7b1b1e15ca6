"""Lesson 10: what a change of request does to the prompt cache."""

from functools import partial
from itertools import pairwise
from typing import Any, SupportsFloat

from grader.checking import faults, rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import prediction
from grader.checking.quoting import brief
from grader.checking.trial import Trial
from grader.exercises.shared.bills import percent_of_uncached, tokens_read, total_input
from grader.exercises.shared.cached_chat import TIERS, CachedChat
from grader.exercises.shared.examples import fresh_id, handbook, order_tools
from grader.language import say
from grader.practice import MODEL
from grader.practice.builders import answered, calls_in, user
from grader.practice.exchange import Json
from grader.practice.standin import course_text

BUDGET_PERCENT = 33
_MODE_OF = {"chat": "auto", "closing": "none"}


def _after_relaxing(trial: Trial) -> str:
    chat = CachedChat(["system", "messages"], trial.api, forced=True)
    written, read = chat.send().cache_creation_input_tokens, chat.send("choice")
    if not read.cache_read_input_tokens:
        return "nothing"
    return "everything" if read.cache_read_input_tokens == written else "start"


def _breakpoints(trial: Trial) -> None:
    chat = CachedChat(trial.answer, trial.api, forced=True)
    _, relaxed, third = (chat.send(change) for change in ("nothing", "choice", "nothing"))
    trial.require(trial.answer, "why.nothing")
    trial.require("system" in trial.answer, f"why.only-{trial.answer[0]}")
    trial.require(third.cache_read_input_tokens > relaxed.cache_read_input_tokens, "why.history")
    trial.require(len(trial.answer) == 2, "why.spare")


def _share(
    trial: Trial, *, marks: tuple[str, ...], changes: tuple[str, ...], nulls: bool = False
) -> None:
    chat = CachedChat(marks)
    usages = [chat.send(change) for change in changes]
    usages += [CachedChat(()).send()] if nulls else []  # Both of its fields will be None.
    counts = [usage.model_dump() for usage in usages]
    for usage in usages if nulls else ():
        usage.cache_read_input_tokens = usage.cache_read_input_tokens or None
        usage.cache_creation_input_tokens = usage.cache_creation_input_tokens or None
    outcome = trial.attempt(usages)
    trial.require(not isinstance(outcome.error, ZeroDivisionError), "by-zero")
    trial.require(not nulls or not isinstance(outcome.error, TypeError), "none-field")
    got = rules.returned(outcome.unwrap(), object)
    if not isinstance(got, SupportsFloat):
        trial.fail("not-a-number", got=brief(got))
    read, total = sum(c["cache_read_input_tokens"] for c in counts), sum(map(total_input, counts))
    wanted = read / total if total else 0
    share, shares = float(got), [c["cache_read_input_tokens"] / total_input(c) for c in counts]
    if not any(abs(share - round(wanted, digits)) <= 1e-9 for digits in range(2, 11)):
        trial.require(usages, "empty", got=brief(got))
        trial.require(abs(share - 100 * wanted) > 1, "percentage")
        trial.require(abs(share - sum(shares) / len(shares)) > 1e-4, "mean")
        trial.fail("share", read=read, total=total, got=f"{share:.3f}")


def _cheaper(trial: Trial) -> None:
    system, tools = handbook(), order_tools()[::-1]
    messages: list[Any] = []
    history: set[str] = set()  # Apart from `messages`, which the answer can change.
    for stage in ("lookup", *["chat"] * 13, "closing"):
        if not messages or messages[-1]["role"] == "assistant":
            question = course_text("order-status", order_id=fresh_id(trial, "A"))
            messages.append(user(question))
            history.add(question)
        with trial.as_the_answer():  # No copies: what it does to the history stays, as in real use.
            returned = trial.answer(system, tools, messages, stage)
        settings = rules.returned(returned, dict)
        request: Json = {"model": MODEL, "max_tokens": 1024} | settings
        with trial.as_the_answer():
            reply = trial.client.messages.create(**request)
        _still_works(trial, stage, system, history)
        if calls_in(reply):
            messages += answered(reply, lambda *_: _tracking(trial))
            history.update(_contents(messages[-1]))
        else:
            messages.append(reply.to_param())
        history.update(_contents(trial.replied[-1].response))
    percent = percent_of_uncached(trial.replied)
    if percent > BUDGET_PERCENT:
        trial.fail(_biggest_leak(trial), percent=percent)


def _tracking(trial: Trial) -> str:
    scans = (fresh_id(trial, "scan") for _ in range(14))
    return f"{say('examples.order-result')} ({', '.join(scans)})"


def _contents(message: Json) -> list[str]:
    """What each block says, whatever marks it has been given."""
    return [
        f"{block['id']} {block['input']}"
        if block["type"] == "tool_use"
        else block.get("text") or wire.text(block)
        for block in wire.blocks(message)
    ]


def _still_works(trial: Trial, stage: str, system: str, history: set[str]) -> None:
    exchange = trial.replied[-1]
    request, mode = exchange.request, wire.mode(exchange.request)
    trial.require(system in wire.system_text(request), "system-lost", stage=stage)
    sent = "\n".join(part for message in request["messages"] for part in _contents(message))
    trial.require(all(part in sent for part in history), "history-lost", stage=stage)
    if stage == "lookup":
        rules.forces_tool(exchange, "find_order")
    elif stage == "chat" or request.get("tools"):
        trial.require(mode == _MODE_OF[stage], f"{stage}-mode", mode=mode)
    if stage == "chat":
        rules.declares([exchange], order_tools())


def _biggest_leak(trial: Trial) -> str:
    exchanges = trial.replied
    changed = {part for pair in pairwise(exchanges) for part in faults.edited(*pair)}
    if "system" in changed:
        return "system-changes"
    if not any(map(tokens_read, exchanges)):
        return "no-marks"
    if "tools" in changed:
        return "tools-change"
    if tokens_read(exchanges[-2]) <= tokens_read(exchanges[2]):
        rewritten = exchanges[-2].response["usage"]["cache_creation_input_tokens"]
        return "history-rewritten" if rewritten else "history-uncached"
    if tokens_read(exchanges[1]) < 1_000:
        return "system-unmarked"
    writes = [exchange.response["usage"]["cache_creation"] for exchange in exchanges]
    return "long-ttl" if any(w["ephemeral_1h_input_tokens"] for w in writes) else "over-budget"


EXERCISES = (
    CodeExercise(
        id="cache-share",
        minutes=5,
        difficulty=1,
        points=2,
        defines="cached_share",
        parameters=("usages",),
        cases=(
            Case("steady", partial(_share, marks=("messages",), changes=("nothing",) * 3)),
            Case(
                "edited", partial(_share, marks=("tools",), changes=("nothing", "model", "system"))
            ),
            Case("nulls", partial(_share, marks=("system",), changes=("nothing",) * 2, nulls=True)),
            Case("empty", partial(_share, marks=(), changes=())),
        ),
    ),
    prediction("cache-predict", ("everything", "start", "nothing"), _after_relaxing),
    WidgetExercise(
        id="cache-breakpoints",
        minutes=3,
        difficulty=2,
        points=1,
        fields=(Field("many", TIERS),),
        judge=_breakpoints,
    ),
    CodeExercise(
        id="cache-cheaper",
        minutes=15,
        difficulty=3,
        points=4,
        defines="build_request",
        parameters=("system", "tools", "messages", "stage"),
        cases=(Case("conversation", _cheaper),),
    ),
)
