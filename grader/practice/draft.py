"""What passes from the stand-in model (or a script) to the protocol."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Call:
    name: str
    input: dict[str, Any]


@dataclass(frozen=True)
class Draft:
    """What the model would like to reply. The protocol then applies the mode and the limits."""

    texts: Sequence[str] = ()
    """One text block each, placed before the calls."""
    calls: Sequence[Call] = ()
    thinks: bool = False
    """Whether it would think first, where the request leaves that to the model."""
    improvised: bool = False
    """True when it rests on no course text and no script."""
