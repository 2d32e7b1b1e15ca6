"""Chooses which of a learner's notebooks are checked, and with which answers and files."""

import base64
import hashlib
from dataclasses import dataclass

from grader.classroom.disk_store import DiskStore
from grader.classroom.intake.accounts import account_in
from grader.classroom.intake.items import (
    FoundAnswer,
    FoundNotebook,
    OwnFile,
    Skipped,
    Trail,
    skipped,
)
from grader.classroom.intake.learners import Learner, folders_of, home_of
from grader.classroom.syllabus import Syllabus
from grader.notebook.own_files import LIMITS
from grader.replay.work import SavedWork
from grader.store.files import STATE


@dataclass(frozen=True)
class ChosenNotebook:
    notebook: FoundNotebook
    key: str
    """Its `SavedWork` is in the store under this. No learner's marks are used for another."""
    lessons: list[str]
    """Those of its lessons for which it counts."""
    is_loose: bool
    """It came outside any pack or copy, so only its own outputs can hold widget answers."""
    is_untouched: bool


def choose_notebooks(
    learner: Learner, syllabus: Syllabus, store: DiskStore
) -> tuple[list[ChosenNotebook], list[Skipped]]:
    """All of those that hold a lesson of the syllabus: any may have the best answer."""
    answers = [item for item in learner.items if isinstance(item, FoundAnswer)]
    copies = {home_of(item) for item in learner.items if STATE in item.trail}
    unused = {i.trail: skipped(i.trail, "no-notebook") for i in answers}
    unused |= {
        i.trail: skipped(i.trail, "not-a-notebook") for i in learner.items if isinstance(i, OwnFile)
    }
    chosen = []
    for notebook in learner.notebooks:
        beside = [answer for answer in answers if home_of(answer) in folders_of(notebook)]
        work = SavedWork.from_json(store[notebook.digest])
        for answer in beside:
            if answer.saved.exercise in {task.id for task in work.tasks}:
                unused.pop(answer.trail, None)
        if wanted := [lesson for lesson in notebook.lessons if lesson in syllabus.lessons]:
            tops = [folder for folder in folders_of(notebook) if folder in copies]
            work = work.with_answers(answer.saved for answer in beside)
            work = _with_files(
                work, learner, (tops or [home_of(notebook)])[-1], notebook, store, unused
            )
            key = hashlib.sha256(f"{learner.name!r}{work.digest}".encode()).hexdigest()
            store[key] = work.to_json()
            is_loose = not tops
            chosen.append(ChosenNotebook(notebook, key, wanted, is_loose, work.is_untouched))
        else:
            unused[notebook.trail] = skipped(notebook.trail, "other-lesson")
    return chosen, list(unused.values())


def _with_files(
    work: SavedWork,
    learner: Learner,
    top: Trail,
    notebook: FoundNotebook,
    store: DiskStore,
    unused: dict[Trail, Skipped],
) -> SavedWork:
    """Of two uploads under one name, the later counts. `unused` is brought up to date."""
    own: dict[str, list[OwnFile]] = {}
    for item in sorted(learner.items, key=lambda each: learner.uploads.get(each.trail, 0)):
        if isinstance(item, OwnFile) and top in folders_of(item):
            *folders, name = item.trail[len(top) :]
            if learner.account and (account := account_in(name)) == learner.account:
                name = account.file or name
            own.setdefault("/".join([*folders, name]), []).append(item)

    def read(path: str) -> bytes | None:
        return base64.b64decode(store[digest]) if (digest := own[path][-1].digest) else None

    folder = "/".join(notebook.trail[len(top) : -1]) or "."
    work, left_out = work.with_files(folder, own, read)
    for path in work.files:
        *others, used = own[path]
        unused.pop(used.trail, None)
        for other in others:
            differs = other.digest != used.digest
            unused[other.trail] = skipped(other.trail, "same-name", lost_work=differs, by=used.path)
    for trail in (own[path][-1].trail for path in left_out):
        unused[trail] = skipped(trail, "file-limit", lost_work=True, **LIMITS)
    return work
