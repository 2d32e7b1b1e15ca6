"""Explain what a household policy covers."""

from langchain_anthropic import ChatAnthropic
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.tools import tool

COVER = {"flood": "covered, 500 excess", "theft": "covered, 150 excess"}


@tool
def cover_for(peril: str) -> str:
    """Look up the cover and excess for a peril."""
    return COVER.get(peril.lower(), "not covered")


class Adviser:
    def __init__(self) -> None:
        chat = ChatAnthropic(model="claude-haiku-5-5", max_tokens=2048)
        self.model = chat.bind_tools([cover_for])

    def ask(self, question: str) -> str:
        history: list[BaseMessage] = [HumanMessage(question)]
        reply = self.model.invoke(history)
        while reply.response_metadata.get("stop_reason") == "tool_use":
            history.append(reply)
            history.extend(cover_for.invoke(call) for call in reply.tool_calls)
            reply = self.model.invoke(history)
        if reply.response_metadata.get("stop_reason") != "end_turn":
            return "A colleague will call you back."
        return str(reply.text)


if __name__ == "__main__":
    print(Adviser().ask("My cellar flooded. Am I covered?"))
