"""What `grade` may and may not do to the files in `--out`."""

from contextlib import closing

import pytest

from grader.classroom.outputs.folder import OutputFolder
from grader.classroom.outputs.pages import OPENING
from grader.classroom.outputs.record import RECORD
from grader.classroom.roster.table import read_roster
from grader.classroom.syllabus import Syllabus
from grader.language import CourseError
from tests.classroom.hand_ins import write
from tests.classroom.room import grades

LESSON = Syllabus.of(["1"])
ROSTER = b"Full name\nWilhelmina\n"
OF_RELEASE_0_1 = {
    "report.html": OPENING.encode(),
    "feedback/Gone.html": OPENING.encode(),
    "grades.csv": '\ufefflearner,total,max,auto-split\r\n"Gone",2,2,2\r\n'.encode(),
    "skipped.csv": '\ufefffile,may_hold_work,reason\r\n"a",0,"It is a link."\r\n'.encode(),
    "roster-filled.csv": b"Full name,tool_choice\r\nGone,2\r\n",
}


@pytest.fixture
def out(tmp_path):
    return write(tmp_path, {"roster.csv": ROSTER}) / "out"


def run(out, *, roster=None, hide_names=False):
    roster = roster and read_roster(out.parent / roster)
    with closing(OutputFolder(out, LESSON, roster, hide_names=hide_names)) as folder:
        folder.keep(learner := grades("Wilhelmina", LESSON), [])
        return [message.key for message in folder.publish([learner], [], live=False)]


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


@pytest.mark.parametrize("after_a_run", [False, True])
@pytest.mark.parametrize(
    "name",
    ["grades.csv", "skipped.csv", "roster-filled.csv", "report.html", "report-with-names.html"],
)
def test_a_file_that_is_not_ours_stops_the_run_before_it_starts(out, name, after_a_run):
    if after_a_run:
        run(out, roster="roster.csv", hide_names=True)
    before = contents(write(out, {name: b"learner,total,max\r\nMine,1,2\r\n"}))
    with pytest.raises(CourseError, match=f"{name} was not written"):
        OutputFolder(out, LESSON, read_roster(out.parent / "roster.csv"), hide_names=True)
    assert contents(out) == before


def test_the_roster_that_was_given_is_never_replaced(out):
    run(out, roster="roster.csv")
    before = contents(out)
    with pytest.raises(CourseError, match="would replace the roster"):
        run(out, roster="out/roster-filled.csv")
    assert contents(out) == before


def test_an_old_filled_roster_goes_unless_it_was_edited(out):
    run(out, roster="roster.csv")
    run(out)
    assert not (out / "roster-filled.csv").exists()
    run(out, roster="roster.csv")
    write(out, {"roster-filled.csv": ROSTER})
    assert "report.folder.old-roster" in run(out)
    assert (out / "roster-filled.csv").read_bytes() == ROSTER


def test_feedback_goes_round_the_instructors_own_page(out):
    run(write(out, {"feedback/wilhelmina.html": b"Mine"}))
    assert (out / "feedback/wilhelmina.html").read_bytes() == b"Mine"
    assert (out / "feedback/Wilhelmina-2.html").exists()


@pytest.mark.parametrize("roster", [None, "roster.csv"])
def test_the_folder_of_an_earlier_release_is_replaced(out, roster):
    run(write(out, OF_RELEASE_0_1), roster=roster)
    assert b"Wilhelmina" in (out / "grades.csv").read_bytes()
    assert [path.name for path, content in contents(out).items() if b"Gone" in content] == [
        "roster-filled.csv.old"
    ]
    assert not (out / "feedback/Gone.html").exists()


@pytest.mark.parametrize("lost", ["nothing", RECORD, "report-with-names.html"])
def test_a_board_stays_anonymous(out, lost):
    run(out, hide_names=True)
    (out / lost).unlink(missing_ok=True)
    assert "report.folder.still-a-board" in run(out)
    assert b"Wilhelmina" not in (out / "report.html").read_bytes()
    assert b"Wilhelmina" in (out / "report-with-names.html").read_bytes()


def test_one_run_at_a_time_writes_a_folder(out):
    out.mkdir()
    watcher = OutputFolder(out, LESSON, None, hide_names=True)
    with closing(watcher), pytest.raises(CourseError, match="Another `grade`"):
        run(out)
    run(out)
