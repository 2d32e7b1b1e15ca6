"""The frame that every widget of the course sits in."""

import re
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
from IPython.display import display

from grader.language import Message, current_language, speaking
from grader.views import render
from grader.views.render import WIDGET_VIEW


class Frame:
    """Shows live controls where the front end has widgets, and a still view elsewhere."""

    def __init__(self) -> None:
        self._language = current_language()
        self.problem = ipywidgets.HTML()
        self.box = ipywidgets.VBox()
        self.box.add_class("tc")

    def show(self, children: Sequence[Any], still: dict[str, Any]) -> None:
        """`still` is a bundle by MIME type."""
        self.box.children = [ipywidgets.HTML(render.stylesheet()), *children, self.problem]
        display({WIDGET_VIEW: self.box._repr_mimebundle_()[WIDGET_VIEW], **still}, raw=True)

    def callback(self, action: Callable[[], object]) -> Callable[..., None]:
        """Wrap an event handler: ipywidgets alone would send its errors to a log nobody reads."""

        def handle(*_: object) -> None:
            with speaking(self._language):
                self.problem.value = ""
                try:
                    action()
                except Exception as error:
                    self.problem.value = render.html(
                        "notice",
                        tone="crashed",
                        message=Message("panel.callback-failed", {"error": repr(error)[:300]}),
                        details=traceback.format_exc(),
                    )

        return handle

    def button(self, label: str, action: Callable[[], object], *, primary: bool = False) -> Any:
        button = ipywidgets.Button(description=label, button_style="primary" if primary else "")
        button.on_click(self.callback(action))
        return button


def small_print(message: Message) -> dict[str, Any]:
    return {"text/html": f"<small>{message.html()}</small>"}


def row(*children: Any) -> Any:
    return ipywidgets.HBox(children, layout={"flex_flow": "row wrap", "margin": "4px 0"})


def set_visible(widget: Any, visible: bool) -> None:
    widget.layout.display = None if visible else "none"


def label_text(message: Message) -> str:
    """For a control that shows plain text. Code that reads as a word, like `any`, is quoted."""
    quoted = re.sub(r"`([a-z]+)`", r'"\1"', message.text())
    return quoted.replace("`", "")
