"""Help the coach pick a relay squad."""

from langchain_anthropic import ChatAnthropic
from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from pydantic import ValidationError

BESTS = {"priya": 28.4, "tom": 27.9, "lena": 29.1}


@tool
def personal_best(swimmer: str) -> str:
    """A swimmer's best 50 m freestyle time, in seconds."""
    return str(BESTS.get(swimmer.lower(), "no time recorded"))


def advise(question: str, rounds: int = 6) -> str:
    model = ChatAnthropic(model="claude-sonnet-5-6", max_tokens=2048).bind_tools([personal_best])
    history: list[BaseMessage] = [HumanMessage(question)]
    for _ in range(rounds):
        reply = model.invoke(history)
        ending = reply.response_metadata.get("stop_reason")
        if ending != "tool_use":
            return str(reply.text) if ending == "end_turn" else f"No advice ({ending})."
        history.append(reply)
        for call in reply.tool_calls:
            try:
                history.append(personal_best.invoke(call))
            except ValidationError as error:
                history.append(ToolMessage(str(error), tool_call_id=call["id"], status="error"))
    return "No advice (too many look-ups)."


if __name__ == "__main__":
    print(advise("Who should anchor: Priya, Tom or Lena?"))
