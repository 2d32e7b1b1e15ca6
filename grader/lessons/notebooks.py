"""Makes the notebook of a lesson. Importing this costs a second: keep it out of kernels."""

from collections.abc import Sequence

import nbformat
from nbformat import NotebookNode, v4

from grader.lessons.cells import cells_of
from grader.lessons.source import Lesson

FORMAT = 1
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def notebook_of(
    lesson: Lesson, course: Sequence[Lesson], language: str, *, solved: bool = False
) -> NotebookNode:
    make = {"markdown": v4.new_markdown_cell, "code": v4.new_code_cell}
    cells = cells_of(lesson, course, language, solved=solved)
    notebook: NotebookNode = v4.new_notebook(
        cells=[make[cell.type](cell.source, id=cell.id) for cell in cells],
        metadata={
            "kernelspec": KERNEL,
            "language_info": {"name": "python"},
            "tool_choice": {"format": FORMAT, "lesson": lesson.name, "language": language},
        },
    )
    return notebook


def notebook_text(notebook: NotebookNode) -> str:
    return f"{nbformat.writes(notebook)}\n"
