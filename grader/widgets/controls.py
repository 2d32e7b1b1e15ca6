"""The controls of a widget exercise. Each works by keyboard."""

from collections.abc import Callable
from typing import Any, Protocol

import ipywidgets

from grader.checking.exercise import Field, WidgetExercise
from grader.language import say
from grader.widgets.base import Frame, label_text, row


class Control(Protocol):
    widget: Any

    def value(self) -> Any:
        """None while nothing is chosen."""


Labels = dict[str, str]
Changed = Callable[[], None]


def control_for(
    frame: Frame, exercise: WidgetExercise, field: Field, value: Any, changed: Changed
) -> Control:
    labels = {option: label_text(exercise.label(field, option)) for option in field.options}
    kinds: dict[str, Callable[..., Control]] = {
        "one": _PickOne,
        "many": _PickMany,
        "order": _Arrange,
    }
    return kinds[field.kind](frame, labels, value if field.accepts(value) else None, changed)


def disable(widget: Any) -> None:
    widget.disabled = True
    for child in getattr(widget, "children", ()):
        disable(child)


class _PickOne:
    def __init__(self, frame: Frame, labels: Labels, value: Any, changed: Changed) -> None:
        options = [(label, option) for option, label in labels.items()]
        self.widget = ipywidgets.RadioButtons(options=options, value=value)
        self.widget.observe(frame.callback(changed), "value")

    def value(self) -> Any:
        return self.widget.value


class _PickMany:
    def __init__(self, frame: Frame, labels: Labels, value: Any, changed: Changed) -> None:
        self._boxes = {
            option: ipywidgets.Checkbox(option in (value or ()), description=label, indent=False)
            for option, label in labels.items()
        }
        for box in self._boxes.values():
            box.observe(frame.callback(changed), "value")
        self.widget = ipywidgets.VBox(list(self._boxes.values()))

    def value(self) -> Any:
        return [option for option, box in self._boxes.items() if box.value]


class _Arrange:
    def __init__(self, frame: Frame, labels: Labels, value: Any, changed: Changed) -> None:
        self._labels, self._changed = labels, changed
        self._order = list(value or labels)
        self._list = ipywidgets.Select(rows=len(labels))
        self._draw(selected=0)
        up = frame.button(say("panel.move-up"), lambda: self._move(-1))
        down = frame.button(say("panel.move-down"), lambda: self._move(1))
        self.widget = ipywidgets.VBox([self._list, row(up, down)])

    def value(self) -> Any:
        return list(self._order)

    def _move(self, step: int) -> None:
        source = self._list.index or 0
        if 0 <= source + step < len(self._order):
            self._order.insert(source + step, self._order.pop(source))
            self._draw(selected=source + step)
            self._changed()

    def _draw(self, selected: int) -> None:
        self._list.options = [
            f"{number}. {self._labels[option]}" for number, option in enumerate(self._order, 1)
        ]
        self._list.index = selected
