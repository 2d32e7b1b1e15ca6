"""Quarterly royalty questions for a small label."""

import sys

from anthropic import Anthropic, beta_tool

PLAYS = {"glasshouse": 182_000, "night bus": 64_500}


@beta_tool
def plays(track: str) -> str:
    """Streams of a track in the last quarter."""
    return str(PLAYS.get(track.lower(), 0))


def main() -> int:
    runner = Anthropic().beta.messages.tool_runner(
        model="claude-sonnet-5-6",
        max_tokens=4096,
        tools=[plays],
        messages=[{"role": "user", "content": "At 0.3p a play, what did Glasshouse earn?"}],
    )
    for turn, message in enumerate(runner, start=1):
        if message.stop_reason == "refusal":
            print("The request was declined.", file=sys.stderr)
            return 2
        print(*(b.text for b in message.content if b.type == "text"))
        if turn == 9:
            print("Stopping here; check the statement by hand.")
            break
    return 0


if __name__ == "__main__":
    sys.exit(main())
