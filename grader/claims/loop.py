"""The runaway loop, and its cure."""

from anthropic import Anthropic, beta_tool, omit
from anthropic.types import Message

from grader.claims.claim import claim, expect
from grader.claims.requests import (
    MAX_TOKENS,
    WEATHER,
    WEATHER_QUESTION,
    ask,
    is_answer,
    request,
    with_forecasts,
)
from grader.practice.builders import ANY, AUTO, calls_in, forcing, user

TURNS = 3


def _converse(client: Anthropic, *choices: object) -> list[Message]:
    """Every reply but the last must hold a call."""
    messages = [user(WEATHER_QUESTION)]
    replies = [ask(client, messages=messages, tool_choice=choices[0])]
    for choice in choices[1:]:
        expect(calls_in(replies[-1]), replies[-1])
        messages += with_forecasts(replies[-1])
        replies.append(ask(client, messages=messages, tool_choice=choice))
    return replies


@claim
def tool_never_ends(client: Anthropic) -> None:
    last = _converse(client, *[forcing(WEATHER["name"])] * TURNS)[-1]
    expect(last.stop_reason == "tool_use", last)


@claim
def any_never_ends(client: Anthropic) -> None:
    last = _converse(client, *[ANY] * TURNS)[-1]
    expect(last.stop_reason == "tool_use", last)


@claim
def each_turn_costs_more(client: Anthropic) -> None:
    first, second, third = (r.usage.input_tokens for r in _converse(client, ANY, ANY, ANY))
    expect(first < second < third, {"input_tokens": [first, second, third]})


@claim
def choice_lasts_one_request(client: Anthropic) -> None:
    for relaxed in (AUTO, omit):
        last = _converse(client, forcing(WEATHER["name"]), relaxed)[-1]
        expect(is_answer(last), last)


@claim
def runner_keeps_forcing(client: Anthropic) -> None:
    @beta_tool
    def get_weather(city: str) -> str:
        """Get the current weather in one city."""
        return f"Cloudy in {city}"

    forced = request(tools=[get_weather], tool_choice=forcing(WEATHER["name"]))
    runner = client.beta.messages.tool_runner(max_tokens=MAX_TOKENS, max_iterations=TURNS, **forced)
    stops = [reply.stop_reason for reply in runner]
    expect(stops == ["tool_use"] * TURNS, {"stop_reason": stops})
