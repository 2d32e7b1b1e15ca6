"""The folder of a learner's copy, and changing the notebooks in it safely."""

import json
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from grader.language import CourseError
from grader.lessons.source import SOURCE
from grader.store.files import BACKUPS, STATE, copy_of, drafting, write_atomically


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    """One command at a time changes a copy. A folder that cannot be written gets one line."""
    clone = SOURCE.parents[1]
    if folder == clone or any(folder.is_relative_to(clone / d) for d in ("notebooks", "solutions")):
        raise CourseError("workspace.inside-clone", folder=str(folder))
    try:
        (folder / STATE).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / STATE / "lock"):
            yield
    except OSError as error:
        reason = error.strerror or str(error)
        raise CourseError("workspace.unwritable", folder=str(folder), reason=reason) from error


def write_notebook(path: Path, cells: Sequence[dict[str, Any]], metadata: dict[str, Any]) -> None:
    """In Jupyter's own layout. nbformat would refuse or drop what other editors leave."""
    complete = [_completed(cell) for cell in _with_valid_ids(cells)]
    stored = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": complete}
    text = json.dumps(stored, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    if path.exists() and any(cell.get("outputs") for cell in cells):
        _pass_on_trust(path, text)
    write_atomically(path, text)


def back_up(path: Path) -> None:
    kept = copy_of(path.parent) / STATE / BACKUPS / stamped(path.stem, path.suffix)
    with drafting(kept) as draft:
        shutil.copy2(path, draft)


def _pass_on_trust(path: Path, text: str) -> None:
    """Jupyter strips the styles from outputs, unless it knows the notebook's exact content."""
    with suppress(Exception):  # An odd notebook or a locked database must not stop the change.
        from nbformat import sign, v4

        notary = sign.NotebookNotary()
        with closing(notary.store):
            if notary.check_signature(v4.reads(path.read_text(encoding="utf-8"))):
                notary.sign(v4.reads(text))


def stamped(stem: str, suffix: str) -> str:
    return f"{stem}.{datetime.now():%Y-%m-%d-%H%M%S-%f}{suffix}"


def _completed(cell: dict[str, Any]) -> dict[str, Any]:
    """With the fields that tools which strip notebooks take away."""
    code: dict[str, Any] = (
        {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else {}
    )
    return {"metadata": {}, **code, **cell, "source": cell["source"].splitlines(keepends=True)}


def _with_valid_ids(cells: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    seen: set[str] = set()
    for cell in cells:
        cell_id = str(cell.get("id") or "")
        if cell_id in seen or not re.fullmatch(r"[\w-]{1,64}", cell_id, re.ASCII):
            cell_id = uuid.uuid4().hex[:12]
        seen.add(cell_id)
        yield cell | {"id": cell_id}
