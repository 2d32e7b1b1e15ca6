"""Whether a message clearly asks for a call that fits its words. In doubt, it doesn't."""

import re
from collections.abc import Sequence

from grader.practice.standin.conversation import Goal
from grader.practice.standin.improvise.routing import ACTING, READING, acts, tools_for
from grader.practice.standin.improvise.scanning import scanned
from grader.practice.standin.plan import PlannedCall
from grader.practice.standin.tools import Tool
from grader.practice.standin.words import VOCABULARY, ideas


def _phrases(name: str) -> str:
    return rf"(?:{VOCABULARY['requests'][name]})\b"


_DENIED = re.compile(
    rf"\b{_phrases('denial')}(?!,| {_phrases('no-ban')})"
    rf"(.*?)(?=[.;:!?]\s|, ¿|$|\b{_phrases('turn')})",
    re.I | re.M,
)
_LEAD_IN = re.compile(rf"(?:\W*+{_phrases('lead-in')})*+\W*+(\w*)", re.I)
_STATEMENT, _ABOUT = (re.compile(rf"\W*+{_phrases(n)}", re.I) for n in ("statement", "about"))
_WISH, _CONDITION = (re.compile(rf"\b{_phrases(n)}", re.I) for n in ("wish", "condition"))
_DEED, _MEANS = (re.compile(rf"\b{_phrases(n)}", re.I) for n in ("deed", "means"))
_NAMES_A_TOOL = re.compile(rf"(?:^\W*+|\b{_phrases('use')}.{{0,30}}\b)[^\W_]++_", re.I)
_NUMERIC = re.compile("'(?:integer|number)'")
_SENTENCE_END = re.compile(r"(?<=[.;!?])\s+|\n")
_CLAUSE_END = re.compile(rf"[,:] | (?:and|y|{_phrases('turn')}) ")


def ruled_out(goal: Goal, tools: Sequence[Tool]) -> set[Tool]:
    """A denial rules out the tool that fits it, and a retraction every tool that acts."""
    refused: set[Tool] = set()
    for denial in _DENIED.finditer(goal.words):
        denied, before = denial[1], goal.words[: denial.start()].rstrip()
        meant = ideas(denied) - ideas(VOCABULARY["requests"]["retraction"])
        fitting = tools_for(denied, tools)
        retracts = not meant or (before.endswith((".", "?", "!")) and not fitting)
        refused.update(fitting, (t for t in tools if acts(t) and (t.verbs & meant or retracts)))
    mentions = [*_DENIED.findall(f"{goal.words}\n{goal.system}")]
    sentences = _SENTENCE_END.split(goal.words)
    mentions += (s for s in sentences if "_" in s and not _says_what_to_use(s))
    named = set(re.findall(r"[\w-]+", " ".join(mentions)))
    return refused | {tool for tool in tools if "_" in tool.name and tool.name in named}


def is_asked_for(step: PlannedCall, message: str) -> bool:
    tool, taken = step.tool, step.filled.reader.taken
    affirmed = _DENIED.sub(". ", message)
    values = [value for value in step.filled.value.values() if isinstance(value, str)]
    values = [v for v in values if all(m.kind != "text" for m in taken if m.value == v)]
    is_denied = any(value in message and value not in affirmed for value in values)
    if is_denied or any(frozenset() < ideas(value) <= tool.named for value in values):
        return False
    requests = _requests(affirmed)
    asked = scanned(" ".join(requests))
    if asked.of("day") and not asked.of("date") and any(m.kind == "date" for m in taken):
        return False  # "Today is March 8. What's on tomorrow?"
    if acts(tool):
        return not _CONDITION.search(affirmed) and any(_orders(tool, each) for each in requests)
    # A supposition, or a wish to do something else, asks for no look-up.
    requests = [s for s in requests if not _CONDITION.match(s.lstrip("¿"))]
    requests = [s for s in requests if "?" in s or not _DEED.search(s) or tool.verbs & ideas(s)]
    requests = [s for s in requests if not _opens_with_a_deed(s) or tool.verbs & ideas(s)]
    said = ideas(" ".join(requests))
    if all(mention.kind in ("text", "flag") for mention in taken) and not step.missing:
        is_named = not taken and tool.named - READING <= said  # A topic alone makes no query.
        return bool(said) and (is_named or bool(tool.verbs & said))
    return bool(tools_for(" ".join(requests), [tool]))


def _says_what_to_use(sentence: str) -> bool:
    """Any other sentence that names a tool only talks about it."""
    if _ABOUT.match(sentence) or not _requests(sentence):
        return False
    return bool((_MEANS if "?" in sentence else _NAMES_A_TOOL).search(sentence))


def leaves_a_number(steps: Sequence[PlannedCall], message: str, tools: Sequence[Tool]) -> bool:
    """A number that these calls ignore, though a tool takes numbers, shows a misreading."""
    taken = {str(m.value) for step in steps for m in step.filled.reader.taken if m.kind == "number"}
    texts = " ".join(str(v) for step in steps for v in step.filled.value.values())
    numbers = {str(m.value) for m in scanned(" ".join(_requests(message))).of("number")} - taken
    is_left = any(number not in texts for number in numbers)
    return is_left and any(_NUMERIC.search(str(tool.schema)) for tool in tools)


def _requests(message: str) -> list[str]:
    return [
        sentence
        for sentence in _SENTENCE_END.split(message)
        if "?" in sentence or _WISH.search(sentence) or not _STATEMENT.match(sentence)
    ]


def _first_word(clause: str) -> str:
    return opening[1].lower() if (opening := _LEAD_IN.match(clause)) else ""


def _opens_with_a_deed(sentence: str) -> bool:
    word = _first_word(sentence)
    return bool(ideas(word) & ACTING) and word not in ("open", "abre", "abrir")  # A file, to read.


def _orders(tool: Tool, sentence: str) -> bool:
    """Its verb opens a clause. One that sends or creates also answers to its noun: "email Bo"."""
    first_words = ideas(" ".join(map(_first_word, _CLAUSE_END.split(sentence))))
    verbs = tool.verbs | (tool.named if tool.verbs & {"send", "create"} else frozenset())
    return bool(first_words & verbs) and not _ABOUT.match(sentence)
