"""Walks a folder that learners may be writing to. A file is read again only when it changes."""

import os
import stat
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from grader.classroom.disk_store import DiskStore
from grader.classroom.intake.archives import HAND_IN_LIMITS, MAX_FOLDERS, items_in_archive
from grader.classroom.intake.contents import item_of
from grader.classroom.intake.items import (
    FoundNotebook,
    Item,
    OwnFile,
    Skipped,
    Trail,
    skipped,
    tidy,
)
from grader.classroom.intake.unwanted import (
    is_archive,
    is_too_large_to_use,
    may_hold_work,
    unwanted_file,
    unwanted_folder,
)
from grader.language import CourseError
from grader.notebook.file import MAX_MEGABYTES

_Version = tuple[str, int, int, int]


class Intake:
    def __init__(self, path: Path, out: Path, store: DiskStore) -> None:
        """Both paths are resolved. Nothing under `out` is read."""
        self._path, self._out, self._store = path, str(out), store
        self._top = path if path.is_dir() else path.parent
        self._known: dict[_Version, list[Item]] = {}

    def items(self) -> list[Item]:
        before, self._known = self._known, {}
        if self._path == self._top:
            items = list(self._folder(str(self._path), (), before))
        elif is_archive(self._path.name):
            items = self._file(str(self._path), (), before)
        else:
            trail = (tidy(self._path.name),)
            unwanted = unwanted_file(trail)
            items = (
                [replace(unwanted, trail=())]
                if unwanted
                else self._file(str(self._path), trail, before)
            )
        match items:
            case [Skipped(trail=(), reason=why)]:
                raise CourseError("classroom.unusable", path=str(self._path), why=why)
        return items

    def stored_keys(self) -> set[str]:
        """Those of every file found last time, which will not be put in the store again."""
        found = (item for items in self._known.values() for item in items)
        return {
            item.digest
            for item in found
            if isinstance(item, FoundNotebook | OwnFile) and item.digest
        }

    def _folder(
        self, path: str, trail: Trail, before: dict[_Version, list[Item]]
    ) -> Iterator[Item]:
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield _unreadable(trail, error)
            return
        if len(trail) > MAX_FOLDERS:
            yield skipped(trail, "deep", lost_work=True)
        elif trail and len(entries) > HAND_IN_LIMITS.files:
            yield skipped(trail, "crowded", lost_work=True, limit=HAND_IN_LIMITS.files)
        else:
            for entry in entries:
                if entry.path != self._out:
                    yield from self._entry(entry, (*trail, tidy(entry.name)), before)

    def _entry(
        self, entry: os.DirEntry[str], trail: Trail, before: dict[_Version, list[Item]]
    ) -> Iterator[Item]:
        if entry.is_symlink():
            yield skipped(trail, "link", lost_work=may_hold_work(entry.name))
        elif unwanted := (unwanted_folder if entry.is_dir() else unwanted_file)(trail):
            yield unwanted
        elif entry.is_dir():
            yield from self._folder(entry.path, trail, before)
        else:
            yield from self._file(entry.path, trail, before)

    def _file(self, path: str, trail: Trail, before: dict[_Version, list[Item]]) -> list[Item]:
        try:
            facts = os.lstat(path)
            version = (path, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
            self._known[version] = before.get(version) or self._read(Path(path), trail)
        except OSError as error:
            return [_unreadable(trail, error)]
        return self._known[version]

    def _read(self, path: Path, trail: Trail) -> list[Item]:
        with _open_below(self._top, path) as file:
            facts = os.fstat(file.fileno())
            if not stat.S_ISREG(facts.st_mode):
                return [skipped(trail, "not-a-notebook")]
            if trail and is_too_large_to_use(trail, facts.st_size):
                return [OwnFile(trail, None)]
            if trail and facts.st_size > MAX_MEGABYTES * 2**20:
                return [skipped(trail, "large", lost_work=True, limit=MAX_MEGABYTES)]
            if is_archive(path.name):
                return items_in_archive(trail, file, self._store)
            return [item_of(trail, file.read(facts.st_size), self._store)]


def _open_below(top: Path, path: Path) -> BinaryIO:
    """Follows no link, even one put in place since the folder was listed, and waits on no pipe."""
    if sys.platform == "win32":
        if path.resolve() != path:  # A junction is not reported as a link.
            raise PermissionError
        return path.open("rb")
    descriptor = os.open(top, os.O_RDONLY)
    for name in path.parts[len(top.parts) :]:
        above = descriptor
        try:
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=above)
        finally:
            os.close(above)
    return os.fdopen(descriptor, "rb")


def _unreadable(trail: Trail, error: OSError) -> Skipped:
    return skipped(trail, "unreadable", lost_work=True, reason=error.strerror or repr(error))
