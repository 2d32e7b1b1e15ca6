import zipfile

import pytest
from click.testing import CliRunner

import grader
from grader.cli import main
from grader.lessons.tasks import task_named
from grader.store.answers import SavedAnswer, save_answer
from grader.widgets import desk, hand_in
from grader.workspace.init import init_copy
from grader.workspace.pack import MAX_MODULE_KILOBYTES, MAX_MODULES
from tests.classroom.hand_ins import AUTO, SANDBOX_IF_ANY, START, grade, notebook, points_of, write


@pytest.fixture
def copy(tmp_path):
    return write(tmp_path / "copy", {"a.ipynb": notebook(), "notes.txt": b"private"})


def pack(folder, *options):
    return CliRunner().invoke(main, ["pack", str(folder), *options], catch_exceptions=False)


def contents(folder):
    [path] = folder.glob("*.zip")
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_second_pack_replaces_the_first_when_graded(tmp_path):
    copy, drop = tmp_path / "copy", tmp_path / "drop"
    init_copy(copy, "es")
    assert "Entrega solo este archivo" in pack(copy, "--name", " José  Núñez ").output
    write(drop, {"z.zip": (copy / "hand-in-José-Núñez.zip").read_bytes()})
    write(copy, {f"{START}.ipynb": notebook(START, "es")})
    save_answer(copy, SavedAnswer(exercise="auto-first-block", answer="text", saved_at=1))
    assert pack(copy).exit_code == 0
    write(drop, {"a.zip": (copy / "hand-in-José-Núñez.zip").read_bytes()})

    graded = grade(drop, tmp_path / "out", "--lessons", "0,1", *SANDBOX_IF_ANY)
    assert graded.totals == {"José Núñez": points_of(START) + 1}
    assert f"replaces it: a.zip/{AUTO}.ipynb" in graded.skipped[f"z.zip/{AUTO}.ipynb"]


def test_only_course_work_is_packed_and_keys_are_blanked(copy):
    key = "sk-ant-" + "api03-abcdefghijklmnop"
    original = notebook(first=f"secret = {key!r}")
    write(copy, {"a.ipynb": original, "diary.ipynb": b'{"cells": []}', "cut.ipynb": b"{"})
    said = pack(copy, "--name", "../Ana").output
    assert set(contents(copy)) == {"a.ipynb", ".tool-choice/hand-in.json"}
    assert key.encode() not in contents(copy)["a.ipynb"]
    assert (copy / "a.ipynb").read_bytes() == original
    assert "API key" in said
    assert "cut.ipynb is not a valid notebook" in said


def test_an_answer_in_the_learner_s_own_module_is_packed_and_graded(copy, tmp_path):
    key = "sk-ant-" + "api03-abcdefghijklmnop"
    source = f"# coding: latin-1\nsecret = {key!r}  # ñ\n{task_named('auto-split').solution('en')}"
    files = {
        "a.ipynb": notebook(answers={"auto-split": "from helpers import split_reply"}),
        "helpers.py": source.encode("latin-1"),
        "large.py": b"#" * (MAX_MODULE_KILOBYTES * 2**10 + 1),
        "sub/other.py": b"",
        ".hidden.py": b"",
    }
    said = pack(write(copy, files), "--name", "Ana").output
    assert set(contents(copy)) == {"a.ipynb", "helpers.py", ".tool-choice/hand-in.json"}
    assert key.encode() not in contents(copy)["helpers.py"]
    for words in ("with helpers.py", "helpers.py seems to hold", "large.py was left out"):
        assert words in said
    graded = grade(copy / "hand-in-Ana.zip", tmp_path / "out", *SANDBOX_IF_ANY)
    assert graded.totals == {"Ana": points_of(AUTO)}


def test_modules_past_the_limit_are_named(copy):
    write(copy, {f"m{number:03}.py": b"" for number in range(MAX_MODULES + 1)})
    assert f"m{MAX_MODULES:03}.py was left out" in pack(copy, "--name", "Ana").output
    assert sum(name.endswith(".py") for name in contents(copy)) == MAX_MODULES


@pytest.mark.parametrize(
    ("where", "options", "said"),
    [
        (".", [], "Give your full name"),
        (".", ["--name", "x" * 101], "at most 100"),
        (".", ["--name", "a\x1bb"], "ordinary text"),
        ("..", ["--name", "Ana"], "No exercise"),
        ("nowhere", ["--name", "Ana"], "There is no folder"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(copy, where, options, said):
    result = pack(copy / where, *options)
    assert result.exit_code == 2
    assert said in result.output
    assert not list(copy.parent.rglob("*.zip"))


def test_the_button_asks_for_a_name_and_then_packs(copy, monkeypatch):
    monkeypatch.setattr(desk, "folder", lambda: copy)
    widget = hand_in._HandIn()
    widget.open()
    button = widget.box.children[2].children[1]
    button.click()
    assert "Give your full name" in widget.outcome.value
    widget.name.value = "<Ana>"
    button.click()
    assert "Packed 1 notebook for &lt;Ana&gt;" in widget.outcome.value
    assert "a.ipynb" in contents(copy)


def test_a_plain_call_packs_without_widgets(copy, monkeypatch):
    monkeypatch.setattr(desk, "folder", lambda: copy)
    grader.hand_in("Ana")
    assert b'"Ana"' in contents(copy)[".tool-choice/hand-in.json"]
