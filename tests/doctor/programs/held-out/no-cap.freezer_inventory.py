"""Locate samples in the minus-eighty freezers."""

import asyncio
from typing import Any

from anthropic import AsyncAnthropic

MAX_ATTEMPTS = 4
RACKS = {"S-104": "freezer 2, rack C", "S-221": "freezer 1, rack A"}
SPEC: Any = [
    {
        "name": "locate",
        "description": "Where a sample is stored.",
        "input_schema": {"type": "object", "properties": {"sample": {"type": "string"}}},
    }
]


async def locate(call: Any) -> dict[str, str]:
    place = RACKS.get(str(call.input.get("sample")), "not catalogued")
    return {"type": "tool_result", "tool_use_id": call.id, "content": place}


async def main() -> None:
    history: list[Any] = [{"role": "user", "content": "Where are S-104 and S-221?"}]
    attempts = 0
    async with AsyncAnthropic() as client:
        while attempts < MAX_ATTEMPTS:
            attempts += 1
            reply = await client.messages.create(
                model="claude-sonnet-5-6", max_tokens=2048 * attempts, tools=SPEC, messages=history
            )
            if reply.stop_reason == "max_tokens":
                continue
            if reply.stop_reason != "tool_use":
                print("".join(b.text for b in reply.content if b.type == "text") or "No answer.")
                return
            attempts = 0
            found = await asyncio.gather(
                *(locate(b) for b in reply.content if b.type == "tool_use")
            )
            history += [reply.to_param(), {"role": "user", "content": list(found)}]
    print("The answer was too long.")


asyncio.run(main())
