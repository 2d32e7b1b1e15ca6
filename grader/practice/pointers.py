"""Follows the JSON pointer in a `$ref`."""

from typing import Any
from urllib.parse import unquote

from jsonpointer import JsonPointerException, resolve_pointer

from grader.practice.exchange import Json


def pointed_at(root: Json, reference: str) -> Any:
    """None if nothing is there. Whatever comes before the first slash stands for `root`."""
    _, slash, path = unquote(reference).partition("/")
    try:
        return resolve_pointer(root, slash + path)
    except JsonPointerException:
        return None
