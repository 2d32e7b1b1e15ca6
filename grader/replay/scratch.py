"""Gives a notebook a throwaway copy of its files, and keeps it from changing any others."""

import base64
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from grader.replay.work import SavedWork

# Python's audit events that change a file, each with how many of its arguments are paths.
_CHANGES = {"os.rename": 2, "os.link": 2, "os.symlink": 2} | dict.fromkeys(
    ("open", "os.remove", "os.rmdir", "os.mkdir", "os.truncate", "os.chmod", "shutil.rmtree"), 1
)
_CHANGES["sqlite3.connect"] = 1
_PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork"}
_writable: list[Path] = []


@contextmanager
def scratch_copy(work: SavedWork, *, is_confined: bool) -> Iterator[None]:
    """The learner's modules are found last, as in the course's kernel, and are forgotten after."""
    with ExitStack() as stack:
        made = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        top = Path(made).resolve()
        for name, content in work.files.items():
            with suppress(OSError, ValueError):  # A name that this system refuses.
                if (path := (top / name).resolve()).is_relative_to(top):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(base64.b64decode(content))
        folder = top
        with suppress(OSError, ValueError):
            if (inner := (top / work.folder).resolve()).is_relative_to(top):
                inner.mkdir(parents=True, exist_ok=True)
                folder = inner
        stack.enter_context(chdir(folder))
        stack.enter_context(patch.dict(os.environ))
        stack.enter_context(patch.object(sys, "path", [*sys.path, str(folder)]))
        stack.enter_context(patch.object(tempfile, "tempdir", str(top)))
        if work.files:
            stack.callback(_forget_modules, set(sys.modules), top)
        if not is_confined:  # The sandbox does the same, and cannot be got round.
            _audit()
            _writable.append(top)
            stack.callback(_writable.pop)
        yield


def _forget_modules(older: set[str], top: Path) -> None:
    for name in sys.modules.keys() - older:
        if str(top) in str(getattr(sys.modules[name], "__spec__", "")).replace("\\\\", "\\"):
            del sys.modules[name]


@cache
def _audit() -> None:
    sys.addaudithook(_refuse_changes)


def _refuse_changes(event: str, arguments: tuple[Any, ...]) -> None:
    if not _writable or (event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        return
    if event in _PROGRAMS:
        raise PermissionError(event)
    for path in arguments[: _CHANGES.get(event, 0)]:
        is_harmless = isinstance(path, int) or path == os.devnull
        if not (is_harmless or Path(os.fsdecode(path)).resolve().is_relative_to(_writable[-1])):
            raise PermissionError(path)
