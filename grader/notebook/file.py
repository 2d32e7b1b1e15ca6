"""Reads a notebook as someone left it.

nbformat takes a second to import and rejects or renumbers what other editors save (missing or
repeated cell ids, stripped metadata). Checking needs only each cell's type, source and outputs.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.language import CourseError

MAX_MEGABYTES = 100
RawCell = dict[str, Any]


@dataclass(frozen=True)
class NotebookFile:
    cells: list[RawCell]
    """As stored, except that each has a `cell_type` and its `source` is one string."""
    metadata: dict[str, Any]

    @property
    def code(self) -> dict[int, str]:
        """Each code cell's source, by its number among all the cells."""
        numbered = enumerate(self.cells, start=1)
        return {n: cell["source"] for n, cell in numbered if cell["cell_type"] == "code"}


def read_notebook(path: Path) -> NotebookFile:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise CourseError("notebook.unreadable", name=path.name, reason=error.strerror) from error
    return parse_notebook(content, path.name)


def parse_notebook(content: bytes, name: str) -> NotebookFile:
    if len(content) > MAX_MEGABYTES * 2**20:
        raise CourseError("notebook.too-large", name=name, limit=MAX_MEGABYTES)
    try:
        stored = json.loads(content)
    except UnicodeDecodeError as error:
        raise CourseError("notebook.not-utf8", name=name) from error
    except (ValueError, RecursionError) as error:
        if b"\n<<<<<<< " in content:
            raise CourseError("notebook.conflict", name=name) from error
        raise CourseError("notebook.not-json", name=name, reason=str(error)[:100]) from error
    if isinstance(stored, dict) and "worksheets" in stored and "cells" not in stored:
        stored = _upgraded(stored, name)
    match stored:
        case {"cells": list(cells)} if all(isinstance(cell, dict) for cell in cells):
            metadata = stored.get("metadata")
            return NotebookFile(
                [_tidied(cell) for cell in cells], metadata if isinstance(metadata, dict) else {}
            )
    raise CourseError("notebook.no-cells", name=name)


def _upgraded(stored: dict[str, Any], name: str) -> object:
    """From format 3, which is rare enough to wait for nbformat."""
    import nbformat

    try:
        return nbformat.reads(json.dumps(stored), as_version=4)
    except Exception as error:  # It raises whatever a missing part leads to.
        raise CourseError("notebook.old-format", name=name) from error


def _tidied(cell: dict[str, Any]) -> dict[str, Any]:
    source = cell.get("source") or ""
    joined = "".join(map(str, source)) if isinstance(source, list) else str(source)
    return {"cell_type": "code", **cell, "source": joined.replace("\r\n", "\n")}
