"""Reads a roster, and finds its people, the column for the grade and that column's scale."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from grader.classroom.roster.headings import assignment_in, meaning_of, plain
from grader.classroom.roster.sheets import Row, Sheet, sheets_in
from grader.language import CourseError

NEW_COLUMN = "tool_choice"
NAME_COLUMNS = ("name", "first", "last", "second-last")
_PERSON_COLUMNS = {*NAME_COLUMNS, "email", "login", "participant"}
_SCALE = re.compile(r"[0-9]{1,6}([.,]([0-9]{1,2}|[0-9]{4,9}))?")
"""Not `1.000`, which may be one or a thousand."""


@dataclass(frozen=True)
class Roster:
    path: Path
    sheet: Sheet
    header: Row
    rows: list[Row]
    """Everything below the header, each as long as it."""
    columns: dict[str, int]
    """Where each column known by `roster.headings` is, and the `grade`."""
    may_replace: bool = False
    """The instructor named the column."""
    out_of: str = ""
    """The scale that the instructor or the heading gives."""

    def cell(self, row: Row, column: str) -> str:
        return row[self.columns[column]].strip() if column in self.columns else ""

    def name(self, row: Row) -> str:
        others = (self.cell(row, column) for column in ("email", "login", "participant"))
        return next(filter(None, (*self.names(row), *others)), "")

    def names(self, row: Row) -> tuple[str, str]:
        """The full name, and the one made of its parts."""
        parts = filter(None, (self.cell(row, column) for column in NAME_COLUMNS[1:]))
        return self.cell(row, "name"), " ".join(parts)

    @cached_property
    def people(self) -> dict[int, Row]:
        labels = ("points-row", "other-row")
        names = enumerate(map(self.name, self.rows))
        return {at: self.rows[at] for at, name in names if name and meaning_of(name) not in labels}

    @cached_property
    def points_row(self) -> int | None:
        names = enumerate(map(self.name, self.rows))
        return next((at for at, name in names if meaning_of(name) == "points-row"), None)

    def most(self, row: Row) -> str:
        """The highest grade, as it was written. Empty if nothing says."""
        above = "" if self.points_row is None else self.cell(self.rows[self.points_row], "grade")
        return self.out_of or above or self.cell(row, "most")

    def grade(self, row: Row) -> str:
        """Empty also where the platform writes that there is none yet."""
        cell = self.cell(row, "grade")
        return "" if cell == "-" or meaning_of(cell) == "ungraded" else cell


def read_roster(path: Path, column: str | None = None, out_of: float | None = None) -> Roster:
    """`column` is the heading of the one to fill. If there is none such, it is added."""
    roster = _table(path)
    header, columns = roster.header, roster.columns
    grade = _named_column(header, column) if column else _usual_column(roster)
    if is_new := grade is None:
        # Moodle's worksheet and Brightspace would not import a new column.
        if "end" in columns or (column and "participant" in columns):
            raise CourseError("roster.no-column", known=", ".join(header))
        rows = [[*row, ""] for row in roster.rows]
        roster = replace(roster, header=[*header, column or NEW_COLUMN], rows=rows)
    elif grade in (at for name, at in columns.items() if name not in ("grade", "points-row")):
        raise CourseError("roster.not-for-grades", column=header[grade])
    at = len(header) if grade is None else grade
    heading = roster.header[at]
    stated = f"{out_of:.2f}".removesuffix(".00") if out_of else assignment_in(heading).get("most")
    roster = replace(
        roster, columns=columns | {"grade": at}, may_replace=bool(column), out_of=stated or ""
    )
    highest = {roster.most(row) for row in roster.people.values()}
    if not highest:
        raise CourseError("roster.nobody", path=str(path))
    if not any(highest) and not is_new and _may_have_a_scale(roster, heading):
        raise CourseError("roster.no-scale", path=str(path), column=heading)
    for most in sorted(highest) if any(highest) else ():
        if not _SCALE.fullmatch(most) or not number(most):
            raise CourseError("roster.bad-most", path=str(path), column=heading, most=most)
    return roster


def number(cell: str) -> Decimal | None:
    return Decimal(cell.replace(",", ".")) if re.fullmatch(r"[0-9]+([.,][0-9]+)?", cell) else None


def _table(path: Path) -> Roster:
    headers = [
        (sheet, at, columns)
        for sheet in sheets_in(path)
        for at, row in enumerate(sheet.rows[:20])
        if (columns := _columns(row)).keys() & _PERSON_COLUMNS
    ]
    if not headers:
        raise CourseError("roster.no-header", path=str(path))
    sheet, at, columns = max(headers, key=lambda found: len(found[2]))
    header, *rows = [row for row in sheet.rows[at:] if any(cell.strip() for cell in row)]
    width = max(len(header), min(map(len, rows), default=0))  # Every row may end in a delimiter.
    for row in rows:
        if len(row) > width or any(cell.strip() for cell in row[len(header) :]):
            shown = sheet.delimiter.join(row)[:100]
            raise CourseError("roster.long-row", path=str(path), row=shown)
    rows = [(row + [""] * len(header))[: len(header)] for row in rows]
    return Roster(path, sheet, header, rows, columns)


def _columns(header: Row) -> dict[str, int]:
    found: dict[str, int] = {}
    for at, heading in enumerate(header):
        if known := meaning_of(heading):
            found.setdefault(known, at)
    if "last" in found and "name" in found and "first" not in found:  # "Nombre", "Apellidos".
        found["first"] = found.pop("name")
    return found


def _named_column(header: Row, column: str) -> int | None:
    for names in (header, [assignment_in(heading).get("title", "") for heading in header]):
        found = [at for at, name in enumerate(names) if plain(name) == plain(column)]
        if found:
            return _only(found, header)
    return None


def _usual_column(roster: Roster) -> int | None:
    """Never one that holds grades for something else."""
    header, columns = roster.header, roster.columns
    if "participant" in columns and "grade" in columns:
        return columns["grade"]
    assignments = [at for at, heading in enumerate(header) if assignment_in(heading)]
    if ours := [at for at, heading in enumerate(header) if plain(NEW_COLUMN) in plain(heading)]:
        return _only(sorted({*ours} & {*assignments}) or ours, header)
    match assignments + [at for name, at in columns.items() if name == "grade"]:
        case [only]:
            tried = replace(roster, columns=columns | {"grade": only})
            return None if any(map(tried.grade, roster.people.values())) else only
    return None


def _only(found: list[int], header: Row) -> int:
    if len(found) > 1:
        raise CourseError("roster.which-column", known=", ".join(header[at] for at in found))
    return found[0]


def _may_have_a_scale(roster: Roster, heading: str) -> bool:
    """Whether bare points could be the wrong thing to write in this column."""
    others = {name for name, at in roster.columns.items() if at != roster.columns["grade"]}
    return heading != NEW_COLUMN and (
        bool(re.search(r"[\d%(\[<]", heading) or assignment_in(heading))
        or not others.isdisjoint(("participant", "points-row", "scale"))
        or any(re.search(r"\d", roster.grade(row)) for row in roster.rows)
    )
