"""Chooses which of a learner's notebooks are checked, and with which answers and files."""

import base64
import hashlib
import json
from dataclasses import dataclass

from grader.classroom.disk_store import DiskStore
from grader.classroom.intake.items import (
    FoundAnswer,
    FoundNotebook,
    OwnFile,
    PackLabel,
    Skipped,
    Trail,
    skipped,
)
from grader.classroom.intake.learners import Learner, folders_of, home_of
from grader.classroom.intake.names import account_in, as_uploaded
from grader.classroom.syllabus import Syllabus
from grader.notebook.own_files import LIMITS
from grader.replay.work import SavedWork


@dataclass(frozen=True)
class ChosenNotebook:
    notebook: FoundNotebook
    key: str
    """Its `SavedWork` is in the store under this. No learner's marks are used for another."""
    lessons: list[str]
    """Those of its lessons for which it counts."""


def choose_notebooks(
    learner: Learner, syllabus: Syllabus, store: DiskStore
) -> tuple[list[ChosenNotebook], list[Skipped]]:
    """Where the order of handing in is known, a lesson's newest notebooks replace the others."""
    packed = {home_of(i): i.identity.packed_at for i in learner.items if isinstance(i, PackLabel)}
    answers = [item for item in learner.items if isinstance(item, FoundAnswer)]
    copies = {*packed, *map(home_of, answers)}

    def top_of(notebook: FoundNotebook) -> Trail:
        return next((f for f in reversed(folders_of(notebook)) if f in copies), home_of(notebook))

    def age(notebook: FoundNotebook) -> tuple[int, float]:
        return learner.uploads.get(notebook.trail, 0), packed.get(top_of(notebook), 0)

    newest = {
        lesson: each for each in sorted(learner.notebooks, key=age) for lesson in each.lessons
    }
    unused = {i.trail: skipped(i.trail, "no-notebook") for i in answers}
    unused |= {
        i.trail: skipped(i.trail, "not-a-notebook") for i in learner.items if isinstance(i, OwnFile)
    }
    chosen = []
    for notebook in learner.notebooks:
        beside = [answer for answer in answers if home_of(answer) in folders_of(notebook)]
        work = SavedWork(**json.loads(store[notebook.digest]))
        for answer in beside:
            if answer.saved.exercise in {task.id for task in work.tasks}:
                unused.pop(answer.trail, None)
        wanted = [lesson for lesson in notebook.lessons if lesson in syllabus.lessons]
        if current := [lesson for lesson in wanted if age(notebook) == age(newest[lesson])]:
            work = work.with_answers(answer.saved for answer in beside)
            work = _with_files(work, learner, top_of(notebook), notebook, store, unused)
            key = hashlib.sha256(f"{learner.name!r}{work.digest}".encode()).hexdigest()
            store[key] = work.to_json()
            chosen.append(ChosenNotebook(notebook, key, current))
        elif wanted:
            unused[notebook.trail] = skipped(
                notebook.trail, "superseded", by=newest[wanted[0]].path
            )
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
    own: dict[str, OwnFile] = {}
    for item in sorted(learner.items, key=lambda each: learner.uploads.get(each.trail, 0)):
        if isinstance(item, OwnFile) and top in folders_of(item):
            *folders, name = item.trail[len(top) :]
            is_renamed = learner.account and account_in(name) == learner.account
            own["/".join([*folders, as_uploaded(name) if is_renamed else name])] = item

    def read(path: str) -> bytes | None:
        return base64.b64decode(store[digest]) if (digest := own[path].digest) else None

    folder = "/".join(notebook.trail[len(top) : -1]) or "."
    work, left_out = work.with_files(folder, own, read)
    for path in work.files:
        unused.pop(own[path].trail, None)
    for trail in (own[path].trail for path in left_out):
        unused[trail] = skipped(trail, "file-limit", lost_work=True, **LIMITS)
    return work
