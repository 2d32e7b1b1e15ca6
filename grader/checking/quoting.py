"""Quotes a learner's values in feedback."""

import reprlib

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 160
_short.maxdict = _short.maxlist = 8


def brief(value: object) -> str:
    """A value as feedback can quote it, however large."""
    return _short.repr(value)
