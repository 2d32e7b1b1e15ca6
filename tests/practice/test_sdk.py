"""Each way in which the SDK sends a request."""

import asyncio
import json

import anthropic
import pydantic
import pytest

from grader.practice import (
    MODEL,
    NO_FORCING_MODEL,
    Call,
    Draft,
    Refuse,
    Truncate,
    connect,
    connect_async,
    practice_of,
)
from tests.practice.account import ANSWER, CALLS, LIMA, ask, scripted
from tests.practice.bodies import ANY, AUTO, FORCED, NONE, body, result, user
from tests.practice.traffic import stream_faults

EVERYTHING = Draft(["Déjame ver… ☀️"], [LIMA, Call("get_weather", {})], thinks=True)


class Place(pydantic.BaseModel):
    city: str = pydantic.Field(min_length=2)


@anthropic.beta_tool
def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    return f"Sunny in {city}."


def count(**fields):
    request = body(**fields)
    del request["max_tokens"]
    return scripted().messages.count_tokens(**request).input_tokens


def test_connect_gives_the_sdks_own_clients():
    assert type(connect()) is anthropic.Anthropic
    assert type(connect_async()) is anthropic.AsyncAnthropic


@pytest.mark.parametrize("step", [EVERYTHING, ANSWER, Truncate(), Refuse()])
def test_a_stream_adds_up_to_the_plain_reply(step):
    with scripted(step).messages.stream(**body()) as stream:
        streamed = stream.get_final_message()
    assert streamed.model_dump(exclude_none=True) == ask(step).model_dump(exclude_none=True)


def test_raw_events_come_in_order():
    events = [event.to_dict() for event in ask(EVERYTHING, stream=True)]
    assert list(stream_faults(events, ask(EVERYTHING).to_dict())) == []
    assert events[0]["message"]["content"] == []
    opened = [event["content_block"] for event in events if "content_block" in event]
    assert [block["input"] for block in opened if block["type"] == "tool_use"] == [{}, {}]


def test_a_truncated_call_streams_as_unfinished_json():
    events = ask(Truncate(), tool_choice=FORCED, stream=True)
    written = "".join(e.delta.partial_json for e in events if e.type == "content_block_delta")
    assert written.startswith("{")
    with pytest.raises(json.JSONDecodeError):
        json.loads(written)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    "as_turn",
    [
        lambda reply: reply.to_param(),
        lambda reply: {"role": "assistant", "content": reply.content},
        lambda reply: reply.model_dump(include={"role", "content"}),
    ],
)
def test_a_reply_can_be_sent_back(as_turn, streamed):
    client, request = scripted(EVERYTHING, ANSWER), body(model=NO_FORCING_MODEL)
    if streamed:
        with client.messages.stream(**request) as stream:
            reply = stream.get_final_message()
    else:
        reply = client.messages.create(**request)
    results = [result(block.id) for block in reply.content if block.type == "tool_use"]
    request["messages"] += [as_turn(reply), user(*results)]
    assert client.messages.create(**request).stop_reason == "end_turn"


def test_count_tokens_matches_usage_and_ignores_the_cache():
    system = "Answer briefly. " * 300
    assert (
        count(system=system, cache_control={"type": "ephemeral"})
        == ask(system=system).usage.input_tokens
    )


@pytest.mark.parametrize(("model", "extra"), [(MODEL, 120), ("claude-haiku-4-5", 92)])
def test_forcing_lengthens_the_hidden_tool_prompt(model, extra):
    auto, none, forced = (count(model=model, tool_choice=choice) for choice in (AUTO, NONE, ANY))
    assert count(model=model) == auto == none == forced - extra
    assert count(model=model, tools=[]) < 30


def test_the_same_text_counts_more_on_newer_models():
    fields = {"tools": [], "system": "The parcel left the warehouse on Monday morning. " * 50}
    assert 1.2 < count(**fields) / count(model="claude-haiku-4-5", **fields) < 1.5


def test_count_tokens_refuses_what_create_refuses_and_max_tokens():
    with pytest.raises(anthropic.BadRequestError, match="not supported for this model"):
        count(model=NO_FORCING_MODEL, tool_choice=ANY)
    with pytest.raises(anthropic.BadRequestError, match="max_tokens: Extra inputs"):
        count(extra_body={"max_tokens": 1})


def test_parse_gives_the_model_or_fails_on_truncated_json():
    client, request = scripted(None, Truncate()), body(tools=[], output_format=Place)
    assert client.messages.parse(**request).parsed_output == Place(city="Lima")
    with pytest.raises(pydantic.ValidationError):
        client.messages.parse(**request)


def test_the_async_client_creates_streams_and_runs_tools():
    @anthropic.beta_async_tool
    async def get_weather(city: str) -> str:
        """Get the current weather in a city."""
        return f"Sunny in {city}."

    async def converse(client):
        created = await client.messages.create(**body())
        async with client.messages.stream(**body()) as stream:
            streamed = await stream.get_final_message()
        runner = client.beta.messages.tool_runner(**body(tools=[get_weather]))
        return created, streamed, await runner.until_done()

    client = connect_async()
    practice_of(client).script(CALLS, CALLS, CALLS, ANSWER)
    created, streamed, final = asyncio.run(converse(client))
    assert created.content[0].input == streamed.content[0].input == LIMA.input
    assert final.content[0].text == ANSWER.texts[0]


@pytest.mark.parametrize("options", [{}, {"thread": False}, {"stream": True}])
def test_the_tool_runner_falls_back_to_whole_conversations(options):
    client = scripted(CALLS, ANSWER)
    final = client.beta.messages.tool_runner(**body(tools=[get_weather]), **options).until_done()
    assert final.content[0].text == ANSWER.texts[0]
    _, second = practice_of(client).exchanges
    assert second.request["messages"][2]["content"][0]["content"] == "Sunny in Lima."


def test_the_tool_runner_resends_a_forced_choice():
    request = body(tools=[get_weather], tool_choice=FORCED, max_iterations=5)
    replies = list(connect().beta.messages.tool_runner(**request))
    assert [reply.stop_reason for reply in replies] == ["tool_use"] * 5
