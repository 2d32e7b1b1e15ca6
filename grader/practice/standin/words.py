"""Reduces English or Spanish text to the ideas in it, by the word lists of `vocabulary.toml`."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from pathlib import Path

Ideas = frozenset[str]

_DATA = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
_FILLER = {language: frozenset(words.split()) for language, words in _DATA["filler"].items()}
_ANY_FILLER = frozenset().union(*_FILLER.values())
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ie|[aei]r|[aeoy])$")
# "Do not use it for refunds" must not attract refunds.
_DENIAL = re.compile(r"\b(?:not|never|don't|no|nunca)\b[^.;\n]*", re.IGNORECASE)


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return [word.lower() for word in _WORD.findall(plain)]


def _stem(word: str) -> str:
    return _ENDING.sub("", word.removesuffix("s") if len(word) > 3 else word)


_IDEA_OF = {
    _stem(word): idea for idea, words in _DATA["ideas"].items() for word in (idea, *words.split())
}


@lru_cache(maxsize=2048)
def ideas(text: str) -> Ideas:
    stems = (_stem(word) for word in set(_words(text)) - _ANY_FILLER)
    return frozenset(_IDEA_OF.get(stem, stem) for stem in stems)


@lru_cache(maxsize=512)
def affirmed(text: str) -> str:
    return _DENIAL.sub("", text)


def is_filler(word: str) -> bool:
    return _ANY_FILLER.issuperset(_words(word))


@lru_cache(maxsize=256)
def language_of(text: str) -> str:
    words = _words(text)
    votes = {language: sum(word in own for word in words) for language, own in _FILLER.items()}
    votes["es"] += 2 * len(re.findall("[¿¡]|hola|gracias", text.lower()))
    return max(votes, key=votes.__getitem__)
