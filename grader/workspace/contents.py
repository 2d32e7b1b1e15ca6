"""How JupyterLab reads a learner's notebooks."""

from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from grader.views.render import WIDGET_VIEW


class WithoutDeadWidgets(AsyncLargeFileManager):
    """A widget dies with its kernel, and JupyterLab would show an error in its place.

    Without its view, each of our outputs falls back to its HTML. The file is not changed.
    """

    async def get(self, path: str, *arguments: Any, **options: Any) -> Any:
        model = await super().get(path, *arguments, **options)  # type: ignore[no-untyped-call]
        if model["type"] == "notebook" and model["content"]:
            for cell in model["content"]["cells"]:
                for output in cell.get("outputs", ()):
                    if "text/html" in output.get("data", ()):
                        output["data"].pop(WIDGET_VIEW, None)
        return model
