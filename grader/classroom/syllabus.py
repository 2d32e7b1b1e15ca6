"""The lessons that count towards a grade."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.language import CourseError
from grader.lessons.source import Lesson, all_lessons
from grader.lessons.tasks import Task, tasks_of


@dataclass(frozen=True)
class Syllabus:
    lessons: dict[str, list[Task]]
    """Each lesson's name, with its exercises."""

    @classmethod
    def of(cls, choices: Sequence[str] = ()) -> "Syllabus":
        """Each choice lists numbers, ranges or names: `0-2,9`. With none, everything counts."""
        graded = [lesson for lesson in all_lessons() if lesson.exercise_parts]
        typed = re.findall(r"[^,\s]+", re.sub(r"(?<=\d)\s*[-–]\s*(?=\d)", "-", ",".join(choices)))
        if choices:
            chosen = {name for word in typed or [""] for name in _named(word, graded)}
            graded = [lesson for lesson in graded if lesson.name in chosen]
        return cls({lesson.name: tasks_of(lesson) for lesson in graded})

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return {task.id: task for tasks in self.lessons.values() for task in tasks}

    @cached_property
    def points(self) -> int:
        return sum(task.exercise.points for task in self.tasks.values())


def number_of(lesson_name: str) -> int:
    return int(lesson_name.partition("-")[0])


def _named(word: str, lessons: list[Lesson]) -> list[str]:
    numbered = {number_of(lesson.name): lesson.name for lesson in lessons}
    if span := re.fullmatch(r"(\d\d?)(?:-(\d\d?))?", word):
        first, last = int(span[1]), int(span[2] or span[1])
        known = first in numbered and last in numbered
        found = [name for number, name in numbered.items() if known and first <= number <= last]
    else:
        wanted = word.lower().removesuffix(".ipynb")
        found = [name for name in numbered.values() if wanted in (name, name.partition("-")[2])]
    if not found:
        raise CourseError("classroom.no-lesson", typed=word, known=", ".join(numbered.values()))
    return found
