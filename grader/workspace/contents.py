"""How JupyterLab reads a learner's notebooks: with views that are true now. No file is changed."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from tornado.web import HTTPError

from grader.language import current_language, speaking
from grader.notebook.file import NotebookFile, RawCell
from grader.notebook.recognise import language_of
from grader.store.answers import adopt_answers, stored_answers
from grader.store.files import copy_of
from grader.views.render import WIDGET_VIEW
from grader.workspace.saved_views import with_current_answers, with_current_progress

_one_at_a_time = asyncio.Lock()  # The language is chosen for the whole process.


class WithCurrentViews(AsyncLargeFileManager):
    async def get(self, path: str, *arguments: Any, **options: Any) -> Any:
        model = await super().get(path, *arguments, **options)  # type: ignore[no-untyped-call]
        if model["type"] == "notebook" and (content := model["content"]):
            notebook = NotebookFile(content["cells"], content["metadata"])
            async with _one_at_a_time:
                file = Path(self.root_dir, model["path"])
                running = await self._kernel_processes(model["path"])
                content["cells"] = await asyncio.to_thread(_current, notebook, file, running)
        return model

    async def _kernel_processes(self, path: str) -> list[int]:
        server: Any = self.parent
        with suppress(HTTPError, psutil.Error, AttributeError):  # It has no kernel, or not yet.
            session = await server.session_manager.get_session(path=path)
            kernel = server.kernel_manager.get_kernel(session["kernel"]["id"])
            process = psutil.Process(kernel.provisioner.process.pid)
            return [each.pid for each in (process, *process.children())]  # Windows has a launcher.
        return []


def _current(notebook: NotebookFile, file: Path, running: list[int]) -> list[RawCell]:
    with suppress(OSError):
        adopt_answers(file.parent, notebook.cells, replacing=False)  # It may be someone else's.
    with speaking(language_of(notebook) or current_language()):
        cells = with_current_answers(notebook.cells, stored_answers(file.parent))
        cells = with_current_progress(cells, copy_of(file.parent))
    for cell, stored in zip(cells, notebook.cells, strict=True):
        if cell is not stored:
            cell.setdefault("metadata", {})["trusted"] = (
                True  # All of its output was drawn just now.
            )
        for output in cell.get("outputs", ()):
            # A widget dies with its kernel. Without its view, the output falls back to its HTML.
            is_dead = output.get("metadata", {}).get("kernel") not in running
            if is_dead and "text/html" in output.get("data", ()):
                output["data"].pop(WIDGET_VIEW, None)
    return cells
