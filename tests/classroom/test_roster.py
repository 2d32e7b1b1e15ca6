import csv
import io
from dataclasses import replace

import pytest

from grader.classroom.grades import LearnerGrades, MarkSummary
from grader.classroom.intake.accounts import PlatformAccount
from grader.classroom.intake.learners import Learner
from grader.classroom.roster.filling import filled
from grader.classroom.roster.table import read_roster
from grader.language import CourseError, Message
from tests.classroom.hand_ins import zipped

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Midterm (41),Tool choice (42),Current Score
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


TEAMS = """\
Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (grade)
Participant 7,Ana Pérez,,Team Blue,,10.00,-
Participant 8,Bo Li,,Team Red,,10.00,-
Participant 9,Cy Paz,,Team Red,,10.00,-
Participant 10,Di Sol,,Default group,,10.00,-
"""
LIST = "Name,Email\nAna Gómez,ana@x.org\nAna Pérez,ap@x.org\nSeán O'Brien Díaz,so@x.org\n"


def sheet(name, points, account=None):
    learner = Learner(name, [], name, account and PlatformAccount(*account, name), [name])
    return LearnerGrades(learner, "en", {"exercise": MarkSummary("passed", points)}, [])


def written(tmp_path, content, sheets, *options):
    """Out of 30 points."""
    path = tmp_path / "roster.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    roster = read_roster(path, *options)
    return roster, *filled(roster, sheets, 30)


def fill(tmp_path, content, sheets, *options):
    roster, text, notices = written(tmp_path, content, sheets, *options)
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
    rows = list(csv.reader(lines, delimiter=roster.sheet.delimiter))
    assert all(notice.text() for notice in notices)
    return rows, [(notice.key.partition(".")[2], notice.values["name"]) for notice in notices[1:]]


def column(rows, at):
    return [row[at] for row in rows[1:]]


def workbook(rows):
    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="a" Type="{kinds}/%s" Target="%s"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": link % ("officeDocument", "xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": link % ("worksheet", "worksheets/sheet1.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{kinds}"><sheets>'
            '<sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>',
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{data}</sheetData></worksheet>",
        }
    )


def test_canvas_is_matched_by_id_scaled_and_otherwise_unchanged(tmp_path):
    sheets = [sheet("pérezana", 20, ("canvas", "12")), sheet("núñezjosé", 9, ("canvas", "99"))]
    rows, problems = fill(tmp_path, CANVAS, sheets)
    assert rows == list(csv.reader(CANVAS.replace("30.00,,", "30.00,6.67,").splitlines()))
    assert problems == [("ambiguous", "núñezjosé"), ("no-hand-in", "Pérez, Ana")]


def test_moodle_keeps_its_decimal_comma_and_the_grades_of_the_absent(tmp_path):
    rows, problems = fill(tmp_path, MOODLE, [sheet("Ana", 15, ("moodle", "7"))])
    assert rows == list(csv.reader(MOODLE.replace("org,,", 'org,"50,00",').splitlines()))
    assert problems == [("no-hand-in", "José Núñez")]


@pytest.mark.parametrize(
    "name", ["jose nunez", "Núñez_José", "jnunez", "josenunez", "José Núñez final (1)"]
)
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


def test_a_moodle_team_s_grade_goes_to_its_members(tmp_path):
    teams = [sheet("Team Red", 15, ("moodle", "7")), sheet("Default group", 3, ("moodle", ""))]
    rows, problems = fill(tmp_path, TEAMS, teams)
    assert column(rows, 4) == ["", "5.00", "5.00", "1.00"]
    assert problems == [("no-hand-in", "Ana Pérez")]


@pytest.mark.parametrize(
    "export", [TEAMS.replace("Group", "Other"), TEAMS.replace("Team Blue", "Team-Red")]
)
def test_a_team_whose_members_are_not_certain_fills_nothing(tmp_path, export):
    rows, problems = fill(tmp_path, export, [sheet("Team Red", 15, ("moodle", "7"))])
    assert (column(rows, 4), problems[0][1]) == ([""] * 4, "Team Red")


def test_blind_marking_is_matched_by_number(tmp_path):
    export = "Identifier,Grade,Maximum grade\nParticipant 7,,10\nParticipant 8,,10\n"
    sheets = [sheet("Participant", 15, ("moodle", "8")), sheet("Red", 3, ("moodle", "7"))]
    assert column(fill(tmp_path, export, sheets)[0], 1) == ["", "5.00"]


@pytest.mark.parametrize(
    "names", [["Ana"], ["Pérez"], ["Ana Pérez", "Ana Pérez solved"], ["ap", "ap-2"]]
)
def test_part_of_a_name_fills_nothing(tmp_path, names):
    rows, problems = fill(tmp_path, LIST, [sheet(name, 30) for name in names])
    assert column(rows, 2) == ["", "", ""]
    assert {("ambiguous", name) for name in names} <= set(problems)
    assert ("no-hand-in", "Ana Pérez") not in problems


@pytest.mark.parametrize(("typed", "grade"), [("Ana", "30"), ("Nita", "30"), ("Ana Gómez", "")])
def test_a_folder_and_the_name_in_its_pack_must_agree(tmp_path, typed, grade):
    ana = sheet("Ana Pérez", 30)
    ana.learner.known_as.append(typed)
    assert column(fill(tmp_path, LIST, [ana])[0], 2) == ["", grade, ""]


@pytest.mark.parametrize("ids", [False, True])
def test_a_plain_list_is_matched_to_a_canvas_download_by_name(tmp_path, ids):
    lines = zip(LIST.splitlines(), ["ID", 11, 12, 13], strict=True)
    export = "\n".join(f"{line},{number}" for line, number in lines) if ids else LIST
    sheets = [sheet("perezana", 9, ("canvas", "11")), sheet("obriendíazseán", 3, ("canvas", "5"))]
    assert column(fill(tmp_path, export, sheets)[0], -1) == ["", "9", "3"]


@pytest.mark.parametrize(
    ("old", "named", "new", "told"),
    [
        ("12.50", None, "12.50", "kept"),
        ("0.00", None, "0.00", "kept"),
        ("5.0", None, "5.0", None),
        ("12.50", "Tool choice", "5.00", None),
        ("EX", None, "EX", "not-a-number"),
        ("EX", "Tool choice", "EX", "not-a-number"),
        ("Needs Grading", None, "5.00", None),
    ],
)
def test_a_grade_is_replaced_only_if_pointed_at(tmp_path, old, named, new, told):
    export = CANVAS.replace("B,,,", f"B,,{old},")
    rows, problems = fill(tmp_path, export, [sheet("jnunez", 15)], named)
    assert rows[-1][6] == new
    assert [key for key, name in problems if "José" in name] == ([told] if told else [])


def test_a_doubt_leaves_the_cell_as_it_was(tmp_path):
    jose = replace(sheet("jnunez", 15), doubts=(Message("classroom.skipped.export"),))
    rows, problems = fill(tmp_path, CANVAS, [jose], "Tool choice")
    assert (rows[-1][6], problems[0]) == ("", ("in-doubt", "Núñez, José"))


@pytest.mark.parametrize(
    "export",
    [
        "Last Name,First Name,Tool Choice [Total Pts: 100 Score] |1281894\nLi,Bo,\n",
        "Apellidos,Nombre,Taller [Puntos totales: 100 Puntuación] |4\nLi,Bo,\n",
        "Last Name,First Name,Tool Choice Points Grade <Numeric MaxPoints:100 Weight:16.67>,"
        "End-of-Line Indicator\nLi,Bo,,#\n",
        "Last Name,First Name,Tool choice,Email Address\nDate,,1 May,\nPoints,,100,\nLi,Bo,,b@x\n",
    ],
)
def test_each_platform_s_scale_is_read(tmp_path, export):
    rows, problems = fill(tmp_path, export, [sheet("Bo Li", 15)])
    assert (rows[-1][2], problems) == ("50.00", [])


@pytest.mark.parametrize(
    "export",
    [
        "Name,Tool choice [Total Pts: up to 55 Letter] |7\nBo,\n",
        "Name,Tool choice [Total Pts: 20 Percentage] |7\nBo,\n",
        "Name,Assignment: Tool choice (Real)\nBo,-\n",
        "Name,Tool choice Points Grade\nBo,\n",
        "Name,Tool choice /20\nBo,\n",
        "Name,Tool choice (42)\nBo,\n",
        "Name,Tool choice,Points\nBo,,100\n",
        "Name,Tool choice\nHighest,100\nBo,\n",
        'Name,Grade,Identifier,Scale\nBo,,Participant 1,"1,2,3"\n',
    ],
)
def test_an_unknown_scale_is_asked_for(tmp_path, export):
    with pytest.raises(CourseError, match="--out-of"):
        fill(tmp_path, export, [])
    assert fill(tmp_path, export, [sheet("Bo", 15)], None, 7.0)[0][-1][1] == "3.50"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_roster_keeps_its_letters_and_gains_no_mark(tmp_path, encoding):
    content = "Apellidos y nombres\nИванov Ivan\n".encode(encoding)
    _, text, _ = written(tmp_path, content, [sheet("Ivan Иванov", 3)])
    mark = "" if encoding == "utf-8" else "\ufeff"
    assert text == f"{mark}Apellidos y nombres,tool_choice\r\nИванov Ivan,3\r\n"


def test_a_workbook_is_read_with_its_numbers_as_typed(tmp_path):
    cells = [["Student", "ID", "Tool choice (4)"], ["Points Possible", "", 10], ["Li, Bo", 11, ""]]
    rows, _ = fill(tmp_path, workbook(cells), [sheet("libo", 15, ("canvas", "11"))])
    assert rows[1:] == [["Points Possible", "", "10"], ["Li, Bo", "11", "5.00"]]


@pytest.mark.parametrize(
    ("content", "column", "key"),
    [
        ("", None, "no-header"),
        ("a,b\n1,2\n", None, "no-header"),
        (b"PK\x03\x04\x81\x8d\x00\xff\xfe" * 9, None, "not-a-table"),
        ("Student,ID\n", None, "nobody"),
        (CANVAS.replace('"Núñez, José"', "Núñez, José"), None, "long-row"),
        (CANVAS.replace("Midterm", "tool_choice 2"), None, "which-column"),
        (CANVAS.replace("10.00", "1.000"), None, "bad-most"),
        (MOODLE.replace('"100,00"', "", 1), None, "bad-most"),
        (CANVAS.replace("10.00", "0.00"), None, "bad-most"),
        (zipped({"a": bytes(21 * 2**20)}), None, "too-large"),
        (zipped({"a": b""}), None, "not-a-table"),
        ("Username,A Points Grade,B Points Grade,End-of-Line Indicator\n#a,,,#", None, "no-column"),
        (CANVAS, "ID", "not-for-grades"),
        (MOODLE, "Nota final", "no-column"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(tmp_path, content, column, key):
    with pytest.raises(CourseError) as refusal:
        fill(tmp_path, content, [], column)
    assert refusal.value.message.key == f"roster.{key}"
