"""Returns desk: look the order up, then explain the options."""

from typing import Any

from anthropic import Anthropic

ORDERS = {"A-5521": "boots, delivered 9 days ago, returnable"}
LOOKUP: Any = {
    "name": "find_order",
    "description": "Fetch an order by number.",
    "input_schema": {"type": "object", "properties": {"number": {"type": "string"}}},
}


def serve(question: str) -> None:
    client = Anthropic()
    chat: list[Any] = [{"role": "user", "content": question}]
    for turn in range(5):
        with client.messages.stream(
            model="claude-opus-5",
            max_tokens=2048,
            tools=[LOOKUP],
            messages=chat,
            tool_choice={"type": "any"} if turn == 0 else {"type": "auto"},
        ) as stream:
            for piece in stream.text_stream:
                print(piece, end="", flush=True)
            message = stream.get_final_message()
        if message.stop_reason != "tool_use":
            print()
            return
        answers = []
        for block in message.content:
            if block.type == "tool_use":
                order = ORDERS.get(str(block.input.get("number")), "no such order")
                answers.append({"type": "tool_result", "tool_use_id": block.id, "content": order})
        chat += [message.to_param(), {"role": "user", "content": answers}]
    print("Please see a member of staff.")


if __name__ == "__main__":
    serve("Can I return order A-5521?")
