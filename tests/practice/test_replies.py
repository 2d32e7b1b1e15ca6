import json

import anthropic
import pytest

from grader.language import CourseError
from grader.practice import (
    MODELS,
    NO_FORCING_MODEL,
    Call,
    Draft,
    EmptyReply,
    Fail,
    IgnoreInstruction,
    ListAsString,
    OffSchema,
    Refuse,
    SchemaFailure,
    Truncate,
    origin_of,
    practice_of,
)
from grader.practice.errors import Rejection
from tests.practice.account import ANSWER, CALLS, LIMA, ask, kinds, scripted
from tests.practice.bodies import (
    ANY,
    AUTO,
    FORCED,
    JSON_OUTPUT,
    MANUAL_THINKING,
    NONE,
    STRICT,
    TIME,
    WEATHER,
    body,
    round_trips,
)

ONE = {"disable_parallel_tool_use": True}
EVERYTHING = Draft(["Let me look."], [Call("get_time", {"city": "Lima"}), LIMA, LIMA], thinks=True)


@pytest.mark.parametrize(
    ("choice", "blocks", "stop_reason"),
    [
        (AUTO, "thinking text get_time get_weather get_weather", "tool_use"),
        (AUTO | ONE, "thinking text get_time", "tool_use"),
        (ANY, "get_time get_weather get_weather", "tool_use"),
        (ANY | ONE, "get_time", "tool_use"),
        (FORCED, "get_weather get_weather", "tool_use"),
        (FORCED | ONE, "get_weather", "tool_use"),
        (NONE, "thinking text", "end_turn"),
    ],
)
def test_each_mode_shapes_the_same_draft(choice, blocks, stop_reason):
    reply = ask(EVERYTHING, tools=[WEATHER, TIME], tool_choice=choice)
    assert [getattr(block, "name", block.type) for block in reply.content] == blocks.split()
    assert reply.stop_reason == stop_reason


@pytest.mark.parametrize("step", [ANSWER, EmptyReply(), IgnoreInstruction(), None])
@pytest.mark.parametrize("choice", [ANY, FORCED])
def test_a_forced_request_gets_a_call_even_after_a_result(step, choice):
    assert set(kinds(ask(step, tool_choice=choice, messages=round_trips(1)))) == {"tool_use"}


def test_none_gets_text_whatever_the_script():
    assert kinds(ask(CALLS, tool_choice=NONE))[-1] == "text"


@pytest.mark.parametrize(
    ("fields", "draft", "thinks"),
    [
        ({}, CALLS, False),
        ({"thinking": {"type": "disabled"}}, EVERYTHING, False),
        ({"model": NO_FORCING_MODEL}, CALLS, True),
        ({"model": "claude-fable-5", "tool_choice": ANY}, EVERYTHING, False),
        ({"thinking": {"type": "adaptive"}, "tool_choice": ANY}, EVERYTHING, False),
        ({"model": "claude-opus-4-8"}, EVERYTHING, False),
        ({"model": "claude-haiku-4-5", "thinking": MANUAL_THINKING}, CALLS, True),
    ],
)
def test_when_a_reply_opens_with_thinking(fields, draft, thinks):
    assert (kinds(ask(draft, **fields))[0] == "thinking") == thinks


def test_thinking_is_empty_and_signed_unless_a_summary_is_asked_for():
    hidden = ask(EVERYTHING).content[0]
    assert hidden.thinking == ""
    assert hidden.signature
    shown = ask(EVERYTHING, thinking={"type": "adaptive", "display": "summarized"}).content[0]
    assert "Simulated" in shown.thinking


def test_thinking_uses_up_max_tokens():
    reply = ask(model=NO_FORCING_MODEL, max_tokens=10)
    assert (kinds(reply), reply.stop_reason) == (["thinking"], "max_tokens")


def test_some_models_narrate_between_calls_in_thinking():
    draft, history = Draft(["Next, the weather."], [LIMA]), round_trips(1)
    assert kinds(ask(draft, model="claude-sonnet-5-5", messages=history)) == [
        "thinking",
        "tool_use",
    ]
    assert kinds(ask(draft, messages=history)) == ["text", "tool_use"]


def test_every_limit_below_a_calls_length_truncates_it():
    whole = {"city": "Lima", "days": [1, 2, 3], "hours": 24}
    draft = Draft(calls=[Call("get_weather", whole)])
    needed = ask(draft, tool_choice=FORCED).usage.output_tokens
    for limit in range(1, needed):
        reply = ask(draft, tool_choice=FORCED, max_tokens=limit)
        assert (reply.stop_reason, reply.usage.output_tokens) == ("max_tokens", limit)
        assert reply.content[0].input != whole
    assert ask(draft, tool_choice=FORCED, max_tokens=needed).content[0].input == whole


def test_text_is_cut_at_max_tokens():
    reply = ask(max_tokens=8)
    assert reply.stop_reason == "max_tokens"
    assert ANSWER.texts[0].startswith(reply.content[0].text)
    assert reply.content[0].text != ANSWER.texts[0]


def test_text_ends_before_a_stop_sequence():
    reply = ask(stop_sequences=["warm", "Lima"])
    assert (reply.stop_reason, reply.stop_sequence) == ("stop_sequence", "Lima")
    assert reply.content[0].text == "It is sunny in "


def test_a_reply_ends_with_the_context_window():
    model = "claude-haiku-4-5"
    reply = ask(
        Draft(["word " * 60_000]),
        model=model,
        system="word " * 180_000,
        stream=False,
        extra_body={"max_tokens": 64_000},
    )
    assert reply.stop_reason == "model_context_window_exceeded"
    assert reply.usage.input_tokens + reply.usage.output_tokens == MODELS[model].context_window


@pytest.mark.parametrize("choice", [AUTO, ANY, FORCED, NONE])
def test_truncation_and_refusal_happen_in_every_mode(choice):
    cut, refused = ask(Truncate(), tool_choice=choice), ask(Refuse(), tool_choice=choice)
    assert (cut.stop_reason, cut.usage.output_tokens) == ("max_tokens", 2000)
    assert (refused.stop_reason, refused.content) == ("refusal", [])
    assert refused.stop_details.type == "refusal"


@pytest.mark.parametrize(
    "fields", [{"tools": [STRICT]}, {"tools": [], "output_config": JSON_OUTPUT}]
)
def test_schema_enforcement_fails_only_on_models_after_5_5(fields):
    failed = ask(SchemaFailure(), model=NO_FORCING_MODEL, **fields)
    assert failed.stop_reason == "schema_enforcement_failed"
    assert "tool_use" not in kinds(failed)
    assert ask(SchemaFailure(), **fields).stop_reason in ("tool_use", "end_turn")


def test_schema_enforcement_cannot_fail_without_strict():
    assert ask(SchemaFailure(), model=NO_FORCING_MODEL).stop_reason == "tool_use"


def test_only_a_strict_tool_is_safe_from_a_list_as_a_string():
    cities = {"type": "array", "items": {"type": "string"}, "minItems": 1}
    schema = WEATHER["input_schema"] | {"properties": {"city": cities}}
    loose, strict = (
        ask(ListAsString(), tools=[tool | {"input_schema": schema}], tool_choice=ANY).content[0]
        for tool in (WEATHER, STRICT)
    )
    assert isinstance(strict.input["city"], list)
    assert json.loads(loose.input["city"]) == strict.input["city"]


def test_only_a_strict_tool_is_safe_from_arguments_off_its_schema():
    step = OffSchema({"town": 7}, without=["city"])
    assert ask(step, tool_choice=ANY).content[0].input == {"town": 7}
    assert list(ask(step, tool_choice=ANY, tools=[STRICT]).content[0].input) == ["city"]


def test_an_instruction_can_be_ignored_and_a_reply_empty():
    told = {"system": "Always call get_weather."}
    assert ask(None, **told).stop_reason == "tool_use"
    assert ask(IgnoreInstruction(), **told).stop_reason == "end_turn"
    assert ask(EmptyReply()).content == []


@pytest.mark.parametrize(
    ("status", "error"), [(429, anthropic.RateLimitError), (529, anthropic.OverloadedError)]
)
def test_the_sdk_retries_a_failure_without_waiting(status, error, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    assert scripted(Fail(status), Fail(status), ANSWER).messages.create(**body()).content
    with pytest.raises(error) as raised:
        scripted(then=Fail(status)).messages.create(**body())
    assert ("retry-after" in raised.value.response.headers) == (status == 429)
    assert len(waits) == 4
    assert sum(waits) < 0.001


def test_a_script_gives_one_step_to_each_valid_request():
    client = scripted(CALLS, lambda request: Draft([request["system"]]), then=Refuse())
    with pytest.raises(anthropic.BadRequestError):
        client.messages.create(**body(messages=[]))
    first, second, *rest = (client.messages.create(**body(system="Echo.")) for _ in range(4))
    assert (first.content[0].input, second.content[0].text) == (LIMA.input, "Echo.")
    assert [reply.stop_reason for reply in rest] == ["refusal", "refusal"]
    assert [exchange.status for exchange in practice_of(client).exchanges] == [400, *[200] * 4]


@pytest.mark.parametrize(
    "mistake", [lambda: scripted(Refuse), lambda: scripted("Hello"), lambda: Fail(500)]
)
def test_a_bad_script_is_explained_at_once(mistake):
    with pytest.raises(CourseError):
        mistake()


def test_a_script_that_raises_is_a_500_that_is_not_retried():
    with pytest.raises(anthropic.InternalServerError, match="ZeroDivisionError"):
        scripted(lambda _: 1 / 0, ANSWER).messages.create(**body())


def test_the_stand_ins_own_refusal_passes_through(monkeypatch):
    def refuse(*_, **__):
        raise Rejection("cannot-fill", "tools: too large to fill")

    monkeypatch.setattr("grader.practice.standin.compose", refuse)
    with pytest.raises(anthropic.BadRequestError, match="too large to fill"):
        ask(None)


def test_an_id_tells_where_a_reply_came_from():
    assert origin_of(ask().id) == "simulated"
    assert origin_of(ask(Draft(["Maybe."], improvised=True)).id) == "improvised"
    assert origin_of("msg_01AbCdEf") == "live"


def test_ids_differ_within_an_account_and_repeat_on_a_fresh_one():
    def ids():
        client = scripted(then=Draft(calls=[LIMA, LIMA]))
        return [block.id for _ in range(2) for block in client.messages.create(**body()).content]

    assert len(set(ids())) == 4
    assert ids() == ids()
