"""Validation can fail, and says where."""

import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from grader.authoring.build import project_root
from grader.language import CourseError
from grader.lessons.cells import cells_of
from grader.lessons.source import read_lesson


def spoil(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_each_kind_of_fault_is_caught_and_named(tmp_path):
    for name in ("grader", "notebooks", "solutions"):
        shutil.copytree(project_root() / name, tmp_path / name)
    shutil.copy(project_root() / "pyproject.toml", tmp_path)
    source = tmp_path / "notebooks/source/00-start-here.lesson"
    spoil(tmp_path / "solutions/es/00-start-here.ipynb", "→ tool_use", "→ end_turn")
    spoil(source, 'tool_choice={"type": "none"}', 'tool_choice={"type": "<<any || none>>"}')
    spoil(tmp_path / "grader/locales/es/loop.toml", "\nstill-forced =", "\n# still-forced =")

    def command(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "grader", *arguments],
            cwd=tmp_path,
            env={name: os.environ[name] for name in os.environ if not name.startswith("PYTEST")},
            capture_output=True,
            encoding="utf-8",
        )

    ran = command("validate", "00", "--junit", "report.xml")
    failures = {
        (case.get("classname"), case.get("name")): case.find("failure").text
        for case in ElementTree.parse(tmp_path / "report.xml").iter("testcase")
        if case.find("failure") is not None
    }
    assert ran.returncode == 1
    lesson = "notebooks.source.00-start-here.lesson"
    expected = {
        ("solutions.es.00-start-here.ipynb", "Cell 2"): "Cell outputs differ",
        (lesson, "solutions[en]"): "The solution of `start-words-only` does not pass",
        (lesson, "built[en]"): "solutions/en/00-start-here.ipynb does not match",
        ("grader.locales.en.loop.toml", "parity"): "es/loop.toml lacks `loop-relax.still-forced`",
        ("grader.locales.es.loop.toml", "parity"): "es/loop.toml lacks",
    }
    assert failures.keys() == expected.keys(), ran.stdout
    assert all(words in failures[where] for where, words in expected.items())
    assert "solutions/es/00-start-here.ipynb::Cell 2" in ran.stdout
    assert command("build", "--check").returncode == 1


@pytest.mark.parametrize(
    ("part", "says"),
    [
        ("%% text\n@es\nHola\n", "x.lesson:6: this part has no `@en` section"),
        ("%% code\nprint('<<Hello>>')\n", "x.lesson:6: `<<Hello>>` needs one wording for each"),
        ("%% widget nothing-here\n@en\nA\n@es\nB\n", "x.lesson:6: no module"),
        ("%% quiz\nA\n", "x.lesson:6: `%% quiz` is not a kind of part"),
    ],
)
def test_a_fault_in_a_source_names_its_line(tmp_path, part, says):
    path = tmp_path / "x.lesson"
    path.write_text(f"%% text\n@en\n# A\n@es\n# B\n{part}", encoding="utf-8")
    with pytest.raises(CourseError, match=says):
        cells_of(read_lesson(path), [], "en")
