"""The panel of a widget exercise: its controls, and keeping the answer given in them."""

import json
from typing import Any

from grader.checking.exercise import Field, WidgetExercise
from grader.checking.forms import chosen_in, exhibit_of
from grader.checking.verdict import Verdict
from grader.language import CourseError, Message
from grader.store.answers import MIME_TYPE, SavedAnswer, save_answer
from grader.widgets import storage
from grader.widgets.help import Help
from grader.widgets.panel import Event, Panel


class FormPanel(Panel):
    def __init__(
        self, help: Help, namespace: dict[str, Any], exercise: WidgetExercise, written: Any
    ) -> None:
        super().__init__(help, namespace)
        self.exercise, self._written = exercise, written
        self._exhibit = exhibit_of(exercise)
        self._saved = storage.saved_answer(exercise.id, namespace) if written is None else None

    @property
    def answer(self) -> Any:
        return self._saved.answer if self._saved else self._written

    def judge(self) -> Verdict:
        verdict = self.task.check(self.namespace, self.answer)
        if self._written is not None or self._saved_view:  # Showing it again is no new attempt.
            storage.note_attempt(self.task.id, verdict)
        return (
            verdict if self._written is None else verdict.noting(Message("panel.answered-in-code"))
        )

    def values(self) -> dict[str, Any]:
        chosen, locked = chosen_in(self.exercise, self.answer), self._written is not None
        return super().values() | {"exhibit": self._exhibit, "chosen": chosen, "locked": locked}

    def saved_output(self) -> dict[str, Any]:
        return super().saved_output() | (
            {MIME_TYPE: self._saved.model_dump()} if self._saved else {}
        )

    def plain_calls(self) -> list[Message]:
        if self.help.passed:
            return []
        shapes = {"one": "…", "many": ["…", "…"], "order": ["…", "…"]}
        blank = self.exercise.from_fields({f.name: shapes[f.kind] for f in self.exercise.fields})
        answering = self.plain_call("answer", f"answer={json.dumps(blank, ensure_ascii=False)}")
        return [answering, *super().plain_calls()]

    def on_check(self, event: Event) -> None:
        # No ticks, or the order as given, is an answer once it is checked.
        self._keep(self._controls(), checking=True)

    def on_choose(self, event: Event) -> None:
        values, option = self._controls(), event["option"]
        field = next(field for field in self.exercise.fields if field.name == event["field"])
        others = [each for each in values[field.name] or () if each != option]
        if field.kind == "order":
            others.insert(max(0, values[field.name].index(option) + int(event["step"])), option)
        elif event["checked"]:
            others.append(option)
        self._keep(values | {field.name: option if field.kind == "one" else others})

    def _controls(self) -> dict[str, Any]:
        chosen = chosen_in(self.exercise, self.answer)
        return {field.name: chosen.get(field.name, _blank(field)) for field in self.exercise.fields}

    def _keep(self, values: dict[str, Any], *, checking: bool = False) -> None:
        answer, failure = self.exercise.from_fields(values), None
        if self._written is None and answer not in (None, self.answer):
            self._saved = SavedAnswer(exercise=self.task.id, answer=answer)
            try:
                save_answer(storage.folder(), self._saved)
            except OSError as error:
                failure = CourseError("panel.answer-not-kept", reason=error.strerror)
        self.verdict = self.judge() if checking else None
        self.draw()
        if failure:
            raise failure


def _blank(field: Field) -> Any:
    return {"one": None, "many": [], "order": list(field.options)}[field.kind]
