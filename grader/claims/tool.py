"""Forcing a named call, and what forcing does to a reply."""

from anthropic import Anthropic

from grader.claims.claim import claim, expect
from grader.claims.requests import (
    TEXT,
    TIME,
    WEATHER,
    WEATHER_QUESTION,
    ask,
    called,
    count,
    expect_400,
    is_answer,
    text_of,
)
from grader.practice.builders import ANY, AUTO, calls_in, forcing, tool
from grader.practice.models import MODELS


@claim
def calls_the_named_tool(client: Anthropic) -> None:
    reply = ask(client, WEATHER_QUESTION, tool_choice=forcing(TIME["name"]))
    expect(called(reply) == {TIME["name"]}, reply)


@claim
def name_must_exist(client: Anthropic) -> None:
    expect_400(client, tools=[WEATHER], tool_choice=forcing(TIME["name"]))


@claim
def only_calls(client: Anthropic) -> None:
    question = f"Think it over and explain your plan first. {WEATHER_QUESTION}"
    for choice in (ANY, forcing(WEATHER["name"])):
        reply = ask(client, question, tool_choice=choice, thinking={"type": "adaptive"})
        expect({block.type for block in reply.content} == {"tool_use"}, reply)


@claim
def cannot_ask(client: Anthropic) -> None:
    status = tool("get_deploy_status", "Get the status of a deploy by its id.", deploy_id=TEXT)
    question = "What is the status of my deploy?"
    free = ask(client, question, tools=[status])
    forced = ask(client, question, tools=[status], tool_choice=forcing(status["name"]))
    expect(is_answer(free), free)
    expect(calls_in(forced) and not text_of(forced), forced)


@claim
def can_be_cut_short(client: Anthropic) -> None:
    reply = ask(client, tool_choice=forcing(WEATHER["name"]), max_tokens=3)
    expect(reply.stop_reason == "max_tokens", reply)


@claim
def costs_more_input(client: Anthropic) -> None:
    free, forced = (
        count(client, tool_choice=choice) for choice in (AUTO, forcing(WEATHER["name"]))
    )
    expect(free < forced, {"input_tokens": [free, forced]})


@claim
def no_manual_thinking(client: Anthropic) -> None:
    able = [m for m in MODELS.values() if m.forcing and "enabled" in m.thinking_types]
    model = min(able, key=lambda each: each.prices.output).id
    thinking = {"type": "enabled", "budget_tokens": 1024}
    count(client, model=model, thinking=thinking)  # Without forcing, the model takes it.
    expect_400(client, model=model, thinking=thinking, tool_choice=ANY)
