"""CSV files that a spreadsheet opens as they were meant."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence

from grader.classroom.grades import LearnerGrades
from grader.classroom.intake.items import Skipped
from grader.classroom.syllabus import Syllabus

BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel garbles accents."""


def grade_table(class_grades: Iterable[LearnerGrades], syllabus: Syllabus) -> str:
    rows = (
        [as_text(grades.name), grades.total if grades.is_graded else "", syllabus.points]
        + [score.points if grades.is_graded else "" for score in grades.scores.values()]
        for grades in class_grades
    )
    return _table(["learner", "total", "max", *syllabus.tasks], rows)


def skipped_files(files: Iterable[Skipped]) -> str:
    rows = ([as_text(f.path), int(f.lost_work), as_text(f.reason.text())] for f in files)
    return _table(["file", "may_hold_work", "reason"], rows)


def as_text(cell: str) -> str:
    """Quotes do not stop a spreadsheet from running a formula. An apostrophe does."""
    is_formula = unicodedata.normalize("NFKC", cell).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(header)
    # Where the list separator is `;`, an unquoted name could start a cell of its own.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return BYTE_ORDER_MARK + text.getvalue()
