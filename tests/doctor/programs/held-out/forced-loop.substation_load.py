"""Morning note on transformer loading for the control room."""

import anthropic
from anthropic.types import MessageParam, ToolParam

LOAD_MW = {"northgate": 41.2, "millbrook": 57.9, "harbour": 22.4}
READ_LOAD: ToolParam = {
    "name": "read_load",
    "description": "Current load of a substation, in MW.",
    "input_schema": {
        "type": "object",
        "properties": {"station": {"type": "string"}},
        "required": ["station"],
    },
}


def read_load(station: object) -> str:
    return str(LOAD_MW.get(str(station).lower(), "no telemetry"))


def morning_note(client: anthropic.Anthropic) -> str:
    log: list[MessageParam] = [{"role": "user", "content": "Is Millbrook above 55 MW?"}]
    for _ in range(20):
        reply = client.messages.create(
            model="claude-haiku-5-5",
            max_tokens=1024,
            messages=log,
            tools=[READ_LOAD],
            tool_choice={"type": "tool", "name": "read_load"},
        )
        if reply.stop_reason == "end_turn":
            return "".join(b.text for b in reply.content if b.type == "text")
        if reply.stop_reason != "tool_use":
            raise SystemExit(f"No note today: {reply.stop_reason}")
        log.append(reply.to_param())
        log.append(
            {
                "role": "user",
                "content": [
                    {
                        "type": "tool_result",
                        "tool_use_id": b.id,
                        "content": read_load(b.input.get("station")),
                    }
                    for b in reply.content
                    if b.type == "tool_use"
                ],
            }
        )
    return "No note today."


if __name__ == "__main__":
    print(morning_note(anthropic.Anthropic()))
