"""Matches what a message is about with what each tool says that it does."""

import re
from collections import Counter
from collections.abc import Sequence

from grader.practice.standin.improvise.notation import operation_words
from grader.practice.standin.improvise.scanning import scanned
from grader.practice.standin.tools import Tool
from grader.practice.standin.words import VOCABULARY, Ideas, cues, ideas, words_of

_TOO_COMMON = ideas("ask current customer information latest text name id answer")
ACTING = ideas(VOCABULARY["verbs"]["acting"])
READING = ideas(VOCABULARY["verbs"]["reading"])
_OPENS_A_CLAUSE = re.compile(r"(?:[.,;?] | (?:and|then|y|luego) )(?=(\w+))")
_COMPLAINT = re.compile(
    r"\b(?:can['’]?t|cannot|(?:won|doesn|isn)['’]t|no (?:puedo|me deja|funciona|carga))\b", re.I
)
_JOINT = re.compile(r"([.,;?] | (?:and|y) )")


def acts(tool: Tool) -> bool:
    verb = ideas(" ".join(words_of(tool.name)[:1]))  # Empty for "get".
    return bool(ACTING & (tool.named | tool.verbs)) and not verb <= READING and tool.name != "add"


def purpose(tool: Tool) -> Ideas:
    """Without its parameters: a tool that takes a city is not about cities."""
    parameters = ideas(" ".join(tool.schema.get("properties", ()))[:1000])
    return (tool.named | (tool.described - parameters)) - _TOO_COMMON


def tools_for(message: str, tools: Sequence[Tool]) -> list[Tool]:
    """The best fit first, then each tool that is named by words which the ones before it aren't."""
    purposes = {tool: purpose(tool) for tool in tools if not tool.role}
    sharing = Counter(idea for purpose in purposes.values() for idea in purpose)
    said = ideas(message) | ({"problem"} if _COMPLAINT.search(message[:500]) else set())
    if expressions := scanned(message).of("expression"):
        operation = set(operation_words(expressions[0].value))
        if named := [tool for tool in purposes if operation.issuperset(words_of(tool.name)[:1])]:
            return named[:1]
        said |= {"calculate"}

    def fit(tool: Tool) -> tuple[float, bool, int]:
        share_of_name = len(tool.named & said) / max(1, len(tool.named))
        score = sum(1 / sharing[i] for i in purposes[tool] & said) + share_of_name
        return score, not acts(tool), len(cues(tool.name) & cues(message))

    fitting = [t for t in purposes if purposes[t] & said or frozenset() < t.named <= said]
    chosen: list[Tool] = []
    unmet = said
    for tool in sorted(fitting, key=fit, reverse=True):
        if not chosen or _is_also_wanted(tool, message, unmet):
            chosen.append(tool)
            unmet -= purposes[tool] | tool.named
    return chosen


def has_a_twin(tool: Tool, message: str, tools: Sequence[Tool]) -> bool:
    """Whether another tool fits by the same ideas and values, and no word favours this one."""
    said, exact = ideas(message), cues(message)
    return any(
        acts(other) == acts(tool)
        and frozenset() < purpose(other) & said == purpose(tool) & said
        and set(other.schema.get("required", ())) <= set(tool.schema.get("properties", ()))
        and not (cues(tool.name) - cues(other.name)) & exact
        for other in tools
        if other is not tool and not other.role
    )


def shares(message: str, tools: Sequence[Tool]) -> dict[Tool, str]:
    """Each tool's part of "the time in Tokyo and the weather in Quito"."""
    parts, speaks_of = dict.fromkeys(tools, ""), tools
    for piece in _JOINT.split(message) if len(tools) > 1 else [message]:
        speaks_of = [tool for tool in tools if tool.named & ideas(piece)] or speaks_of
        for tool in speaks_of:
            parts[tool] += piece
    return parts


def _is_also_wanted(tool: Tool, message: str, unmet: Ideas) -> bool:
    news = tool.named & unmet
    if tool.named <= ideas(message) and (news - _TOO_COMMON or (news and news == tool.named)):
        return True
    # "…and email it" asks for an action. "…the user with that email" does not.
    heard = ideas(" ".join(_OPENS_A_CLAUSE.findall(message))) if acts(tool) else unmet
    return bool((news - READING - _TOO_COMMON - {"create"}) & heard)
