"""Gives each exercise of a saved notebook the verdict that its learner would see."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache
from itertools import chain
from typing import Any

from grader.checking import crashes
from grader.checking.exercise import CodeExercise
from grader.checking.quoting import brief
from grader.checking.verdict import Status, Verdict
from grader.language import LANGUAGES, Message, current_language, speaking
from grader.lessons.source import Lesson
from grader.lessons.tasks import Task, all_tasks, tasks_of
from grader.replay.programs import NOT_PYTHON, Program, cells_to_run, compile_cell
from grader.replay.recognise import defines, language_of, lessons_in
from grader.replay.results import Result
from grader.replay.shell import Shell
from grader.store.answers import SavedAnswer, answers_in_cells, latest
from grader.store.notebook_file import NotebookFile

MOST_NOTES = 3


@dataclass(frozen=True)
class Supervision:
    """For a parent process that must survive code which kills or freezes the interpreter.

    It hears of each step (`cell:<number>` or `check:<id>`) before it starts. If one never ends, the
    parent replays the notebook with that step in `lost`, beside the reason.
    """

    starting: Callable[[str], None] = lambda step: None
    lost: Mapping[str, str] = field(default_factory=dict)


def check_notebook(
    notebook: NotebookFile,
    stored: Iterable[SavedAnswer] = (),
    supervision: Supervision | None = None,
) -> list[Result]:
    """`stored` holds the widget answers kept beside the notebook, if any."""
    lessons = lessons_in(notebook)
    if not lessons:
        return []
    with speaking(language_of(notebook) or current_language()):
        return _Replay(notebook, lessons, supervision or Supervision()).results(stored)


@dataclass
class _Check:
    """The last `check(...)` of a code exercise, and what the cells after it have done."""

    verdict: Verdict
    answer: object
    written_since: set[str] = field(default_factory=set)


class _Replay:
    def __init__(
        self, notebook: NotebookFile, lessons: list[Lesson], supervision: Supervision
    ) -> None:
        self.notebook, self.lessons, self.supervision = notebook, lessons, supervision
        self.tasks = [task for lesson in lessons for task in tasks_of(lesson)]
        self.names = {
            task.id: task.exercise.defines
            for task in self.tasks
            if isinstance(task.exercise, CodeExercise)
        }
        self.cells = {
            number: cell["source"]
            for number, cell in enumerate(notebook.cells, start=1)
            if cell["cell_type"] == "code"
        }
        self.shell = Shell()
        self.failures: dict[int, Verdict] = {}
        self.checks: dict[str, _Check] = {}
        self.unknown_ids: dict[str, int] = {}

    def results(self, stored: Iterable[SavedAnswer]) -> list[Result]:
        saved = latest(chain(answers_in_cells(self.notebook.cells), stored))
        with self.shell.active():
            self._run_cells()
            return [
                self._code_result(task) if task.id in self.names else self._widget(task, saved)
                for task in self.tasks
            ]

    def _run_cells(self) -> None:
        programs: dict[int, Program] = {}
        for number, source in self.cells.items():
            if f"cell:{number}" not in self.supervision.lost:
                self.supervision.starting(f"cell:{number}")
                with suppress(*NOT_PYTHON):
                    programs[number] = compile_cell(source)
        given = frozenset().union(*map(_demonstrations, self.lessons))
        optional = {number for number in programs if self.cells[number].strip() in given}
        skipped = optional - cells_to_run(programs, optional, self.names.values())
        by_id = {task.id: task for task in self.tasks}
        for number, source in self.cells.items():
            if number in skipped:
                continue
            if failure := self._step(f"cell:{number}", self.shell.run, source):
                self.failures[number] = failure
            for check in self.checks.values() if number in programs else ():
                check.written_since |= programs[number].writes
            for asked in self.shell.take_checks_asked():
                if asked in self.names:
                    answer = self.shell.namespace.get(self.names[asked])
                    self.checks[asked] = _Check(self._check(by_id[asked]), answer)
                elif asked not in _ids() and len(self.unknown_ids) < MOST_NOTES:
                    self.unknown_ids[asked] = number

    def _final_verdict(self, task: Task) -> Verdict:
        """That of its last `check` cell, unless a later cell changes the answer or mends it.

        A later cell that only reuses a helper's name costs nothing: Run All shows the pass.
        """
        name, last = self.names[task.id], self.checks.get(task.id)
        if not last or name in last.written_since:
            return self._check(task)
        if self.shell.namespace.get(name) is not last.answer:
            return self._check(task)
        if last.verdict.passed or not last.written_since:
            return last.verdict
        again = self._check(task)
        return again if again.points >= last.verdict.points else last.verdict

    def _check(self, task: Task) -> Verdict:
        verdict: Verdict = self._step(f"check:{task.id}", task.check, self.shell.namespace)
        return verdict

    def _step(self, step: str, action: Callable[..., Verdict | None], argument: object) -> Any:
        if reason := self.supervision.lost.get(step):
            if reason == "frozen":
                return crashes.ran_out("clock", None)
            return Verdict(Status.CRASHED, Message(f"replay.lost.{reason}"))
        self.supervision.starting(step)
        return action(argument)

    def _code_result(self, task: Task) -> Result:
        name = self.names[task.id]
        holders = [number for number, source in self.cells.items() if defines(source, name)]
        verdict = self._explained(self._final_verdict(task), name, holders)
        return Result.of(task, verdict, self.cells[holders[-1]] if holders else "")

    def _explained(self, verdict: Verdict, name: str, holders: list[int]) -> Verdict:
        """Adds what only the whole notebook shows: where the answer is, and which cells failed."""
        missing = verdict.message.key == "verdict.not-defined"
        if missing and not holders:
            return replace(verdict, message=self._absence(name))
        if missing and (failure := self.failures.get(holders[-1])):
            values = {"name": name, "cell": holders[-1], "why": failure.message}
            return replace(failure, message=Message("replay.answer-cell-failed", values))
        if missing:
            values = {"name": name, "cell": holders[-1]}
            return replace(verdict, message=Message("replay.never-defined", values))
        if len(holders) > 1:
            values = {"name": name, "cells": ", ".join(map(str, holders))}
            verdict = verdict.noting(Message("replay.defined-twice", values))
        if verdict.passed:
            return verdict
        crashed = verdict.status is Status.CRASHED
        related = [n for n in self.failures if n in holders or crashed]
        return verdict.noting(
            *(
                Message("replay.cell-failed", {"cell": n, "why": self.failures[n].message})
                for n in related[:MOST_NOTES]
            )
        )

    def _absence(self, name: str) -> Message:
        for number, cell in enumerate(self.notebook.cells, start=1):
            if defines(cell["source"], name) and not cell["source"].startswith("###"):
                return Message("replay.not-a-code-cell", {"name": name, "cell": number})
        return Message("replay.no-answer-cell", {"name": name})

    def _widget(self, task: Task, saved: Mapping[str, SavedAnswer]) -> Result:
        kept = saved[task.id].answer if task.id in saved else None
        answer = self.shell.written_answers.get(task.id, kept)
        verdict = self._step(f"check:{task.id}", lambda given: task.check({}, given), answer)
        if kept is not None and kept != answer:
            verdict = verdict.noting(Message("replay.written-wins"))
        for number, failure in self.failures.items():
            if task.id in self.cells[number] and not verdict.passed:
                values = {"cell": number, "why": failure.message}
                verdict = verdict.noting(Message("replay.cell-failed", values))
        for typed, number in self.unknown_ids.items():
            if not verdict.passed and get_close_matches(typed.lower(), _ids(), n=1) == [task.id]:
                values = {"cell": number, "typed": typed, "id": task.id}
                verdict = verdict.noting(Message("replay.mistyped-id", values))
        return Result.of(task, verdict, "" if answer is None else brief(answer))


def _ids() -> list[str]:
    return [task.id for task in all_tasks()]


@cache
def _demonstrations(lesson: Lesson) -> frozenset[str]:
    return frozenset(code.strip() for lang in LANGUAGES for code in lesson.demonstrations(lang))
