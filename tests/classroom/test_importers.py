"""Filled rosters, read by the rules that Canvas and Moodle import by.

The rules are those of Canvas's `lib/gradebook_importer.rb`, and of `importgradeslib.php` and
`locallib.php` in Moodle's `mod/assign/feedback/offline/`.
"""

import csv
import io
import re

import pytest

from tests.classroom.test_roster import CANVAS, TEAMS, sheet, written


def canvas_import(text):
    """Each assignment's highest grade, and its grades by user id."""
    lines = text.splitlines()

    def width(delimiter):
        widths = {len(row) for row in csv.reader(lines[:3], delimiter=delimiter)}
        return widths.pop() if len(widths) == 1 else 0

    header, *rows = csv.reader(lines, delimiter=";" if width(";") > width(",") else ",")
    assert ("Student" in header[0], "ID" in header[1]) == (True, True)
    first = 5 if header[2:4] == ["SIS User ID", "SIS Login ID"] else 3
    assert "Section" in header[first - 1]
    [highest] = [row for row in rows if "Points Possible" in row[0]]
    people = [row for row in rows if row is not highest and row[0]]

    def number(cell):  # The last mark of either kind is the decimal one.
        return float(re.sub(r"[.,](?=.*[.,])", "", cell).replace(",", "."))

    return {
        header[at]: (number(highest[at]), {row[1]: number(row[at]) for row in people if row[at]})
        for at in range(first, len(header))
        if not re.search("(Current|Final) (Score|Points|Grade)", header[at])
    }


def moodle_import(text, highest):
    """The grades by participant. Headings must match exactly, and the last of a name counts."""
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    assert {"Identifier", "Grade", "Last modified (grade)"} <= rows[0].keys()
    assert {row["Last modified (grade)"] for row in rows} == {"-"}
    given = {row["Identifier"][len("Participant ") :]: row["Grade"] for row in rows}
    return {who: float(g) for who, g in given.items() if g and 0 <= float(g) <= highest}


@pytest.mark.parametrize(
    "export",
    [
        CANVAS,
        CANVAS.replace(",", ";").replace(".", ","),
        CANVAS.replace("Score\n", "Score\n,,,,,,Manual Posting,\n"),
    ],
)
def test_canvas_takes_the_new_grade_and_sees_no_other_change(tmp_path, export):
    _, text, _ = written(tmp_path, export, [sheet("pérezana", 20, ("canvas", "12"))])
    assert canvas_import(text) == canvas_import(export) | {"Tool choice (42)": (10, {"12": 6.67})}


def test_canvas_proposes_a_new_assignment_with_the_course_s_scale(tmp_path):
    export = CANVAS.replace("Tool choice", "Essay")
    _, text, _ = written(tmp_path, export, [sheet("pérezana", 20, ("canvas", "12"))])
    assert canvas_import(text) == canvas_import(export) | {"tool_choice": (30, {"12": 20})}


def test_moodle_takes_every_grade_from_zero_to_full_marks(tmp_path):
    sheets = [sheet("Team Red", 30, ("moodle", "7")), sheet("Team Blue", 0, ("moodle", "8"))]
    _, text, _ = written(tmp_path, TEAMS, sheets)
    assert moodle_import(text, highest=10) == {"7": 0, "8": 10, "9": 10}
