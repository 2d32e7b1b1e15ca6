"""Estimated token counts. The real tokenizer is not public, so these are fitted to recordings."""

import string
from typing import NamedTuple


class Weights(NamedTuple):
    """Tokens for each byte of a class, and then for each part of a prompt."""

    letter: float
    capital: float
    digit: float
    space: float
    mark: float
    non_ascii: float
    request: float
    turn: float
    tool: float
    call: float
    result: float
    output_format: float
    manual_thinking: float


WEIGHTS = {
    "old": Weights(0.15, 0.4, 0.7, 0.3, 0.6, 0.5, 4, 3, 15, 35, 15, 140, 29),
    "new": Weights(0.25, 0.6, 0.7, 0.3, 0.7, 0.5, 4, 3, 15, 35, 15, 170, 0),
}

_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits, " ")
_MARK, _NON_ASCII = len(_CLASSES), len(_CLASSES) + 1
_CLASS_OF_BYTE = bytes(
    next((n for n, members in enumerate(_CLASSES) if chr(byte) in members), _MARK)
    if byte < 128
    else _NON_ASCII
    for byte in range(256)
)


def estimate(text: bytes, weights: Weights) -> float:
    count = text.translate(_CLASS_OF_BYTE).count
    return (
        count(0) * weights.letter
        + count(1) * weights.capital
        + count(2) * weights.digit
        + count(3) * weights.space
        + count(_MARK) * weights.mark
        + count(_NON_ASCII) * weights.non_ascii
    )
