"""The projector's screens. They hold counts and the course's own words, and nothing else."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.checking.verdict import Status
from grader.classroom.grades import LearnerGrades
from grader.classroom.outputs import insights
from grader.classroom.outputs.unquoted import unquoted
from grader.classroom.syllabus import Syllabus
from grader.lessons.tasks import Task

MOST_TILES = 100
"""A larger class gets tiles only for those who are stuck."""
MOST_EXERCISES = 5


@dataclass(frozen=True, order=True)
class Tile:
    number: int
    percent: int | None
    """Of the screen's exercises, those passed. None if no work could be read."""
    stuck_on: str
    """The furthest such exercise."""


@dataclass(frozen=True)
class Screen:
    lesson: str | None
    """None for all lessons together."""
    tiles: list[Tile]
    stuck: int
    exercises: list[insights.Tally]
    mistake: tuple[Task, int, str] | None
    """The commonest: its exercise, how many made it, and its wording."""

    @property
    def grid(self) -> tuple[int, int]:
        """Columns and rows."""
        columns = max(6, math.ceil(math.sqrt(len(self.tiles) * 5 / 3)))
        return columns, max(4, math.ceil(len(self.tiles) / columns))


def screens(
    class_grades: Sequence[LearnerGrades], syllabus: Syllabus, numbers: Mapping[str, int]
) -> list[Screen]:
    found = [_screen(name, own, class_grades, numbers) for name, own in syllabus.lessons.items()]
    if len(found) > 1:
        found.insert(0, _screen(None, list(syllabus.tasks.values()), class_grades, numbers))
    return found


def _screen(
    lesson: str | None,
    tasks: Sequence[Task],
    class_grades: Sequence[LearnerGrades],
    numbers: Mapping[str, int],
) -> Screen:
    ids = [task.id for task in tasks]
    tiles = sorted(_tile(grades, ids, numbers[grades.name]) for grades in class_grades)
    stuck = [tile for tile in tiles if tile.stuck_on]
    exercises = insights.tallies(class_grades, tasks)
    if len(exercises) > MOST_EXERCISES:
        exercises.sort(key=lambda tally: (-tally.stuck, tally.passed - tally.tried))
    top = next((m for m in insights.commonest(class_grades, tasks) if m.learners > 1), None)
    return Screen(
        lesson,
        tiles if len(tiles) <= MOST_TILES else stuck,
        len(stuck),
        exercises[:MOST_EXERCISES],
        (top.task, top.learners, unquoted(top.task, top.cause, top.wordings)) if top else None,
    )


def _tile(grades: LearnerGrades, ids: Sequence[str], number: int) -> Tile:
    passed = sum(grades.scores[exercise].status == Status.PASSED for exercise in ids)
    return Tile(
        number,
        100 * passed // len(ids) if grades.is_graded else None,
        next((exercise for exercise in reversed(ids) if grades.scores[exercise].stuck), ""),
    )
