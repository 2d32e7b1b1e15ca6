"""A call through `connect()` against the same call through a transport that does nothing."""

from collections.abc import Iterator
from functools import partial

import httpx2
from anthropic import Anthropic

from grader.practice import MODEL, Call, Draft, connect, practice_of
from tests.benchmarks.timing import Row, median_time, side_by_side
from tests.practice.bodies import WEATHER, body, round_trips

BASELINE = "bare mock transport"
CALL = Draft(calls=[Call("get_weather", {"city": "Lima"})])
QUESTION = "What is the weather in Lima?"


def scripted():
    client = connect(live=False)
    practice_of(client).script(then=CALL)
    return client


def bare_mock(client, request):
    """Replies with the bytes that `client` gets, so that the SDK has as much to parse."""
    reply = client.messages.with_raw_response.create(**request).http_response
    content, headers = reply.read(), reply.headers
    transport = httpx2.MockTransport(
        lambda _: httpx2.Response(200, content=content, headers=headers)
    )
    return Anthropic(
        api_key="mock",
        base_url="http://mock.invalid",
        http_client=httpx2.Client(transport=transport, trust_env=False),
    )


def send(client, request):
    reply = client.messages.create(**request)
    if request.get("stream"):
        list(reply)


def one_call(what, client, request):
    ours, mock = partial(send, client, request), partial(send, bare_mock(client, request), request)
    return side_by_side(what, ours, BASELINE, mock, rounds=200)


def converse(turns):
    """Returns the bytes sent."""
    client, messages, sent = scripted(), [{"role": "user", "content": QUESTION}], 0
    for _ in range(turns):
        raw = client.messages.with_raw_response.create(
            model=MODEL, max_tokens=100, tools=[WEATHER], messages=messages
        )
        sent += len(raw.http_request.content)
        call = raw.parse().content[0].to_dict()
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": "Sunny, 24 °C."}
        messages += [
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ]
    return sent


def measure() -> Iterator[Row]:
    small = body(QUESTION)
    large = body(
        tools=[WEATHER, *(WEATHER | {"name": f"tool_{n}"} for n in range(19))],
        system="Answer briefly, and name your sources. " * 500,
        messages=round_trips(50),
        cache_control={"type": "ephemeral"},
    )
    yield one_call("Small request, scripted", scripted(), small)
    yield one_call("Small request, streamed", scripted(), small | {"stream": True})
    yield one_call("Small request, unscripted", connect(live=False), small)
    yield one_call("20 tools and 50 turns, scripted", scripted(), large)
    yield one_call("20 tools and 50 turns, unscripted", connect(live=False), large)
    for turns in (50, 100, 200):
        seconds, megabytes = median_time(partial(converse, turns), 3), converse(turns) / 1e6
        note = f"{megabytes:.2f} MB sent, {seconds / megabytes:.3f} s a megabyte"
        yield Row(f"A conversation of {turns} turns", seconds, note=note)
