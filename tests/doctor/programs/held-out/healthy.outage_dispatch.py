"""Choose a crew for a power cut."""

from typing import Any

import anthropic

CREWS = {"east": "crew 4, 12 minutes away", "west": "crew 9, on a break"}
ACTIONS: Any = [
    {
        "name": "nearest_crew",
        "description": "The nearest crew in a district.",
        "input_schema": {"type": "object", "properties": {"district": {"type": "string"}}},
    },
    {
        "name": "finish",
        "description": "Give the final recommendation.",
        "input_schema": {
            "type": "object",
            "properties": {"advice": {"type": "string"}},
            "required": ["advice"],
        },
    },
]


class Dispatcher:
    def __init__(self) -> None:
        self.client = anthropic.Anthropic()
        self.mode: Any = {"type": "any"}

    def send(self, messages: list[Any]) -> anthropic.types.Message:
        try:
            return self.client.messages.create(
                model="claude-haiku-5-5",
                max_tokens=2048,
                tools=ACTIONS,
                tool_choice=self.mode,
                system="End by calling finish.",
                messages=messages,
            )
        except anthropic.BadRequestError as error:
            if self.mode["type"] == "auto" or "tool_choice" not in str(error):
                raise
            self.mode = {"type": "auto"}
            return self.send(messages)

    def advise(self, report: str) -> str:
        messages: list[Any] = [{"role": "user", "content": report}]
        for _ in range(8):
            reply = self.send(messages)
            if reply.stop_reason != "tool_use":
                return "".join(b.text for b in reply.content if b.type == "text") or "Escalated."
            calls = [b for b in reply.content if b.type == "tool_use"]
            for call in calls:
                if call.name == "finish":
                    return str(call.input.get("advice"))
            messages += [
                reply.to_param(),
                {
                    "role": "user",
                    "content": [
                        {
                            "type": "tool_result",
                            "tool_use_id": c.id,
                            "content": CREWS.get(str(c.input.get("district")), "none free"),
                        }
                        for c in calls
                    ],
                },
            ]
        return "Escalated."


if __name__ == "__main__":
    print(Dispatcher().advise("Forty homes are off supply in the east district."))
