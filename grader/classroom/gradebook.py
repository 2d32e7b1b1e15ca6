"""Keeps each learner's grades in step with what is in the folder or archive."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from pydantic import TypeAdapter

from grader.classroom.disk_store import DiskStore
from grader.classroom.grades import LearnerGrades, Marked, grades_of
from grader.classroom.intake.folders import Intake
from grader.classroom.intake.items import Item, Skipped
from grader.classroom.intake.learners import Learner, learners_of
from grader.classroom.selection import ChosenNotebook, choose_notebooks
from grader.classroom.syllabus import Syllabus
from grader.replay.child.launch import Launcher
from grader.replay.child.protocol import MEMORY_MEGABYTES
from grader.replay.marks import NotebookMarks
from grader.replay.runner import Runner
from grader.replay.work import SavedWork

PATIENCE_SECONDS = 1.0
"""How long a learner waits for a core of their own, before sharing one."""
_MARKS: TypeAdapter[NotebookMarks | None] = TypeAdapter(NotebookMarks | None)


@dataclass(frozen=True)
class _HandIn:
    learner: Learner
    notebooks: list[ChosenNotebook]
    left_out: list[Skipped]


class Gradebook:
    def __init__(self, path: Path, out: Path, syllabus: Syllabus, launcher: Launcher) -> None:
        self._name, self._syllabus = path.name, syllabus
        self._store = DiskStore()
        self._launcher = launcher
        self._runner, self._pool = Runner(self._launcher), ThreadPoolExecutor(_children_at_once())
        self._cores = threading.Semaphore(_count_cores())
        self._intake = Intake(path, out, self._store)
        self._items: list[Item] | None = None
        self._learners: dict[str, Learner] = {}
        self._unread: list[Skipped] = []
        self._hand_ins: dict[str, _HandIn] = {}
        self._class_grades: dict[str, LearnerGrades] = {}
        self.running: dict[Future[None], _HandIn] = {}

    @property
    def class_grades(self) -> list[LearnerGrades]:
        """In alphabetical order. Whoever is being checked again keeps their last grades."""
        return [self._class_grades[name] for name in self._learners if name in self._class_grades]

    @property
    def left_out(self) -> list[Skipped]:
        return self._unread + [file for grades in self.class_grades for file in grades.left_out]

    def look(self) -> bool:
        """Starts checking whatever is new. Returns whether any file has changed."""
        before, self._items = self._items, self._intake.items()
        if changed := before != self._items:
            learners, self._unread = learners_of(self._items, self._name)
            self._learners = {learner.name: learner for learner in learners}
            self._class_grades = {grades.name: grades for grades in self.class_grades}
            self._hand_ins = {n: h for n, h in self._hand_ins.items() if n in self._learners}
        busy = {hand_in.learner.name for hand_in in self.running.values()}
        new = []
        for name, learner in self._learners.items():
            last = self._hand_ins.get(name)
            if name not in busy and (last is None or vars(last.learner) != vars(learner)):
                chosen = choose_notebooks(learner, self._syllabus, self._store)
                new.append(_HandIn(learner, *chosen))
        if new:
            self._start(new)
        if changed and before is not None:
            self._forget_old_versions()
        return changed

    def _start(self, new: list[_HandIn]) -> None:
        self._hand_ins |= {hand_in.learner.name: hand_in for hand_in in new}
        self._runner.expect(
            (lesson, each.notebook.language)
            for hand_in in self._hand_ins.values()
            for each in hand_in.notebooks
            for lesson in each.lessons
            if not each.is_untouched
        )
        self.running |= {self._pool.submit(self._mark, hand_in): hand_in for hand_in in new}

    def finished(self, within: float | None = None) -> Iterator[tuple[LearnerGrades, Marked]]:
        """Each learner as their checks end, until all have or that many seconds are up."""
        with suppress(TimeoutError):
            for future in as_completed(list(self.running), within):
                hand_in = self.running.pop(future)
                if problem := future.exception():
                    self._hand_ins.pop(hand_in.learner.name, None)  # The next look tries again.
                    raise problem
                marked = [
                    (each, _MARKS.validate_json(self._store[f"marks {each.key}"]))
                    for each in hand_in.notebooks
                ]
                grades = grades_of(hand_in.learner, marked, hand_in.left_out, self._syllabus)
                self._class_grades[grades.name] = grades
                yield grades, marked

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._launcher.close()
        self._pool.shutdown()
        self._store.close()

    def _mark(self, hand_in: _HandIn) -> None:
        """A notebook that has been marked before is not run again."""
        distinct = dict.fromkeys(each.key for each in hand_in.notebooks)
        keys = [key for key in distinct if f"marks {key}" not in self._store]
        notebooks = (SavedWork.from_json(self._store[key]) for key in keys)
        # Two children on one core take a tenth longer than one after the other.
        has_a_core = self._cores.acquire(timeout=PATIENCE_SECONDS)
        try:
            for marks, key in zip(self._runner.marks(notebooks), keys, strict=True):
                self._store[f"marks {key}"] = _MARKS.dump_json(marks).decode()
        finally:
            if has_a_core:
                self._cores.release()

    def _forget_old_versions(self) -> None:
        hand_ins = [*self._hand_ins.values(), *self.running.values()]
        keys = {each.key for hand_in in hand_ins for each in hand_in.notebooks}
        self._store.keep_only(keys | {f"marks {key}" for key in keys} | self._intake.stored_keys())


def _count_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def _children_at_once() -> int:
    """One a core and one to get past slow code, as long as all could use up their memory."""
    affordable = psutil.virtual_memory().available // (MEMORY_MEGABYTES * 2**20)
    return max(1, min(_count_cores() + 1, affordable))
