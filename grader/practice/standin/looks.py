"""Values that can be told by their look in a text nobody prepared: emails, ids, names, numbers."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

from grader.practice.standin import notation
from grader.practice.standin.words import VOCABULARY, any_of, is_common, is_filler

MOST_OF_A_KIND = 50


class Mention(NamedTuple):
    kind: str
    value: Any
    near: str = ""
    """The words beside it, which may say what it is."""
    start: int = 0
    end: int = 0


_CAPITALISED = r"[A-ZÀ-Ý][^\W\d_]+(?!\w|-\d)"
# Where two could match, the earlier one wins.
_KINDS = {
    "url": r"https?://[^\s<>\"]*[\w/]",
    "email": r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "date": notation.DATE,
    "day": any_of(VOCABULARY["calendar"]["days"]),
    "time": notation.TIME,
    "phone": r"\+\d[\d ()-]{6,20}\d|\(?\d{3}\)?[ -]\d{3}-\d{4}|\d{3}-\d{4}",
    "path": r"[~.]{0,2}/[^\W\d][\w./-]*\w|[^\W\d][\w/-]{1,80}\.[a-z]{2,4}\b",
    "id": r"[A-Za-z]{1,12}[-_]?\d[\w-]{0,40}|(?<=#)\d+|[#@][a-z][\w-]{0,40}"
    r"|\d{1,9}[A-Z]{1,9}\d\w{0,40}|\d{1,9}(?:\.\d{1,9}){2,3}|[a-z][a-z-]{3,40}/[a-z][\w-]{2,40}",
    "address": rf"\d{{1,5}} (?:{_CAPITALISED} ){{1,3}}(?:St|Street|Ave|Avenue|Rd|Road|Blvd)\b"
    rf"|(?:Calle|Avenida|Av\.) (?:{_CAPITALISED} ){{1,3}}\d{{1,5}}",
    "number": notation.NUMBER,
    "name": rf"{_CAPITALISED}(?: (?:(?:de|del|la|of) )?{_CAPITALISED})*",
}
_MENTION = re.compile("|".join(f"(?P<{kind}>{form})" for kind, form in _KINDS.items()))
# Most words are plain lowercase ones, which are not worth trying every form on.
_PROMISING = re.compile(rf"(?<!\w)(?:(?={notation.WORDS})|(?![a-zß-ÿ]++[ ,]))\S")
# The keys and values of JSON are no quotations.
_QUOTE = re.compile(r"""["“«'`](?<!\w.)(?<!": ")([^"”»`\n]{1,200}?)["”»'`](?![\w:])""")
_LOWERCASE_PLACE = re.compile(r" (?:in|en) ((?:[^\W\d_]{3,30}\b ?){1,3})")
_BEFORE_A_PLACE = re.compile(r"\b(?:in|at|from|to|near|en|desde|hacia|a) $")
_IN_A_LIST = re.compile(r"(?:,| and| y) $")
_BEFORE_A_SENTENCE = re.compile(r"(?:^|[.!?\n¿¡]) ?$")
_AFTER_A_SUBJECT = re.compile(r"'s | (?:is|has|was|es|tiene) | (?:and|y) [A-ZÀ-Ý]")
_WORDS_BEFORE = re.compile(r"(?:(?!and |y )\b\w+[ :=#$€£\"]+){0,3}$")
_UNIT = re.compile(r"(?:[ -][^\W\d]+){0,2}")


@lru_cache(maxsize=128)
def mentions_in(text: str) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = defaultdict(list)

    def note(mention: Mention) -> None:
        others = found[mention.kind]
        is_new = mention.kind == "number" or all(mention.value != m.value for m in others)
        if mention.value and is_new and len(others) < MOST_OF_A_KIND:
            others.append(mention)

    for quote in _QUOTE.finditer(text):
        note(Mention("quote", quote[1], _words_before(text, 0, quote.start()), *quote.span()))
    read = claimed = 0
    for word in _PROMISING.finditer(text):
        if word.start() >= read and (match := _MENTION.match(text, word.start())):
            mention = _read(match, claimed, after_a_place=bool(found["place"] or found["address"]))
            note(mention)
            read = mention.end
            if mention.kind == "number":
                claimed = read + len(_unit(text, read))
            elif mention.kind != "name":
                claimed = read
    if not (found["place"] or found["name"]):
        for place in _LOWERCASE_PLACE.finditer(text):
            words = _unit(f" {place[1]}", 0).strip()
            note(Mention("place", words, "", place.start(1), place.start(1) + len(words)))
    for name in found["name"]:
        given, _, family = name.value.partition(" ")
        note(name._replace(kind="given", value=given))
        note(name._replace(kind="surname", value=family))
    for name in found["name"] + found["place"]:
        note(name._replace(kind="capitals", value=name.value * name.value.isupper()))
    times = [time.value for time in found["time"]] or ["09:00"]
    for index, date in enumerate(found["date"] * len(times[:2])):
        moment = f"{date.value}T{times[min(index, len(times) - 1)]}:00Z"
        note(date._replace(kind="date-time", value=moment))
    for expression in notation.expressions_in(text) if found["number"][1:] else ():
        note(Mention("expression", expression))
    return dict(found)


def _read(match: re.Match[str], claimed: int, *, after_a_place: bool) -> Mention:
    """The words before `claimed` belong to an earlier value."""
    text, kind, value, (start, end) = match.string, str(match.lastgroup), match[0], match.span()
    if kind == "name":
        before = text[max(0, start - 8) : start]
        if _BEFORE_A_SENTENCE.search(before):
            value = _name_opening_a_sentence(value, text[end : end + 8])
            start = end - len(value)
        elif _BEFORE_A_PLACE.search(before) or (after_a_place and _IN_A_LIST.search(before)):
            kind = "place"
    near = _words_before(text, claimed, start) if value else ""
    if kind == "number":
        near += _unit(text, end) + " price" * near.endswith(tuple("$€£"))
    return Mention(kind, notation.normalised(kind, value), near, start, end)


def _name_opening_a_sentence(words: str, after: str) -> str:
    """A capital proves nothing there, unless a surname or a verb follows."""
    first, _, rest = words.partition(" ")
    if is_common(first) or " " in rest:
        return rest
    return words if rest or _AFTER_A_SUBJECT.match(after) else ""


def _words_before(text: str, earliest: int, start: int) -> str:
    found = _WORDS_BEFORE.search(text, max(earliest, start - 40), start)
    return found[0] if found else ""


def _unit(text: str, start: int) -> str:
    """Up to two words that say something, as after the number in `34 years old`."""
    unit = ""
    for word in re.findall(r"[ -]\w+", found[0] if (found := _UNIT.match(text, start)) else ""):
        if is_filler(word) or word.strip() in VOCABULARY["calendar"]["days"].split():
            break
        unit += word
    return unit
