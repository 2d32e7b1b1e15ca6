"""Verdicts as they leave the process that ran a learner's code: numbers and plain text only."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, Field

from grader.checking.verdict import Status, Verdict
from grader.exercises import AnyExercise, exercise_named
from grader.language import LANGUAGES, Message, current_language, speaking
from grader.lessons.tasks import Task, task_named
from grader.views import render

MAX_TEXT = 20_000
Text = Annotated[str, Field(max_length=MAX_TEXT)]


class Wording(BaseModel):
    message: Text
    explanation: Text
    """The message with its case, line and notes."""


class Mark(BaseModel):
    """What one exercise earns in one notebook, and why."""

    id: str
    status: Status
    points: int = Field(ge=0)
    cause: str = Field(max_length=200)
    """The message's key, the same for everyone who made this mistake."""
    needs_attention: bool
    answer: Text
    """The cell that holds a code answer, or a widget's answer as JSON, by field."""
    wording: dict[str, Wording]
    """By language: the reader's may not be the notebook's."""

    @classmethod
    def of(cls, exercise_id: str, verdict: Verdict, answer: str = "") -> Self:
        wording = {}
        for language in LANGUAGES:
            with speaking(language):
                wording[language] = Wording(
                    message=render.presentable(verdict.message.text())[:MAX_TEXT],
                    explanation=render.text("explanation", verdict=verdict)[:MAX_TEXT],
                )
        untouched = verdict.message.key in ("verdict.not-started", "verdict.not-answered")
        return cls(
            id=exercise_id,
            status=verdict.status,
            points=verdict.points,
            cause=verdict.message.key,
            needs_attention=bool(verdict.notes) or not (verdict.passed or untouched),
            answer=render.presentable(answer)[:MAX_TEXT],
            wording=wording,
        )

    def noting(self, note: Message) -> Self:
        noted = self.model_copy(update={"needs_attention": True}, deep=True)
        for language, wording in noted.wording.items():
            with speaking(language):
                wording.explanation += f"\n{note.text()}"
        return noted

    @property
    def task(self) -> Task:
        return task_named(self.id)

    @property
    def exercise(self) -> AnyExercise:
        return exercise_named(self.id)

    @property
    def explanation(self) -> str:
        return self.wording[current_language()].explanation

    @property
    def merit(self) -> tuple[int, bool]:
        """Of two answers to one exercise, the one with more merit counts."""
        return self.points, self.status is not Status.NOT_STARTED

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "lesson": self.task.lesson.name,
            "kind": self.exercise.kind,
            "status": self.status.value,
            "points": self.points,
            "max_points": self.exercise.points,
            "message": self.explanation,
        }


class NotebookMarks(BaseModel):
    marks: list[Mark]
    code_run: dict[int, str] = {}
    """By cell number, each from its first line."""
    modules: dict[str, str] = {}
    """The source of the learner's own `.py` files that went with the notebook, by path."""
    missing: list[str] = []
    """Packages and files that a failing answer asked for, and that this computer lacks."""
    reached_in: int | None = None
    """The cell whose code reached into the grader, or 0 for an answer. Then nothing earns."""
    is_repeatable: bool = True
    """False if the clock or a lost process had a say, so that another run might differ."""
