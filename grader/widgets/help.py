"""How much help is open: hints one at a time, then the solution."""

import ast
from dataclasses import dataclass
from typing import Any

from grader.checking.exercise import WidgetExercise
from grader.language import Message, current_language
from grader.lessons.tasks import Task


@dataclass
class Help:
    task: Task
    workshop: bool
    hints_open: int = 0
    solution_asked: bool = False
    passed: bool = False

    @property
    def open_hints(self) -> list[Message]:
        return self.task.exercise.hints[: self.hints_open]

    @property
    def more_hints(self) -> bool:
        return not self.passed and self.hints_open < len(self.task.exercise.hints)

    @property
    def solution_shown(self) -> bool:
        return self.solution_asked and self._solution_allowed

    @property
    def solution_offered(self) -> bool:
        nothing_to_add = self.passed and isinstance(self.task.exercise, WidgetExercise)
        return self._solution_allowed and not (
            self.more_hints or self.solution_asked or nothing_to_add
        )

    @property
    def solution_withheld(self) -> bool:
        return not self._solution_allowed and (self.solution_asked or not self.more_hints)

    @property
    def solution(self) -> str:
        return self.task.solution(current_language())

    @property
    def worked_answer(self) -> Any:
        """A widget exercise's solution, by field."""
        exercise = self.task.exercise
        if not isinstance(exercise, WidgetExercise):
            return None
        return exercise.by_field(ast.literal_eval(self.task.part.section("solution", "en")))

    @property
    def _solution_allowed(self) -> bool:
        return self.passed or not self.workshop
