"""The default mode, and one tool round trip."""

from anthropic import Anthropic

from grader.claims.claim import claim, expect
from grader.claims.requests import (
    SMALL_TALK,
    TIME,
    WEATHER,
    after_calls,
    ask,
    called,
    expect_400,
    is_answer,
    result,
    text_of,
)
from grader.practice.builders import AUTO, calls_in


@claim
def is_the_default(client: Anthropic) -> None:
    wanted, unwanted = ask(client), ask(client, SMALL_TALK)
    expect(calls_in(wanted), wanted)
    expect(not calls_in(unwanted), unwanted)


@claim
def calls_what_fits(client: Anthropic) -> None:
    reply = ask(client, tool_choice=AUTO)
    expect(reply.stop_reason == "tool_use" and called(reply) == {WEATHER["name"]}, reply)


@claim
def answers_otherwise(client: Anthropic) -> None:
    reply = ask(client, SMALL_TALK, tool_choice=AUTO)
    expect(is_answer(reply), reply)


@claim
def descriptions_decide(client: Anthropic) -> None:
    for fitting, other in (("alpha", "beta"), ("beta", "alpha")):
        tools = [WEATHER | {"name": fitting}, TIME | {"name": other}]
        reply = ask(client, tools=sorted(tools, key=lambda each: each["name"]))
        expect(called(reply) == {fitting}, reply)


@claim
def round_trip(client: Anthropic) -> None:
    reply = ask(client, messages=after_calls(["toolu_a"], [result("toolu_a")]))
    expect(is_answer(reply) and "17" in text_of(reply), reply)


@claim
def calls_need_results(client: Anthropic) -> None:
    expect_400(client, messages=after_calls(["toolu_a"], "Go on."))


@claim
def results_need_calls(client: Anthropic) -> None:
    expect_400(client, messages=after_calls(["toolu_a"], [result("toolu_a"), result("toolu_b")]))


@claim
def results_come_first(client: Anthropic) -> None:
    content = [{"type": "text", "text": "Here it is."}, result("toolu_a")]
    expect_400(client, messages=after_calls(["toolu_a"], content))
