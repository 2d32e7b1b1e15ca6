import statistics

import pytest

from tests.practice import traffic
from tests.practice.bodies import ANY, JSON_OUTPUT, NONE, body, call, text


@pytest.fixture(scope="module")
def figures():
    if not traffic.RECORDINGS.exists():
        pytest.skip("no recordings of the real API: set TOOL_CHOICE_TRAFFIC to an exchanges.jsonl")
    return traffic.replay(traffic.read())


def test_accepts_what_the_real_api_accepted(figures):
    assert figures.accepted
    assert len(figures.wrongly_refused) <= 0.01 * figures.accepted, figures.wrongly_refused


def test_refuses_what_the_real_api_refused(figures):
    assert len(figures.wrongly_answered) <= 0.1 * figures.refused, figures.wrongly_answered


def test_no_reply_breaks_its_mode_schema_or_event_order(figures):
    assert figures.replies
    assert figures.broken_replies == []


def test_input_tokens_are_close(figures):
    assert statistics.median(figures.token_errors) <= 0.06


@pytest.mark.parametrize(
    ("fields", "content", "stop_reason"),
    [
        ({"tool_choice": NONE}, [call()], "tool_use"),
        ({"tool_choice": ANY}, [text("Let me look."), call()], "tool_use"),
        ({"tool_choice": ANY | {"disable_parallel_tool_use": True}}, [call(), call()], "tool_use"),
        ({}, [call()], "end_turn"),
        ({}, [call() | {"input": {"city": 7}}], "tool_use"),
        ({"output_config": JSON_OUTPUT}, [text("Lima")], "end_turn"),
    ],
)
def test_the_replay_notices_a_broken_reply(fields, content, stop_reason):
    request, reply = body(**fields), {"content": content, "stop_reason": stop_reason}
    assert [*traffic.mode_faults(request, reply), *traffic.schema_faults(request, reply)]


def test_the_replay_notices_events_out_of_order():
    events = [{"type": kind} for kind in ("message_start", "message_stop", "message_delta")]
    assert list(traffic.stream_faults(events, {"content": []}))
