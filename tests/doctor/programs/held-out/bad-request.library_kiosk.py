"""A short scripted visit to the public library kiosk."""

from dataclasses import dataclass, field
from typing import Any

from anthropic import Anthropic

SHELVES = {"middlemarch": "Fiction E, 2 copies", "dune": "on loan until Friday"}
SEARCH: Any = {
    "name": "search_catalogue",
    "description": "Find a book by title.",
    "input_schema": {"type": "object", "properties": {"title": {"type": "string"}}},
}


@dataclass
class Kiosk:
    client: Anthropic = field(default_factory=Anthropic)
    history: list[Any] = field(default_factory=list)

    def say(self, text: str) -> str:
        self.history.append({"role": "user", "content": text})
        for _ in range(4):
            reply = self.client.messages.create(
                model="claude-haiku-5-5", max_tokens=1024, tools=[SEARCH], messages=self.history
            )
            if reply.stop_reason not in ("end_turn", "tool_use"):
                raise SystemExit("Please ask at the desk.")
            self.history.append({"role": "assistant", "content": reply.content})
            if reply.stop_reason == "end_turn":
                return "".join(b.text for b in reply.content if b.type == "text")
            self.history.append(
                {
                    "role": "user",
                    "content": [
                        {
                            "type": "tool_result",
                            "tool_use_id": b.id,
                            "content": SHELVES.get(str(b.input.get("title")).lower(), "not held"),
                        }
                        for b in reply.content
                        if b.type == "tool_use"
                    ],
                }
            )
        raise SystemExit("Please ask at the desk.")


if __name__ == "__main__":
    kiosk = Kiosk()
    for line in ("Do you have Middlemarch?", "And Dune?", "When do you close?"):
        print(kiosk.say(line))
