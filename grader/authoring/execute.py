"""Runs a solved notebook in a fresh kernel, for outputs that are the same every time."""

import copy
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from grader.language import CourseError
from grader.views.render import WIDGET_VIEW


def executed(notebook: NotebookNode, path: Path) -> NotebookNode:
    result = copy.deepcopy(notebook)
    # With no folders to search, `python3` can only be this interpreter.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(result, kernel, timeout=120, record_timing=False, coalesce_streams=True)
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            client.execute(cwd=folder, cleanup_kc=True, stderr=DEVNULL)
    except CellExecutionError as error:
        cell = next(
            number
            for number, cell in enumerate(result.cells, start=1)
            if any(output.output_type == "error" for output in cell.get("outputs", ()))
        )
        where = "/".join(path.parts[-3:])
        raised = f"{error.ename}: {error.evalue}"
        raise CourseError("authoring.cell-raised", where=where, cell=cell, error=raised) from error
    result.metadata = notebook.metadata
    for cell in result.cells:
        for output in cell.get("outputs", ()):
            # A widget's id and its kernel's are random, and mean nothing once that has ended.
            output.get("metadata", {}).pop("kernel", None)
            output.get("data", {}).pop(WIDGET_VIEW, None)
    return result
