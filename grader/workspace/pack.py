"""Packs a learner's work into one file to hand in."""

import json
import re
import unicodedata
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from grader.language import CourseError, Message
from grader.replay.recognise import lessons_in
from grader.store.answers import answer_path, answers_in_folder
from grader.store.attempts import attempts_path
from grader.store.files import STATE, drafting
from grader.store.identity import IN_PACK, MAX_NAME, Identity, remember, remembered
from grader.store.notebook_file import notebooks_at, read_notebook
from grader.views.keys import holds_key, key_warnings, without_keys
from grader.workspace.folder import changing

MAX_MODULES = 20
MAX_MODULE_KILOBYTES = 200
"""The limits on a learner's own `.py` files, here and when they are graded."""


@dataclass
class Packed:
    path: Path
    name: str
    notebooks: list[Path] = field(default_factory=list)
    modules: dict[str, bytes] = field(default_factory=dict)
    warnings: list[Message] = field(default_factory=list)

    @property
    def message(self) -> Message:
        values = {"name": self.name, "count": len(self.notebooks), "path": str(self.path)}
        return Message("pack.done", values | {"modules": ", ".join(self.modules)})


def pack(folder: Path, name: str | None = None) -> Packed:
    """Without `name`, the one given last time is used."""
    if not folder.is_dir():
        raise CourseError("pack.no-folder", folder=str(folder))
    identity = _identity(folder, name)
    packed = Packed(folder / f"hand-in-{file_stem(identity.name)}.zip", identity.name)
    _choose_notebooks(folder, packed)
    _choose_modules(folder, packed)
    with changing(folder):
        with drafting(packed.path) as draft:
            _write(draft, folder, identity, packed)
        remember(folder, identity)
    return packed


def file_stem(name: str) -> str:
    """A person's name as part of a file name that every system accepts."""
    stem = "-".join(re.findall(r"\w+", name)).encode()[:120].decode(errors="ignore")
    return stem or "_"


def _identity(folder: Path, name: str | None) -> Identity:
    before = remembered(folder)
    if name is None and before:
        name = before.name
    name = " ".join(unicodedata.normalize("NFC", name or "").split())
    if not name:
        raise CourseError("pack.no-name")
    if len(name) > MAX_NAME or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise CourseError("pack.bad-name", limit=MAX_NAME)
    return Identity(name=name, copy_id=before.copy_id) if before else Identity(name=name)


def _choose_notebooks(folder: Path, packed: Packed) -> None:
    for path in notebooks_at(folder):
        try:
            notebook = read_notebook(path)
        except CourseError as unreadable:
            packed.warnings.append(Message("pack.left-out", {"why": unreadable.message}))
            continue
        if lessons_in(notebook):
            packed.notebooks.append(path)
            if any(key_warnings(notebook, path.name)):
                packed.warnings.append(Message("pack.key-removed", {"name": path.name}))
    if not packed.notebooks:
        causes = " ".join(warning.text() for warning in packed.warnings)
        raise CourseError("replay.no-exercises", path=str(folder), causes=causes)


def _choose_modules(folder: Path, packed: Packed) -> None:
    """An answer may import them."""
    limits = {"count": MAX_MODULES, "size": MAX_MODULE_KILOBYTES}
    for path in sorted(filter(Path.is_file, folder.glob("[!.]*.py"))):
        about = {"name": path.name}
        if len(packed.modules) == MAX_MODULES or path.stat().st_size > MAX_MODULE_KILOBYTES * 2**10:
            packed.warnings.append(Message("pack.module-left-out", about | limits))
            continue
        try:
            source = path.read_bytes().decode(errors="surrogateescape")  # Any encoding survives.
        except OSError as error:
            packed.warnings.append(Message("pack.unreadable", about | {"why": error.strerror}))
            continue
        packed.modules[path.name] = without_keys(source).encode(errors="surrogateescape")
        if holds_key(source):
            packed.warnings.append(Message("pack.key-removed", about))


def _write(path: Path, folder: Path, identity: Identity, packed: Packed) -> None:
    state = [answer_path(folder, saved.exercise) for saved in answers_in_folder(folder)]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(f"{STATE}/{IN_PACK}", identity.model_dump_json())
        for notebook in packed.notebooks:
            stored = _without_keys(json.loads(notebook.read_bytes()))
            archive.writestr(notebook.name, json.dumps(stored, indent=1))
        for name, source in packed.modules.items():
            archive.writestr(name, source)
        for file in {*state, attempts_path(folder)}:
            if file.is_file():
                archive.write(file, file.relative_to(folder).as_posix())


def _without_keys(stored: object) -> object:
    match stored:
        case str():
            return without_keys(stored)
        case list():
            return [_without_keys(item) for item in stored]
        case dict():
            return {name: _without_keys(item) for name, item in stored.items()}
    return stored
