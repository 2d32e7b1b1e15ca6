"""Finds a prefix that was marked for the cache, and then changed."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from grader.checking import faults, wire
from grader.checking.faults import Parts
from grader.doctor.conversations import Log, Turn
from grader.doctor.finding import Finding, found
from grader.practice.exchange import Json

ALIKE = 0.7
"""The share of five-word runs that two prefixes have in common, if one is an edit of the other."""


def lost_in_conversations(log: Log) -> Iterator[Finding]:
    edited: set[Turn] = set()
    for turn in log.accepted:
        parent = turn.position.parent
        if not parent or parent.request["model"] != turn.request["model"]:
            continue
        part = _changed_part(_marked_prefix(parent.request), turn)
        if part == "messages":
            edited.add(turn)  # Once is how a long history is compacted. Every time is a fault.
        if part and (part != "messages" or parent in edited) and not _hands_over(parent, turn):
            yield _lost(parent, turn, part)


def never_reused(log: Log) -> Iterator[Finding]:
    """Two conversations in a row mark nearly the same opening, and no request repeats the first."""
    marked = [(turn, prefix) for turn in log.accepted if (prefix := opening(turn.request))]
    uses = Counter(_as_text(prefix) for _, prefix in marked)
    latest: dict[object, tuple[Turn, Parts]] = {}
    for turn, prefix in marked:
        kind = turn.request["model"], frozenset(wire.tool_names(turn.request))
        earlier, before = latest.get(kind, (turn, prefix))
        latest[kind] = turn, prefix
        part = uses[_as_text(before)] == 1 and _changed_part(before, turn)
        if part and _are_alike(before, prefix):
            yield _lost(earlier, turn, part)


def _lost(earlier: Turn, turn: Turn, part: str) -> Finding:
    usage = earlier.exchange.response["usage"]
    cached = bool(usage["cache_creation_input_tokens"] or usage["cache_read_input_tokens"])
    return found("cache-lost", "changed", turn, [earlier, turn], part=part, cached=cached)


def _hands_over(parent: Turn, turn: Turn) -> bool:
    """Another agent, with a prompt of its own, takes the conversation."""
    old, new = (wire.system_text(each.request) for each in (parent, turn))
    return not (faults.mostly_in(old, new) or faults.mostly_in(new, old))


def _parts(request: Json) -> Parts:
    """Without thinking, which some models drop from earlier turns by themselves."""
    parts = faults.parts_of(request)
    return parts | {"messages": [b for b in parts["messages"] if "thinking" not in b["type"]]}


def _marked_prefix(request: Json) -> Parts:
    parts = _parts(request)
    return parts if request.get("cache_control") else _up_to_mark(parts, -1)


def opening(request: Json) -> Parts:
    """The tools and system prompt as far as the first mark: all that conversations must share."""
    parts = {part: blocks for part, blocks in _marked_prefix(request).items() if part != "messages"}
    return (_up_to_mark(parts, 0) or parts) if any(parts.values()) else {}


def _up_to_mark(parts: Parts, which: int) -> Parts:
    marks = [(p, at) for p in parts for at, b in enumerate(parts[p]) if b.get("cache_control")]
    if not marks:
        return {}
    last, at = marks[which]
    return {p: parts[p] for p in takewhile(last.__ne__, parts)} | {last: parts[last][: at + 1]}


def _changed_part(prefix: Parts, turn: Turn) -> str | None:
    return next(iter(prefix and faults.changed_parts(prefix, _parts(turn.request))), None)


def _as_text(prefix: Parts) -> str:
    return json.dumps([list(map(faults.essence, part)) for part in prefix.values()], sort_keys=True)


def _are_alike(first: Parts, second: Parts) -> bool:
    texts = (re.findall(r"\w+", _as_text(prefix)) for prefix in (first, second))
    one, other = (Counter(tuple(words[at : at + 5]) for at in range(len(words))) for words in texts)
    return (one & other).total() >= ALIKE * max(one.total(), other.total())
