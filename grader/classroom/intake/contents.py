"""Turns the bytes of one wanted file into an item."""

import base64
import hashlib
import json
from collections import Counter
from contextlib import suppress
from functools import cache

from pydantic import ValidationError

from grader.checking.verdict import SETTLED, Status
from grader.classroom.intake.items import (
    Answer,
    Item,
    Label,
    Log,
    Module,
    Notebook,
    Skipped,
    Trail,
    skipped,
)
from grader.classroom.shelf import Shelf
from grader.classroom.syllabus import lesson_named
from grader.language import LANGUAGES, CourseError
from grader.lessons.cells import issued_cells
from grader.replay.recognise import language_of, lessons_in
from grader.store.answers import MIME_TYPE, SavedAnswer, answers_in_cells
from grader.store.attempts import Attempt
from grader.store.files import ANSWERS, ATTEMPTS, STATE
from grader.store.identity import Identity
from grader.store.notebook_file import NotebookFile, parse_notebook
from grader.views.keys import holds_key, key_warnings
from grader.workspace.pack import MAX_MODULE_KILOBYTES

MAX_CELLS = 2_000
MAX_SOURCE_MEGABYTES = 2
MAX_BRACKETS = 1_000_000
"""Once parsed, each can take a hundred times its size."""
MAX_ANSWER_BYTES = 10_000
KEPT_ATTEMPTS = 20_000


def item_of(trail: Trail, content: bytes, shelf: Shelf) -> Item:
    if trail[-1].endswith(".py"):
        return _module(trail, content, shelf)
    if STATE not in trail[:-1]:
        try:
            return _notebook(trail, content, shelf)
        except (RecursionError, ValueError):  # What Python and pydantic say of deep nesting.
            return _too_long(trail)
    if trail[-1] == ATTEMPTS:
        return _log(trail, content)
    with suppress(ValidationError):
        if trail[-2] != ANSWERS:
            return Label(trail, Identity.model_validate_json(content))
        if len(content) <= MAX_ANSWER_BYTES:
            saved = SavedAnswer.model_validate_json(content)
            return Answer(trail, saved.exercise, content.decode())
    return skipped(trail, "damaged-record", lost_work=True)


def _module(trail: Trail, content: bytes, shelf: Shelf) -> Module:
    if len(content) > MAX_MODULE_KILOBYTES * 2**10:
        return Module(trail, None)
    encoded = base64.b64encode(content)
    digest = hashlib.sha256(encoded).hexdigest()
    shelf[digest] = encoded.decode()
    return Module(trail, digest, holds_key(content.decode(errors="replace")))


def _notebook(trail: Trail, content: bytes, shelf: Shelf) -> Item:
    if content.count(b"{") + content.count(b"[") > MAX_BRACKETS:
        return _too_long(trail)
    try:
        notebook = parse_notebook(content, trail[-1])
    except CourseError as unreadable:
        return Skipped(trail, unreadable.message, lost_work=True)
    size = sum(len(cell["source"]) for cell in notebook.cells)
    if len(notebook.cells) > MAX_CELLS or size > MAX_SOURCE_MEGABYTES * 2**20:
        return _too_long(trail)
    lessons = tuple(lesson.name for lesson in lessons_in(notebook))
    if not lessons:
        return skipped(trail, "no-lesson")
    language = language_of(notebook)
    essence = _essence(notebook, lessons[0], language)
    digest = hashlib.sha256(essence.encode()).hexdigest()
    shelf[digest] = essence
    has_key = any(key_warnings(notebook, trail[-1]))
    return Notebook(
        trail, digest, lessons, language, has_key, essence == _issued(lessons[0], language)
    )


@cache
def _issued(name: str, language: str | None) -> str:
    cells = issued_cells(lesson_named(name), language or LANGUAGES[0], solved=False)
    return _essence(NotebookFile(cells, {}), name, language)


def _too_long(trail: Trail) -> Skipped:
    return skipped(trail, "long", lost_work=True, cells=MAX_CELLS, size=MAX_SOURCE_MEGABYTES)


def _essence(notebook: NotebookFile, lesson: str, language: str | None) -> str:
    """All that a verdict depends on. Running a cell again and saving leaves it unchanged."""
    cells = [
        {
            "cell_type": "code" if cell["cell_type"] == "code" else "markdown",
            "source": cell["source"],
            "outputs": [
                {"data": {MIME_TYPE: saved.model_dump(mode="json")}}
                for saved in answers_in_cells([cell])
            ],
        }
        for cell in notebook.cells
    ]
    stamp = {"lesson": lesson, "language": language}
    return json.dumps({"cells": cells, "metadata": {"tool_choice": stamp}})


def _log(trail: Trail, content: bytes) -> Log:
    misses: Counter[str] = Counter()
    passed = set()
    for line in content.rsplit(b"\n", KEPT_ATTEMPTS)[-KEPT_ATTEMPTS:]:
        with suppress(ValidationError):
            attempt = Attempt.model_validate_json(line)
            if attempt.status == Status.PASSED:
                passed.add(attempt.exercise)
            elif attempt.status not in SETTLED:
                misses[attempt.exercise] += 1
    open_ones = {exercise: count for exercise, count in misses.items() if exercise not in passed}
    return Log(trail, open_ones, frozenset(passed))
