"""Matches what a message is about with what each tool says that it does."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from grader.practice.exchange import Json
from grader.practice.standin.conversation import Task, clipped
from grader.practice.standin.mentions import mentions_in
from grader.practice.standin.words import Ideas, affirmed, ideas

# Ways of talking through a tool: the ideas that mark one in its name, and in its description.
_ROLES = {
    "ask": ({"ask", "clarify"}, {"clarify"}),
    "finish": ({"finish", "answer"}, {"finish"}),
    "decline": ({"decline", "unknown"}, {"decline"}),
}
_TOO_COMMON = ideas("ask current customer information text name id answer")
_CONDITION = re.compile(r"\b(?:if|when|whenever|only|for|si|cuando|solo)\b", re.IGNORECASE)
_SOME_TOOL = re.compile(r"\b(?:always|must|siempre|debes)\b.{0,40}\b(?:tool|herramienta)", re.I)
_ORDER = r"(?i)\b(?:use|using|call|calling|with|usa|usando|llama|llamar|con)\b[^.\n]{0,30}\b"


class Tool:
    def __init__(self, declared: Json) -> None:
        self.name: str = declared["name"]
        self.schema: Json = declared["input_schema"]
        self._named = ideas(self.name)
        self._described = ideas(affirmed(clipped(declared.get("description", ""))))
        self.ideas = self._named | self._described

    @property
    def role(self) -> str:
        roles = _ROLES.items()
        return next((r for r, (n, d) in roles if n & self._named or d & self._described), "")

    @property
    def purpose(self) -> Ideas:
        """Without its parameters: a tool that takes a city is not about cities."""
        parameters = ideas(" ".join(self.schema.get("properties", ()))[:1000])
        return (self._named | (self._described - parameters)) - _TOO_COMMON


def tool_for(about: str, tools: Sequence[Tool], *, loosely: bool = False) -> Tool | None:
    """The tool that mentions every word of `about`; `loosely`, the one that mentions most."""
    groups = _groups(about)
    wanted = frozenset().union(*groups)

    def fit(tool: Tool) -> tuple[int, int]:
        return sum(bool(group & tool.ideas) for group in groups), len(wanted & tool.ideas)

    best = max(tools, key=fit, default=None)
    return best if best and fit(best)[0] >= (1 if loosely else max(1, len(groups))) else None


def tools_for(message: str, tools: Sequence[Tool]) -> list[Tool]:
    """The best fit first, then each tool that fits words which the ones before it don't."""
    said = ideas(message) | ({"calculate"} if mentions_in(message)["expression"] else set())
    purposes = {tool: tool.purpose for tool in tools if not tool.role}
    sharing = Counter(idea for purpose in purposes.values() for idea in purpose)
    chosen: list[Tool] = []
    while purposes:
        best = max(purposes, key=lambda tool: sum(1 / sharing[i] for i in purposes[tool] & said))
        matched = purposes.pop(best) & said
        if not (matched & ideas(best.name) if chosen else matched):
            break
        chosen.append(best)
        said -= matched
    return chosen


def asked_for(task: Task, tools: Sequence[Tool]) -> list[Tool]:
    """The tools that the user names, or that the system prompt names without a condition."""
    instructions = f"{affirmed(task.words)}\n{_unconditional(task.system)}"
    return [
        tool
        for tool in tools
        if tool.name in instructions
        and re.search(rf"{'' if '_' in tool.name else _ORDER}\b{tool.name}\b", instructions)
    ]


def some_tool_demanded(task: Task) -> bool:
    return bool(_SOME_TOOL.search(f"{affirmed(task.words)}\n{_unconditional(task.system)}"))


@lru_cache(maxsize=64)
def _unconditional(system: str) -> str:
    sentences = re.split(r"(?<=[.!?])\s|\n", affirmed(system))
    return "\n".join(sentence for sentence in sentences if not _CONDITION.search(sentence))


@lru_cache(maxsize=256)
def _groups(about: str) -> tuple[Ideas, ...]:
    return tuple(ideas(words) for words in about.split())
