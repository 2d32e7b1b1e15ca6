"""The small requests that probes are made of. Each is one valid request, with changes."""

from typing import Any

from anthropic import Anthropic, APIStatusError, BadRequestError
from anthropic.types import Message

from grader.claims.claim import Contradicted, described
from grader.practice.builders import answered, calls_in, tool, tool_result, user
from grader.practice.exchange import Json
from grader.practice.models import MODEL

MAX_TOKENS = 2_000
"""Enough for a model that thinks first."""

WEATHER_QUESTION = "What is the weather in Lima?"
TIME_QUESTION = "What time is it in Lima?"
_FORECAST = "Cloudy, 17 degrees"
SMALL_TALK = "Hello! How are you?"


TEXT = {"type": "string"}
WEATHER = tool("get_weather", "Get the current weather in one city.", city=TEXT)
TIME = tool("get_time", "Get the current local time in one city.", city=TEXT)


def request(question: str = WEATHER_QUESTION, **changes: Any) -> Json:
    return {"model": MODEL, "tools": [WEATHER, TIME], "messages": [user(question)], **changes}


def ask(client: Anthropic, question: str = WEATHER_QUESTION, **changes: Any) -> Message:
    body: Json = {"max_tokens": MAX_TOKENS} | request(question, **changes)
    reply: Message = client.messages.create(**body)
    return reply


def count(client: Anthropic, **changes: Any) -> int:
    return client.messages.count_tokens(**request(**changes)).input_tokens


def expect_400(client: Anthropic, **changes: Any) -> None:
    """By the exception's class: the API's wording may change at any time."""
    try:
        reply = ask(client, **changes)
    except BadRequestError:
        return
    raise Contradicted(f"200 {described(reply)}")


def status_of_count(client: Anthropic, **changes: Any) -> int:
    """Counting is free, so it can try models that are costly or that have no price."""
    try:
        count(client, **changes)
    except APIStatusError as error:
        if error.status_code not in (400, 404):
            raise
        return error.status_code
    return 200


def called(reply: Message) -> set[str]:
    return {call.name for call in calls_in(reply)}


def text_of(reply: Message) -> str:
    return "".join(block.text for block in reply.content if block.type == "text")


def is_answer(reply: Message) -> bool:
    return reply.stop_reason == "end_turn" and bool(text_of(reply)) and not calls_in(reply)


def result(call_id: str) -> Json:
    return tool_result(call_id, _FORECAST)


def with_forecasts(reply: Message) -> list[Any]:
    return answered(reply, lambda *_: _FORECAST)


def after_calls(call_ids: list[str], content: object) -> list[Json]:
    """A conversation in which those calls were made, and the user then sends `content`."""
    call = {"type": "tool_use", "name": WEATHER["name"], "input": {"city": "Lima"}}
    made = [call | {"id": call_id} for call_id in call_ids]
    return [user(WEATHER_QUESTION), {"role": "assistant", "content": made}, user(content)]
