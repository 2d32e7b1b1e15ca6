"""Has learners' notebooks checked on every core, and remembers the marks."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

import psutil
from pydantic import TypeAdapter

from grader.classroom.isolation.examiner import Examiner, Job
from grader.classroom.isolation.launch import Launcher
from grader.classroom.isolation.protocol import MEMORY_MEGABYTES, Paper
from grader.classroom.marks import Mark
from grader.classroom.selection import Entry
from grader.classroom.shelf import Shelf
from grader.language import LANGUAGES
from grader.replay.supervisor import Supervisor

_OUTCOME: TypeAdapter[list[Mark] | None] = TypeAdapter(list[Mark] | None)


class Marking:
    def __init__(self, shelf: Shelf, *, confined: bool) -> None:
        self._shelf = shelf
        self._launcher = Launcher(confined=confined)
        self._sharing = threading.Lock()
        self._pool = ThreadPoolExecutor(_workers())

    def start(self, entries: list[Entry]) -> Future[None]:
        """The entries are one learner's. Those that have been marked before are not run again."""
        return self._pool.submit(self._mark_hand_in, entries)

    def marks(self, entry: Entry) -> list[Mark] | None:
        return _OUTCOME.validate_json(self._shelf[entry.key])

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._launcher.close()
        self._pool.shutdown()

    def _mark_hand_in(self, entries: list[Entry]) -> None:
        self._mark([entry for entry in entries if not entry.is_blank])
        if blanks := [entry for entry in entries if entry.is_blank]:
            with self._sharing:  # Checked once for the class, away from anybody's own code.
                self._mark(blanks)

    def _mark(self, entries: list[Entry]) -> None:
        entries = [entry for entry in entries if entry.key not in self._shelf]
        editions = {
            (lesson, entry.notebook.language or LANGUAGES[0])
            for entry in entries
            for lesson in entry.notebook.lessons
        }
        with closing(Supervisor(lambda: Examiner(self._launcher, editions))) as supervisor:
            for entry in entries:
                marks = supervisor.findings(Job(self._paper(entry), entry.notebook.exercises))
                self._shelf[entry.key] = _OUTCOME.dump_json(marks).decode()

    def _paper(self, entry: Entry) -> Paper:
        modules = {name: self._shelf[key] for name, key in entry.modules.items()}
        notebook = self._shelf[entry.notebook.digest]
        return Paper(notebook=notebook, answers=entry.answers, modules=modules)


def _workers() -> int:
    """One a core and one to fill the gaps, as long as all of them could use up their memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    affordable = psutil.virtual_memory().available // (MEMORY_MEGABYTES * 2**20)
    return max(1, min((cores or 1) + 1, affordable))
