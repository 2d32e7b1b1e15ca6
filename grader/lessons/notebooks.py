"""Makes the notebook of a lesson. Importing this costs a second: keep it out of kernels."""

from collections.abc import Sequence

import nbformat
from nbformat import NotebookNode, v4

from grader.lessons.cells import Cell, cells_of
from grader.lessons.source import Lesson

FORMAT = 1
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def notebook_of(
    lesson: Lesson, course: Sequence[Lesson], language: str, *, solved: bool = False
) -> NotebookNode:
    cells = cells_of(lesson, course, language, solved=solved)
    notebook: NotebookNode = v4.new_notebook(
        cells=[_node(cell) for cell in cells],
        metadata={
            "kernelspec": KERNEL,
            "language_info": {"name": "python"},
            "tool_choice": {"format": FORMAT, "lesson": lesson.name, "language": language},
        },
    )
    return notebook


def notebook_text(notebook: NotebookNode) -> str:
    return f"{nbformat.writes(notebook)}\n"


def _node(cell: Cell) -> object:
    if cell.type == "code":
        return v4.new_code_cell(cell.source, id=cell.id)
    return v4.new_markdown_cell(cell.source, id=cell.id)
