"""Apply end-of-day markdowns in the bakery aisle."""

import logging
from typing import Any

import anthropic

logging.basicConfig(level=logging.INFO, format="%(message)s")
markdowns: dict[str, object] = {}
MARK_DOWN: Any = {
    "name": "mark_down",
    "description": "Reduce a product by a percentage.",
    "input_schema": {
        "type": "object",
        "required": ["sku", "percent"],
        "properties": {"sku": {"type": "string"}, "percent": {"type": "integer"}},
    },
}


def mark_down(args: dict[str, object]) -> str:
    markdowns[str(args.get("sku"))] = args.get("percent", 30)
    return "label queued"


def run() -> None:
    client = anthropic.Anthropic()
    messages: list[Any] = [{"role": "user", "content": "Reduce BR-12 and BR-40 by 30%."}]
    for _ in range(6):
        reply = client.messages.create(
            model="claude-sonnet-5-6", max_tokens=1500, tools=[MARK_DOWN], messages=messages
        )
        results = [
            {"type": "tool_result", "tool_use_id": b.id, "content": mark_down(b.input)}
            for b in reply.content
            if b.type == "tool_use"
        ]
        if not results:
            break
        messages += [reply.to_param(), {"role": "user", "content": results}]
    logging.info("Markdowns: %s", markdowns)


if __name__ == "__main__":
    run()
