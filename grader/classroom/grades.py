"""One learner's standing, worked out from the marks of their notebooks."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from grader.checking.exercise import CodeExercise
from grader.checking.verdict import Status
from grader.classroom.doubts import doubts_of, with_exports
from grader.classroom.intake.items import AttemptLog, FoundNotebook, OwnFile, Skipped, skipped
from grader.classroom.intake.learners import Learner
from grader.classroom.selection import ChosenNotebook
from grader.classroom.syllabus import Syllabus
from grader.language import LANGUAGES, Message, current_language
from grader.lessons.tasks import task_named
from grader.replay.marks import Mark, NotebookMarks

STUCK_AFTER = 3
"""Failed checks of an exercise that was never passed."""
SUBSTANTIAL_LINES = 5
"""What a solution must add to its starter. Anything shorter, people write alike by themselves."""
MISSING = "missing"
_PREDICTIONS = ("verdict.prediction-right", "verdict.prediction-wrong")


@dataclass(frozen=True, slots=True)
class MarkSummary:
    """As much of a mark as the class's tables need."""

    status: str = MISSING
    points: int = 0
    cause: str = ""
    message: str = ""
    """For a mistake only: its key, and its words in the instructor's language."""
    copied: bool = False
    misses: int = 0
    predicted: str = ""
    """For a prediction only: the `answer` of its mark."""

    @property
    def stuck(self) -> bool:
        return self.misses >= STUCK_AFTER and self.status != Status.PASSED


@dataclass(frozen=True)
class LearnerGrades:
    """What stays in memory for the whole class. Code and feedback do not."""

    learner: Learner
    language: str
    scores: dict[str, MarkSummary]
    """For every exercise of the syllabus, in order."""
    left_out: list[Skipped]
    doubts: tuple[Message, ...] = ()
    """Why the total may not be what their work earns. With any, no roster gets a grade."""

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
    def is_graded(self) -> bool:
        """False if none of their work could be read: then there is no total, not even 0."""
        return not self.is_empty or bool(self.learner.notebooks and not self.lost_work)

    @property
    def lost_work(self) -> list[Skipped]:
        files = [item for item in self.learner.items if isinstance(item, Skipped)]
        return [file for file in files + self.left_out if file.lost_work]

    @property
    def with_keys(self) -> list[str]:
        files = (item for item in self.learner.items if isinstance(item, FoundNotebook | OwnFile))
        return [file.path for file in files if file.holds_key]


Marked = Sequence[tuple[ChosenNotebook, NotebookMarks | None]]
"""Each of a learner's notebooks, with its marks unless it could not be run."""
MarkSources = dict[str, tuple[Mark, ChosenNotebook, NotebookMarks]]
"""For each exercise that was handed in: the mark that counts, and where it came from."""


def marks_that_count(marked: Marked, syllabus: Syllabus) -> MarkSources:
    work: MarkSources = {}
    for chosen, marks in [(chosen, marks) for chosen, marks in marked if marks]:
        for mark in (mark for mark in marks.marks if mark.id in syllabus.tasks):
            if mark.id not in work or mark.merit > work[mark.id][0].merit:
                work[mark.id] = mark, chosen, marks
    return work


def grades_of(
    learner: Learner, marked: Marked, left_out: list[Skipped], syllabus: Syllabus
) -> LearnerGrades:
    work = marks_that_count(marked, syllabus)
    used = {id(chosen) for _, chosen, _ in work.values()}
    unused = [
        skipped(chosen.notebook.trail, "no-better" if marks else "unchecked", lost_work=not marks)
        for chosen, marks in marked
        if id(chosen) not in used
    ]
    misses = _misses(learner)
    scores = {
        exercise: _score(work[exercise][0] if exercise in work else None, misses[exercise])
        for exercise in syllabus.tasks
    }
    best = {exercise: mark for exercise, (mark, _, _) in work.items()}
    left_out = with_exports(learner, left_out, best, syllabus) + unused
    doubts = tuple(doubts_of(learner, marked, left_out, best, syllabus))
    return LearnerGrades(learner, _language(work), scores, left_out, doubts)


def _score(mark: Mark | None, misses: int) -> MarkSummary:
    if mark is None:
        return MarkSummary(misses=misses)
    if not mark.status.is_miss:
        predicted = mark.answer if mark.cause in _PREDICTIONS else ""
        return _plain_score(mark.status, mark.points, _is_published(mark), misses, predicted)
    message = mark.wording[current_language()].message[:500]
    return MarkSummary(mark.status, mark.points, mark.cause, message, misses=misses)


@cache
def _plain_score(
    status: str, points: int, copied: bool, misses: int, predicted: str
) -> MarkSummary:
    """Most scores are alike, so a class shares them."""
    return MarkSummary(status, points, copied=copied, misses=min(misses, 999), predicted=predicted)


def _misses(learner: Learner) -> Counter[str]:
    """A later pack's log repeats an earlier one's, so they are not added up."""
    logs = [item for item in learner.items if isinstance(item, AttemptLog)]
    passed = frozenset[str]().union(*(log.passed for log in logs))
    most: Counter[str] = Counter()
    for log in logs:
        most |= Counter({name: count for name, count in log.misses.items() if name not in passed})
    return most


def _language(work: MarkSources) -> str:
    """The one that they answered most in. Untouched notebooks only break a tie."""
    votes: Counter[str] = Counter()
    for mark, chosen, _ in work.values():
        votes[chosen.notebook.language] += 1 if mark.status == Status.NOT_STARTED else 1_000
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
