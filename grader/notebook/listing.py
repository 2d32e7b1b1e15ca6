"""Lists the files and notebooks in a learner's folder."""

from collections import deque
from contextlib import suppress
from pathlib import Path

from grader.language import LANGUAGES, CourseError
from grader.store.files import REPLACED, SYSTEM_NAMES, copy_of, settings_path

MAX_NOTEBOOKS = 200
MAX_FILES = 20_000


def files_in(folder: Path) -> list[Path]:
    """The nearest first, up to the limit. Not hidden ones, libraries, solutions or other copies."""
    found: list[Path] = []
    pending = deque([folder])
    while pending and len(found) + len(pending) < MAX_FILES:
        with suppress(OSError):
            for path in sorted(pending.popleft().iterdir()):
                if path.name.startswith(".") or path.name.lower() in (*SYSTEM_NAMES, REPLACED):
                    continue
                if not path.is_dir():
                    found.append(path)
                elif not (
                    path.is_symlink() or settings_path(path).exists() or is_published(path.parts)
                ):
                    pending.append(path)
    return found


def is_published(folder: tuple[str, ...]) -> bool:
    """Whether the path with these parts is that of the course's own solutions."""
    return folder[-2:-1] == ("solutions",) and folder[-1] in LANGUAGES


def notebooks_at(path: Path) -> list[Path]:
    """Subfolders count only in a copy: checking runs code, and elsewhere they may hold anything."""
    if not path.exists():
        raise CourseError("replay.no-such-path", path=str(path))
    if not path.is_dir():
        return [path]
    files = files_in(path) if settings_path(copy_of(path)).exists() else sorted(path.glob("[!.]*"))
    notebooks = [file for file in files if file.suffix.lower() == ".ipynb"]
    if len(notebooks) > MAX_NOTEBOOKS:
        raise CourseError("replay.too-many", path=str(path), limit=MAX_NOTEBOOKS)
    return notebooks
