"""Answers that import the learner's own `.py` files."""

from grader.lessons.tasks import task_named
from grader.notebook.own_files import MAX_FILE_MEGABYTES, MAX_FILES
from tests.classroom.hand_ins import (
    AUTO,
    SANDBOX_IF_ANY,
    START,
    WRONG_SPLIT,
    grade,
    notebook,
    packed,
    points_of,
    write,
    zipped,
)

RIGHT, WRONG = task_named("auto-split").solution("en").encode(), WRONG_SPLIT.encode()
IMPORTS = notebook(answers={"auto-split": "from helpers import split_reply"})
OWN = {"a.ipynb": IMPORTS, "helpers.py": RIGHT}
SHADOWED = "import colorsys\n" + task_named("start-words-only").solution("en")
FULL = points_of(AUTO)
WITHOUT = FULL - task_named("auto-split").exercise.points


def graded(tmp_path, files):
    return grade(write(tmp_path / "class", files), tmp_path / "out", *SANDBOX_IF_ANY)


def test_a_module_serves_only_its_owner_and_the_notebooks_beside_it(tmp_path):
    earlier = notebook(START, first="import helpers")
    result = graded(
        tmp_path,
        {
            "ana/a.ipynb": IMPORTS,
            "ana/helpers.py": b"from inner import *",
            "ana/inner.py": b"# coding: latin-1\n# \xf1\n" + RIGHT,
            "ana/colorsys.py": b"raise SystemExit",
            "ana/b.ipynb": notebook(START, answers={"start-words-only": SHADOWED}),
            "bo/a.ipynb": IMPORTS,
            "bo/sub/helpers.py": RIGHT,
            "cy.zip": zipped(OWN),
            "dee.zip": zipped(OWN | {"helpers.py": WRONG}),
            "eve-1.zip": packed("Eve", {"0.ipynb": earlier, "helpers.py": WRONG}),
            "eve-2.zip": packed("Eve", OWN, at=2),
            "fay.zip": zipped(
                OWN | {"a.ipynb": notebook(answers={"auto-split": "%run helpers.py"})}
            ),
            "gus.ipynb": IMPORTS,
            "helpers.py": RIGHT,
        },
    )
    passed = {name for name, row in result.rows.items() if row["auto-split"] not in ("0", "")}
    assert passed == {"ana", "cy", "Eve", "fay"}
    assert set(result.rows) - passed == {"bo", "dee", "gus", "helpers"}
    assert result.totals["ana"] == points_of(START, AUTO)
    assert set(result.skipped) == {"helpers.py"}


def test_a_platform_s_renaming_is_undone_and_the_last_upload_counts(tmp_path):
    files = {
        "libo_11_901_a.ipynb": IMPORTS,
        "libo_11_902_helpers.py": WRONG,
        "libo_11_1003_helpers-1.py": RIGHT,
        "kimeve_12_904_a.ipynb": IMPORTS,
        "Ana Paz_7_assignsubmission_file_a.ipynb": IMPORTS,
        "Ana Paz_7_assignsubmission_file_helpers.py": RIGHT,
    }
    result = graded(tmp_path, files)
    assert result.totals == {"Ana Paz": FULL, "kimeve": WITHOUT, "libo": FULL}
    assert set(result.skipped) == {"libo_11_902_helpers.py"}


def test_modules_past_the_limits_and_keys_in_them_are_reported(tmp_path):
    many = {f"a{number}.py": b"" for number in range(MAX_FILES)}
    files = {
        "ana.zip": zipped(OWN | {"helpers.py": RIGHT.ljust(MAX_FILE_MEGABYTES * 2**20 + 1)}),
        "bo.zip": zipped(many | OWN),
        "cy.zip": zipped(OWN | {"x" * 300 + ".py": b"", "k.py": b"# sk-ant-" + b"a" * 20}),
    }
    result = graded(tmp_path, files)
    assert result.totals == {"ana": WITHOUT, "bo": WITHOUT, "cy": FULL}
    for said in ("graded: ana.zip/helpers.py", "graded: bo.zip/helpers.py", "k.py seems to hold"):
        assert said in result.said
