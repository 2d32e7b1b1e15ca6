"""Values that can be told by their look in a text nobody prepared: emails, ids, names, numbers."""

import re
from collections import defaultdict
from functools import lru_cache

from grader.practice.standin.words import Ideas, ideas, is_filler

_NUMBER = r"\d{1,15}(?:,\d{3})*(?:\.\d{1,15})?"
_NAME = r"[A-ZÀ-Ý][^\W\d_]+(?: (?:(?:de|del|la|of) )?[A-ZÀ-Ý][^\W\d_]+)*"
# Where two could match, the earlier one wins.
_KINDS = {
    "url": r"https?://[^\s<>\"]*[\w/]",
    "email": r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "date": r"\d{4}-\d\d-\d\d",
    "time": r"\d\d?:\d\d",
    "phone": r"\+\d[\d ()-]{6,20}\d|\(?\d{3}\)?[ -]\d{3}-\d{4}|\d{3}-\d{4}",
    "id": r"[A-Za-z]{1,12}[-_]?\d[\w-]{0,40}|(?<=#)\d+",
    "number": rf"-?{_NUMBER}",
    "name": _NAME,
}
_MENTION = re.compile("|".join(f"(?<!\\w)(?P<{kind}>{form})" for kind, form in _KINDS.items()))
_OPERAND = rf"\({{0,3}}{_NUMBER}\){{0,3}}"
_OTHER_KINDS = {
    "quote": re.compile(r"""(?<!\w)["“«'`]([^"”»`\n]{1,200}?)["”»'`](?!\w)"""),
    "expression": re.compile(rf"(?<![\w-])({_OPERAND}(?:(?: ?[+*/×x^] ?| - ){_OPERAND})+)"),
}
_LOWERCASE_PLACE = re.compile(r"\b(?:in|en) ([^\W\d_]{3,30})\b")
_LABELLED = re.compile(r"(?<!\w)([^\W\d][\w ]{0,30}?) ?[:=] ([^\n,;]{1,200})")
_BEFORE_A_PLACE = re.compile(r"\b(?:in|at|from|to|near|en|desde|hacia|a) $")
_BEFORE_A_SENTENCE = re.compile(r"(?:^|[.!?\n¿¡]) ?$")


@lru_cache(maxsize=128)
def mentions_in(text: str) -> dict[str, list[str]]:
    found = defaultdict(list, {kind: form.findall(text) for kind, form in _OTHER_KINDS.items()})
    for match in _MENTION.finditer(text):
        kind, value, before = str(match.lastgroup), match[0], text[: match.start()][-8:]
        if kind == "name":
            first, _, rest = value.partition(" ")
            # A capital that opens a sentence proves nothing, unless a surname follows.
            if _BEFORE_A_SENTENCE.search(before) and (is_filler(first) or rest.count(" ") != 0):
                value = rest
            elif _BEFORE_A_SENTENCE.search(before) and not rest:
                value = ""
            follows_a_place = found["place"] and re.search(r"(?:,| and| y) $", before)
            kind = "place" if _BEFORE_A_PLACE.search(before) or follows_a_place else kind
        if value and value not in found[kind][-50:]:
            found[kind].append(value.replace(",", "") if kind == "number" else value)
    if not (found["place"] or found["name"]):
        found["place"] = [word for word in _LOWERCASE_PLACE.findall(text) if not is_filler(word)]
    return dict(found)


class Mentions:
    """Hands each value out once, in the order of the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.taken: list[tuple[str, str]] = []

    def unused(self, *kinds: str) -> list[tuple[str, str]]:
        found = mentions_in(self.text)
        pairs = ((kind, value) for kind in kinds for value in found.get(kind, ())[:50])
        return [pair for pair in pairs if pair not in self.taken]

    def labelled(self, topic: Ideas) -> list[tuple[str, str]]:
        """As in `Priority: high`."""
        pairs = _labelled(self.text)
        return [("label", value) for label, value in pairs if topic and topic <= label]

    def counted(self, topic: Ideas) -> list[tuple[str, str]]:
        """A number beside one of the topic's words, as in `3 nights`."""
        return [
            (kind, value)
            for kind, value in self.unused("number")
            if (near := re.search(rf"(\w{{1,30}} )?\b{re.escape(value)}\b( \w+)?", self.text))
            and topic & ideas(near[0])
        ]


@lru_cache(maxsize=128)
def _labelled(text: str) -> list[tuple[Ideas, str]]:
    return [(ideas(label), value.strip(" .")) for label, value in _LABELLED.findall(text)]
