"""How much help is open: hints one at a time, then the solution."""

import ast
from dataclasses import dataclass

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
    def worked_answer(self) -> list[Message]:
        """A widget exercise's solution in the words of its controls."""
        exercise = self.task.exercise
        if not isinstance(exercise, WidgetExercise):
            return []
        written = ast.literal_eval(self.task.part.section("solution", current_language()))
        values = exercise.by_field(written)
        lines = []
        for field in exercise.fields:
            chosen = [values[field.name]] if field.kind == "one" else values[field.name]
            for option in chosen:
                label = exercise.label(field, option)
                named = Message("panel.chosen", {"field": exercise.label(field), "option": label})
                lines.append(named if len(exercise.fields) > 1 else label)
        return lines

    @property
    def _solution_allowed(self) -> bool:
        return self.passed or not self.workshop
