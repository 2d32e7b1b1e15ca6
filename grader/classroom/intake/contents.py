"""Turns the bytes of one wanted file into an item."""

import base64
import hashlib
from collections import Counter
from contextlib import suppress
from functools import cache

from pydantic import ValidationError

from grader.checking.verdict import SETTLED, Status
from grader.classroom.disk_store import DiskStore
from grader.classroom.intake.items import (
    AttemptLog,
    CopyLabel,
    FoundAnswer,
    FoundNotebook,
    Item,
    OwnFile,
    PackLabel,
    Skipped,
    Trail,
    skipped,
)
from grader.classroom.intake.unwanted import COPY_MARK, is_notebook
from grader.language import CourseError
from grader.lessons.source import all_lessons
from grader.lessons.tasks import answer_names
from grader.notebook.file import parse_notebook
from grader.replay.work import SavedWork
from grader.store.answers import SavedAnswer
from grader.store.attempts import Attempt
from grader.store.files import ANSWERS, ATTEMPTS, STATE
from grader.store.identity import IN_COPY, Identity
from grader.views.keys import holds_key, key_warnings

MAX_CELLS = 2_000
MAX_SOURCE_MEGABYTES = 2
MAX_BRACKETS = 1_000_000
"""Once parsed, each can take a hundred times its size."""
MAX_ANSWER_BYTES = 10_000
KEPT_ATTEMPTS = 20_000


def item_of(trail: Trail, content: bytes, store: DiskStore) -> Item:
    if STATE not in trail[:-1]:
        if is_notebook(trail[-1]):
            return _notebook(trail, content, store)
        if b'"cell_type"' in content:  # A notebook that lost its ending.
            found = _notebook(trail, content, store)
            if isinstance(found, FoundNotebook):
                return found
        return _own_file(trail, content, store)
    if trail[-1] == ATTEMPTS:
        return _log(trail, content)
    if trail[-1] == COPY_MARK:
        return CopyLabel(trail)
    with suppress(ValidationError):
        if trail[-2] != ANSWERS:
            label = CopyLabel if trail[-1] == IN_COPY else PackLabel
            return label(trail, Identity.model_validate_json(content))
        if len(content) <= MAX_ANSWER_BYTES:
            return FoundAnswer(trail, SavedAnswer.model_validate_json(content))
    return skipped(trail, "damaged-record", lost_work=trail[-1] != IN_COPY)


def _own_file(trail: Trail, content: bytes, store: DiskStore) -> OwnFile:
    encoded = base64.b64encode(content)
    digest = hashlib.sha256(encoded).hexdigest()
    store[digest] = encoded.decode()
    text = content.decode(errors="replace")
    lessons = [name for name, signs in _signs().items() if any(sign in text for sign in signs)]
    return OwnFile(trail, digest, holds_key(text), tuple(lessons))


@cache
def _signs() -> dict[str, list[str]]:
    """What an export of each lesson holds, in any format that is text."""
    return {
        lesson.name: [*lesson.exercise_parts, *map("def {}(".format, answer_names(lesson).values())]
        for lesson in all_lessons()
    }


def _notebook(trail: Trail, content: bytes, store: DiskStore) -> Item:
    if content.count(b"{") + content.count(b"[") <= MAX_BRACKETS:
        # What Python and pydantic say of deep nesting.
        with suppress(RecursionError, ValueError):
            return _parsed(trail, content, store)
    return _too_long(trail)


def _parsed(trail: Trail, content: bytes, store: DiskStore) -> Item:
    try:
        notebook = parse_notebook(content, trail[-1])
    except CourseError as unreadable:
        return Skipped(trail, unreadable.message, lost_work=True)
    size = sum(len(cell["source"]) for cell in notebook.cells)
    if len(notebook.cells) > MAX_CELLS or size > MAX_SOURCE_MEGABYTES * 2**20:
        return _too_long(trail)
    work = SavedWork.of(notebook)
    if not work.lessons:
        return skipped(trail, "no-lesson")
    store[digest := work.digest] = work.to_json()
    has_key = any(key_warnings(notebook, trail[-1]))
    is_stripped = not (work.is_untouched or any(cell.get("outputs") for cell in notebook.cells))
    return FoundNotebook(trail, digest, tuple(work.lessons), work.language, has_key, is_stripped)


def _too_long(trail: Trail) -> Skipped:
    return skipped(trail, "long", lost_work=True, cells=MAX_CELLS, size=MAX_SOURCE_MEGABYTES)


def _log(trail: Trail, content: bytes) -> AttemptLog:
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
    return AttemptLog(trail, open_ones, frozenset(passed))
