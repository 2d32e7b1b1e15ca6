"""Lists the files of a tar, which has no index: it must be unpacked to be measured."""

import bz2
import gzip
import lzma
import tarfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO, cast

MAX_HEADER_BYTES = 16_384
_UNPACKERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


def files_in_tar(
    file: BinaryIO, spend: Callable[[int, int], None]
) -> Iterator[tuple[tarfile.TarInfo, Callable[[], bytes]]]:
    """Each with the call that reads it. `spend` is told of files and bytes before they unpack."""
    start = file.read(5)
    file.seek(0)
    stream = next((way(file) for mark, way in _UNPACKERS.items() if start.startswith(mark)), file)
    headers = _Headers(stream, spend)
    with tarfile.TarFile(fileobj=cast(BinaryIO, headers), encoding="utf-8") as archive:
        for member in archive:
            if member.size < 0 or member.issparse():
                raise tarfile.ReadError
            spend(1, member.size)
            if not member.isdir():
                yield member, partial(stream.read, member.size)
        # `tarfile` takes a damaged header for the end. The last read also tests the checksum.
        if headers.last != bytes(tarfile.BLOCKSIZE) or stream.read(2**20).strip(b"\0"):
            raise tarfile.ReadError


class _Headers:
    """What `tarfile` reads through, since it loads a header whole, whatever size that claims."""

    def __init__(self, stream: BinaryIO, spend: Callable[[int, int], None]) -> None:
        self._stream, self._spend = stream, spend
        self.seek, self.tell, self.last = stream.seek, stream.tell, b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MAX_HEADER_BYTES:
            raise tarfile.ReadError
        self._spend(0, size)
        self.last = self._stream.read(size)
        return self.last
