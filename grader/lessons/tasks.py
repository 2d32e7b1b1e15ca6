"""An exercise together with its place in a lesson."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any

from grader.checking.code import check_code
from grader.checking.exercise import CodeExercise
from grader.checking.forms import check_widget
from grader.checking.verdict import Verdict
from grader.exercises import AnyExercise, exercise_named
from grader.language import LANGUAGES, CourseError, current_language
from grader.lessons.source import Lesson, Part, all_lessons


@dataclass(frozen=True)
class Task:
    lesson: Lesson
    part: Part

    @property
    def id(self) -> str:
        return self.part.exercise_id

    @property
    def exercise(self) -> AnyExercise:
        return exercise_named(self.id)

    def starter(self, language: str) -> str:
        return self.part.section("starter", language)

    def solution(self, language: str) -> str:
        """The code of a worked answer. For a widget exercise, the plain call that gives it."""
        written = self.part.section("solution", language)
        return written if self.part.kind == "exercise" else f'check("{self.id}", answer={written})'

    def check(self, namespace: dict[str, Any], widget_answer: Any = None) -> Verdict:
        exercise = self.exercise
        if not isinstance(exercise, CodeExercise):
            return check_widget(exercise, widget_answer)
        starters = [self.starter(language) for language in LANGUAGES]
        return check_code(exercise, namespace, starters, _names_in(self.lesson, current_language()))


@cache
def _names_in(lesson: Lesson, language: str) -> set[str]:
    given = lesson.demonstrations(language) + [
        task.starter(language) for task in tasks_of(lesson) if task.part.kind == "exercise"
    ]
    defined = re.findall(r"^(?:def (\w+)|(\w+) *[=:])", "\n".join(given), re.MULTILINE)
    return {name for pair in defined for name in pair}


def tasks_of(lesson: Lesson) -> list[Task]:
    return [Task(lesson, part) for part in lesson.exercise_parts.values()]


def answer_names(lesson: Lesson) -> dict[str, str]:
    """For each of its code exercises, the name that holds the answer."""
    exercises = map(exercise_named, lesson.exercise_parts)
    return {each.id: each.defines for each in exercises if isinstance(each, CodeExercise)}


def all_tasks() -> list[Task]:
    return [task for lesson in all_lessons() for task in tasks_of(lesson)]


@cache
def _tasks_by_id() -> dict[str, Task]:
    return {task.id: task for task in all_tasks()}


def task_named(exercise_id: object) -> Task:
    tasks = _tasks_by_id()
    if isinstance(exercise_id, str) and exercise_id in tasks:
        return tasks[exercise_id]
    typed = str(exercise_id)[:80]
    if close := get_close_matches(typed.lower(), tasks, n=1):
        raise CourseError("lessons.did-you-mean", typed=typed, close=close[0])
    raise CourseError("lessons.unknown-exercise", typed=typed)
