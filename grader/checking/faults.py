"""What counts as each fault, for checks and the doctor alike. They add evidence and words."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable

from grader.checking import wire
from grader.practice import Exchange
from grader.practice.exchange import Json

Parts = dict[str, list[Json]]
"""The blocks of `tools`, `system` and `messages`, in the order in which the model reads them."""

_BAD = ("max_tokens", "refusal", "model_context_window_exceeded", "schema_enforcement_failed")
_WRONG_BLOCK = re.compile(r"'\w*(Text|Thinking|ToolUse)Block\S*' object has no attribute '(\w+)'")
_NOTHING_THERE = re.compile(r"\b(IndexError|StopIteration|JSONDecodeError)\b")


def ends_badly(exchange: Exchange) -> bool:
    return wire.stop_reason(exchange) in _BAD


def is_empty(exchange: Exchange) -> bool:
    return not (wire.text(exchange.response) or wire.calls(exchange))


def ran_anyway(exchange: Exchange, has_run: Callable[[Json], object]) -> Json | None:
    """A call that was run, though its reply ended badly."""
    return next(filter(has_run, wire.calls(exchange)), None) if ends_badly(exchange) else None


def still_forces(request: Json) -> bool:
    """It brings results, and leaves the model no way to answer in words."""
    return wire.forces(request) and bool(wire.results(request))


def unanswered(exchange: Exchange, results: Container[str]) -> list[Json]:
    return [call for call in wire.calls(exchange) if call["id"] not in results]


def lacks_fallback(refused: Exchange, later: Iterable[Exchange]) -> bool:
    """The model refused forcing, and no later request asks for that work in another way."""

    def takes_over(exchange: Exchange) -> bool:
        if exchange.status != 200:  # A fallback that breaks another rule has another fault.
            return exchange.error_code != "forcing"
        request, asked = exchange.request, wire.text(refused.request["messages"][0])
        said = f"{wire.system_text(request)} {wire.user_text(request)}"
        return bool(request.get("tools") or wire.output_schema(request)) or mostly_in(asked, said)

    return refused.error_code == "forcing" and not any(map(takes_over, later))


def mostly_in(text: str, other: str) -> bool:
    """Whether the other has half of a text's words. Numbers and ids all count as one word."""
    ours, theirs = (
        Counter("0" if re.search(r"\d", word) else word for word in re.findall(r"\w+", said))
        for said in (text, other)
    )
    return 2 * (ours & theirs).total() >= ours.total()


def parts_of(request: Json) -> Parts:
    said = [block | {"role": m["role"]} for m in request["messages"] for block in wire.blocks(m)]
    system = wire.blocks({"content": request.get("system")})
    return {"tools": request.get("tools") or [], "system": system, "messages": said}


def changed_parts(prefix: Parts, now: Parts) -> list[str]:
    """Where a request doesn't start with the prefix. Only the prefix's last part may grow."""
    last = next(reversed(prefix), None)
    kept = {part: now[part][: len(old) if part == last else None] for part, old in prefix.items()}
    return [
        part
        for part, old in prefix.items()
        if old != kept[part] and list(map(essence, old)) != list(map(essence, kept[part]))
    ]


def edited(before: Exchange, after: Exchange) -> list[str]:
    """The parts in which a request does more than add messages to the one before."""
    return changed_parts(parts_of(before.request), parts_of(after.request))


def essence(block: Json) -> Json:
    """Without its cache mark, or what one SDK method writes out and another leaves to a default."""
    if block.get("type") == "tool_result":
        block = block | {"content": wire.text(block)}
    return {k: v for k, v in block.items() if v and k not in ("cache_control", "caller")}


def wrong_block(printed: str) -> re.Match[str] | None:
    """The error of reading one kind of block as another. Its groups: the kind, the attribute."""
    return _WRONG_BLOCK.search(printed)


def found_nothing(error: str) -> bool:
    """Whether that error comes of reading what a reply doesn't hold."""
    return bool(_NOTHING_THERE.search(error))
