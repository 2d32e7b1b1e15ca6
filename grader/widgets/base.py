"""The frame that every widget of the course sits in."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from grader.language import CourseError, Message, current_language, say, speaking
from grader.views import render


class Component(anywidget.AnyWidget):
    """Named regions of HTML, in order. A control's `data-action="x"` calls its frame's `on_x`."""

    _esm = traitlets.Unicode(Path(__file__).with_name("component.js").read_text("utf-8")).tag(
        sync=True
    )
    _css = traitlets.Unicode(render.style_rules()).tag(sync=True)
    regions = traitlets.Dict().tag(sync=True)
    without_kernel = traitlets.Unicode().tag(sync=True)


class Frame:
    def __init__(self) -> None:
        self._language = current_language()
        self.component = Component(without_kernel=say("panel.without-kernel"))
        self.component.on_msg(lambda _, event, buffers: self.handle(event))

    def handle(self, event: dict[str, Any]) -> None:
        self.callback(lambda: getattr(self, f"on_{event['action']}")(event))()

    def fill(self, **regions: str) -> None:
        self.component.regions = self.component.regions | regions

    def callback(self, action: Callable[[], object]) -> Callable[..., None]:
        """Wrap an event handler: ipywidgets alone would send its errors to a log nobody reads."""

        def handle(*_: object) -> None:
            with speaking(self._language):
                self.fill(problem="")
                try:
                    action()
                except CourseError as problem:
                    self.fill(problem=render.notices([("failed", problem.message)]).html)
                except KeyboardInterrupt:
                    self.fill(problem=render.notices([("hint", Message("panel.interrupted"))]).html)
                except Exception as error:
                    failed = Message("panel.callback-failed", {"error": repr(error)[:300]})
                    notice = render.notices([("crashed", failed)], traceback.format_exc())
                    self.fill(problem=notice.html)

        return handle


def live_view(widget: Any) -> dict[str, Any]:
    """Its entry in an output's bundle, where it outranks the HTML wherever widgets run."""
    return {
        render.WIDGET_VIEW: {"version_major": 2, "version_minor": 1, "model_id": widget.model_id}
    }
