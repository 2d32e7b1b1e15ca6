"""Forcing some call."""

from anthropic import Anthropic, omit

from grader.claims.claim import claim, expect
from grader.claims.requests import (
    SMALL_TALK,
    TIME,
    TIME_QUESTION,
    WEATHER,
    WEATHER_QUESTION,
    ask,
    called,
    expect_400,
)
from grader.practice.builders import ANY, calls_in


@claim
def model_picks(client: Anthropic) -> None:
    for question, fitting in ((WEATHER_QUESTION, WEATHER), (TIME_QUESTION, TIME)):
        reply = ask(client, question, tool_choice=ANY)
        expect(called(reply) == {fitting["name"]}, reply)


@claim
def calls_when_nothing_fits(client: Anthropic) -> None:
    reply = ask(client, SMALL_TALK, tool_choice=ANY)
    expect(reply.stop_reason == "tool_use" and calls_in(reply), reply)


@claim
def needs_tools(client: Anthropic) -> None:
    expect_400(client, tools=omit, tool_choice=ANY)
