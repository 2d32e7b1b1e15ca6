"""What the class as a whole found hard, and what it predicted."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from grader.checking.exercise import WidgetExercise
from grader.checking.forms import chosen_in
from grader.checking.verdict import Status
from grader.classroom.grades import LearnerGrades
from grader.language import Message
from grader.lessons.tasks import Task

MOST_SHOWN = 6
_CATCH_ALLS = (
    "replay.",
    "rules.not-a-schema",
    "rules.other-error",
    "verdict.check-broke",
    "verdict.crashed.loop-stopped",
    "verdict.crashed.name",
    "verdict.crashed.other",
    "verdict.refused.other",
)
"""Causes that only pass an error on. Under these, each wording is a mistake of its own."""


@dataclass(frozen=True)
class Tally:
    task: Task
    passed: int
    tried: int
    stuck: int


@dataclass(frozen=True)
class CommonMistake:
    task: Task
    cause: str
    wordings: Counter[str]
    """They may quote the learners."""

    @property
    def learners(self) -> int:
        return self.wordings.total()


@dataclass(frozen=True)
class Poll:
    """How the class answered a prediction. It doesn't know which option came true."""

    task: Task
    question: Message
    votes: list[tuple[Message, int]]
    answered: int


def average(class_grades: Sequence[LearnerGrades]) -> int | None:
    totals = [grades.total for grades in class_grades if grades.is_graded]
    return round(sum(totals) / len(totals)) if totals else None


def tallies(class_grades: Sequence[LearnerGrades], tasks: Iterable[Task]) -> list[Tally]:
    found = []
    for task in tasks:
        scores = [grades.scores[task.id] for grades in class_grades]
        passed = sum(score.status == Status.PASSED for score in scores)
        missed = sum(bool(score.cause) or score.stuck for score in scores)
        found.append(Tally(task, passed, passed + missed, sum(score.stuck for score in scores)))
    return found


def hardest(all_tallies: Sequence[Tally]) -> list[Tally]:
    """The one added to `tried` gives less weight to an exercise that few have reached."""
    unsolved = [tally for tally in all_tallies if tally.passed < tally.tried]
    return sorted(unsolved, key=lambda t: (t.passed - t.tried) / (t.tried + 1))[:MOST_SHOWN]


def commonest(class_grades: Sequence[LearnerGrades], tasks: Iterable[Task]) -> list[CommonMistake]:
    found = []
    for task in tasks:
        wordings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for score in (grades.scores[task.id] for grades in class_grades):
            if score.cause:
                error = score.message if score.cause.startswith(_CATCH_ALLS) else ""
                wordings[score.cause, error][score.message] += 1
        found += [CommonMistake(task, cause, counts) for (cause, _), counts in wordings.items()]
    return sorted(found, key=lambda mistake: -mistake.learners)[:MOST_SHOWN]


def polls(class_grades: Sequence[LearnerGrades], tasks: Iterable[Task]) -> list[Poll]:
    found = []
    for task in tasks:
        exercise = task.exercise
        if not isinstance(exercise, WidgetExercise) or exercise.fields[0].kind != "one":
            continue
        field, given = exercise.fields[0], (g.scores[task.id].predicted for g in class_grades)
        counts = Counter(chosen(exercise, answer).get(field.name) for answer in given if answer)
        votes = [(exercise.label(field, option), counts[option]) for option in field.options]
        if answered := counts.total() - counts[None]:
            found.append(Poll(task, exercise.label(field), votes, answered))
    return found


def chosen(exercise: WidgetExercise, answer: str) -> dict[str, Any]:
    """The options that a mark's answer names. It comes from a process that ran learners' code."""
    try:
        return chosen_in(exercise, exercise.from_fields(json.loads(answer)))
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
