"""Lets one notebook import its learner's modules, inside the worker."""

import base64
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch


@contextmanager
def importable(modules: Mapping[str, str]) -> Iterator[None]:
    """They are found last, as in the course's kernel, and are gone for the next notebook."""
    if not modules:
        yield
        return
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        chdir(folder),
        patch.object(sys, "path", [*sys.path, folder]),
    ):
        # On Windows, `C:name.py` would lead out of the folder.
        paths = [Path(folder, name) for name in modules if Path(name).name == name]
        for path in paths:
            with suppress(OSError, ValueError):  # A name that this system refuses.
                path.write_bytes(base64.b64decode(modules[path.name]))
        yield
        for path in paths:
            if getattr(sys.modules.get(path.stem), "__file__", None) == str(path):
                del sys.modules[path.stem]
