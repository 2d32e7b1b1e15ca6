"""Keeps what a saved notebook shows in step with the answers that count."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from grader.checking.exercise import WidgetExercise
from grader.checking.forms import chosen_in
from grader.lessons.tasks import all_tasks
from grader.notebook.file import RawCell
from grader.store.answers import MIME_TYPE, SavedAnswer, answers_in_cells, latest
from grader.views import render
from grader.workspace.progress import home_view

_UNANSWERED_CHECK = re.compile(r"""\bcheck\(\s*["']([\w-]+)["']\s*(?:\)|,\s*(?:hints|solution))""")


def with_current_answers(cells: Sequence[RawCell], stored: Iterable[SavedAnswer]) -> list[RawCell]:
    """Redraws each widget's panel that shows another answer, or none. It gets no verdict."""
    answers = latest(chain(answers_in_cells(cells), stored))
    forms = {t.id: t.exercise for t in all_tasks() if isinstance(t.exercise, WidgetExercise)}
    current = []
    for cell in cells:
        asked = _UNANSWERED_CHECK.findall(cell["source"]) if cell["cell_type"] == "code" else ()
        due = {name: answers[name] for name in asked if name in answers and name in forms}
        shown = latest(answers_in_cells([cell])) if "tc-options" in str(cell.get("outputs")) else {}
        if any(shown.get(name) != saved for name, saved in due.items()):
            cell = showing(cell, [_answer_view(forms[name], saved) for name, saved in due.items()])
        current.append(cell)
    return current


def with_current_progress(cells: Sequence[RawCell], folder: Path) -> list[RawCell]:
    """So that the home page is right before any of its cells has run."""
    return [
        showing(cell, [home_view(folder)._repr_mimebundle_()])
        if cell["cell_type"] == "code" and "show_progress()" in cell["source"]
        else cell
        for cell in cells
    ]


def without_views(cells: Sequence[RawCell]) -> list[RawCell]:
    return [showing(c, []) if 'class="tc ' in str(c.get("outputs")) else c for c in cells]


def showing(cell: RawCell, bundles: Sequence[dict[str, Any]]) -> RawCell:
    outputs = [{"output_type": "display_data", "data": data, "metadata": {}} for data in bundles]
    return cell | {"outputs": outputs}


def _answer_view(exercise: WidgetExercise, saved: SavedAnswer) -> dict[str, Any]:
    view = render.view("answer", exercise=exercise, chosen=chosen_in(exercise, saved.answer))
    return view._repr_mimebundle_() | {MIME_TYPE: saved.model_dump()}
