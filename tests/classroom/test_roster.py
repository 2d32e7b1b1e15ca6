import csv
import io

import pytest

from grader.classroom.grades import LearnerGrades, MarkSummary
from grader.classroom.intake.learners import Learner
from grader.classroom.intake.names import PlatformAccount
from grader.classroom.roster.filling import filled
from grader.classroom.roster.table import read_roster
from grader.language import CourseError

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Midterm (41),Tool choice (42),Current MarkSummary
    Points Possible,,,,,50.00,10.00,(read only)
"Pérez, Ana",11,007,aperez,A,48.00,,96
"Pérez, Ana",12,008,aperez2,A,30.00,,60
"Núñez, José",13,009,jnunez,B,,,
"""
MOODLE = """\
Identificador,Nombre completo,Dirección de correo,Calificación,Calificación máxima,Modificación
Participante7,Ana Pérez,ana@example.org,,"100,00",-
Participante8,José Núñez,jn@example.org,"5,00","100,00",-
"""


def sheet(name, points, account=None):
    learner = Learner(name, [], name, account and PlatformAccount(*account, name), [name])
    return LearnerGrades(learner, "en", {"exercise": MarkSummary(points=points)}, [])


def fill(tmp_path, content, sheets, column=None):
    """Out of 30 points."""
    path = tmp_path / "roster.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    roster = read_roster(path, column)
    text, notices = filled(roster, sheets, 30)
    rows = list(csv.reader(io.StringIO(text[1:], newline=""), delimiter=roster.delimiter))
    assert all(notice.text() for notice in notices)
    return rows, [(notice.key.partition(".")[2], notice.values["name"]) for notice in notices[1:]]


def test_canvas_is_matched_by_id_scaled_and_otherwise_unchanged(tmp_path):
    sheets = [sheet("pérezana", 20, ("canvas", "12")), sheet("núñezjosé", 9, ("canvas", "99"))]
    rows, problems = fill(tmp_path, CANVAS, sheets)
    assert rows == list(csv.reader(CANVAS.replace("30.00,,", "30.00,6.67,").splitlines()))
    assert problems == [
        ("not-listed", "núñezjosé"),
        ("no-hand-in", "Pérez, Ana"),
        ("no-hand-in", "Núñez, José"),
    ]


def test_moodle_keeps_its_decimal_comma_and_the_grades_of_the_absent(tmp_path):
    rows, problems = fill(tmp_path, MOODLE, [sheet("Ana", 15, ("moodle", "7"))])
    assert rows == list(csv.reader(MOODLE.replace("org,,", 'org,"50,00",').splitlines()))
    assert problems == [("no-hand-in", "José Núñez")]


@pytest.mark.parametrize("name", ["jose nunez", "Núñez_José", "jnunez", "José Núñez 01-auto"])
def test_a_name_is_matched_however_it_is_spelled(tmp_path, name):
    assert fill(tmp_path, CANVAS, [sheet(name, 30)])[0][-1][6] == "10.00"


def test_nothing_is_filled_in_doubt(tmp_path):
    names = ["Ana Pérez", "jnunez", "José Núñez"]
    rows, problems = fill(tmp_path, CANVAS, [sheet(name, 30) for name in names])
    assert [row[6] for row in rows[2:]] == ["", "", ""]
    assert problems == [("ambiguous", name) for name in names]


def test_another_assignments_grades_are_replaced_only_on_request(tmp_path):
    export, jose = CANVAS.replace("Tool choice", "Essay"), [sheet("jnunez", 15)]
    rows, _ = fill(tmp_path, export, jose)
    assert (rows[0][-1], rows[-1][5:]) == ("tool_choice", ["", "", "", "15"])
    assert fill(tmp_path, export, jose, "midterm")[0][-1][5:] == ["25.00", "", ""]


@pytest.mark.parametrize(
    "content",
    [
        CANVAS.encode("utf-8-sig"),
        CANVAS.encode("cp1252"),
        CANVAS.encode("utf-16"),
        CANVAS.replace("\n", "\r"),
        CANVAS.replace(",", ";"),
        CANVAS.replace(",", "\t"),
        f"Spring workshop\n\n{CANVAS}\n,,,\n",
    ],
)
def test_a_spreadsheets_ways_of_saving_change_nothing(tmp_path, content):
    rows, _ = fill(tmp_path, content, [sheet("José Núñez", 15)])
    assert (rows[0][0], rows[-1][0][:5], rows[-1][6]) == ("Student", "Núñez", "5.00")


def test_columns_may_be_in_any_order(tmp_path):
    export = "ID,Tool choice (42),Student\n,10,Points Possible\n13,,José\n"
    assert fill(tmp_path, export, [sheet("José", 15)])[0][-1] == ["13", "5.00", "José"]


def test_first_and_last_names_are_joined_and_never_become_formulas(tmp_path):
    rows, _ = fill(tmp_path, "Nombre,Apellido(s)\nAna,Pérez\n=1+1,Li\n", [sheet("Ana Pérez", 3)])
    assert rows[1:] == [["Ana", "Pérez", "3"], ["'=1+1", "Li", ""]]


@pytest.mark.parametrize(
    ("content", "column", "key"),
    [
        ("", None, "no-header"),
        ("a,b\n1,2\n", None, "no-header"),
        (b"PK\x03\x04\x81\x8d\x00\xff\xfe" * 9, None, "not-csv"),
        ("Student,ID\n", None, "nobody"),
        (CANVAS.replace('"Núñez, José"', "Núñez, José"), None, "long-row"),
        (CANVAS.replace("Midterm", "tool_choice 2"), None, "which-column"),
        (CANVAS.replace("10.00", "1.000"), None, "bad-most"),
        (MOODLE.replace('"100,00"', "", 1), None, "bad-most"),
        (CANVAS, "ID", "not-for-grades"),
        (MOODLE, "Nota final", "no-column"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(tmp_path, content, column, key):
    with pytest.raises(CourseError) as refusal:
        fill(tmp_path, content, [], column)
    assert refusal.value.message.key == f"roster.{key}"
