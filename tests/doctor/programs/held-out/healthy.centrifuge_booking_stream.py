"""Reserve time on the shared centrifuge."""

import asyncio
from typing import Any

from anthropic import AsyncAnthropic

bookings: set[str] = set()
RESERVE: Any = {
    "name": "reserve",
    "description": "Reserve a one-hour slot.",
    "input_schema": {"type": "object", "properties": {"slot": {"type": "string"}}},
}


def settle(call: Any, complete: bool) -> dict[str, Any]:
    result = {"type": "tool_result", "tool_use_id": call.id}
    if not complete:
        return result | {"is_error": True, "content": "Cut short and not run. Send it again."}
    bookings.add(str(call.input.get("slot")))
    return result | {"content": "Reserved."}


async def main() -> None:
    history: list[Any] = [{"role": "user", "content": "Book Tuesday at 10 and at 14."}]
    async with AsyncAnthropic() as client:
        for _ in range(7):
            async with client.messages.stream(
                model="claude-opus-5-6", max_tokens=4096, tools=[RESERVE], messages=history
            ) as stream:
                async for text in stream.text_stream:
                    print(text, end="")
                reply = await stream.get_final_message()
            calls = [b for b in reply.content if b.type == "tool_use"]
            if not calls or reply.stop_reason not in ("tool_use", "max_tokens"):
                break
            results = [settle(c, reply.stop_reason == "tool_use") for c in calls]
            history.append({"role": "assistant", "content": reply.content})
            history.append({"role": "user", "content": results})
    print("\nBooked:", sorted(bookings))


asyncio.run(main())
