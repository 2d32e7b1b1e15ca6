"""The values of one message, as the fields of one schema take them."""

import re
from functools import lru_cache

from grader.practice.standin.looks import MOST_OF_A_KIND, Mention, mentions_in
from grader.practice.standin.words import Ideas, ideas, is_filler

MOST_QUOTED = 200
_LABEL = re.compile(r"""(?<!\w)([^\W\d][\w ]{0,30}?)["']? ?$""")
_LABELLED = re.compile(r"""(?:[:=] |(?<="):)(?=["']?([^\n;"}\[{]{1,200}))""")
_SEPARATOR = re.compile(r",? (?:and|y) |, ")
_SENTENCE_END = re.compile(r"(?<=\w{3})\. ")
_CONTENT = re.compile(r": |\b(?:saying(?: that)?|that says|diciendo(?: que)?|que diga) ")
_BEFORE_AN_OBJECT = (" for ", " about ", " with ", " para ", " sobre ", " con ")
_WORD_OR_MARK = re.compile(r"\w+|[^\w ]")


class Mentions:
    """Hands each value out once, in the order of the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.taken: list[Mention] = []

    def unused(self, *kinds: str) -> list[Mention]:
        found = mentions_in(self.text) if kinds else {}
        every = [mention for kind in kinds for mention in found.get(kind, ())]
        for taken in self.taken:
            every = [mention for mention in every if not _uses_up(taken, mention)]
        return every

    def labelled(self, topic: Ideas, *, whole_list: bool) -> list[Mention]:
        """As in `Priority: high` or `Tags: red, new and sold`, and in JSON."""
        found = []
        for label in _labelled(self.text) if topic else ():
            if topic <= ideas(label.near):
                parts = _SEPARATOR.split(label.value) if whole_list else label.value.split(", ")[:1]
                found += [label._replace(value=part.strip(" .,'")) for part in parts]
        return [mention for mention in found if mention.value and mention not in self.taken]

    def content(self, instruction: Ideas) -> Mention:
        """The message without the order that introduces it, as in "Search the docs for"."""
        opening = self.text[:MOST_QUOTED]
        words = (w for w in re.finditer(r"\S+", opening) if not ideas(w[0]) <= instruction)
        start = 0 if "?" in opening else next((word.start() for word in words), 0)
        if introduction := _CONTENT.search(opening):
            start = introduction.end()
        return Mention("text", self.text[start : start + MOST_QUOTED].strip())

    def leftovers(self, instruction: Ideas) -> list[Mention]:
        """The runs of words that nothing else accounts for, as "kitchen" for a light switch."""
        spans = [m for found in mentions_in(self.text).values() for m in found]
        runs: list[Mention] = []
        for word in _WORD_OR_MARK.finditer(self.text, 0, MOST_QUOTED * 2):
            start, end = word.span()
            says_nothing = start == 0 or is_filler(word[0]) or ideas(word[0]) <= instruction
            if says_nothing or any(m.start <= start < m.end for m in spans):
                continue
            if runs and runs[-1].end == start - 1:
                start = runs.pop().start
            runs.append(Mention("words", self.text[start:end], "", start, end))
        runs.sort(key=lambda run: not self.text.endswith(_BEFORE_AN_OBJECT, 0, run.start))
        return [run for run in runs if run not in self.taken]


def _uses_up(taken: Mention, other: Mention) -> bool:
    is_part_of_name = other.kind == "name" and taken.end == other.end
    return taken == other or is_part_of_name or (taken.kind, taken.value) == ("member", other.value)


@lru_cache(maxsize=128)
def _labelled(text: str) -> list[Mention]:
    return [
        Mention("label", _SENTENCE_END.split(value[1])[0], label[1], value.start())
        for value in list(_LABELLED.finditer(text))[:MOST_OF_A_KIND]
        if (label := _LABEL.search(text, max(0, value.start() - 34), value.start()))
    ]
