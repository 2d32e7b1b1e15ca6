"""Matches what a message is about with what each tool says that it does."""

import re
from collections import Counter
from collections.abc import Sequence

from grader.practice.exchange import Json
from grader.practice.memo import memoised
from grader.practice.standin.conversation import Goal, clipped
from grader.practice.standin.notation import operation_words
from grader.practice.standin.scanning import scanned
from grader.practice.standin.words import VOCABULARY, Ideas, affirmed, ideas, words_of

# Ways of talking through a tool: the ideas that mark one in its name, and in its description.
_ROLES = {
    "ask": ({"ask", "clarify"}, {"clarify"}),
    "finish": ({"finish", "answer"}, {"finish"}),
    "decline": ({"decline", "unknown"}, {"decline"}),
}
_TOO_COMMON = ideas("ask current customer information text name id answer")
_ACTING = ideas(VOCABULARY["verbs"]["acting"])
_READING = ideas(VOCABULARY["verbs"]["reading"])
_OPENS_A_CLAUSE = re.compile(r"(?:[.,;?] | (?:and|then|y|luego) )(?=(\w+))")
_COMPLAINT = re.compile(
    r"\b(?:can['’]?t|cannot|(?:won|doesn|isn)['’]t|no (?:puedo|me deja|funciona|carga))\b", re.I
)
_CONDITION = re.compile(r"\b(?:if|when|whenever|only|for|si|cuando|solo)\b", re.IGNORECASE)
_SOME_TOOL = re.compile(r"\b(?:always|must|siempre|debes)\b.{0,40}\b(?:tool|herramienta)", re.I)
_ORDER = r"(?i)\b(?:use|using|call|calling|with|usa|usando|llama|llamar|con)\b[^.\n]{0,30}\b"


class Tool:
    def __init__(self, declared: Json) -> None:
        self.name: str = declared["name"]
        self.schema: Json = declared["input_schema"]
        self.named = ideas(self.name)
        self._described = ideas(affirmed(clipped(declared.get("description", ""))))
        self.ideas = self.named | self._described

    @property
    def acts(self) -> bool:
        verb = ideas(" ".join(words_of(self.name)[:1]))  # Empty for "get".
        return bool(_ACTING & self.named) and not verb <= _READING

    @property
    def role(self) -> str:
        roles = _ROLES.items()
        return next((r for r, (n, d) in roles if n & self.named or d & self._described), "")

    @property
    def purpose(self) -> Ideas:
        """Without its parameters: a tool that takes a city is not about cities."""
        parameters = ideas(" ".join(self.schema.get("properties", ()))[:1000])
        return (self.named | (self._described - parameters)) - _TOO_COMMON


def tool_for(about: str, tools: Sequence[Tool], *, loosely: bool = False) -> Tool | None:
    """The tool that mentions every word of `about`; `loosely`, the one that mentions most."""
    groups = _groups(about)
    wanted = frozenset().union(*groups)

    def fit(tool: Tool) -> tuple[int, int]:
        return sum(bool(group & tool.ideas) for group in groups), len(wanted & tool.ideas)

    best = max(tools, key=fit, default=None)
    return best if best and fit(best)[0] >= (1 if loosely else max(1, len(groups))) else None


def tools_for(message: str, tools: Sequence[Tool]) -> list[Tool]:
    """The best fit first, then each tool that is named by words which the ones before it aren't."""
    if not message:
        return []
    purposes = {tool: tool.purpose for tool in tools if not tool.role}
    sharing = Counter(idea for purpose in purposes.values() for idea in purpose)
    said = ideas(message) | ({"problem"} if _COMPLAINT.search(message[:500]) else set())
    if expressions := scanned(message).of("expression"):
        operation = set(operation_words(expressions[0].value))
        if named := [tool for tool in purposes if operation.issuperset(words_of(tool.name)[:1])]:
            return named[:1]
        said |= {"calculate"}

    def fit(tool: Tool) -> tuple[float, bool]:
        share_of_name = len(tool.named & said) / max(1, len(tool.named))
        return sum(1 / sharing[i] for i in purposes[tool] & said) + share_of_name, not tool.acts

    fitting = [t for t in purposes if purposes[t] & said or frozenset() < t.named <= said]
    chosen: list[Tool] = []
    unmet = said
    for tool in sorted(fitting, key=fit, reverse=True):
        if not chosen or _is_also_wanted(tool, message, unmet):
            chosen.append(tool)
            unmet -= purposes[tool] | tool.named
    return chosen


def last_resort(message: str, tools: Sequence[Tool]) -> list[Tool]:
    """For a question: the tool about customers if it names one, else a web or docs search."""
    said = ideas(message)
    if "?" not in message or not said or "greeting" in said:
        return []
    readers = [tool for tool in tools if not (tool.acts or tool.role)]
    about_people = [tool for tool in readers if "customer" in tool.named & said]
    return (about_people or [t for t in readers if {"search", "knowledge"} <= t.ideas])[:1]


def _is_also_wanted(tool: Tool, message: str, unmet: Ideas) -> bool:
    news = tool.named & unmet
    if tool.named <= ideas(message) and (news - _TOO_COMMON or (news and news == tool.named)):
        return True
    # "…and email it" asks for an action. "…the user with that email" does not.
    heard = ideas(" ".join(_OPENS_A_CLAUSE.findall(message))) if tool.acts else unmet
    return bool((news - _READING - _TOO_COMMON - {"create"}) & heard)


def supplier_of(field: str, tools: Sequence[Tool]) -> Tool | None:
    topic = ideas(field) - {"id"}
    return next((t for t in tools if topic & t.named and not (t.acts or t.role)), None)


def asked_for(goal: Goal, tools: Sequence[Tool]) -> list[Tool]:
    """The tools that the user names, or that the system prompt names without a condition."""
    instructions = f"{affirmed(goal.words)}\n{_unconditional(goal.system)}"
    return [
        tool
        for tool in tools
        if tool.name in instructions
        and re.search(rf"{'' if '_' in tool.name else _ORDER}\b{tool.name}\b", instructions)
    ]


def some_tool_demanded(goal: Goal) -> bool:
    return bool(_SOME_TOOL.search(f"{affirmed(goal.words)}\n{_unconditional(goal.system)}"))


@memoised
def _unconditional(system: str) -> str:
    sentences = re.split(r"(?<=[.!?])\s|\n", affirmed(system))
    return "\n".join(sentence for sentence in sentences if not _CONDITION.search(sentence))


@memoised
def _groups(about: str) -> tuple[Ideas, ...]:
    return tuple(ideas(words) for words in about.split())
