"""A verdict as it leaves the process that ran a learner's code: numbers and plain text only."""

from typing import Annotated

from pydantic import BaseModel, Field

from grader.checking.verdict import Status
from grader.exercises import exercise_named
from grader.language import LANGUAGES, speaking
from grader.replay.results import Result
from grader.views import render

MAX_TEXT = 20_000
Text = Annotated[str, Field(max_length=MAX_TEXT)]


class Wording(BaseModel):
    message: Text
    explanation: Text
    """The message with its case, line and notes."""


class Mark(BaseModel):
    id: str
    status: Status
    points: int = Field(ge=0)
    cause: str = Field(max_length=200)
    """The message's key, the same for everyone who made this mistake."""
    answer: Text
    wording: dict[str, Wording]
    """By language: the instructor's may not be the learner's."""

    @classmethod
    def of(cls, result: Result) -> "Mark":
        verdict, wording = result.verdict, {}
        for language in LANGUAGES:
            with speaking(language):
                wording[language] = Wording(
                    message=render.presentable(verdict.message.text())[:MAX_TEXT],
                    explanation=render.text("explanation", verdict=verdict)[:MAX_TEXT],
                )
        return cls(
            id=result.id,
            status=verdict.status,
            points=verdict.points,
            cause=verdict.message.key,
            answer=render.presentable(result.answer)[:MAX_TEXT],
            wording=wording,
        )

    @property
    def is_miss(self) -> bool:
        return self.status.is_miss

    def is_possible(self) -> bool:
        return self.points <= exercise_named(self.id).points and set(self.wording) == set(LANGUAGES)
