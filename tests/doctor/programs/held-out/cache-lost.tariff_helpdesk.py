"""Answer billing questions from the tariff book."""

from datetime import datetime
from typing import Any

from anthropic import Anthropic

BOOK = "\n".join(
    f"Tariff T{n}: day rate {20 + n % 9}p per kWh, night rate {8 + n % 5}p per kWh, "
    f"standing charge {40 + n % 7}p a day, fixed for {12 + n % 3 * 6} months."
    for n in range(1, 121)
)
USAGE = {"88120": "T14, 310 kWh by day, 95 kWh by night"}
METER: Any = {
    "name": "last_month",
    "description": "Tariff and usage of an account last month.",
    "input_schema": {"type": "object", "properties": {"account": {"type": "string"}}},
}


def briefing() -> Any:
    text = f"You work on the billing desk. It is {datetime.now().isoformat()}.\n{BOOK}"
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]


def answer(client: Anthropic, question: str) -> str:
    messages: list[Any] = [{"role": "user", "content": question}]
    for _ in range(5):
        reply = client.messages.create(
            model="claude-opus-4-8",
            max_tokens=1024,
            system=briefing(),
            tools=[METER],
            messages=messages,
        )
        if reply.stop_reason != "tool_use":
            return "".join(b.text for b in reply.content if b.type == "text") or "No answer."
        messages += [
            reply.to_param(),
            {
                "role": "user",
                "content": [
                    {
                        "type": "tool_result",
                        "tool_use_id": b.id,
                        "content": USAGE.get(str(b.input.get("account")), "unknown account"),
                    }
                    for b in reply.content
                    if b.type == "tool_use"
                ],
            },
        ]
    return "Passed to a colleague."


if __name__ == "__main__":
    print(answer(Anthropic(), "What will account 88120 pay for last month?"))
