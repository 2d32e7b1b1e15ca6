"""All that the verdicts of one notebook depend on."""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Any, Self

from grader.language import current_language
from grader.lessons.cells import issued_cells
from grader.lessons.source import lesson_named
from grader.lessons.tasks import Task, tasks_of
from grader.notebook.file import NotebookFile
from grader.notebook.own_files import files_for
from grader.notebook.recognise import language_of, lessons_in
from grader.store.answers import SavedAnswer, answers_in_cells, latest
from grader.views.keys import file_without_keys, without_keys


@dataclass(frozen=True)
class SavedWork:
    """Plain JSON data, with no output and no API key. Running a cell again does not change it."""

    lessons: list[str]
    language: str
    cells: list[dict[str, Any]]
    answers: list[dict[str, Any]]
    """The widget answers that count."""
    files: dict[str, str] = field(default_factory=dict)
    """The learner's own, in Base64, by their path in the copy."""
    folder: str = "."
    """Where the notebook lies among them."""

    @classmethod
    def of(cls, notebook: NotebookFile) -> Self:
        cells = [
            {"cell_type": str(cell["cell_type"]), "source": without_keys(cell["source"])}
            for cell in notebook.cells
        ]
        lessons = [lesson.name for lesson in lessons_in(notebook)]
        work = cls(lessons, language_of(notebook) or current_language(), cells, [])
        return work.with_answers(answers_in_cells(notebook.cells))

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text))

    def with_answers(self, more: Iterable[SavedAnswer]) -> Self:
        found = latest(chain(map(SavedAnswer.model_validate, self.answers), more))
        ours = [found[task.id].model_dump(mode="json") for task in self.tasks if task.id in found]
        return replace(self, answers=ours)

    def with_files(
        self, folder: str, paths: Iterable[str], read: Callable[[str], bytes | None]
    ) -> tuple[Self, list[str]]:
        """With those of the learner's files that it names. Then those that had to be left out."""
        code = "" if self.is_untouched else "\n".join(self.code.values())
        files, left_out = files_for(code, folder, paths, read)
        encoded = {path: b64encode(file_without_keys(files[path])).decode() for path in files}
        return replace(self, files=encoded, folder=folder), left_out

    @property
    def tasks(self) -> list[Task]:
        return [task for name in self.lessons for task in tasks_of(lesson_named(name))]

    @property
    def code(self) -> dict[int, str]:
        return NotebookFile(self.cells, {}).code

    @property
    def modules(self) -> dict[str, str]:
        paths = [path for path in self.files if path.endswith(".py")]
        return {path: b64decode(self.files[path]).decode(errors="replace") for path in paths}

    @property
    def is_untouched(self) -> bool:
        issued = _issued_code(self.lessons[0], self.language)
        return not self.answers and list(self.code.values()) == issued

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()

    def to_json(self) -> str:
        return json.dumps(vars(self))


@cache
def _issued_code(lesson: str, language: str) -> list[str]:
    cells = issued_cells(lesson_named(lesson), language, solved=False)
    return list(NotebookFile(cells, {}).code.values())
