"""Lesson 12: a call in fragments, calls that run together, and the SDK's runner."""

import inspect
import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from typing import Any, Literal

from grader.checking import faults, rules, wire
from grader.checking.exercise import Case, CodeExercise
from grader.checking.forms import prediction
from grader.checking.quoting import brief
from grader.checking.toolbox import Toolbox
from grader.checking.trial import Mistake, Outcome, Trial
from grader.exercises.shared.conversations import ask, send_for
from grader.exercises.shared.examples import (
    OTHER_FORCING_MODEL,
    document_and_tool,
    fresh_id,
    order_tools,
)
from grader.practice import MODEL, Call, Draft, Interrupt, Refuse, Step, Truncate
from grader.practice.builders import forcing, tool, user
from grader.practice.exchange import Json
from grader.practice.standin import course_text, extraction

FIND, TRACK, REFUND = "find_order", "track_order", "refund_order"
_CONTEXT_FULL = Truncate("model_context_window_exceeded")
_BadEnding = Literal["max_tokens", "refusal", "model_context_window_exceeded"]


def _order_and_tool(trial: Trial, customer: str) -> tuple[str, Json]:
    items = {"type": "array", "items": {"type": "string"}}
    record = tool("record_order", trial.text("record-order"), customer="string", items=items)
    return course_text("bakery-order", customer=customer), record | {"eager_input_streaming": True}


def _cut_stream(trial: Trial) -> str:
    order, record = _order_and_tool(trial, "Luna")
    request: Json = {"model": MODEL, "max_tokens": 1024, "messages": [user(order)]}
    request |= {"tools": [record], "tool_choice": forcing(record["name"])}
    trial.api.script(Truncate())
    with trial.client.messages.stream(**request) as stream:
        (call,) = stream.get_final_message().content
    return "partial" if call.type == "tool_use" and call.input else "empty"


def _stream(
    trial: Trial, *, ending: Callable[[Draft], Step] | None = None, contact: bool = False
) -> None:
    from grader.checking.paced import PacedTransport  # It loads the SDK.

    customer = trial.random.choice(["Aurora", "Miga", "Trigal"])
    document, record = (
        document_and_tool(trial, contact=True) if contact else _order_and_tool(trial, customer)
    )
    model = OTHER_FORCING_MODEL if contact else MODEL
    call = Call(record["name"], extraction(document, record["input_schema"]).value)
    trial.api.script(then=ending(Draft(calls=[call])) if ending else None)
    transport = PacedTransport(trial.api)
    shown: list[tuple[Any, bool]] = []

    def on_fragment(text: object) -> None:
        shown.append((text, transport.reply_ended))

    outcome = trial.attempt(transport.client(), model, document, record, on_fragment)

    rules.got_its_reply(trial, outcome)
    exchange = rules.sent_as_given(trial, model, document, [record])[0]
    rules.at_most(trial, 1)
    trial.require(exchange.request.get("stream"), "not-streamed")
    rules.forces_tool(exchange, record["name"])
    trial.require(wire.one_call_only(exchange.request), "several-calls")
    if ending:
        rules.refuses_incomplete(outcome, exchange)
        return
    trial.require(not isinstance(outcome.error, json.JSONDecodeError), "parsed-early")
    rules.reads_whole(outcome, exchange, call.input)
    for fragment, _ in shown:
        trial.require(isinstance(fragment, str), "not-text", got=brief(fragment))
    joined = "".join(fragment for fragment, _ in shown)
    whole = json.dumps(call.input, ensure_ascii=False)
    trial.require(joined, "nothing-shown")
    trial.require(joined == whole, "other-fragments", got=brief(joined), wanted=brief(whole))
    fragments = [late for fragment, late in shown if fragment]
    trial.require(fragments[1:] and not any(fragments), "shown-late")


def _stream_without_input(trial: Trial) -> None:
    """The stream has no JSON text at all for an empty input."""
    question, listing = trial.text("which-orders"), tool("list_orders", trial.text("list-orders"))
    trial.api.script(Draft(calls=[Call(listing["name"], {})]))
    outcome = trial.attempt(trial.client, MODEL, question, listing, lambda text: None)
    trial.require(not isinstance(outcome.error, json.JSONDecodeError), "parsed-nothing")
    rules.got_its_reply(trial, outcome)
    rules.reads_whole(outcome, rules.accepted(trial)[0], {})


class _Carriers:
    """Looks up orders, each in its own number of seconds. For a negative number, it then raises."""

    def __init__(self, trial: Trial, seconds: Sequence[float]) -> None:
        ids = [f"A-{number}" for number in trial.random.sample(range(1000, 10_000), len(seconds))]
        self.seconds = dict(zip(ids, seconds, strict=True))
        self.toolbox = Toolbox(lambda _, input: _whereabouts(trial, input))
        self.started: dict[str, float] = {}
        self.ended: set[str] = set()
        self.misuse: Mistake | None = None
        """Kept, because the answer is meant to catch what a tool raises."""

    async def run_tool(self, /, *given: Any, **named: Any) -> str:
        import asyncio

        try:
            result = self.toolbox(*given, **named)
        except Mistake as misuse:
            self.misuse = misuse
            raise
        order = str(self.toolbox.runs[-1].input.get("order_id"))
        self.started.setdefault(order, asyncio.get_running_loop().time())
        await asyncio.sleep(abs(self.seconds.get(order, 0)))
        self.ended.add(order)
        if self.seconds.get(order, 0) < 0:
            raise _CarrierDown
        return result


class _CarrierDown(Exception):
    """Like many real errors, it has no message."""


def _lookup_tools(trial: Trial) -> list[Json]:
    return [order_tools()[0], tool(TRACK, trial.text("track-order"), order_id="string")]


def _whereabouts(trial: Trial, input: Json) -> str:
    return trial.text("on-its-way", id=input.get("order_id"), days=trial.random.randrange(2, 10))


def _reply_with_calls(
    trial: Trial, orders: Sequence[str], ending: _BadEnding | None = None
) -> tuple[list[Any], Any]:
    """The history so far, and its last reply."""
    question = trial.text("where", ids=", ".join(orders))
    calls = [Call(name, {"order_id": order}) for name, order in zip(cycle((FIND, TRACK)), orders)]
    draft = Draft([trial.text("looking")], calls, thinks=True)
    if ending == "model_context_window_exceeded":
        # It cuts the stand-in's own reply, so the question must be one that the stand-in knows.
        question = course_text("three-orders", first=orders[0], second=orders[1], third=orders[2])
        trial.api.script(_CONTEXT_FULL)
    else:
        trial.api.script(Interrupt(draft, ending) if ending else draft)
    reply = ask(trial.client, MODEL, question, tools=_lookup_tools(trial))
    return [user(question), reply.to_param()], reply


def _together(trial: Trial, *, seconds: Sequence[float], timeout: float) -> None:
    carriers = _Carriers(trial, seconds)
    history, reply = _reply_with_calls(trial, list(carriers.seconds))
    outcome = trial.attempt_async(reply, carriers.run_tool, timeout)

    if carriers.misuse:
        raise carriers.misuse
    trial.require(not _raised(outcome, _CarrierDown), "error-escaped")
    trial.require(not _raised(outcome, TimeoutError), "timeout-escaped")
    trial.require(not inspect.isawaitable(outcome.value), "not-awaited")
    results = rules.returned(outcome.unwrap(), list)
    for result in results:
        trial.require(not inspect.isawaitable(result), "not-awaited")
        is_block = isinstance(result, dict) and result.get("type") == "tool_result"
        trial.require(is_block, "not-a-result", got=brief(result))
    trial.require(carriers.started, "nothing-run")
    for content in (result.get("content") for result in results):
        trial.require(not isinstance(content, BaseException), "error-as-content")
    trial.require(len(carriers.toolbox.runs) <= len(seconds), "extra-runs")
    trial.api.script(lambda request: _summary(trial, request))
    send_for(trial, [*history, user(results)], tools=_lookup_tools(trial))

    first, second = trial.replied
    sent = wire.results(second.request)
    runs = {str(run.input.get("order_id")): run for run in carriers.toolbox.runs}
    for call in wire.calls(first):
        order = call["input"]["order_id"]
        if order not in runs or runs[order].name != call["name"]:
            raise Mistake("rules.call-not-run", name=call["name"], input=brief(call["input"]))
        wait = round(carriers.started[order] - min(carriers.started.values()), 1)
        trial.require(wait < 0.5, "one-by-one", id=order, wait=f"{wait:g}")
        takes, failed = carriers.seconds[order], sent[call["id"]].get("is_error")
        values = {"id": order, "seconds": takes, "timeout": timeout}
        if takes > timeout:
            trial.require(order not in carriers.ended, "no-timeout", **values)
        if takes > timeout or takes < 0:
            trial.require(failed, "not-marked", id=order)
        else:
            trial.require(not failed, "good-call-lost", **values)
            rules.result_sent(sent[call["id"]], runs[order])


def _raised(outcome: Outcome, kind: type[Exception]) -> bool:
    """A task group wraps what its tasks raise."""
    error = outcome.error
    return bool(error.subgroup(kind)) if isinstance(error, ExceptionGroup) else type(error) is kind


def _summary(trial: Trial, request: Json) -> Draft:
    results = wire.results(request).values()
    found = [trial.text("unknown") if r.get("is_error") else wire.text(r) for r in results]
    return Draft([" ".join(found)])


def _together_stopped(trial: Trial, *, ending: _BadEnding) -> None:
    carriers = _Carriers(trial, (1, 2, 3))
    _, reply = _reply_with_calls(trial, list(carriers.seconds), ending)
    outcome = trial.attempt_async(reply, carriers.run_tool, 5)
    ran = faults.ran_anyway(trial.replied[0], carriers.toolbox.has_run)
    trial.require(not ran, "ran-stopped-reply", reason=ending)
    rules.refuses_incomplete(outcome, trial.replied[0])


def _together_without_calls(trial: Trial) -> None:
    trial.api.script(Draft([trial.text("which-order")]))
    reply = ask(trial.client, MODEL, trial.text("where-is-it"), tools=_lookup_tools(trial))
    outcome = trial.attempt_async(reply, _Carriers(trial, ()).run_tool, 5)
    trial.require(rules.raised(outcome, RuntimeError), "no-calls", got=brief(outcome.value))


def _runnable(toolbox: Toolbox) -> list[Any]:
    from anthropic import beta_tool

    def runnable(declared: Json) -> Any:
        def run(order_id: str) -> str:
            return toolbox(declared["name"], {"order_id": order_id})

        return beta_tool(run, **declared)

    return [runnable(declared) for declared in order_tools()]


def _at_the_cap(trial: Trial) -> str:
    toolbox = Toolbox(lambda *_: trial.text("delivered"))
    runner = trial.client.beta.messages.tool_runner(
        model=MODEL,
        max_tokens=1024,
        tools=_runnable(toolbox),
        tool_choice={"type": "tool", "name": FIND},
        messages=[{"role": "user", "content": course_text("order-refund", order_id="A-1042")}],
        max_iterations=2,
        thread=False,
    )
    for _ in runner:
        runner.set_messages_params(lambda params: {**params, "tool_choice": {"type": "auto"}})
    return "runs" if toolbox.runs[-1].name == REFUND else "skips"


def _drive(trial: Trial, *, cap: int, story: str, model: str = MODEL) -> None:
    order = fresh_id(trial, "A")
    question, first_tool = course_text("order-refund", order_id=order), FIND
    find, refund = (Draft(calls=[Call(name, {"order_id": order})]) for name in (FIND, REFUND))
    sorry = trial.text("sorry", id=order)
    done = Draft([f"{sorry} ", trial.text("done")], thinks=True)
    stories: dict[str, list[Step]] = {
        "refund": [find, Draft([trial.text("refunding")], refund.calls), done],
        "direct": [refund, done],
        "cut": [find, Interrupt(Draft([sorry]), "max_tokens")],
        "refused": [find, Refuse()],
        "full": [find, Draft(calls=[*find.calls, *refund.calls]), _CONTEXT_FULL],
        "empty": [find, Draft(thinks=True)],
    }
    if story == "direct":
        question, first_tool = trial.text("approved", id=order), REFUND
    trial.api.script(*stories[story])
    toolbox = Toolbox(lambda name, _: trial.text("delivered" if name == FIND else "refunded"))
    tools = _runnable(toolbox)
    outcome = trial.attempt(trial.client, model, question, tools, first_tool, cap)

    replaced = isinstance(outcome.error, KeyError) and outcome.error.args == ("messages",)
    trial.require(not replaced, "params-replaced")
    for number, exchange in enumerate(trial.replied[:cap], start=1):
        rules.relaxes(trial, number, exchange, first_tool, cap)
    rules.got_its_reply(trial, outcome)
    exchanges = rules.sent_as_given(trial, model, question, order_tools())
    rules.at_most(trial, cap)
    trial.require(all(map(wire.calls, exchanges[:-1])), "past-the-end")
    rules.ends_loop(trial, outcome, cap)
    trial.require(toolbox.runs or not exchanges[1:], "other-tools")
    rules.calls_answered(exchanges, toolbox)
    answered = sum(len(wire.calls(exchange)) for exchange in exchanges[:-1])
    for run in toolbox.runs[answered:]:
        trial.fail("ran-at-cap", name=run.name, cap=cap)


EXERCISES = (
    prediction("stream-predict", ("error", "empty", "partial"), _cut_stream),
    CodeExercise(
        id="stream-call",
        minutes=8,
        difficulty=2,
        points=3,
        defines="stream_call",
        parameters=("client", "model", "document", "tool", "on_fragment"),
        cases=(
            Case("whole", _stream),
            Case("other", partial(_stream, contact=True)),
            Case("cut", partial(_stream, ending=lambda _: Truncate())),
            Case("refused", partial(_stream, ending=lambda call: Interrupt(call, "refusal"))),
            Case("refused-at-once", partial(_stream, ending=lambda _: Refuse())),
            Case("full", partial(_stream, ending=lambda _: _CONTEXT_FULL)),
            Case("no-input", _stream_without_input),
        ),
    ),
    CodeExercise(
        id="stream-together",
        minutes=10,
        difficulty=2,
        points=4,
        defines="run_together",
        parameters=("reply", "run_tool", "timeout"),
        awaited=True,
        cases=(
            Case("three", partial(_together, seconds=(3, 1, 2), timeout=10)),
            Case("fails", partial(_together, seconds=(2, -1, 3), timeout=10)),
            Case("slow", partial(_together, seconds=(5, 1, 3), timeout=4)),
            Case("slow-last", partial(_together, seconds=(2, 4), timeout=3)),
            Case("patient", partial(_together, seconds=(14, 11, 1, 9, 2, 6), timeout=15)),
            Case("cut", partial(_together_stopped, ending="max_tokens")),
            Case("refused", partial(_together_stopped, ending="refusal")),
            Case("full", partial(_together_stopped, ending="model_context_window_exceeded")),
            Case("words", _together_without_calls),
        ),
    ),
    prediction("stream-cap", ("error", "skips", "runs"), _at_the_cap),
    CodeExercise(
        id="stream-runner",
        minutes=10,
        difficulty=3,
        points=4,
        defines="ask_runner",
        parameters=("client", "model", "question", "tools", "first_tool", "max_requests"),
        cases=(
            Case("refund", partial(_drive, cap=5, story="refund")),
            Case("direct", partial(_drive, cap=2, story="direct", model=OTHER_FORCING_MODEL)),
            Case("capped", partial(_drive, cap=2, story="refund")),
            Case("cut", partial(_drive, cap=4, story="cut")),
            Case("refused", partial(_drive, cap=3, story="refused")),
            Case("full", partial(_drive, cap=4, story="full")),
            Case("empty", partial(_drive, cap=3, story="empty")),
        ),
    ),
)
