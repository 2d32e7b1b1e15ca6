"""Puts each total on its learner's row of the roster. In doubt it fills nothing, and says so."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal

from grader.classroom.grades import LearnerGrades
from grader.classroom.intake.learners import Learner
from grader.classroom.intake.names import owner_hint, words
from grader.classroom.outputs.spreadsheets import BYTE_ORDER_MARK, as_text
from grader.classroom.roster.table import NAME_COLUMNS, Roster, Row
from grader.language import Message

_ID_COLUMNS = {"canvas": "id", "moodle": "participant"}
_Index = dict[tuple[str, str], set[int]]


def filled(
    roster: Roster, class_grades: Sequence[LearnerGrades], points: int
) -> tuple[str, list[Message]]:
    """The file to import, and what to know before importing it."""
    people = {at: row for at, row in enumerate(roster.rows) if roster.is_person(row)}
    index: _Index = defaultdict(set)
    for at, row in people.items():
        for key in _keys(roster, row):
            index[key].add(at)
    candidates = [(grades, _rows_for(grades.learner, roster, index)) for grades in class_grades]
    claims = defaultdict(list)
    for grades, found in candidates:
        for at in found:
            claims[at].append(grades)

    rows, problems, count = [list(row) for row in roster.rows], [], 0
    for grades, found in candidates:
        about = {"name": grades.name, "points": grades.total}
        if not found:
            problems.append(Message("roster.not-listed", about))
        elif len(found) > 1 or len(claims[min(found)]) > 1:
            problems.append(Message("roster.ambiguous", about))
        else:
            row = rows[min(found)]
            row[roster.columns["grade"]] = _grade(grades.total, points, roster.most(row))
            count += 1
    absent = [roster.name(row) for at, row in people.items() if at not in claims]
    problems += [Message("roster.no-hand-in", {"name": name}) for name in absent]
    summary = {
        "count": count,
        "people": len(people),
        "column": roster.header[roster.columns["grade"]],
        "points": points,
        "most": roster.most(next(iter(people.values()))),
    }
    return _written(roster, rows), [Message("roster.filled", summary), *problems]


def _keys(roster: Roster, row: Row) -> Iterator[tuple[str, str]]:
    for platform, column in _ID_COLUMNS.items():
        if number := re.search(r"\d+", roster.cell(row, column)):
            yield platform, number[0]
    name, email = roster.name(row), roster.cell(row, "email")
    login = roster.cell(row, "login")
    for spelling in (name, email, email.partition("@")[0], login, login.partition("@")[0]):
        if spelled := _spelled(spelling):
            yield "name", spelled
    if last := roster.cell(row, "last") or name.rpartition(",")[0]:  # As Canvas names its files.
        first = roster.cell(row, "first") or name.rpartition(",")[2]
        yield "name", "".join(words(f"{last} {first}"))


def _rows_for(learner: Learner, roster: Roster, index: _Index) -> set[int]:
    """An id settles it: two people can have one name."""
    if (account := learner.account) and _ID_COLUMNS[account.platform] in roster.columns:
        return index.get((account.platform, account.id), set())
    for name in learner.known_as:
        # A loose notebook's name may also hold its lesson's.
        for spelling in (name, re.sub(r"\b\d\d?\b", "", owner_hint((name,)))):
            if found := index.get(("name", _spelled(spelling))):
                return found
    return set()


def _spelled(name: str) -> str:
    """The same for `Pérez, Ana` and `ana_perez`."""
    return " ".join(sorted(words(name)))


def _grade(total: int, points: int, most: str) -> str:
    scale = Decimal(most.replace(",", ".") or 0)
    if not scale:
        return str(total)
    grade = str((total * scale / points).quantize(Decimal("0.01"), ROUND_HALF_UP))
    return grade.replace(".", ",") if "," in most else grade


def _written(roster: Roster, rows: list[Row]) -> str:
    """Only names are guarded against formulas: Moodle needs its `-` for "never" back as it was."""
    for row in rows:
        for at in (roster.columns[name] for name in NAME_COLUMNS if name in roster.columns):
            row[at] = as_text(row[at])
    text = io.StringIO()
    csv.writer(text, delimiter=roster.delimiter).writerows([roster.header, *rows])
    return BYTE_ORDER_MARK + text.getvalue()
