"""A claim, and the ways in which its probe can end."""

from collections.abc import Callable
from dataclasses import dataclass

from anthropic import Anthropic
from anthropic.types import Message

from grader.language import say

Probe = Callable[[Anthropic], None]


@dataclass(frozen=True)
class Claim:
    topic: str
    name: str
    probe: Probe

    @property
    def sentence(self) -> str:
        return say(f"claims.{self.topic}.{self.name}")


def claim(probe: Probe) -> Claim:
    return Claim(probe.__module__.rpartition(".")[2], probe.__name__.replace("_", "-"), probe)


class Contradicted(Exception):
    """The API did otherwise. The text is what was seen: data, in no language."""


class Inconclusive(Exception):
    """The model was free not to do what the probe needed, and did not."""


def expect(holds: object, seen: object) -> None:
    if not holds:
        raise Contradicted(described(seen))


def described(seen: object) -> str:
    if not isinstance(seen, Message):
        return str(seen)
    blocks = (f"{b.name}({b.input})" if b.type == "tool_use" else b.type for b in seen.content)
    return f"stop_reason={seen.stop_reason} content=[{', '.join(blocks)}]"
