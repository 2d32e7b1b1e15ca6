"""Assess a claim, carrying findings forward in a plain notebook."""

from typing import Any

from anthropic import Anthropic

FILE = {"photos": "water stain, kitchen ceiling", "invoice": "plumber, 380.00"}
OPEN: Any = {
    "name": "open_document",
    "description": "Read a document in the claim file.",
    "input_schema": {
        "type": "object",
        "required": ["name"],
        "properties": {"name": {"type": "string", "enum": list(FILE)}},
    },
}


def assess(client: Anthropic, claim: str) -> str:
    notebook: list[str] = []
    budget = 2048
    for _ in range(6):
        prompt = "\n".join([f"Assess claim {claim}. Findings so far:", *notebook])
        reply = client.messages.create(
            model="claude-opus-5-6",
            max_tokens=budget,
            tools=[OPEN],
            messages=[{"role": "user", "content": prompt}],
        )
        match reply.stop_reason:
            case "tool_use":
                names = [str(b.input.get("name")) for b in reply.content if b.type == "tool_use"]
                notebook += [f"- {name}: {FILE.get(name, 'missing')}" for name in names]
            case "max_tokens":
                budget = min(budget * 2, 16000)
            case "end_turn":
                if verdict := "".join(b.text for b in reply.content if b.type == "text"):
                    return verdict
            case _:
                break
    return "Referred to a loss adjuster."


if __name__ == "__main__":
    print(assess(Anthropic(), "H-2291"))
