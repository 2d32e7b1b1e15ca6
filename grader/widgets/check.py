"""`check`, as a lesson calls it."""

import inspect
from typing import Any

from IPython.display import display

from grader.checking.exercise import WidgetExercise
from grader.language import CourseError
from grader.lessons.tasks import task_named
from grader.views import render
from grader.widgets import desk
from grader.widgets.form_panel import FormPanel
from grader.widgets.help import Help
from grader.widgets.panel import Panel


def check(exercise: str, answer: Any = None, *, hints: int = 0, solution: bool = False) -> None:
    """Check an exercise and show its panel.

    Where there are no widgets, `answer` answers a widget exercise, `hints` opens that many hints
    and `solution=True` shows the solution.
    """
    caller = inspect.currentframe().f_back  # type: ignore[union-attr]
    try:
        panel = panel_for(exercise, caller.f_globals, answer, hints, solution)  # type: ignore[union-attr]
    except CourseError as slip:
        display(render.view("notice", tone="failed", message=slip.message, details=""))
    else:
        panel.open()


def panel_for(
    exercise_id: str,
    namespace: dict[str, Any],
    answer: Any = None,
    hints: object = 0,
    solution: bool = False,
) -> Panel:
    task = task_named(exercise_id)
    if not isinstance(hints, int) or hints < 0:
        raise CourseError("panel.hints-not-a-number")
    help = Help(task, desk.in_workshop(), hints, solution)
    exercise = task.exercise
    if isinstance(exercise, WidgetExercise):
        return FormPanel(help, namespace, exercise, answer)
    if answer is not None:
        raise CourseError("panel.code-takes-no-answer", id=exercise.id, name=exercise.defines)
    return Panel(help, namespace)
