"""Draft a renewal reminder for a motor policy."""

from typing import Any

import anthropic

PREMIUMS = {"M-3301": "612.40, due 1 March"}
FALLBACK = "Your policy is due for renewal soon. Please call us."
QUOTE: Any = {
    "name": "renewal_quote",
    "description": "Premium and due date of a policy.",
    "input_schema": {"type": "object", "properties": {"policy": {"type": "string"}}},
}


def draft(client: anthropic.Anthropic, policy: str) -> str:
    thread: list[Any] = [{"role": "user", "content": f"Write a reminder for {policy}."}]
    choice: Any = {"type": "auto", "disable_parallel_tool_use": True}
    for _ in range(2):
        reply = client.messages.create(
            model="claude-sonnet-5-6",
            max_tokens=2048,
            tools=[QUOTE],
            tool_choice=choice,
            messages=thread,
        )
        if reply.stop_reason == "end_turn":
            return "".join(b.text for b in reply.content if b.type == "text") or FALLBACK
        if reply.stop_reason != "tool_use":
            break
        thread += [
            reply.to_param(),
            {
                "role": "user",
                "content": [
                    {
                        "type": "tool_result",
                        "tool_use_id": b.id,
                        "content": PREMIUMS.get(str(b.input.get("policy")), "no quote yet"),
                    }
                    for b in reply.content
                    if b.type == "tool_use"
                ],
            },
        ]
        choice = {**choice, "type": "none"}
    return FALLBACK


if __name__ == "__main__":
    try:
        print(draft(anthropic.Anthropic(), "M-3301"))
    except anthropic.APIError:
        print(FALLBACK)
