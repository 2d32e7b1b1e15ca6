"""Sort residents' reports into council work queues."""

from typing import Literal

from langchain_anthropic import ChatAnthropic
from pydantic import BaseModel

REPORTS = ["The lamp outside 14 Elm Row is out.", "Deep pothole on Canal Street."]


class Routing(BaseModel):
    """The queue a report belongs in."""

    queue: Literal["lighting", "roads", "waste"]
    street: str


def main() -> None:
    chat = ChatAnthropic(model="claude-haiku-4-5", max_tokens=512)
    router = chat.bind_tools([Routing], tool_choice="Routing")
    for report in REPORTS:
        reply = router.invoke(report)
        if reply.response_metadata.get("stop_reason") != "tool_use":
            print(f"duty officer: {report}")
            continue
        for call in reply.tool_calls:
            print(f"{call['args'].get('queue')}: {call['args'].get('street')}")


if __name__ == "__main__":
    main()
