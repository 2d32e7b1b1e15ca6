"""Where stored data lives, and how it is written."""

import os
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
        # Half an emoji, which a browser can save, becomes an escape that JSON reads back.
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())  # Or a power cut could leave the new name on an empty file.
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
