"""The panel of a code exercise, and what the panel of a widget exercise builds on."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import ipywidgets
from IPython.display import DisplayHandle, display

from grader.checking.exercise import CodeExercise
from grader.checking.verdict import Status, Verdict
from grader.language import Message
from grader.lessons.tasks import answer_names
from grader.notebook.recognise import defines
from grader.store.hints import OpenHints, hints_path
from grader.views import render
from grader.widgets import storage
from grader.widgets.base import Frame, live_view
from grader.widgets.help import Help
from grader.workspace.reset import notebooks_of, reset_exercise

Event = dict[str, Any]
_REGIONS = ("question", "form", "buttons", "verdict", "help", "requests")


class Panel(Frame):
    """It has two outputs. Updating the live one would redraw it and drop the focus, so the
    other follows each click: that is the saved view, which is hidden wherever widgets run."""

    def __init__(self, help: Help, namespace: dict[str, Any]) -> None:
        super().__init__()
        self.help, self.task, self.namespace = help, help.task, namespace
        self.verdict: Verdict | None = None
        """None while an answer waits to be checked."""
        self._can_reset = storage.settings() is not None
        self._is_confirming = False
        self._last_checked: object = object()
        self._saved_view: DisplayHandle | None = None
        self._hidden = ipywidgets.Box().add_class("tc-hidden")
        self._owner = {"kernel": os.getpid()}

    def open(self) -> None:
        self.verdict = self.judge()
        self.draw()
        self._saved_view = DisplayHandle()
        self._saved_view.display(self.saved_output(), raw=True, metadata=self._owner)
        to_resume = {"text/html": f"<small>{Message('panel.to-resume').html()}</small>"}
        display(live_view(self.component) | to_resume, raw=True, metadata=self._owner)

    def judge(self) -> Verdict:
        assert isinstance(self.task.exercise, CodeExercise)
        name, verdict = self.task.exercise.defines, self.task.check(self.namespace)
        if verdict.status is Status.NOT_STARTED and name in self.namespace:
            code = storage.saved_notebook(self.namespace).code
            if len(holders := [number for number in code if defines(code[number], name)]) > 1:
                about = {"name": name, "cell": holders[-1]}
                return verdict.noting(Message("replay.late-starter", about))
        before, self._last_checked = self._last_checked, self.namespace.get(name)
        if before is self._last_checked and before is not None and not verdict.passed:
            return verdict.noting(Message("panel.same-definition", {"name": name}))
        storage.note_attempt(self.task.id, verdict)
        return verdict

    def draw(self, names: Sequence[str] = _REGIONS) -> None:
        self.help.passed = self.verdict is not None and self.verdict.passed
        values = self.values() | {"can_reset": self._can_reset, "confirming": self._is_confirming}
        self.fill(problem="", **{name: render.html(name, **values, live=True) for name in names})
        if self._saved_view:
            self._saved_view.update(self.saved_output(), raw=True, metadata=self._owner)

    def values(self) -> dict[str, Any]:
        """For the templates."""
        shown = {"exercise": self.task.exercise, "verdict": self.verdict, "help": self.help}
        return shown | {"exhibit": (), "chosen": {}, "plain_calls": self.plain_calls()}

    def saved_output(self) -> dict[str, Any]:
        still = render.view("panel", **self.values(), live=False)
        return live_view(self._hidden) | still._repr_mimebundle_()

    def plain_calls(self) -> list[Message]:
        """The calls that do what the buttons do."""
        if self.help.more_hints:
            return [self.plain_call("hint", f"hints={self.help.hints_open + 1}")]
        return [self.plain_call("solution", "solution=True")] * self.help.solution_offered

    def plain_call(self, purpose: str, argument: str) -> Message:
        return Message(f"panel.call-{purpose}", {"call": f'check("{self.task.id}", {argument})'})

    def on_check(self, event: Event) -> None:
        self.verdict = None  # An interrupted check must not leave the last verdict standing.
        try:
            self.verdict = self.judge()
        finally:
            self.draw()

    def on_hint(self, event: Event) -> None:
        if not self.help.more_hints:
            return
        self.help.hints_open += 1
        record = OpenHints(count=self.help.hints_open).model_dump_json()
        with suppress(OSError):
            path = hints_path(storage.copy(), self.task.id)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(record, encoding="utf-8")  # A damaged one only closes the hints.
        self.draw(("buttons", "help"))

    def on_solution(self, event: Event) -> None:
        self.help.solution_asked = True
        self.draw()

    def on_confirm(self, event: Event) -> None:
        self._is_confirming = not self._is_confirming
        self.draw()

    def on_reset(self, event: Event) -> None:
        copy = storage.copy()
        told = [
            *reset_exercise(copy, self.task.id),
            ("hint", Message("workspace.reload", {"folder": copy.name})),
        ]
        self.namespace.pop(answer_names(self.task.lesson).get(self.task.id, ""), None)
        self.component.regions = dict.fromkeys(self.component.regions, "")
        self.fill(problem=render.notices(told).html)
        changed = [path.relative_to(copy).as_posix() for path in notebooks_of(copy, self.task)]
        self.component.send({"reload": changed})
