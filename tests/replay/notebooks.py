"""Lesson 1 as a learner might leave it."""

import json

from grader.lessons.cells import cells_of
from grader.lessons.source import all_lessons
from grader.lessons.tasks import task_named
from grader.notebook.file import parse_notebook
from grader.replay.verdicts import Replay
from grader.replay.work import SavedWork
from grader.store.answers import MIME_TYPE, SavedAnswer

SPLIT = task_named("auto-split")
ROUND_TRIP = task_named("auto-round-trip")
RIGHT = SPLIT.solution("en")
WRONG = "def split_reply(reply):\n    return 'nothing', []"
CHECK = 'check("auto-split")'
ORDER = ["question", "call", "result", "answer"]
FILE = f"{SPLIT.lesson.name}.ipynb"
KEY = "sk-ant-" + "api03-made-up-for-this-test"


def code(source, **fields):
    empty = {"outputs": [], "execution_count": None, "metadata": {}}
    return {"cell_type": "code", "source": source, **empty, **fields}


def lesson(language="en", *, solved=True):
    return [
        code(cell.source, id=cell.id)
        if cell.type == "code"
        else {"cell_type": cell.type, "source": cell.source, "id": cell.id, "metadata": {}}
        for cell in cells_of(SPLIT.lesson, all_lessons(), language, solved=solved)
    ]


def index_of(cells, cell_id):
    return [cell.get("id") for cell in cells].index(cell_id)


def replacing(cells, cell_id, *sources):
    """The first source keeps the cell's id, as it does when a cell is edited or split."""
    at = index_of(cells, cell_id)
    new = [code(source) for source in sources]
    if new:
        new[0]["id"] = cell_id
    return [*cells[:at], *new, *cells[at + 1 :]]


def clicked(cells, exercise_id, answer, saved_at=1.0):
    """With the output that a widget leaves."""
    saved = SavedAnswer(exercise=exercise_id, answer=answer, saved_at=saved_at)
    output = {
        "output_type": "display_data",
        "data": {MIME_TYPE: saved.model_dump()},
        "metadata": {},
    }
    cells = replacing(cells, f"check-{exercise_id}", f'check("{exercise_id}")')
    cells[index_of(cells, f"check-{exercise_id}")]["outputs"] = [output]
    return cells


def save(path, cells, metadata=None):
    stored = {"cells": cells, "metadata": metadata or {}, "nbformat": 4, "nbformat_minor": 5}
    path.write_text(json.dumps(stored), encoding="utf-8")
    return path


def verdicts(cells, stored=(), starting=lambda step: None, lost=None):
    work = SavedWork.of(parse_notebook(json.dumps({"cells": cells}).encode(), FILE))
    return Replay(work.with_answers(stored), starting, lost or {}).verdicts()


def keys(verdict):
    return [message.key for message in (verdict.message, *verdict.notes)]
