"""Turns a roster's file into rows of text."""

import csv
import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from grader.language import CourseError

MAX_MEGABYTES = 20

Row = list[str]


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    delimiter: str = ","
    has_byte_order_mark: bool = True


def sheets_in(path: Path) -> list[Sheet]:
    """A workbook's sheets, or a text file as each delimiter divides it."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise CourseError("notebook.unreadable", name=str(path), reason=error.strerror) from error
    _refuse_if_large(len(content), path)
    try:
        # Not by its ending: Blackboard's `.xls` is text.
        return _workbook(content, path) if content.startswith(b"PK\x03\x04") else _text(content)
    except (csv.Error, zipfile.BadZipFile, CalamineError) as error:
        raise CourseError("roster.not-a-table", path=str(path)) from error


def _text(content: bytes) -> list[Sheet]:
    from bs4.dammit import UnicodeDammit  # Slow to load, and most runs have no roster.

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, is_marked = decoded.unicode_markup or "", bool(decoded.detector.sniffed_encoding)
    return [
        Sheet(list(csv.reader(io.StringIO(text, newline=""), delimiter=each)), each, is_marked)
        for each in ",;\t"
    ]


def _workbook(content: bytes, path: Path) -> list[Sheet]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _refuse_if_large(sum(member.file_size for member in archive.infolist()), path)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tables = (
        book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    )
    return [Sheet([[_as_typed(cell) for cell in row] for row in rows]) for rows in tables]


def _as_typed(cell: object) -> str:
    """A workbook keeps the id 11 as 11.0."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _refuse_if_large(size: int, path: Path) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise CourseError("roster.too-large", path=str(path), limit=MAX_MEGABYTES)
