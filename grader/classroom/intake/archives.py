"""Reads zips in memory. Nothing is ever extracted, so no name in one can write anywhere."""

import io
import stat
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from grader.classroom.disk_store import DiskStore
from grader.classroom.intake.contents import item_of
from grader.classroom.intake.items import Item, OwnFile, Trail, skipped, tidy
from grader.classroom.intake.unwanted import is_too_large_to_use, unwanted_file, unwanted_folder
from grader.notebook.file import MAX_MEGABYTES

MAX_DEPTH = 3
MAX_FOLDERS = 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
# The other methods unpack a whole block at once, however large it turns out to be.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@dataclass(frozen=True)
class Limits:
    files: int
    megabytes: int


CLASS_LIMITS = Limits(files=200_000, megabytes=8_000)
HAND_IN_LIMITS = Limits(files=20_000, megabytes=500)


class _TooMuch(Exception):
    pass


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def items_in_zip(trail: Trail, file: BinaryIO, store: DiskStore) -> list[Item]:
    """With an empty trail the zip is the whole class, and each zip in it has its own limits."""
    limits = HAND_IN_LIMITS if trail else CLASS_LIMITS
    try:
        return list(_Unpacking(limits, store).items(trail, file, depth=1))
    except _TooMuch:
        return [skipped(trail, "zip-limit", lost_work=True, **vars(limits))]


class _Unpacking:
    def __init__(self, limits: Limits, store: DiskStore) -> None:
        self._files_left, self._bytes_left = limits.files, limits.megabytes * 2**20
        self._store = store

    def items(self, trail: Trail, file: BinaryIO, depth: int) -> Iterator[Item]:
        try:
            archive = _opened(file)
        except _DAMAGE:
            yield skipped(trail, "damaged-zip", lost_work=True)
            return
        with archive:
            self._files_left -= len(archive.infolist())
            if self._files_left < 0:
                raise _TooMuch
            wanted, refused = _sorted_out(trail, archive.infolist())
            self._bytes_left -= sum(member.file_size for _, member in wanted)
            if self._bytes_left < 0:
                raise _TooMuch
            yield from refused
            if not wanted and not refused:
                yield skipped(trail, "empty-zip", lost_work=True)
            for inner, member in wanted:
                try:
                    with archive.open(member) as packed:
                        content = packed.read(member.file_size + 1)
                except _DAMAGE:
                    yield skipped(inner, "damaged-zip", lost_work=True)
                else:
                    yield from self._member(inner, content, depth, whole_class=not trail)

    def _member(
        self, trail: Trail, content: bytes, depth: int, *, whole_class: bool
    ) -> Iterator[Item]:
        if not is_zip(trail[-1]):
            yield item_of(trail, content, self._store)
        elif whole_class:
            yield from items_in_zip(trail, io.BytesIO(content), self._store)
        elif depth < MAX_DEPTH:
            yield from self.items(trail, io.BytesIO(content), depth + 1)
        else:
            yield skipped(trail, "deep", lost_work=True)


def _opened(file: BinaryIO) -> zipfile.ZipFile:
    """macOS writes names in UTF-8 without saying so; Windows keeps to the format's default."""
    try:
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(file)


def _sorted_out(
    trail: Trail, members: list[zipfile.ZipInfo]
) -> tuple[list[tuple[Trail, zipfile.ZipInfo]], list[Item]]:
    wanted, refused = [], {}
    for member in members:
        path = tidy(member.filename).replace("\\", "/")
        names = tuple(name for name in path.split("/") if name not in ("", "."))
        if path.endswith("/") or not names:
            continue
        if refusal := _refusal(trail, names, member):
            refused[refusal.trail] = refusal
        else:
            wanted.append(((*trail, *names), member))
    return wanted, list(refused.values())


def _refusal(above: Trail, names: Trail, member: zipfile.ZipInfo) -> Item | None:
    trail = (*above, *names)
    if ".." in names or member.filename.startswith(("/", "\\")):
        return skipped((*above, tidy(member.filename)), "outside")
    for end in range(len(above) + 1, len(trail)):
        if end > MAX_FOLDERS:
            return skipped(trail[:end], "deep", lost_work=True)
        if unwanted := unwanted_folder(trail[:end]):
            return unwanted
    if unwanted := unwanted_file(trail):
        return unwanted
    if stat.S_ISLNK(member.external_attr >> 16):
        return skipped(trail, "link", lost_work=True)
    if member.flag_bits & 1 or member.compress_type not in _METHODS:
        return skipped(trail, "locked-zip", lost_work=True)
    if is_too_large_to_use(trail, member.file_size):
        return OwnFile(trail, None)
    if member.file_size > MAX_MEGABYTES * 2**20:
        return skipped(trail, "large", lost_work=True, limit=MAX_MEGABYTES)
    return None
