"""One exercise's outcome in one saved notebook."""

from dataclasses import dataclass
from typing import Any

from grader.checking.verdict import Verdict
from grader.exercises import AnyExercise, exercise_named
from grader.language import current_language
from grader.lessons.tasks import Task
from grader.views import render


@dataclass(frozen=True)
class Result:
    id: str
    lesson: str
    language: str
    verdict: Verdict
    answer: str
    """The cell that holds a code answer, or a widget answer as Python writes it."""

    @classmethod
    def of(cls, task: Task, verdict: Verdict, answer: str = "") -> "Result":
        return cls(task.id, task.lesson.name, current_language(), verdict, answer)

    @property
    def exercise(self) -> AnyExercise:
        return exercise_named(self.id)

    @property
    def is_miss(self) -> bool:
        return self.verdict.status.is_miss

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "lesson": self.lesson,
            "kind": self.exercise.kind,
            "status": self.verdict.status.value,
            "points": self.verdict.points,
            "max_points": self.exercise.points,
            "message": render.text("explanation", verdict=self.verdict),
        }
