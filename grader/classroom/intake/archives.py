"""Reads zips and tars in memory. Nothing is extracted, so no name in one can write anywhere."""

import io
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

from grader.classroom.disk_store import DiskStore
from grader.classroom.intake.contents import item_of
from grader.classroom.intake.items import Item, OwnFile, Trail, skipped, tidy
from grader.classroom.intake.tars import files_in_tar
from grader.classroom.intake.unwanted import (
    is_archive,
    is_too_large_to_use,
    may_hold_work,
    unwanted_file,
    unwanted_folder,
)
from grader.notebook.file import MAX_MEGABYTES

MAX_DEPTH = 3
MAX_FOLDERS = 20
MAX_SWELLING = 200
"""Times its packed size, for a tar that is past a hand-in's limit. It has no index to go by."""
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, ValueError, IndexError, NotImplementedError, RecursionError),
)
# The other methods unpack a whole block at once, however large it turns out to be.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")

_Member = Item | tuple[Trail, Callable[[], bytes]]
"""Why a file is left out, or else where it is and the call that reads it."""


@dataclass(frozen=True)
class Limits:
    files: int
    megabytes: int


CLASS_LIMITS = Limits(files=200_000, megabytes=8_000)
HAND_IN_LIMITS = Limits(files=20_000, megabytes=500)


class _TooMuch(Exception):
    pass


class _Swollen(Exception):
    pass


def items_in_archive(trail: Trail, file: BinaryIO, store: DiskStore) -> list[Item]:
    """With an empty trail it is the whole class, and each archive in it has its own limits."""
    limits = HAND_IN_LIMITS if trail else CLASS_LIMITS
    try:
        return _Unpacking(limits, store).items(trail, file, depth=1)
    except _TooMuch:
        return [skipped(trail, "archive-limit", lost_work=True, **vars(limits))]
    except _Swollen:
        return [skipped(trail, "swollen", lost_work=True, times=MAX_SWELLING)]


class _Unpacking:
    def __init__(self, limits: Limits, store: DiskStore) -> None:
        self._files_left, self._bytes_left = limits.files, limits.megabytes * 2**20
        self._store = store

    def items(self, trail: Trail, file: BinaryIO, depth: int) -> list[Item]:
        members = self._in_zip if file.read(4) in _ZIP_STARTS else self._in_tar
        file.seek(0)
        found: list[Item] = []
        refused = {}
        try:
            for member in members(trail, file):
                if isinstance(member, Item):
                    refused[member.trail] = member
                else:
                    found += self._member(*member, depth, whole_class=not trail)
        except _DAMAGE:
            return [skipped(trail, "damaged-archive", lost_work=True)]
        return [*refused.values(), *found] or [skipped(trail, "empty-archive", lost_work=True)]

    def _spend(self, files: int, size: int) -> None:
        self._files_left -= files
        self._bytes_left -= size
        if min(self._files_left, self._bytes_left) < 0:
            raise _TooMuch

    def _in_zip(self, trail: Trail, file: BinaryIO) -> Iterator[_Member]:
        with _opened(file) as archive:
            self._spend(len(archive.infolist()), 0)
            members: list[_Member] = []
            for info in archive.infolist():
                if info.filename.endswith(("/", "\\")):
                    continue
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                is_locked = info.flag_bits & 1 or info.compress_type not in _METHODS
                obstacle = "link" if is_link else "locked-zip" if is_locked else None
                place = _placed(trail, info.filename, info.file_size, obstacle)
                if isinstance(place, Item):
                    members.append(place)
                else:
                    self._spend(0, info.file_size)
                    members.append((place, partial(_unzipped, archive, info)))
            yield from members

    def _in_tar(self, trail: Trail, file: BinaryIO) -> Iterator[_Member]:
        packed, free = file.seek(0, io.SEEK_END), HAND_IN_LIMITS.megabytes * 2**20
        file.seek(0)
        for info, read in files_in_tar(file, self._spend):
            so_far, with_it = info.offset - free, info.offset + info.size - free
            if so_far > MAX_SWELLING * file.tell() or with_it > MAX_SWELLING * packed:
                raise _Swollen
            place = _placed(trail, info.name, info.size, None if info.isfile() else "link")
            yield place if isinstance(place, Item) else (place, read)

    def _member(
        self, trail: Trail, read: Callable[[], bytes], depth: int, *, whole_class: bool
    ) -> list[Item]:
        try:
            content = read()
        except _DAMAGE:
            return [skipped(trail, "damaged-archive", lost_work=True)]
        if not is_archive(trail[-1]):
            return [item_of(trail, content, self._store)]
        if whole_class:
            return items_in_archive(trail, io.BytesIO(content), self._store)
        if depth < MAX_DEPTH:
            return self.items(trail, io.BytesIO(content), depth + 1)
        return [skipped(trail, "deep", lost_work=True)]


def _opened(file: BinaryIO) -> zipfile.ZipFile:
    """macOS writes names in UTF-8 without saying so; Windows keeps to the format's default."""
    try:
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(file)


def _unzipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as packed:
        return packed.read(member.file_size + 1)


def _placed(above: Trail, path: str, size: int, obstacle: str | None) -> Trail | Item:
    """Where a member lies, or else why it is not read."""
    path = tidy(path).replace("\\", "/")
    names = tuple(name for name in path.split("/") if name not in ("", "."))
    trail = (*above, *names)
    if not names or ".." in names or path.startswith("/"):
        return skipped((*above, path), "outside", lost_work=may_hold_work(path))
    for end in range(len(above) + 1, len(trail)):
        if end > MAX_FOLDERS:
            return skipped(trail[:end], "deep", lost_work=True)
        if unwanted := unwanted_folder(trail[:end]):
            return unwanted
    if unwanted := unwanted_file(trail):
        return unwanted
    if obstacle:
        return skipped(trail, obstacle, lost_work=obstacle != "link" or may_hold_work(path))
    if is_too_large_to_use(trail, size):
        return OwnFile(trail, None)
    if size > MAX_MEGABYTES * 2**20:
        return skipped(trail, "large", lost_work=True, limit=MAX_MEGABYTES)
    return trail
