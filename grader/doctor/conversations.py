"""Sorts a log into conversations, however many ran at once: each request follows some reply."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic_core import to_json

from grader.checking import faults, wire
from grader.practice import Exchange
from grader.practice.exchange import Json


@dataclass(frozen=True, eq=False)
class Position:
    """Where a request stands in its conversation."""

    parent: Turn | None = None
    """The turn whose reply it follows."""
    answers: list[tuple[Json, Json]] = field(default_factory=list)
    """Each call of that reply that it answers, with the result."""
    words: str = ""
    """The text of its last message."""
    rounds: int = 0
    """How many requests in a row, up to this one, brought results and no new words."""
    depth: int = 0
    """How many requests came before it, counting those that were sent again unchanged."""
    called: Counter[str] = field(default_factory=Counter)
    """How often each tool has been called."""


@dataclass(frozen=True, eq=False)
class Turn:
    number: int
    exchange: Exchange
    position: Position

    @property
    def request(self) -> Json:
        return self.exchange.request

    @property
    def accepted(self) -> bool:
        return self.exchange.status == 200

    @property
    def calls(self) -> list[Json]:
        return wire.calls(self.exchange)

    def history(self) -> list[Turn]:
        """Its conversation, oldest first, ending with itself."""
        turns = [self]
        while parent := turns[-1].position.parent:
            turns.append(parent)
        return turns[::-1]


class Log:
    def __init__(self, exchanges: Iterable[Exchange] = ()) -> None:
        self.turns: list[Turn] = []
        self._by_call: dict[str, Turn] = {}
        self._by_history: dict[tuple[bytes, str | None], Turn] = {}
        for exchange in exchanges:
            self.add(exchange)

    @property
    def accepted(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.accepted]

    def add(self, exchange: Exchange) -> Turn:
        try:
            position = self.position_of(exchange.request)
        except (AttributeError, LookupError, TypeError):  # A refused body can have any shape.
            position = Position()
        turn = Turn(len(self.turns) + 1, exchange, position)
        self.turns.append(turn)
        if turn.accepted:
            outline, system = _outline(turn.request["messages"]), wire.system_text(turn.request)
            self._by_history[outline, system] = self._by_history[outline, None] = turn
            self._by_call |= {call["id"]: turn for call in turn.calls}
        return turn

    def position_of(self, request: Json) -> Position:
        messages, system = request["messages"], wire.system_text(request)
        words = wire.text(messages[-1])
        parent = self._parent(messages, system)
        if parent is None:
            same = self._sent_with(messages, system)
            return Position(words=words, depth=same.position.depth + 1 if same else 0)
        before, results = parent.position, wire.results(request)
        answers = [(call, results[call["id"]]) for call in parent.calls if call["id"] in results]
        goes_on = answers and words in ("", before.words)
        called = before.called + Counter(call["name"] for call in parent.calls)
        rounds = before.rounds + 1 if goes_on else 0
        return Position(parent, answers, words, rounds, before.depth + 1, called)

    def _parent(self, messages: list[Json], system: str) -> Turn | None:
        for message in reversed(messages):
            for block in wire.blocks(message):
                if turn := self._by_call.get(block.get("tool_use_id") or block.get("id", "")):
                    return turn
            if message["role"] == "assistant":
                break
        # A reply in words has no id, so look for the request that this one extends.
        shorter = (messages[:-added] for added in (2, 1, 3) if added < len(messages))
        return next(filter(None, (self._sent_with(m, system) for m in shorter)), None)

    def _sent_with(self, messages: list[Json], system: str) -> Turn | None:
        """Conversations that run at once may differ only in their prompts."""
        outline = _outline(messages)
        return self._by_history.get((outline, system)) or self._by_history.get((outline, None))


def _outline(messages: list[Json]) -> bytes:
    ends = [list(map(faults.essence, wire.blocks(messages[at]))) for at in (0, -1)]
    return to_json([len(messages), ends], fallback=repr)
