"""The name field and the button that pack a learner's work."""

import ipywidgets
from IPython.display import display

from grader.language import CourseError, Message, say
from grader.store.identity import remembered
from grader.views import render
from grader.views.render import View
from grader.widgets import desk
from grader.widgets.base import Frame, row
from grader.workspace.pack import pack


def hand_in(name: str | None = None) -> None:
    """Pack your saved notebooks into one file. With `name`, do it at once, without the button."""
    if name is None:
        _HandIn().open()
    else:
        display(_packing(str(name)))


class _HandIn(Frame):
    def open(self) -> None:
        before = remembered(desk.folder())
        self.name = ipywidgets.Text(
            before.name if before else "",
            description=say("pack.name"),
            style={"description_width": "initial"},
            layout={"width": "26em", "max_width": "100%"},
        )
        self.outcome = ipywidgets.HTML()
        button = self.button(say("pack.button"), self._pack, primary=True)
        advice = ipywidgets.HTML(Message("pack.save-first").html())
        still = _notices([("hint", Message("pack.without-widgets"))])
        self.show([advice, row(self.name, button), self.outcome], still._repr_mimebundle_())

    def _pack(self) -> None:
        self.outcome.value = _packing(self.name.value).html


def _packing(name: str) -> View:
    try:
        packed = pack(desk.folder(), name)
    except CourseError as problem:
        return _notices([("failed", problem.message)])
    where = Message("pack.download", {"name": packed.path.name})
    warnings = [("failed", warning) for warning in packed.warnings]
    return _notices([("passed", packed.message), *warnings, ("hint", where)])


def _notices(notices: list[tuple[str, Message]]) -> View:
    values = [{"tone": tone, "message": message, "details": ""} for tone, message in notices]
    return View(
        render.styled("".join(render.html("notice", **notice) for notice in values)),
        "\n".join(render.text("notice", **notice) for notice in values),
    )
