"""The panel of a widget exercise: its controls, and keeping the answer given in them."""

import json
import time
from contextlib import suppress
from typing import Any

import ipywidgets
from IPython.display import DisplayHandle

from grader.checking.exercise import WidgetExercise
from grader.checking.forms import exhibit_of, read_answer
from grader.checking.trial import Mistake
from grader.checking.verdict import Verdict
from grader.language import Message
from grader.store.answers import MIME_TYPE, SavedAnswer, save_answer
from grader.views import render
from grader.widgets import desk
from grader.widgets.base import small_print
from grader.widgets.controls import control_for, disable
from grader.widgets.help import Help
from grader.widgets.panel import Panel


class FormPanel(Panel):
    def __init__(
        self, help: Help, namespace: dict[str, Any], exercise: WidgetExercise, written: Any
    ) -> None:
        super().__init__(help, namespace)
        self.exercise, self._written = exercise, written
        self.exhibit = exhibit_of(exercise)
        self._saved = desk.saved_answer(exercise.id, namespace) if written is None else None
        self._answer = self._saved.answer if self._saved else written
        self._record = DisplayHandle()
        values = {}
        with suppress(Mistake):
            values = exercise.by_field(read_answer(exercise, self._answer))
        self.controls = {
            field.name: control_for(self, exercise, field, values.get(field.name), self._changed)
            for field in exercise.fields
        }

    def open(self) -> None:
        super().open()
        if self._written is None:
            self._record.display(self._record_output(), raw=True)

    def judge(self) -> Verdict:
        if self._written is not None:
            verdict = self.task.check(self.namespace, self._written)
            desk.note_attempt(self.task.id, verdict)
            return verdict.noting(Message("panel.answered-in-code"))
        if not self.is_open:
            return self.task.check(self.namespace, self._answer)
        self._keep()  # No ticks, or the order as given, is an answer once it is checked.
        verdict = self.task.check(self.namespace, self._answer)
        desk.note_attempt(self.task.id, verdict)
        return verdict

    def question(self) -> list[Any]:
        shown = render.html("question", exercise=self.exercise, exhibit=self.exhibit, fields=())
        children = [ipywidgets.HTML(shown)]
        for field in self.exercise.fields:
            control = self.controls[field.name].widget
            if self._written is not None:
                disable(control)
            label = ipywidgets.HTML(f"<p><b>{self.exercise.label(field).html()}</b></p>")
            children += [label, control]
        return children

    def plain_calls(self) -> list[Message]:
        if self.help.passed:
            return []
        shapes = {"one": "…", "many": ["…", "…"], "order": ["…", "…"]}
        blank = self.exercise.from_fields({f.name: shapes[f.kind] for f in self.exercise.fields})
        answering = self.plain_call("answer", f"answer={json.dumps(blank, ensure_ascii=False)}")
        return [answering, *super().plain_calls()]

    def _changed(self) -> None:
        self._keep()
        self.draw(None)

    def _keep(self) -> None:
        values = {name: control.value() for name, control in self.controls.items()}
        if None in values.values():
            return
        self._answer = self.exercise.from_fields(values)
        self._saved = SavedAnswer(exercise=self.task.id, answer=self._answer, saved_at=time.time())
        note = Message("panel.answer-kept")
        try:
            save_answer(desk.folder(), self._saved)
        except OSError as error:
            note = Message("panel.answer-not-kept", {"reason": error.strerror})
        self._record.update(self._record_output(note), raw=True)

    def _record_output(self, note: Message | None = None) -> dict[str, Any]:
        if self._saved is None:
            return {"text/plain": ""}
        note = note or Message("panel.answer-kept")
        return {
            MIME_TYPE: self._saved.model_dump(),
            **small_print(note),
            "text/plain": note.text(),
        }
