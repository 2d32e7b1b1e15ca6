"""Runs pytest, with nbval and our plugin, on everything that a lesson is made of."""

import subprocess
import sys
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

from grader.authoring.build import targets
from grader.language import LOCALES, CourseError
from grader.lessons.source import SOURCE
from grader.practice.standin.course_texts import TEXTS


def validate(root: Path, only: Collection[str], junit: Path | None) -> bool:
    """`pyproject.toml` has the options, so that a plain `pytest` does the same."""
    if not all(map(find_spec, ("nbval", "xdist"))):
        raise CourseError("authoring.no-checkout")
    paths = [SOURCE.parent, root / "solutions"]
    if only:
        built = [target.path for target in targets(root, only)]
        paths = [*{SOURCE / f"{path.stem}.lesson" for path in built}, *filter(Path.exists, built)]
    report = [f"--junitxml={junit.resolve()}"] if junit else []
    command = [sys.executable, "-m", "pytest", "-q", "-n", "auto", "-rfE", *report]
    return subprocess.run([*command, LOCALES, TEXTS, *sorted(paths)], cwd=root).returncode == 0
