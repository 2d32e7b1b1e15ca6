"""Runs what a notebook's answers need, and gives each exercise its verdict."""

import ast
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache
from typing import Any

from grader.checking import crashes
from grader.checking.exercise import CodeExercise, WidgetExercise
from grader.checking.forms import chosen_in
from grader.checking.verdict import Status, Verdict
from grader.language import LANGUAGES, Message, speaking
from grader.lessons.source import lesson_named
from grader.lessons.tasks import Task, all_tasks, task_named
from grader.notebook.needs import needed
from grader.notebook.programs import Statement, statements_of
from grader.notebook.recognise import defines, deletes
from grader.replay.marks import Mark, NotebookMarks
from grader.replay.scratch import scratch_copy
from grader.replay.shell import Shell
from grader.replay.work import SavedWork
from grader.views.render import presentable

MOST_NOTES = 3


def replay(
    work: SavedWork,
    starting: Callable[[str], None] = lambda step: None,
    lost: Mapping[str, str] | None = None,
    *,
    is_confined: bool = False,
) -> NotebookMarks:
    """`starting` is told of each step (`cell:<number>` or `check:<id>`) before it is taken.

    If one ends or freezes the process, the next try has it in `lost`, beside the reason.
    """
    run = Replay(work, starting, lost or {})
    with scratch_copy(work, is_confined=is_confined):
        verdicts = run.verdicts()
    by_clock = crashes.ran_out("clock", None).message
    endings = [*verdicts.values(), *run.failures.values()]
    has_miss = any(verdict.status.is_miss for verdict in verdicts.values())
    return NotebookMarks(
        marks=[Mark.of(name, verdict, run.answers[name]) for name, verdict in verdicts.items()],
        code_run=run.code_run,
        missing=sorted({each.missing for each in endings if each.missing and has_miss}),
        is_repeatable=not lost and all(each.message != by_clock for each in endings),
    )


@dataclass
class _Check:
    """The last `check(...)` of a code exercise, and what the cells after it have done."""

    verdict: Verdict
    answer: object
    cell: int
    written_since: set[str] = field(default_factory=set)


class Replay:
    def __init__(
        self, work: SavedWork, starting: Callable[[str], None], lost: Mapping[str, str]
    ) -> None:
        self.work, self.starting, self.lost = work, starting, lost
        self.exercises = [t.exercise for t in work.tasks if isinstance(t.exercise, CodeExercise)]
        self.names = {exercise.id: exercise.defines for exercise in self.exercises}
        self.cells = work.code
        self.shell = Shell()
        self.failures: dict[int, Verdict] = {}
        self.checks: dict[str, _Check] = {}
        self.unknown_ids: dict[str, int] = {}
        self.late_starters: dict[str, int] = {}
        self.answers: dict[str, str] = {}
        self.code_run: dict[int, str] = {}
        given = frozenset().union(*map(_examples, work.lessons))
        self.examples = {number for number, source in self.cells.items() if source.strip() in given}
        self.statements: dict[int, list[Statement]] = {}

    def verdicts(self) -> dict[str, Verdict]:
        with speaking(self.work.language), self.shell.active():
            self._run_cells()
            return {
                task.id: self._code_verdict(task) if task.id in self.names else self._widget(task)
                for task in self.work.tasks
            }

    def _run_cells(self) -> None:
        cells, examples = self.statements, self.examples
        cells |= {number: self._statements(number, number in examples) for number in self.cells}
        self._drop_late_starters(cells)
        own = [each for number in cells.keys() - examples for each in cells[number]]
        chosen = needed(cells, [*self.names.values(), *self._look_alikes(own)], examples)
        for number, source in self.cells.items():
            if not (statements := chosen.get(number)):
                continue
            if failure := self._step(f"cell:{number}", self.shell.run, source, statements):
                self.failures[number] = failure
            # Magics shift the numbers of a cell's lines, so such a cell is shown whole.
            has_magics = any("get_ipython" in each.reads for each in statements)
            lines = source.split("\n")[: None if has_magics else statements[-1].node.end_lineno]
            self.code_run[number] = presentable("\n".join(lines))
            for check in self.checks.values():
                check.written_since.update(*(each.binds | each.changes for each in statements))
            for asked in self.shell.take_checks_asked():
                if asked in self.names:
                    answer = self.shell.namespace.get(self.names[asked])
                    self.checks[asked] = _Check(self._check(task_named(asked)), answer, number)
                elif asked not in _ids() and len(self.unknown_ids) < MOST_NOTES:
                    self.unknown_ids[asked] = number

    def _statements(self, number: int, is_example: bool) -> list[Statement]:
        """Compiling is a step too: a cell can be written so that it ends Python."""
        source = self.cells[number]
        found = statements_of(source) if is_example else ()
        if not is_example and f"cell:{number}" not in self.lost:
            found = self._step(f"cell:{number}", statements_of, source)
        if not found and (failure := self._step(f"cell:{number}", self.shell.run, source, ())):
            self.failures[number] = failure
        return list(found)

    def _drop_late_starters(self, cells: dict[int, list[Statement]]) -> None:
        """An untouched starter never replaces an answer that was written above it."""
        for exercise, name in self.names.items():
            holders = [(n, each) for n in cells for each in cells[n] if name in each.binds]
            is_answered = False
            for number, statement in holders if len(holders) > 1 else ():
                if ast.dump(statement.node) not in _starters(exercise):
                    is_answered = not deletes(self.cells[number], name)
                elif is_answered:
                    cells[number].remove(statement)
                    self.late_starters[name] = number

    def _look_alikes(self, statements: list[Statement]) -> list[str]:
        """Names that may be an answer's, misspelt or changed. The check points them out."""
        bound = {name for each in statements for name in each.binds}
        found = [n for name in self.names.values() for n in get_close_matches(name, bound, 9, 0.7)]
        shapes = [exercise.parameters for exercise in self.exercises]
        for node in (each.node for each in statements):
            if isinstance(node, ast.FunctionDef) and tuple(a.arg for a in node.args.args) in shapes:
                found.append(node.name)
        return found

    def _final_verdict(self, task: Task) -> Verdict:
        """That of its last `check` cell, unless a later cell changes the answer or mends it.

        A later cell that only reuses a helper's name costs nothing: Run All shows the pass.
        """
        name, last = self.names[task.id], self.checks.get(task.id)
        if not last or name in last.written_since:
            return self._check(task)
        if self.shell.namespace.get(name) is not last.answer:
            return self._check(task)
        if last.verdict.passed or not self._may_be_mended(name, last.cell):
            return last.verdict
        again = self._check(task)
        return again if again.points >= last.verdict.points else last.verdict

    def _may_be_mended(self, name: str, checked_in: int) -> bool:
        """Whether this answer needs a later statement, other than a bare check."""
        own = needed(self.statements, [name], self.examples)
        return any(each.calls != {"check"} for n in own if n > checked_in for each in own[n])

    def _check(self, task: Task) -> Verdict:
        verdict: Verdict = self._step(f"check:{task.id}", task.check, self.shell.namespace)
        return verdict

    def _step(self, step: str, action: Callable[..., object], *arguments: object) -> Any:
        if reason := self.lost.get(step):
            if reason == "frozen":
                return crashes.ran_out("clock", None)
            return Verdict(Status.CRASHED, Message(f"replay.lost.{reason}"))
        self.starting(step)
        return action(*arguments)

    def _code_verdict(self, task: Task) -> Verdict:
        name = self.names[task.id]
        starter = self.late_starters.get(name)
        holders = [n for n, source in self.cells.items() if defines(source, name)]
        holders = [n for n in holders if n != starter] or holders
        self.answers[task.id] = self.cells[holders[-1]] if holders else ""
        verdict = self._explained(self._final_verdict(task), name, holders)
        if verdict.status is Status.CRASHED and any(
            each.missing for each in (verdict, *self.failures.values())
        ):
            verdict = verdict.noting(Message("replay.elsewhere"))
        about = {"name": name, "cell": starter}
        return verdict.noting(Message("replay.late-starter", about)) if starter else verdict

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
        for number, cell in enumerate(self.work.cells, start=1):
            if defines(cell["source"], name) and not cell["source"].startswith("###"):
                return Message("replay.not-a-code-cell", {"name": name, "cell": number})
        return Message("replay.no-answer-cell", {"name": name})

    def _widget(self, task: Task) -> Verdict:
        exercise = task.exercise
        assert isinstance(exercise, WidgetExercise)
        kept = next((a["answer"] for a in self.work.answers if a["exercise"] == task.id), None)
        answer = self.shell.written_answers.get(task.id, kept)
        self.answers[task.id] = "" if answer is None else json.dumps(chosen_in(exercise, answer))
        verdict: Verdict = self._step(f"check:{task.id}", task.check, {}, answer)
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
        return verdict


def _ids() -> list[str]:
    return [task.id for task in all_tasks()]


@cache
def _examples(lesson: str) -> frozenset[str]:
    editions = map(lesson_named(lesson).demonstrations, LANGUAGES)
    return frozenset(code.strip() for edition in editions for code in edition)


@cache
def _starters(exercise_id: str) -> set[str]:
    editions = map(task_named(exercise_id).starter, LANGUAGES)
    return {ast.dump(each.node) for code in editions for each in statements_of(code)}
