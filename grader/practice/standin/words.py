"""Reduces English or Spanish text to the ideas in it, by the word lists of `vocabulary.toml`."""

import re
import tomllib
import unicodedata
from itertools import groupby
from pathlib import Path

from grader.practice.memo import memoised

Ideas = frozenset[str]

VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
_FILLER = {language: frozenset(words.split()) for language, words in VOCABULARY["filler"].items()}
_ANY_FILLER = frozenset().union(*_FILLER.values())
_IN_BOTH_LANGUAGES = ("a", "me")
_DIRECTION_OF = {w: way for way, words in VOCABULARY["directions"].items() for w in words.split()}
DIRECTIONS = frozenset(_DIRECTION_OF.values())
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ie|[aeio]r|[aeoy])$")
# "Do not use it for refunds" must not attract refunds.
_DENIAL = re.compile(r"\b(?:not|never|don't|no|nunca)\b[^.;\n]*", re.IGNORECASE)


@memoised
def words_of(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return " ".join(_WORD.findall(plain)).lower().split()


@memoised
def _stem(word: str) -> str:
    return _ENDING.sub("", word.removesuffix("s") if len(word) > 3 else word)


_IDEA_OF = {
    _stem(word): idea
    for idea, words in VOCABULARY["ideas"].items()
    for word in (idea, *words.split())
}


@memoised
def ideas(text: str) -> Ideas:
    stems = map(_stem, set(words_of(text)) - _ANY_FILLER)
    return frozenset([_IDEA_OF.get(stem, stem) for stem in stems])


@memoised
def cues(text: str) -> Ideas:
    """Ideas, for comparing a field's name with a few words. The very same word counts twice."""
    words = words_of(text)
    directions = [_DIRECTION_OF[word] for word in words if word in _DIRECTION_OF]
    same = (f"={_stem(word)}" for word in words if word not in _ANY_FILLER)
    return ideas(text).union(same, directions[-1:])


def without_direction(name: str) -> str:
    """`origin_account` is an account, though `origin` alone is a place."""
    return " ".join(word for word in words_of(name) if word not in _DIRECTION_OF) or name


def any_of(words: str) -> str:
    """A pattern for these words, with or without a capital. It branches on the first letter."""
    by_initial = groupby(sorted(set(words.split())), key=lambda word: word[0])
    branches = (
        f"[{initial}{initial.upper()}](?:{'|'.join(word[1:] for word in group)})"
        for initial, group in by_initial
    )
    return rf"(?:{'|'.join(branches)})\b"


@memoised
def affirmed(text: str) -> str:
    return _DENIAL.sub("", text)


def is_filler(word: str) -> bool:
    return _ANY_FILLER.issuperset(words_of(word))


def is_common(word: str) -> bool:
    return is_filler(word) or not ideas(word).isdisjoint(VOCABULARY["ideas"])


@memoised
def language_of(text: str) -> str | None:
    """None if its words don't tell."""
    words = [word for word in words_of(text) if word not in _IN_BOTH_LANGUAGES]
    votes = {language: sum(map(own.__contains__, words)) for language, own in _FILLER.items()}
    votes["es"] += 2 * len(re.findall("[¿¡]|hola|gracias", text.lower()))
    return str(max(votes, key=votes.__getitem__)) if len(set(votes.values())) > 1 else None
