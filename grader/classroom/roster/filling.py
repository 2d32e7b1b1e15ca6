"""Puts each total on its learner's row of the roster. In doubt it fills nothing, and says so."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from heapq import nsmallest

from grader.classroom.grades import LearnerGrades
from grader.classroom.outputs.spreadsheets import BYTE_ORDER_MARK, as_text
from grader.classroom.roster.matching import Matcher
from grader.classroom.roster.sheets import Row
from grader.classroom.roster.table import NAME_COLUMNS, Roster, number
from grader.language import Message

MOST_NAMED = 5


def filled(
    roster: Roster, class_grades: Sequence[LearnerGrades], points: int
) -> tuple[str, list[Message]]:
    """The file to import, and what to know before importing it."""
    matcher, column = Matcher(roster), roster.columns["grade"]
    matches = [(grades, matcher.match(grades.learner)) for grades in class_grades]
    claims = Counter(at for _, match in matches for at in match.rows)
    rows, problems, count = [list(row) for row in roster.rows], [], 0
    named: set[int] = set()
    for grades, match in matches:
        about = {"name": grades.name, "points": grades.total, "is_graded": grades.is_graded}
        fitting = nsmallest(MOST_NAMED, match.rows | match.others)
        names = "; ".join(roster.name(rows[at]) for at in fitting)
        named.update(match.rows if match.is_sure else fitting)
        if not fitting:
            problems.append(Message("roster.not-listed", about))
        elif not match.is_sure or any(claims[at] > 1 for at in match.rows):
            problems.append(Message("roster.ambiguous", about | {"rows": names}))
        elif grades.doubts or not grades.is_graded:
            problems.append(Message("roster.in-doubt", about | {"name": names}))
        else:
            for row in (rows[at] for at in sorted(match.rows)):
                old, new = roster.grade(row), _scaled(grades.total, points, roster.most(row))
                if number(old) == number(new):
                    count += 1
                elif not old or (roster.may_replace and number(old) is not None):
                    row[column] = new
                    count += 1
                else:
                    values = {"name": roster.name(row), "old": old, "new": new}
                    key = "roster.not-a-number" if number(old) is None else "roster.kept"
                    problems.append(Message(key, values))
    absent = [roster.name(row) for at, row in roster.people.items() if at not in named]
    problems += [Message("roster.no-hand-in", {"name": name}) for name in absent]
    most = roster.most(next(iter(roster.people.values())))
    if roster.points_row is not None and not rows[roster.points_row][column].strip():
        rows[roster.points_row][column] = most or str(points)  # Canvas takes the scale from here.
    summary = {
        "count": count,
        "people": len(roster.people),
        "column": roster.header[column],
        "points": points,
        "most": most,
    }
    return _written(roster, rows), [Message("roster.filled", summary), *problems]


def _scaled(total: int, points: int, most: str) -> str:
    if not (scale := number(most)):
        return str(total)
    grade = str((total * scale / points).quantize(Decimal("0.01"), ROUND_HALF_UP))
    return grade.replace(".", ",") if "," in most else grade


def _written(roster: Roster, rows: list[Row]) -> str:
    """Only names are guarded against formulas: Moodle needs its `-` for "never" back as it was."""
    for row in rows:
        for at in (roster.columns[name] for name in NAME_COLUMNS if name in roster.columns):
            row[at] = as_text(row[at])
    text = io.StringIO()
    csv.writer(text, delimiter=roster.sheet.delimiter).writerows([roster.header, *rows])
    return BYTE_ORDER_MARK * roster.sheet.has_byte_order_mark + text.getvalue()
