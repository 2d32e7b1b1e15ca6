"""Keeps a sheet for each learner in step with what is in the folder or zip."""

from collections.abc import Iterator
from concurrent.futures import Future, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.intake.folders import Intake
from grader.classroom.intake.items import Item, Skipped
from grader.classroom.intake.learners import Learner, learners_of
from grader.classroom.marking import Marking
from grader.classroom.selection import Entry, entries_of
from grader.classroom.sheets import Sheet, Work, sheet_of
from grader.classroom.shelf import Shelf
from grader.classroom.syllabus import Syllabus


@dataclass(frozen=True)
class _HandIn:
    learner: Learner
    entries: list[Entry]
    left_out: list[Skipped]


class Gradebook:
    def __init__(self, path: Path, out: Path, syllabus: Syllabus, *, confined: bool) -> None:
        self._name, self._syllabus = path.name, syllabus
        self._shelf = Shelf()
        self._marking = Marking(self._shelf, confined=confined)  # It warms up while we read.
        self._intake = Intake(path, out, self._shelf)
        self._items: list[Item] | None = None
        self._learners: dict[str, Learner] = {}
        self._unread: list[Skipped] = []
        self._hand_ins: dict[str, _HandIn] = {}
        self._sheets: dict[str, Sheet] = {}
        self.running: dict[Future[None], _HandIn] = {}

    @property
    def sheets(self) -> list[Sheet]:
        """In alphabetical order. Whoever is being checked again keeps their last sheet."""
        return [self._sheets[name] for name in self._learners if name in self._sheets]

    @property
    def left_out(self) -> list[Skipped]:
        return self._unread + [file for sheet in self.sheets for file in sheet.left_out]

    def look(self) -> bool:
        """Starts checking whatever is new. Returns whether any file has changed."""
        before, self._items = self._items, self._intake.items()
        if changed := before != self._items:
            learners, self._unread = learners_of(self._items, self._name)
            self._learners = {learner.name: learner for learner in learners}
            self._sheets = {sheet.name: sheet for sheet in self.sheets}
            self._hand_ins = {n: h for n, h in self._hand_ins.items() if n in self._learners}
        busy = {hand_in.learner.name for hand_in in self.running.values()}
        for name, learner in self._learners.items():
            last = self._hand_ins.get(name)
            if name not in busy and (last is None or last.learner.items != learner.items):
                hand_in = _HandIn(learner, *entries_of(learner, self._syllabus))
                self._hand_ins[name] = self.running[self._marking.start(hand_in.entries)] = hand_in
        if changed and before is not None:
            self._forget_old_versions()
        return changed

    def finished(self, within: float | None = None) -> Iterator[tuple[Sheet, Work]]:
        """Each learner as their checks end, until all have or that many seconds are up."""
        with suppress(TimeoutError):
            for future in as_completed(list(self.running), within):
                hand_in = self.running.pop(future)
                if problem := future.exception():
                    self._hand_ins.pop(hand_in.learner.name, None)  # The next look tries again.
                    raise problem
                marked = [(entry, self._marking.marks(entry)) for entry in hand_in.entries]
                sheet, work = sheet_of(hand_in.learner, marked, hand_in.left_out, self._syllabus)
                self._sheets[sheet.name] = sheet
                yield sheet, work

    def close(self) -> None:
        self._marking.close()
        self._shelf.close()

    def _forget_old_versions(self) -> None:
        hand_ins = [*self._hand_ins.values(), *self.running.values()]
        entries = [entry for hand_in in hand_ins for entry in hand_in.entries]
        keys = {key for e in entries for key in (e.key, e.notebook.digest, *e.modules.values())}
        self._shelf.keep_only(keys | self._intake.shelved_keys())
