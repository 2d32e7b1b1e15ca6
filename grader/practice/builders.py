"""The pieces that the course's own requests are made of, in exercises and in claims."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from grader.practice.exchange import Json

if TYPE_CHECKING:
    from anthropic.types import Message, ToolUseBlock

AUTO: Json = {"type": "auto"}
ANY: Json = {"type": "any"}
NONE: Json = {"type": "none"}
ONE_CALL: Json = {"disable_parallel_tool_use": True}
MARK: Json = {"cache_control": {"type": "ephemeral"}}


def forcing(name: str) -> Json:
    return {"type": "tool", "name": name}


def record(**fields: str | Json) -> Json:
    """An object's schema that strict mode accepts. Each field is a JSON type or a schema."""
    properties = {
        field: {"type": kind} if isinstance(kind, str) else kind for field, kind in fields.items()
    }
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def tool(name: str, description: str, /, **fields: str | Json) -> Json:
    return {"name": name, "description": description, "input_schema": record(**fields)}


def user(content: object) -> Json:
    return {"role": "user", "content": content}


def calls_in(reply: Message) -> list[ToolUseBlock]:
    return [block for block in reply.content if block.type == "tool_use"]


def tool_result(call_id: str, content: str) -> Json:
    return {"type": "tool_result", "tool_use_id": call_id, "content": content}


def answered(reply: Message, run_tool: Callable[[str, Json], str]) -> list[Any]:
    """The two messages that follow a reply with calls."""
    results = [tool_result(call.id, run_tool(call.name, call.input)) for call in calls_in(reply)]
    return [reply.to_param(), user(results)]
