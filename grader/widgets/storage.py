"""What this kernel reads and writes in the learner's copy. A full disk never costs a verdict."""

import os
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from grader.checking.verdict import Status, Verdict
from grader.language import CourseError
from grader.notebook.file import NotebookFile, read_notebook
from grader.store.answers import (
    SavedAnswer,
    adopt_answers,
    answers_in_cells,
    latest,
    stored_answers,
)
from grader.store.attempts import Attempt, log_attempt
from grader.store.files import copy_of
from grader.store.settings import Settings, load_settings


def folder() -> Path:
    """Where the kernel started, which is beside its notebook, even after a `%cd`."""
    from IPython import get_ipython

    shell = get_ipython()
    return Path(shell.starting_dir) if shell else Path.cwd()


def copy() -> Path:
    return copy_of(folder())


def settings() -> Settings | None:
    """None outside a learner's copy."""
    return load_settings(copy())


def saved_notebook(namespace: dict[str, Any]) -> NotebookFile:
    # JupyterLab and VS Code each say which file the kernel was started for.
    name = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    with suppress(CourseError):
        return read_notebook(folder() / Path(name).name)
    return NotebookFile([], {})


def saved_answer(exercise_id: str, namespace: dict[str, Any]) -> SavedAnswer | None:
    cells = saved_notebook(namespace).cells
    if settings():  # Any other folder may hold several people's notebooks.
        with suppress(OSError):
            adopt_answers(folder(), cells)
    return latest(chain(answers_in_cells(cells), stored_answers(folder()))).get(exercise_id)


def note_attempt(exercise_id: str, verdict: Verdict) -> None:
    if verdict.status is not Status.NOT_STARTED and settings():
        attempt = Attempt(
            exercise=exercise_id,
            status=verdict.status,
            points=verdict.points,
            message_key=verdict.message.key,
        )
        with suppress(OSError):
            log_attempt(copy(), attempt)
