"""Several calls in one reply, and `disable_parallel_tool_use`."""

from anthropic import Anthropic

from grader.claims.claim import claim, expect
from grader.claims.requests import (
    SMALL_TALK,
    WEATHER,
    after_calls,
    ask,
    expect_400,
    is_answer,
    result,
)
from grader.practice.builders import ANY, AUTO, ONE_CALL, calls_in, forcing

TWO_CITIES = "What is the weather in Lima and in Oslo?"


@claim
def on_by_default(client: Anthropic) -> None:
    reply = ask(client, TWO_CITIES)
    expect(len(calls_in(reply)) > 1, reply)


@claim
def also_under_any(client: Anthropic) -> None:
    reply = ask(client, TWO_CITIES, tool_choice=ANY)
    expect(len(calls_in(reply)) > 1, reply)


@claim
def at_most_one(client: Anthropic) -> None:
    reply = ask(client, TWO_CITIES, tool_choice=AUTO | ONE_CALL)
    expect(len(calls_in(reply)) <= 1, reply)


@claim
def zero_is_possible(client: Anthropic) -> None:
    reply = ask(client, SMALL_TALK, tool_choice=AUTO | ONE_CALL)
    expect(is_answer(reply), reply)


@claim
def exactly_one(client: Anthropic) -> None:
    for choice in (ANY, forcing(WEATHER["name"])):
        reply = ask(client, TWO_CITIES, tool_choice=choice | ONE_CALL)
        expect(len(calls_in(reply)) == 1, reply)


@claim
def answer_them_all(client: Anthropic) -> None:
    both = ["toolu_a", "toolu_b"]
    ask(client, messages=after_calls(both, [result(call_id) for call_id in both]))
    expect_400(client, messages=after_calls(both, [result("toolu_b")]))
