"""The panel of a code exercise, and what the panel of a widget exercise builds on."""

from typing import Any

import ipywidgets
from IPython.display import DisplayHandle

from grader.checking.exercise import CodeExercise
from grader.checking.verdict import Verdict
from grader.language import Message, say
from grader.practice import Exchange
from grader.views import render
from grader.widgets import desk
from grader.widgets.base import Frame, row, set_visible, small_print
from grader.widgets.help import Help


class Panel(Frame):
    def __init__(self, help: Help, namespace: dict[str, Any]) -> None:
        super().__init__()
        self.help, self.task, self.namespace = help, help.task, namespace
        self.exhibit: list[Exchange] = []
        self.verdict_view = ipywidgets.HTML()
        self.help_view = ipywidgets.HTML()
        self.check_button = self.button(say("panel.check"), self.check, primary=True)
        self.hint_button = self.button("", self._open_hint)
        self.solution_button = self.button(say("panel.show-solution"), self._open_solution)
        self.is_open = False
        self._verdict: Verdict | None = None
        self._last_checked: object = object()
        # An output of its own, since updating the live one would redraw it and drop the focus.
        self._saved_view = DisplayHandle()
        self._blank = ipywidgets.Box()

    def open(self) -> None:
        self.check()
        self._saved_view.display(self._saved_output(), raw=True)
        self.is_open = True
        buttons = row(self.check_button, self.hint_button, self.solution_button)
        children = [*self.question(), buttons, self.verdict_view, self.help_view]
        self.show(children, small_print(Message("panel.to-resume")))

    def check(self) -> None:
        self.draw(self.judge())

    def draw(self, verdict: Verdict | None) -> None:
        """None while an answer waits to be checked."""
        exercise, self._verdict = self.task.exercise, verdict
        self.help.passed = verdict is not None and verdict.passed
        self.verdict_view.value = (
            render.html("verdict", exercise=exercise, verdict=verdict) if verdict else ""
        )
        self._draw_help()

    def judge(self) -> Verdict:
        exercise = self.task.exercise
        assert isinstance(exercise, CodeExercise)
        verdict = self.task.check(self.namespace)
        before, self._last_checked = self._last_checked, self.namespace.get(exercise.defines)
        if before is self._last_checked and before is not None and not verdict.passed:
            return verdict.noting(Message("panel.same-definition", {"name": exercise.defines}))
        desk.note_attempt(self.task.id, verdict)
        return verdict

    def question(self) -> list[Any]:
        return []

    def plain_calls(self) -> list[Message]:
        """The calls that do what the buttons do."""
        if self.help.more_hints:
            return [self.plain_call("hint", f"hints={self.help.hints_open + 1}")]
        return [self.plain_call("solution", "solution=True")] * self.help.solution_offered

    def plain_call(self, purpose: str, argument: str) -> Message:
        return Message(f"panel.call-{purpose}", {"call": f'check("{self.task.id}", {argument})'})

    def _draw_help(self) -> None:
        exercise = self.task.exercise
        self.hint_button.description = say(
            "panel.next-hint", number=self.help.hints_open + 1, count=len(exercise.hints)
        )
        set_visible(self.hint_button, self.help.more_hints)
        set_visible(self.solution_button, self.help.solution_offered)
        self.help_view.value = render.html("help", exercise=exercise, help=self.help)
        if self.is_open:
            self._saved_view.update(self._saved_output(), raw=True)

    def _saved_output(self) -> dict[str, Any]:
        """The panel as it stands, for wherever no widget runs. Where one does, it is blank."""
        still = render.view(
            "panel",
            exercise=self.task.exercise,
            exhibit=self.exhibit,
            verdict=self._verdict,
            help=self.help,
            plain_calls=self.plain_calls(),
        )
        return dict(self._blank._repr_mimebundle_() | still._repr_mimebundle_())

    def _open_hint(self) -> None:
        self.help.hints_open += 1
        self._draw_help()

    def _open_solution(self) -> None:
        self.help.solution_asked = True
        self._draw_help()
