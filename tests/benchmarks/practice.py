"""A call through `connect()` against the same call through a transport that does nothing."""

import random
import re
import statistics
import string
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import count
from pydoc_data.topics import topics

import httpx2
from anthropic import Anthropic

from grader.practice import MODEL, Call, Draft, connect, practice_of
from tests.benchmarks.timing import Row, median_time, side_by_side
from tests.practice.bodies import FORCED, WEATHER, body, round_trips
from tests.practice.standin.test_improvising import DOCUMENTS, ONE_CALL, TOOLS, Invoice

BASELINE = "bare mock transport"
CALL = Draft(calls=[Call("get_weather", {"city": "Lima"})])
QUESTION = "What is the weather in Lima?"
ROUNDS = 200
PROSE = "\n".join(topics.values())
INVOICE_SCHEMA = Invoice.model_json_schema()
START_UP = """
import time
started = time.perf_counter()
import anthropic
imported = time.perf_counter()
from grader import connect
connect()
print(time.perf_counter() - started, imported - started)
"""


def scripted():
    client = connect(live=False)
    practice_of(client).script(then=CALL)
    return client


def bare_mock(client, request):
    """Replies with the bytes that `client` gets, so that the SDK has as much to parse."""
    reply = client.messages.with_raw_response.create(**request).http_response
    return mock_client(reply.read, reply.headers)


def mock_client(next_body, headers):
    transport = httpx2.MockTransport(
        lambda _: httpx2.Response(200, content=next_body(), headers=headers)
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
    return side_by_side(what, ours, BASELINE, mock, rounds=ROUNDS)


def unseen_calls(what, make_request):
    """No two requests share a message or a tool's description, so no cache can answer."""
    requests = [make_request(number) for number in range(ROUNDS)]
    client = connect(live=False)
    mock = bare_mock(client, make_request(ROUNDS))
    ours, theirs = iter(requests), iter(requests)
    return side_by_side(
        what, lambda: send(client, next(ours)), BASELINE, lambda: send(mock, next(theirs)), ROUNDS
    )


_serials = count()


def unseen(text):
    """With other digits, other names and a new word."""
    choose = random.Random(next(_serials)).choices

    def changed(value):
        if value[0].isdigit():
            return "".join(choose("12", k=len(value[0])))
        return value[0] + "".join(choose(string.ascii_lowercase, k=4))

    return re.sub(r"\d+|(?<= )[A-Z][a-z]+|(?<=take)$", changed, f"{text} take")


def with_unseen(tools):
    return [tool | {"description": unseen(tool["description"])} for tool in tools]


def question(number, tools):
    asked = list(ONE_CALL)[number % len(ONE_CALL)]
    return body(unseen(asked), tools=with_unseen(tools))


def invoice(_):
    document = next(text for text in DOCUMENTS if isinstance(DOCUMENTS[text], Invoice))
    extracting = WEATHER | {"input_schema": INVOICE_SCHEMA}
    return body(unseen(document), tools=with_unseen([extracting]), tool_choice=FORCED)


def long_message(number, characters):
    """Passages of Python's own manual, as a pasted document."""
    start = random.Random(number).randrange(len(PROSE) - characters)
    document = PROSE[start : start + characters]
    return body(f"{document}\n\n{unseen('Will it rain in Oslo?')}", tool_choice=FORCED)


def long_conversation(number):
    messages = [*round_trips(50), *question(number, [])["messages"]]
    return question(number, TOOLS) | {"messages": messages}


def start_up():
    runs = [subprocess.check_output([sys.executable, "-c", START_UP]).split() for _ in range(7)]
    ours, theirs = (statistics.median(map(float, times)) for times in zip(*runs, strict=True))
    return Row("`from grader import connect; connect()`", ours, "`import anthropic`", theirs)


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
    yield unseen_calls("Unseen question, 3 tools", partial(question, tools=TOOLS[:3]))
    yield unseen_calls(f"Unseen question, {len(TOOLS)} tools", partial(question, tools=TOOLS))
    yield unseen_calls("Unseen question after 50 turns", long_conversation)
    yield unseen_calls("Unseen invoice, nested schema", invoice)
    for size in (2_000, 20_000, 100_000):
        what = f"Unseen message of {size:,} characters"
        yield unseen_calls(what, partial(long_message, characters=size))
    yield start_up()
    for turns in (50, 100, 200):
        seconds, megabytes = median_time(partial(converse, turns), 3), converse(turns) / 1e6
        note = f"{megabytes:.2f} MB sent, {seconds / megabytes:.3f} s a megabyte"
        yield Row(f"A conversation of {turns} turns", seconds, note=note)
