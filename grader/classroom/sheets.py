"""One learner's standing, worked out from the marks of their notebooks."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from grader.checking.exercise import CodeExercise
from grader.checking.verdict import Status, merit
from grader.classroom.intake.items import Log, Module, Notebook, Skipped, skipped
from grader.classroom.intake.learners import Learner
from grader.classroom.marks import Mark
from grader.classroom.selection import Entry
from grader.classroom.syllabus import Syllabus
from grader.language import LANGUAGES, current_language
from grader.lessons.tasks import task_named

STUCK_AFTER = 3
"""Failed checks of an exercise that was never passed."""
SUBSTANTIAL_LINES = 5
"""What a solution must add to its starter. Anything shorter, people write alike by themselves."""
MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Score:
    status: str = MISSING
    points: int = 0
    cause: str = ""
    message: str = ""
    """For a mistake only: its key, and its words in the instructor's language."""
    copied: bool = False
    misses: int = 0

    @property
    def stuck(self) -> bool:
        return self.misses >= STUCK_AFTER and self.status != Status.PASSED


@dataclass(frozen=True)
class Sheet:
    """What stays in memory for the whole class. Code and feedback do not."""

    learner: Learner
    language: str
    scores: dict[str, Score]
    """For every exercise of the syllabus, in order."""
    left_out: list[Skipped]

    @property
    def name(self) -> str:
        return self.learner.name

    @property
    def total(self) -> int:
        return sum(score.points for score in self.scores.values())

    @property
    def stuck_on(self) -> list[str]:
        return [exercise for exercise, score in self.scores.items() if score.stuck]

    @property
    def is_empty(self) -> bool:
        return all(score.status == MISSING for score in self.scores.values())

    @property
    def lost_work(self) -> list[Skipped]:
        files = [item for item in self.learner.items if isinstance(item, Skipped)]
        return [file for file in files + self.left_out if file.lost_work]

    @property
    def with_keys(self) -> list[str]:
        files = (item for item in self.learner.items if isinstance(item, Notebook | Module))
        return [file.path for file in files if file.holds_key]


Work = dict[str, tuple[Mark, Entry]]
"""For each exercise that was handed in: the mark that counts, and where it came from."""


def sheet_of(
    learner: Learner,
    marked: Sequence[tuple[Entry, list[Mark] | None]],
    left_out: list[Skipped],
    syllabus: Syllabus,
) -> tuple[Sheet, Work]:
    work: Work = {}
    for entry, marks in marked:
        counted = {task.id for lesson in entry.lessons for task in syllabus.lessons[lesson]}
        for mark in marks or ():
            if mark.id in counted and (mark.id not in work or _beats(mark, work[mark.id][0])):
                work[mark.id] = mark, entry
    used = {id(entry) for _, entry in work.values()}
    unused = [
        skipped(entry.notebook.trail, "no-better" if marks else "unchecked", lost_work=not marks)
        for entry, marks in marked
        if id(entry) not in used
    ]
    misses = _misses(learner)
    scores = {
        exercise: _score(work[exercise][0] if exercise in work else None, misses[exercise])
        for exercise in syllabus.tasks
    }
    return Sheet(learner, _language(work), scores, left_out + unused), work


def _beats(mark: Mark, other: Mark) -> bool:
    return merit(mark.status, mark.points) > merit(other.status, other.points)


def _score(mark: Mark | None, misses: int) -> Score:
    if mark is None:
        return Score(misses=misses)
    if not mark.is_miss:
        return _plain_score(mark.status, mark.points, _is_published(mark), misses)
    message = mark.wording[current_language()].message[:500]
    return Score(mark.status, mark.points, mark.cause, message, misses=misses)


@cache
def _plain_score(status: str, points: int, copied: bool, misses: int) -> Score:
    """Most scores are alike, so a class shares them."""
    return Score(status, points, copied=copied, misses=min(misses, 999))


def _misses(learner: Learner) -> Counter[str]:
    """A later pack's log repeats an earlier one's, so they are not added up."""
    logs = [item for item in learner.items if isinstance(item, Log)]
    passed = frozenset[str]().union(*(log.passed for log in logs))
    most: Counter[str] = Counter()
    for log in logs:
        most |= Counter({name: count for name, count in log.misses.items() if name not in passed})
    return most


def _language(work: Work) -> str:
    """The one that they answered most in. Untouched notebooks only break a tie."""
    votes: Counter[str] = Counter()
    for mark, entry in work.values():
        if entry.notebook.language:
            votes[entry.notebook.language] += 1 if mark.status == Status.NOT_STARTED else 1_000
    return votes.most_common(1)[0][0] if votes else current_language()


def _is_published(mark: Mark) -> bool:
    solutions = _substantial_solutions(mark.id)
    return any(solution in "".join(_bare_lines(mark.answer)) for solution in solutions)


@cache
def _substantial_solutions(exercise_id: str) -> frozenset[str]:
    task = task_named(exercise_id)
    found = set()
    # Only functions: the right repairs of one schema all look alike.
    is_function = isinstance(task.exercise, CodeExercise) and task.exercise.parameters is not None
    for language in LANGUAGES if is_function else ():
        lines, given = _bare_lines(task.solution(language)), _bare_lines(task.starter(language))
        added = [line for line in lines if line not in given and re.search(r"\w", line)]
        if len(added) >= SUBSTANTIAL_LINES:
            found.add("".join(lines))
    return frozenset(found)


def _bare_lines(code: str) -> list[str]:
    """Without comments or spacing."""
    return ["".join(line.partition("#")[0].split()) for line in code.splitlines()]
