"""`check`, as a lesson calls it."""

import inspect
from typing import Any

from IPython.display import display

from grader.checking.exercise import WidgetExercise
from grader.language import CourseError, say
from grader.lessons.tasks import task_named
from grader.store.hints import OpenHints, hints_path
from grader.store.records import read_record
from grader.views import render
from grader.widgets import storage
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
        panel_for(exercise, caller.f_globals, answer, hints, solution).open()  # type: ignore[union-attr]
    except CourseError as problem:
        display(render.notices([("failed", problem.message)]))
    except KeyboardInterrupt:
        raise Interrupted from None


class Interrupted(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, and still drops the cells that are queued."""
        return [say("panel.interrupted")]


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
    settings = storage.settings()
    opened = read_record(OpenHints, hints_path(storage.copy(), task.id)) or OpenHints()
    help = Help(task, bool(settings and settings.workshop), max(hints, opened.count), solution)
    exercise = task.exercise
    if isinstance(exercise, WidgetExercise):
        return FormPanel(help, namespace, exercise, answer)
    if answer is not None:
        raise CourseError("panel.code-takes-no-answer", id=exercise.id, name=exercise.defines)
    return Panel(help, namespace)
