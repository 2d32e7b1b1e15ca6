"""Tag a day's product reviews by subject."""

from collections import Counter
from typing import Any

import anthropic

PRODUCTS = ("kettle", "toaster", "lamp", "blender", "iron", "fan")
REMARKS = ("arrived late", "broke in a week", "was a bargain", "came in a crushed box")
TAG: Any = {
    "name": "tag",
    "description": "Record the subject of a review.",
    "input_schema": {
        "type": "object",
        "required": ["subject"],
        "properties": {"subject": {"type": "string", "enum": ["delivery", "quality", "price"]}},
    },
}


def main() -> None:
    client = anthropic.Anthropic()
    extra: dict[str, Any] = {"tool_choice": {"type": "tool", "name": "tag"}}
    totals: Counter[str] = Counter()
    for review in (f"The {p} {r}." for p in PRODUCTS for r in REMARKS):
        request: dict[str, Any] = {
            "model": "claude-haiku-5-5",
            "max_tokens": 1024,
            "tools": [TAG],
            "messages": [{"role": "user", "content": f"Call tag for this review: {review}"}],
        }
        try:
            reply = client.messages.create(**request, **extra)
        except anthropic.BadRequestError as error:
            if not extra or "not supported" not in str(error):
                raise
            extra = {}
            reply = client.messages.create(**request)
        call = next((b for b in reply.content if b.type == "tool_use"), None)
        if call and reply.stop_reason == "tool_use":
            totals[str(call.input.get("subject"))] += 1
        else:
            totals["untagged"] += 1
    print(totals.most_common())


if __name__ == "__main__":
    main()
