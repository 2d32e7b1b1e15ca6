"""A pytest plugin that makes tests of lesson sources and catalogues, as nbval does of notebooks."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from grader.authoring import parity, soundness
from grader.language import LANGUAGES, LOCALES, CourseError
from grader.lessons.source import read_lesson
from grader.practice.standin.course_texts import TEXTS

_OF_A_LESSON = {
    "built": soundness.stale_builds,
    "solutions": soundness.failing_solutions,
    "starters": soundness.started_starters,
}


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.suffix == ".lesson":
        return LessonFile.from_parent(parent, path=file_path)
    if file_path.suffix == ".toml" and (LOCALES in file_path.parents or file_path.parent == TEXTS):
        return TranslatedFile.from_parent(parent, path=file_path)
    return None


class NoFaults(pytest.Item):
    def __init__(self, *, faults: Callable[[], Iterable[str]], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._faults = faults

    def runtest(self) -> None:
        try:
            found = list(self._faults())
        except CourseError as fault:
            found = [str(fault)]
        if found:
            pytest.fail("\n".join(found), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid


class LessonFile(pytest.File):
    def collect(self) -> Iterator[NoFaults]:
        lesson = read_lesson(self.path)
        for language in LANGUAGES:
            for name, faults in _OF_A_LESSON.items():
                own = partial(faults, lesson, language)
                yield NoFaults.from_parent(self, name=f"{name}[{language}]", faults=own)


class TranslatedFile(pytest.File):
    def collect(self) -> Iterator[NoFaults]:
        faults = partial(parity.catalogue_gaps, LOCALES, self.path.name)
        if self.path.parent == TEXTS:
            faults = partial(parity.text_gaps, self.path)
        yield NoFaults.from_parent(self, name="parity", faults=faults)
