"""The course home page: progress, and the button that packs a learner's work."""

from typing import Any

from IPython.display import display

from grader.language import CourseError, Message
from grader.store.identity import remembered
from grader.views import render
from grader.widgets import storage
from grader.widgets.base import Frame, live_view
from grader.workspace.pack import pack
from grader.workspace.progress import home_view


def show_progress() -> None:
    """Check the saved notebooks of this copy, and show where you stand."""
    display(home_view(storage.copy()))


def hand_in(name: str | None = None) -> None:
    """Pack your saved notebooks into one file. With `name`, do it at once, without the button."""
    if name is None:
        still = render.notices([("hint", Message("pack.without-widgets"))])
        display(live_view(HandIn().component) | still._repr_mimebundle_(), raw=True)
    else:
        display(_packing(str(name)))


class HandIn(Frame):
    def __init__(self) -> None:
        super().__init__()
        self.fill(form=render.html("hand_in", before=remembered(storage.copy())), outcome="")

    def on_pack(self, event: dict[str, Any]) -> None:
        self.fill(outcome=render.notices([("hint", Message("pack.working"))]).html)
        self.fill(outcome=_packing(event["typed"]["name"]).html)


def _packing(name: str) -> render.View:
    try:
        packed = pack(storage.copy(), name)
    except CourseError as problem:
        return render.notices([("failed", problem.message)])
    where = Message("pack.download", {"name": packed.path.name})
    return render.notices([*packed.notices, ("hint", where)])
