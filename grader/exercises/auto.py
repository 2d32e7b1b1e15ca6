"""Lesson 1: reading a reply under `auto`, and one round trip."""

from functools import partial

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import in_order, prediction
from grader.checking.quoting import brief
from grader.checking.toolbox import Toolbox
from grader.checking.trial import Trial
from grader.exercises.shared.conversations import ask
from grader.exercises.shared.examples import CITIES, forecast, weather_tool
from grader.practice import MODEL, NO_FORCING_MODEL, Call, Draft
from grader.practice.builders import calls_in
from grader.practice.standin import course_text


def _first_block(trial: Trial) -> str:
    reply = ask(trial.client, MODEL, course_text("weather", city="Lima"), tools=[weather_tool()])
    return str(reply.content[0].type)


def _split(
    trial: Trial, *, texts: int, calls: int, thinks: bool = False, max_tokens: int = 1024
) -> None:
    cities = trial.random.sample(CITIES, 4)
    sentences = [trial.text("sentence", city=city) for city in cities[:texts]]
    wanted = [Call("get_weather", {"city": city}) for city in cities[:calls]]
    trial.api.script(Draft(sentences, wanted, thinks))
    question = course_text("weather", city=cities[0])
    reply = ask(trial.client, MODEL, question, tools=[weather_tool()], max_tokens=max_tokens)
    blocks = calls_in(reply)

    text, found = rules.pair(trial.call(reply), "text, calls")
    trial.require(isinstance(text, str), "text-type", got=brief(text))
    joined = " ".join(sentences)
    trial.require(rules.same_words(text, joined), "text", wanted=repr(joined), got=brief(text))
    trial.require(isinstance(found, list | tuple), "calls-type", got=brief(found))
    trial.require(len(found) == calls, "calls-count", wanted=calls, got=len(found))
    trial.require(list(found) == blocks, "calls-type", got=brief(found))


def _round_trip(trial: Trial, *, text: str, model: str = MODEL) -> None:
    city, second = trial.random.sample(CITIES, 2)
    question = course_text(text, city=city, first=city, second=second)
    tools, toolbox = [weather_tool()], Toolbox(lambda name, input: forecast(trial))
    answer = trial.call(trial.client, model, question, tools, toolbox)

    rules.returned(answer, str)
    exchanges = rules.sent_as_given(trial, model, question, tools)
    first, last = exchanges[0], exchanges[-1]
    trial.require(wire.mode(first.request) == "auto", "not-auto", mode=wire.mode(first.request))
    if not wire.calls(first):
        trial.require(len(trial.exchanges) == 1, "needless-request")
    rules.calls_answered(exchanges, toolbox)
    trial.require(not wire.forces(last.request), "not-auto", mode=wire.mode(last.request))
    trial.require(not wire.calls(last), "no-second-request")
    rules.at_most(trial, 2)
    if last is not first:
        rules.turn_kept(first, last)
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
            Case("text", partial(_split, texts=1, calls=0)),
            Case("call", partial(_split, texts=0, calls=1)),
            Case("everything", partial(_split, texts=1, calls=2, thinks=True)),
            Case("two-texts", partial(_split, texts=2, calls=0, thinks=True)),
            Case("cut", partial(_split, texts=0, calls=2, max_tokens=70)),
            Case("empty", partial(_split, texts=0, calls=0)),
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
        minutes=8,
        difficulty=2,
        points=3,
        defines="round_trip",
        parameters=("client", "model", "question", "tools", "run_tool"),
        cases=(
            Case("one-call", partial(_round_trip, text="weather")),
            Case("no-call", partial(_round_trip, text="arithmetic")),
            Case("two-calls", partial(_round_trip, text="weather-two-cities")),
            Case("thinking", partial(_round_trip, text="weather-bare", model=NO_FORCING_MODEL)),
        ),
    ),
)
