"""Tell a resident when their bins go out."""

from typing import Any

from anthropic import Anthropic

ROUNDS = {"elm row": "Tuesday", "canal street": "Friday"}
CALENDAR: Any = {
    "name": "collection_day",
    "description": "Collection day of a street.",
    "strict": True,
    "input_schema": {
        "type": "object",
        "properties": {"street": {"type": "string"}},
        "required": ["street"],
        "additionalProperties": False,
    },
}


def tell(question: str) -> str:
    client = Anthropic()
    chat: list[Any] = [{"role": "user", "content": question}]
    checked = False
    for _ in range(5):
        reply = client.messages.create(
            model="claude-sonnet-5-6",
            max_tokens=2048,
            tools=[CALENDAR],
            messages=chat,
            tool_choice={"type": "auto", "disable_parallel_tool_use": True},
        )
        if reply.stop_reason not in ("end_turn", "tool_use"):
            break
        if not reply.content:
            chat.append({"role": "user", "content": "Please continue."})
            continue
        chat.append(reply.to_param())
        call = next((b for b in reply.content if b.type == "tool_use"), None)
        if call is not None:
            checked = True
            day = ROUNDS.get(str(call.input.get("street")).lower(), "not on a round")
            chat.append(
                {
                    "role": "user",
                    "content": [{"type": "tool_result", "tool_use_id": call.id, "content": day}],
                }
            )
        elif checked:
            return "".join(b.text for b in reply.content if b.type == "text")
        else:
            chat.append({"role": "user", "content": "Check collection_day before answering."})
    return "Please see the calendar on the council website."


if __name__ == "__main__":
    print(tell("When are the bins collected on Elm Row?"))
