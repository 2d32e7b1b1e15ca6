"""Copies as releases left them. Never make the zips again.

`format-1.zip` is from 0.1.0, with lesson 4 solved. `format-1-0.1.1.zip` has a module, a data file,
a note, a renamed lesson, a reset, and a widget's answer that was changed after the last save.
"""

import shutil
from pathlib import Path

import pytest

from grader.notebook.file import read_notebook
from grader.replay.own_work import check_path
from grader.store.attempts import attempts_in, attempts_path
from grader.store.identity import remembered
from grader.workspace.init import init_copy
from tests.classroom.hand_ins import SANDBOX_IF_ANY, grade

LESSON = "04-none.ipynb"


@pytest.fixture
def copy(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path / "copy")
    return tmp_path / "copy"


def answers(copy):
    cells = read_notebook(copy / LESSON).cells
    return [cell["source"] for cell in cells if cell["id"].startswith("answer-")]


def test_a_released_copy_is_updated_whole(copy):
    written, logged = answers(copy), attempts_path(copy).read_bytes().splitlines()
    assert not init_copy(copy).warnings
    assert answers(copy) == written != []
    assert len(list(attempts_in(copy))) == len(logged)
    assert remembered(copy).name == "Ana Pérez"
    passed = {name for name, (mark, _) in check_path(copy / LESSON).best.items() if mark.points}
    assert passed == {"none-clarify", "none-predict", "none-close", "none-differences"}


def test_a_released_hand_in_is_graded(copy, tmp_path):
    graded = grade(next(copy.glob("hand-in-*.zip")), tmp_path / "out", *SANDBOX_IF_ANY)
    assert graded.totals == {"Ana Pérez": 7}


@pytest.mark.parametrize("language", [None, "es"])
def test_work_from_0_1_1_keeps_its_points_and_notes(tmp_path, language):
    shutil.unpack_archive(Path(__file__).with_name("format-1-0.1.1.zip"), tmp_path)

    def points():
        return {
            name: mark.points
            for name, (mark, _) in check_path(tmp_path).best.items()
            if mark.points
        }

    earned = {
        "start-trust": 1,
        "auto-first-block": 1,
        "auto-split": 2,
        "auto-round-trip": 3,
        "loop-relax": 4,
    }
    assert points() == earned
    assert not init_copy(tmp_path, language).warnings
    assert points() == earned
    assert "# My note" in str(read_notebook(tmp_path / "01-auto.ipynb").cells)
