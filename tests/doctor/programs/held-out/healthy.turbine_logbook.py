"""Review a wind farm logbook with the shift engineer."""

from typing import Any

from anthropic import Anthropic

LOGBOOK = "\n".join(
    f"Turbine {n}: gearbox oil at {55 + n % 17} C, last serviced in week {1 + n % 50}, "
    f"{n % 4} yaw alarms this month."
    for n in range(1, 91)
)
VIBRATION: Any = {
    "name": "vibration",
    "description": "Main bearing vibration in mm/s.",
    "input_schema": {"type": "object", "properties": {"turbine": {"type": "integer"}}},
}
READINGS = {"16": "7.8", "33": "2.1"}


def marked(history: list[Any]) -> list[Any]:
    *earlier, last = history
    *blocks, tail = last["content"]
    tail = {**tail, "cache_control": {"type": "ephemeral"}}
    return [*earlier, {"role": "user", "content": [*blocks, tail]}]


def review(client: Anthropic) -> str:
    question = f"{LOGBOOK}\n\nWhich turbine should we climb first?"
    history: list[Any] = [{"role": "user", "content": [{"type": "text", "text": question}]}]
    for _ in range(10):
        reply = client.messages.create(
            model="claude-sonnet-5-6", max_tokens=4096, tools=[VIBRATION], messages=marked(history)
        )
        results = [
            {
                "type": "tool_result",
                "tool_use_id": b.id,
                "content": READINGS.get(str(b.input.get("turbine")), "sensor offline"),
            }
            for b in reply.content
            if b.type == "tool_use" and reply.stop_reason == "tool_use"
        ]
        if not results:
            return "".join(b.text for b in reply.content if b.type == "text") or "No view."
        history += [reply.to_param(), {"role": "user", "content": results}]
    return "No view."


if __name__ == "__main__":
    print(review(Anthropic()))
