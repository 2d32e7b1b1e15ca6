"""Pencil rehearsal sessions into the studio diary."""

from pydantic_ai import Agent
from pydantic_ai.exceptions import AgentRunError
from pydantic_ai.usage import UsageLimits

diary: list[str] = []
agent = Agent(
    "anthropic:claude-sonnet-5-6",
    instructions="You keep the diary of a rehearsal studio.",
    model_settings={"max_tokens": 2048},
)


@agent.tool_plain
def pencil_in(band: str = "walk-in", evening: str = "tonight") -> str:
    """Hold the live room for a band."""
    diary.append(f"{evening}: {band}")
    return f"Held for {band}, {evening}."


def main() -> None:
    try:
        result = agent.run_sync(
            "Hold Thursday for The Lanterns.", usage_limits=UsageLimits(request_limit=6)
        )
    except AgentRunError as error:
        print(f"Could not finish: {error}")
    else:
        print(result.output)
    print(diary)


if __name__ == "__main__":
    main()
