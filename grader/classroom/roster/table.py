"""Reads a roster, and finds its people and the column for the grade."""

import csv
import io
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import charset_normalizer

from grader.classroom.intake.names import words
from grader.language import LANGUAGES, CourseError, entry

MAX_MEGABYTES = 20
NEW_COLUMN = "tool_choice"
NAME_COLUMNS = ("name", "first", "last")
_PERSON_COLUMNS = {*NAME_COLUMNS, "email", "login", "participant"}
_ASSIGNMENT = re.compile(r"(.+?)\s*\(\d+\)\s*")
"""How Canvas heads an assignment's column."""
_NUMBER = re.compile(r"[0-9]{1,6}([.,]([0-9]{1,2}|[0-9]{4,9}))?")
"""Not `1.000`, which may be one or a thousand."""

Row = list[str]


@dataclass(frozen=True)
class Roster:
    path: Path
    delimiter: str
    header: Row
    rows: list[Row]
    """Everything below the header, each as long as it."""
    columns: dict[str, int]
    """Where each column known by `roster.headings` is, and the `grade`."""

    def cell(self, row: Row, column: str) -> str:
        return row[self.columns[column]].strip() if column in self.columns else ""

    def name(self, row: Row) -> str:
        parts = " ".join(filter(None, (self.cell(row, "first"), self.cell(row, "last"))))
        others = (self.cell(row, column) for column in ("email", "login", "participant"))
        return self.cell(row, "name") or parts or next(filter(None, others), "")

    def is_person(self, row: Row) -> bool:
        return bool(self.name(row)) and not self._is_points_row(row)

    def most(self, row: Row) -> str:
        """The highest grade, as the platform wrote it. Empty if it does not say."""
        above = next(filter(self._is_points_row, self.rows[:3]), None)
        return self.cell(above, "grade") if above else self.cell(row, "most")

    def _is_points_row(self, row: Row) -> bool:
        return _headings().get(_plain(self.name(row))) == "points-possible"


def read_roster(path: Path, column: str | None = None) -> Roster:
    """`column` is the heading of the one to fill. If there is none such, it is added."""
    text = _text(path)
    tables = [(delimiter, _rows(text, delimiter, path)) for delimiter in ",;\t"]
    headers = [
        (delimiter, rows[at:], columns)
        for delimiter, rows in tables
        for at, row in enumerate(rows[:20])
        if (columns := _columns(row)).keys() & _PERSON_COLUMNS
    ]
    if not headers:
        raise CourseError("roster.no-header", path=str(path))
    delimiter, (header, *rows), columns = max(headers, key=lambda found: len(found[2]))
    width = max(len(header), min(map(len, rows), default=0))  # Every row may end in a delimiter.
    for row in rows:
        if len(row) > width or any(cell.strip() for cell in row[len(header) :]):
            raise CourseError("roster.long-row", path=str(path), row=delimiter.join(row)[:100])
    rows = [(row + [""] * len(header))[: len(header)] for row in rows]
    grade = _named_column(header, column) if column else _usual_column(header, rows, columns)
    if grade is None:
        if column and "participant" in columns:  # Moodle would ignore a new column.
            raise CourseError("roster.no-column", column=column, known=", ".join(header))
        grade = len(header)
        header, rows = [*header, column or NEW_COLUMN], [[*row, ""] for row in rows]
    elif grade in (at for name, at in columns.items() if name != "grade"):
        raise CourseError("roster.not-for-grades", column=header[grade])
    roster = Roster(path, delimiter, header, rows, columns | {"grade": grade})
    highest = [roster.most(row) for row in rows if roster.is_person(row)]
    if not highest:
        raise CourseError("roster.nobody", path=str(path))
    for most in highest if any(highest) else ():
        if not _NUMBER.fullmatch(most):
            raise CourseError("roster.bad-most", path=str(path), column=header[grade], most=most)
    return roster


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise CourseError("notebook.unreadable", name=str(path), reason=error.strerror) from error
    if len(content) > MAX_MEGABYTES * 2**20:
        raise CourseError("roster.too-large", path=str(path), limit=MAX_MEGABYTES)
    saved_as = ["utf_8", "utf_16", "cp1252"]
    decoded = charset_normalizer.from_bytes(content, cp_isolation=saved_as).best()
    if decoded is None:
        raise CourseError("roster.not-csv", path=str(path))
    return str(decoded)


def _rows(text: str, delimiter: str, path: Path) -> list[Row]:
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        return [row for row in rows if any(cell.strip() for cell in row)]
    except csv.Error as error:
        raise CourseError("roster.not-csv", path=str(path)) from error


def _columns(header: Row) -> dict[str, int]:
    found: dict[str, int] = {}
    for at, heading in enumerate(header):
        if known := _headings().get(_plain(heading)):
            found.setdefault(known, at)
    if "last" in found and "name" in found and "first" not in found:  # "Nombre", "Apellidos".
        found["first"] = found.pop("name")
    return found


def _named_column(header: Row, column: str) -> int | None:
    titles = [title[1] if (title := _ASSIGNMENT.fullmatch(h)) else h for h in header]
    for names in (header, titles):
        found = [at for at, name in enumerate(names) if _plain(name) == _plain(column)]
        if len(found) > 1:
            raise CourseError("roster.which-column", known=", ".join(header[at] for at in found))
        if found:
            return found[0]
    return None


def _usual_column(header: Row, rows: list[Row], columns: dict[str, int]) -> int | None:
    """Never one that holds grades for something else."""
    if "participant" in columns and "grade" in columns:
        return columns["grade"]
    assignments = [at for at, heading in enumerate(header) if _ASSIGNMENT.fullmatch(heading)]
    ours = [at for at, heading in enumerate(header) if _plain(NEW_COLUMN) in _plain(heading)]
    ours = [at for at in ours if at in assignments] or ours
    if len(ours) > 1:
        raise CourseError("roster.which-column", known=", ".join(header[at] for at in ours))
    if ours:
        return ours[0]
    people = [row for row in rows if "id" not in columns or row[columns["id"]].strip()]
    match assignments + [at for name, at in columns.items() if name == "grade"]:
        case [only] if not any(row[only].strip() for row in people):
            return only
    return None


def _plain(heading: str) -> str:
    return "".join(words(heading))


@cache
def _headings() -> dict[str, str]:
    """The platform's language need not be the instructor's."""
    return {
        _plain(heading): column
        for language in LANGUAGES
        for column, headings in entry("roster.headings", language).items()
        for heading in headings.split(",")
    }
