"""Work out whether the encore fits before curfew."""

from typing import Any

from anthropic import Anthropic

SECONDS = {"low tide": 254, "paper moon": 198, "overpass": 412}
DEFINITIONS: Any = [
    {
        "name": "song_length",
        "description": "Length of a song in seconds.",
        "input_schema": {"type": "object", "properties": {"title": {"type": "string"}}},
    }
]


def length(call: Any) -> dict[str, str]:
    seconds = SECONDS.get(str(call.input.get("title")).lower(), "not in the book")
    return {"type": "tool_result", "tool_use_id": call.id, "content": str(seconds)}


client = Anthropic()
turns: list[Any] = [{"role": "user", "content": "Do Low Tide and Overpass fit in 12 minutes?"}]
for _ in range(8):
    response: Any = client.messages.create(
        model="claude-haiku-5-5", max_tokens=2048, tools=DEFINITIONS, messages=turns
    )
    if response.stop_reason not in ("tool_use", "end_turn") or not response.content:
        print("No usable answer; ask the stage manager.")
        break
    if response.stop_reason == "end_turn":
        print(response.content[0].text)
        break
    turns.append(response.to_param())
    lengths = [length(b) for b in response.content if b.type == "tool_use"]
    turns.append({"role": "user", "content": lengths})
else:
    print("Gave up after eight rounds.")
