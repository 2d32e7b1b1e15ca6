import contextlib

import anthropic
import pytest

from grader.practice import LoopStopped, PracticeAPI, RunawayLoop, connect, practice_of
from grader.practice.exchange import KEPT_EXCHANGES, Exchange, ExchangeLog
from grader.practice.runaway import MAX_FORCED_TURNS
from tests.practice.account import CALLS, scripted
from tests.practice.bodies import ANY, FORCED, body, result, user

FAR_TOO_MANY = range(5000)


@pytest.fixture
def few_repeats(monkeypatch):
    monkeypatch.setattr("grader.practice.runaway.MAX_REPEATS", 20)
    monkeypatch.setattr("grader.practice.runaway.PAUSE_SECONDS", 3600)


def take_turn(client, request, turn):
    reply = client.messages.create(**request)
    results = [result(block.id, content=f"{turn} °C") for block in reply.content]
    request["messages"] += [reply.to_param(), user(*results)]


def test_an_uncapped_forced_loop_ends_with_an_explanation_and_a_working_client():
    client, request = connect(), body(tool_choice=FORCED)
    with pytest.raises(LoopStopped, match="Force only the first request"):
        for turn in FAR_TOO_MANY:
            with contextlib.suppress(Exception):
                take_turn(client, request, turn)
    assert len(practice_of(client).exchanges) == MAX_FORCED_TURNS
    assert client.messages.create(**body(tool_choice=FORCED)).stop_reason == "tool_use"


def test_so_does_one_that_trims_its_history():
    client, request = scripted(then=CALLS), body(tool_choice=ANY)
    with pytest.raises(LoopStopped, match="turns in a row"):
        for turn in FAR_TOO_MANY:
            take_turn(client, request, turn)
            del request["messages"][1:-2]


def test_so_does_the_tool_runner(monkeypatch):
    @anthropic.beta_tool
    def get_weather(city: str) -> str:
        """Get the current weather in a city."""
        return "Sunny."

    monkeypatch.setattr("grader.practice.runaway.MAX_FORCED_TURNS", 10)
    request = body(tools=[get_weather], tool_choice=ANY, max_iterations=50)
    with pytest.raises(LoopStopped):
        connect().beta.messages.tool_runner(**request).until_done()


@pytest.mark.parametrize(
    ("fields", "explanation"),
    [({"tool_choice": ANY}, "same forced request"), ({"messages": []}, "at least one message")],
)
def test_a_loop_that_repeats_one_request_ends(few_repeats, fields, explanation):
    client = scripted(then=CALLS)
    with pytest.raises(LoopStopped, match=explanation):
        for _ in FAR_TOO_MANY:
            with contextlib.suppress(Exception):
                client.messages.create(**body(**fields))


def test_a_batch_of_forced_requests_is_no_loop(few_repeats):
    client = scripted(then=CALLS)
    for number in range(MAX_FORCED_TURNS + 1):
        request = body(messages=[user("Extract the city.", f"Text {number}")], tool_choice=FORCED)
        assert client.messages.create(**request).stop_reason == "tool_use"


def test_a_request_limit_counts_refused_requests_too():
    reached = []
    api = PracticeAPI(request_limit=2, on_limit=lambda: reached.append(True))
    api.client().messages.create(**body())
    with pytest.raises(anthropic.BadRequestError):
        api.client().messages.create(**body(messages=[]))
    with pytest.raises(RunawayLoop):
        api.client().messages.create(**body())
    assert (reached, len(api.exchanges)) == ([True], 2)


@pytest.mark.parametrize(("size", "kept"), [(1, KEPT_EXCHANGES), (5_000_000, 3), (30_000_000, 1)])
def test_the_log_keeps_only_the_latest_exchanges(size, kept):
    log, added = ExchangeLog(bounded=True), [Exchange({"n": n}, 200, {}) for n in range(1500)]
    for exchange in added:
        log.add(exchange, size)
    assert log.exchanges == added[-kept:]
