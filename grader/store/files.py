"""Where stored data lives, and how it is written."""

import uuid
from pathlib import Path

STATE = ".tool-choice"
"""The hidden folder beside the notebooks."""


def settings_path(folder: Path) -> Path:
    return folder / STATE / "copy.json"


def write_atomically(path: Path, text: str) -> None:
    """A reader, or a kill in mid-write, finds the old text or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
