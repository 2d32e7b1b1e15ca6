"""What every exercise has. Its words are in the catalogue, under its id."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from grader.language import Message, entry


@dataclass(frozen=True, kw_only=True)
class Exercise:
    kind: ClassVar[str]
    id: str
    """`<topic>-<name>`. The topic names the exercise's module and its catalogue."""
    minutes: int
    difficulty: Literal[1, 2, 3]
    points: int

    def key(self, name: str) -> str:
        """In this exercise's table, unless the topic's table `shared` has it."""
        topic = self.id.partition("-")[0]
        shared = name in (entry(f"{topic}.shared") or ())
        return f"{topic}.{'shared' if shared else self.id}.{name}"

    def message(self, name: str, /, **values: Any) -> Message:
        return Message(self.key(name), values)

    @property
    def hints(self) -> list[Message]:
        return [self.message(f"hints.{n}") for n in range(len(entry(self.key("hints"))))]
