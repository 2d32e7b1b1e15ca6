"""Follows the JSON pointer in a `$ref`."""

from typing import Any
from urllib.parse import unquote

from grader.practice.exchange import Json


def pointed_at(root: Json, reference: str) -> Any:
    """None if nothing is there. Whatever comes before the first slash stands for `root`."""
    found: Any = root
    for step in unquote(reference).split("/")[1:]:
        if isinstance(found, list):
            found = {str(index): item for index, item in enumerate(found)}
        name = step.replace("~1", "/").replace("~0", "~")
        found = found.get(name) if isinstance(found, dict) else None
    return found
