"""What a lesson imports. Names load on first use, so that the command line starts at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.language import use_language as use_language
    from grader.practice import connect as connect

_HOMES = {
    "connect": "grader.practice",
    "use_language": "grader.language",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
