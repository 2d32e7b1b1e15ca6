"""Forbidding calls."""

from anthropic import Anthropic

from grader.claims.claim import claim, expect
from grader.claims.requests import (
    SMALL_TALK,
    TIME,
    WEATHER,
    after_calls,
    ask,
    expect_400,
    is_answer,
    result,
)
from grader.practice.builders import NONE, calls_in


@claim
def forbids_calls(client: Anthropic) -> None:
    reply = ask(client, tool_choice=NONE)
    expect(reply.stop_reason == "end_turn" and not calls_in(reply), reply)


@claim
def closes_a_conversation(client: Anthropic) -> None:
    reply = ask(client, messages=after_calls(["toolu_a"], [result("toolu_a")]), tool_choice=NONE)
    expect(is_answer(reply), reply)


@claim
def tools_stay_billed(client: Anthropic) -> None:
    one, two = (
        ask(client, SMALL_TALK, tools=tools, tool_choice=NONE).usage.input_tokens
        for tools in ([WEATHER], [WEATHER, TIME])
    )
    expect(one < two, {"input_tokens": [one, two]})


@claim
def takes_no_flag(client: Anthropic) -> None:
    for flag in (True, False):
        expect_400(client, tool_choice=NONE | {"disable_parallel_tool_use": flag})
