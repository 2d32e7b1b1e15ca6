"""Work is either credited or named, and nobody is named for nothing."""

import json
import shutil

import nbformat
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.lessons.tasks import task_named
from grader.replay.runner import Runner
from grader.store.answers import SavedAnswer, save_answer
from grader.workspace.init import init_copy
from grader.workspace.pack import pack
from tests.classroom.hand_ins import (
    AUTO,
    LOOP,
    SANDBOX_IF_ANY,
    START,
    WRONG_SPLIT,
    grade,
    notebook,
    packed,
    points_of,
    read_csv,
    write,
)

RIGHT = task_named("auto-split").solution("en")
ONE, NINE, BLANK = notebook(AUTO), notebook(LOOP), notebook(solved=False)
WRONG = notebook(answers={"auto-split": WRONG_SPLIT})
STRIPPED = notebook(solved=False, answers={"auto-split": RIGHT})
FIRST, BOTH = points_of(AUTO), points_of(AUTO, LOOP)
SPLIT = task_named("auto-split").exercise.points


def with_outputs(content):
    stored = json.loads(content)
    stored["cells"][-1]["outputs"] = [{"output_type": "stream", "text": "ran"}]
    return json.dumps(stored).encode()


def in_format_3(content):
    make = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}
    cells = [make[cell["cell_type"]](cell["source"]) for cell in json.loads(content)["cells"]]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells), version=3).encode()


HAND_INS = {
    # The files, the total, and what the instructor is told.
    "blanklater": ({"01-auto-ana.ipynb": ONE, "01-auto.ipynb": BLANK}, FIRST, None),
    "halves": ({"a.ipynb": WRONG, "b.ipynb": STRIPPED}, FIRST, None),
    "twocomputers": (
        {
            "a.zip": packed("A", {"1.ipynb": ONE, "9.ipynb": notebook(LOOP, solved=False)}),
            "b.zip": packed("A", {"1.ipynb": BLANK, "9.ipynb": NINE}, "other", at=2),
        },
        BOTH,
        None,
    ),
    "formatthree": ({"a.ipynb": in_format_3(ONE)}, FIRST, None),
    "noending": ({"work": ONE}, FIRST, None),
    "untouched": ({"a.ipynb": BLANK}, 0, None),
    "fullmarks": ({"a.ipynb": ONE, "b.ipynb": NINE, "c.7z": b""}, BOTH, None),
    "oldbroken": ({"a.ipynb": ONE, "01-auto-1.ipynb": b"{"}, FIRST, None),
    "packandpdf": ({"a.zip": packed("A", {"a.ipynb": STRIPPED}), "a.pdf": b""}, SPLIT, None),
    "data": ({"a.ipynb": ONE, "data.json.gz": b""}, FIRST, None),
    "ownexport": ({"a.ipynb": ONE, "a.html": b"auto-split"}, FIRST, None),
    "saved": ({"a.ipynb": with_outputs(STRIPPED)}, SPLIT, None),
    "stripped": ({"a.ipynb": STRIPPED}, SPLIT, "no outputs"),
    "broken": ({"a.ipynb": ONE, "homework.ipynb": NINE[:99]}, FIRST, "not a valid notebook"),
    "exported": ({"a.ipynb": ONE, "b.html": b"loop-relax"}, FIRST, "only notebooks"),
    "printed": ({"a.ipynb": ONE, "b.pdf": b""}, FIRST, "only notebooks"),
    "twomodules": (
        {
            "a.ipynb": notebook(answers={"auto-split": "from own import split_reply"}),
            "own.py": RIGHT.encode(),
            "own-1.py": WRONG_SPLIT.encode(),
        },
        FIRST - SPLIT,
        "same name",
    ),
    "otherlesson": ({"a.ipynb": notebook(START)}, 0, "these lessons"),
    "othercourse": ({"a.ipynb": b'{"cells": []}'}, None, "these lessons"),
    "script": ({"a.py": RIGHT.encode()}, None, "only notebooks"),
    "seven": ({"a.7z": b""}, None, "Unpack"),
    "badthree": ({"a.ipynb": b'{"worksheets": 1, "nbformat": 3}'}, None, "old format"),
}


def with_roster(folder, files, names):
    write(folder, {"roster.csv": "\n".join(["Name", *names]).encode()})
    options = ["--lessons", "1,9", "--roster", folder / "roster.csv", *SANDBOX_IF_ANY]
    graded = grade(write(folder / "class", files), folder / "out", *options)
    rows = read_csv(graded.out / "roster-filled.csv")
    return graded, {row["Name"]: row["tool_choice"] for row in rows}


@pytest.fixture(scope="module")
def canvas(tmp_path_factory):
    files = {
        f"{name}_{user}_{user}0{upload}_{file}": content
        for user, (name, (uploads, _, _)) in enumerate(HAND_INS.items(), start=11)
        for upload, (file, content) in enumerate(uploads.items())
    }
    return with_roster(tmp_path_factory.mktemp("canvas"), files, HAND_INS)


@pytest.mark.parametrize("name", HAND_INS)
def test_a_hand_in_earns_its_points_or_is_named(canvas, name):
    (graded, cells), (_, total, why) = canvas, HAND_INS[name]
    told = [
        line
        for line in graded.said.splitlines()
        if line.startswith((f"Check the total of {name}.", f"{name} has no grade."))
    ]
    assert graded.totals[name] == total
    assert [why in line for line in told] == ([True] if why else [])
    assert cells[name] == ("" if why else str(total))
    if total is None:
        assert set(list(graded.rows[name].values())[3:]) == {""}


def test_nobody_vanishes_and_paperwork_is_nobody(tmp_path):
    files = {
        "ana-01-auto.ipynb": ONE,
        "ana.pdf": b"",
        "bo.html": b"auto-split",
        "cy/README.md": b"See my Colab",
        "di/.ipynb_checkpoints/a.ipynb": ONE,
        "youngvic_5122_link.html": b"",
        "eve_LATE_5123_text.html": b"",
        **dict.fromkeys(["index.html", "list.xlsx", ".DS_Store", "solutions/en/a.ipynb"], b""),
    }
    graded = grade(write(tmp_path / "class", files), tmp_path / "out", *SANDBOX_IF_ANY)
    unread = ["bo", "cy", "di", "eve", "youngvic"]
    assert graded.totals == {"ana-01-auto": FIRST} | dict.fromkeys(unread)
    assert all(f"{name} has no grade" in graded.said for name in unread)


def test_one_person_s_work_in_two_rows_is_told_and_fills_nothing(tmp_path):
    files = {
        "a.zip": packed("Ana Paz", {"a.ipynb": ONE}),
        "b.zip": packed("Ana Paz", {"a.ipynb": NINE}, "other"),
        "bo-1.ipynb": ONE,
        "bo-9.ipynb": NINE,
        "Cy/red/a.ipynb": ONE,
        "Cy/blue/a.ipynb": NINE,
        "team-1.ipynb": ONE,
        "team-2.ipynb": ONE,
    }
    graded, cells = with_roster(tmp_path, files, ["Ana Paz", "Bo", "Cy", "Team 1", "Team 2"])
    assert list(cells.values()) == ["", "", "", str(FIRST), str(FIRST)]
    assert graded.said.count("may be theirs too") == 4
    assert "Cy was taken to hold the work of 2 people" in graded.said


@pytest.mark.parametrize(
    ("finding", "said"),
    [({"missing": ["pandas"]}, "lack of pandas"), ({"reached_in": 0}, "an answer reaches")],
)
def test_what_a_run_finds_is_told_even_if_another_notebook_counts(
    tmp_path, monkeypatch, finding, said
):
    def marks(runner, notebooks, real=Runner.marks):
        first, second = real(runner, notebooks)
        return first, second.model_copy(update=finding)

    monkeypatch.setattr(Runner, "marks", marks)
    files = {"ana_1_101_a.ipynb": ONE, "ana_1_102_b.ipynb": WRONG}
    graded, cells = with_roster(tmp_path, files, ["Ana"])
    [line] = [line for line in graded.said.splitlines() if said in line]
    assert "total of ana" in line
    assert "102_b.ipynb" in line
    assert cells == {"Ana": ""}


def test_a_class_in_an_archive_that_is_not_read_is_refused(tmp_path):
    path = write(tmp_path, {"class.7z": b"7z"}) / "class.7z"
    graded = grade(path, tmp_path / "out", *SANDBOX_IF_ANY)
    assert (graded.exit_code, "Unpack it first" in graded.said) == (2, True)


@pytest.mark.parametrize(
    "folders", [("red", "blue"), ("unit_1_2_a", "unit_3_4_b"), ("Working files/a/b", "Bo Li")]
)
def test_a_working_copy_is_one_row_with_the_points_that_check_gives(tmp_path, folders):
    copy = tmp_path / "class" / "ana"
    init_copy(copy, "en")
    write(copy, {f"{START}.ipynb": notebook(START)})
    pack(copy, "Ana")  # Older than the copy, so it must not count.
    for lesson in (START, AUTO, LOOP):
        (copy / f"{lesson}.ipynb").unlink()
    imports = notebook(solved=False, answers={"auto-split": "from own import split_reply"})
    one, two = folders
    write(
        copy, {f"{one}/x.ipynb": imports, f"{one}/own.py": RIGHT.encode(), f"{two}/y.ipynb": NINE}
    )
    save_answer(copy, SavedAnswer(exercise="auto-first-block", answer="text"))
    checked = json.loads(CliRunner().invoke(main, ["check", str(copy), "--json"]).stdout)
    points = sum(each["points"] for each in checked["exercises"])
    assert points == SPLIT + 1 + points_of(LOOP)

    for path in (copy, copy.parent, shutil.make_archive(tmp_path / "ana", "gztar", copy)):
        graded = grade(path, tmp_path / "out", *SANDBOX_IF_ANY)
        assert graded.totals == {"ana": points}
        assert "Check the total" not in graded.said
