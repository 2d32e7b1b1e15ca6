"""Lesson 1: reading a reply under `auto`, and one round trip."""

from collections.abc import Callable
from functools import partial
from typing import Any

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import in_order, prediction
from grader.checking.quoting import brief
from grader.checking.toolbox import Toolbox
from grader.checking.trial import Mistake, Trial
from grader.exercises.shared.conversations import ask
from grader.exercises.shared.examples import CITIES, forecast, time_tool, weather_tool
from grader.practice import MODEL, NO_FORCING_MODEL, Call, Draft, PracticeAPI, Step, Truncate
from grader.practice.builders import calls_in
from grader.practice.exchange import Json
from grader.practice.standin import course_text


def _first_block(trial: Trial) -> str:
    reply = ask(trial.client, MODEL, course_text("weather", city="Lima"), tools=[weather_tool()])
    return str(reply.content[0].type)


def _reply(trial: Trial, *, text: str, step: Step = None) -> Any:
    # Not in alphabetical order, so that an answer which sorts is caught.
    second, first = sorted(trial.random.sample(CITIES, 2))
    trial.api.script(step)
    question = course_text(text, city=first, first=first, second=second)
    return ask(trial.client, MODEL, question, tools=[weather_tool()])


def _reply_with_thinking(trial: Trial, *, calls: bool) -> Any:
    second, first = sorted(trial.random.sample(CITIES, 2))
    question = course_text("weather-two-cities", first=first, second=second)
    wanted = [Call("get_weather", {"city": city}) for city in (first, second)]
    trial.api.script(Draft([trial.text("both")], wanted, True) if calls else _in_two_blocks(trial))
    shown = {"type": "adaptive", "display": "summarized"}
    question = question if calls else course_text("arithmetic")
    return ask(trial.client, MODEL, question, tools=[weather_tool()], thinking=shown)


def _interleaved_reply(trial: Trial) -> Any:
    """The practice API never writes this shape, so it is put together outside the transcript."""
    from anthropic.types import RedactedThinkingBlock

    cities, api = sorted(trial.random.sample(CITIES, 2)), PracticeAPI()
    texts = [trial.text("sentence", city=city) for city in cities]
    api.script(Draft(texts, [Call("get_weather", {"city": city}) for city in cities]))
    reply = ask(api.client(), MODEL, ", ".join(cities), tools=[weather_tool()])
    hidden = RedactedThinkingBlock(type="redacted_thinking", data="")
    reply.content = [hidden, *reply.content[::2], *reply.content[1::2]]
    return reply


def _split(make: Callable[..., Any], trial: Trial, **settings: Any) -> None:
    reply = trial.prepared(partial(make, **settings))
    blocks = calls_in(reply)
    joined = " ".join(block.text for block in reply.content if block.type == "text")
    text, found = rules.pair(trial.call(reply), "text, calls")
    trial.require(isinstance(text, str), "text-type", got=brief(text))
    trial.require(rules.same_words(text, joined), "text", wanted=repr(joined), got=brief(text))
    trial.require(isinstance(found, list | tuple), "calls-type", got=brief(found))
    trial.require(len(found) == len(blocks), "calls-count", wanted=len(blocks), got=len(found))
    trial.require(all(block in found for block in blocks), "calls-type", got=brief(found))
    trial.require(list(found) == blocks, "calls-order")


def _in_two_blocks(trial: Trial) -> Draft:
    return Draft([trial.text("product"), trial.text("aside")], thinks=True)


def _round_trip(trial: Trial, *, text: str, model: str = MODEL, wordy: bool = False) -> None:
    """With `wordy`, each reply has two text blocks."""
    city, second = trial.random.sample(CITIES, 2)
    question = course_text(text, city=city, first=city, second=second)
    tools = [weather_tool(), time_tool()]
    toolbox = Toolbox(lambda name, input: "14:05" if name == "get_time" else forecast(trial))

    def conclusion(request: Json) -> Draft:
        found = "; ".join(map(wire.text, wire.results(request).values()))
        return Draft([trial.text("found", city=city, found=found), trial.text("farewell")])

    if wordy and text == "arithmetic":
        trial.api.script(_in_two_blocks(trial))
    elif wordy:
        preamble = [trial.text("sentence", city=city), trial.text("wait")]
        trial.api.script(Draft(preamble, [Call("get_weather", {"city": city})]), conclusion)
    answer = trial.call(trial.client, model, question, tools, toolbox)

    rules.returned(answer, str)
    exchanges = rules.sent_as_given(trial, model, question, tools)
    first, last = exchanges[0], exchanges[-1]
    trial.require(wire.mode(first.request) == "auto", "not-auto", mode=wire.mode(first.request))
    if not wire.calls(first):
        trial.require(len(trial.exchanges) == 1, "needless-request")
    rules.calls_answered(exchanges, toolbox)
    trial.require(not wire.forces(last.request), "not-auto", mode=wire.mode(last.request))
    unfinished = bool(wire.calls(last)) or len(exchanges) > 2
    held_back = last is not first and unfinished and wire.one_call_only(first.request)
    trial.require(not held_back, "one-call-only")
    trial.require(not wire.calls(last), "no-second-request")
    rules.at_most(trial, 2)
    if last is not first:
        rules.turn_kept(first, last)
        resent = "".join(wire.text(m) for m in last.request["messages"] if m["role"] == "assistant")
        if not rules.quotes(resent, wire.text(first.response)):
            raise Mistake("rules.turn-trimmed", type="text")
    rules.final_text(answer, last)


EXERCISES = (
    prediction("auto-first-block", ("text", "tool_use", "thinking"), _first_block),
    CodeExercise(
        id="auto-split",
        minutes=5,
        difficulty=1,
        points=2,
        defines="split_reply",
        parameters=("reply",),
        cases=(
            Case("text", partial(_split, _reply, text="arithmetic")),
            Case("call", partial(_split, _reply, text="weather-bare")),
            Case("everything", partial(_split, _reply_with_thinking, calls=True)),
            Case("two-texts", partial(_split, _reply_with_thinking, calls=False)),
            Case("cut", partial(_split, _reply, text="weather-two-cities", step=Truncate())),
            Case("empty", partial(_split, _reply, text="arithmetic", step=Draft())),
            Case("interleaved", partial(_split, _interleaved_reply)),
        ),
    ),
    WidgetExercise(
        id="auto-history",
        minutes=2,
        difficulty=1,
        points=1,
        fields=(Field("order", ("result", "question", "answer", "call")),),
        judge=in_order(["question", "call", "result", "answer"]),
    ),
    CodeExercise(
        id="auto-round-trip",
        minutes=10,
        difficulty=2,
        points=3,
        defines="round_trip",
        parameters=("client", "model", "question", "tools", "run_tool"),
        cases=(
            Case("one-call", partial(_round_trip, text="weather", wordy=True)),
            Case("no-call", partial(_round_trip, text="arithmetic", wordy=True)),
            Case("two-calls", partial(_round_trip, text="weather-two-cities")),
            Case("thinking", partial(_round_trip, text="weather-and-time", model=NO_FORCING_MODEL)),
        ),
    ),
)
