"""The folder and the notebook file that this kernel works in."""

import os
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from grader.checking.verdict import Status, Verdict
from grader.language import CourseError
from grader.store.answers import (
    SavedAnswer,
    adopt_answers,
    answers_in_cells,
    answers_in_folder,
    latest,
)
from grader.store.attempts import Attempt, log_attempt
from grader.store.notebook_file import read_notebook
from grader.store.settings import load_settings


def folder() -> Path:
    """Where the kernel started, which is beside its notebook, even after a `%cd`."""
    from IPython import get_ipython

    shell = get_ipython()
    return Path(shell.starting_dir) if shell else Path.cwd()


def in_workshop() -> bool:
    settings = load_settings(folder())
    return settings is not None and settings.workshop


def saved_answer(exercise_id: str, namespace: dict[str, Any]) -> SavedAnswer | None:
    # JupyterLab and VS Code each say which file the kernel belongs to.
    name = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    in_notebook = _answers_at_start(folder() / Path(name).name)
    saved = latest(chain(in_notebook, answers_in_folder(folder()))).get(exercise_id)
    return None if saved is None or saved.answer is None else saved


def note_attempt(exercise_id: str, verdict: Verdict) -> None:
    if verdict.status is Status.NOT_STARTED or load_settings(folder()) is None:
        return
    attempt = Attempt(
        exercise=exercise_id,
        status=verdict.status,
        points=verdict.points,
        message_key=verdict.message.key,
    )
    with suppress(OSError):  # The log only feeds advice; a full disk must not cost the verdict.
        log_attempt(folder(), attempt)


@cache
def _answers_at_start(notebook: Path) -> list[SavedAnswer]:
    """A notebook that came from another computer has its answers in its outputs alone."""
    try:
        cells = read_notebook(notebook).cells
    except CourseError:
        return []
    if load_settings(notebook.parent):  # Any other folder may hold several people's notebooks.
        with suppress(OSError):
            adopt_answers(notebook.parent, cells)
            return []
    return list(answers_in_cells(cells))
