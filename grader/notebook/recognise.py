"""Tells from its contents which lessons a notebook holds, and in which language."""

import re
from functools import cache

from grader.language import LANGUAGES
from grader.lessons.source import Lesson, all_lessons
from grader.lessons.tasks import answer_names
from grader.notebook.file import NotebookFile
from grader.store.answers import answers_in_cells

_CHECK_CALL = re.compile(r"""^[^#\n]*\bcheck\(\s*(?:exercise *= *)?["']([\w-]+)["']""", re.M)
LANGUAGE_CALL = re.compile(rf"""\buse_language\(\s*["']({"|".join(LANGUAGES)})["']""")


def lessons_in(notebook: NotebookFile) -> list[Lesson]:
    """Those that it checks or answers. Failing that, those it defines answers for or is titled as.

    An answer alone is weaker evidence: a learner may paste it into a later lesson as a helper.
    """
    code = "\n".join(notebook.code.values())
    named = checked_ids(code)
    named |= {saved.exercise for saved in answers_in_cells(notebook.cells)}
    graded = [lesson for lesson in all_lessons() if lesson.exercise_parts]
    if found := [lesson for lesson in graded if named & lesson.exercise_parts.keys()]:
        return found
    headings = {cell["source"].partition("\n")[0].removeprefix("# ") for cell in notebook.cells}
    return [
        lesson
        for lesson in graded
        if lesson.name == stamp(notebook, "lesson")
        or any(lesson.title(language) in headings for language in LANGUAGES)
        or any(defines(code, name) for name in answer_names(lesson).values())
    ]


def language_of(notebook: NotebookFile) -> str | None:
    chosen = LANGUAGE_CALL.findall("\n".join(notebook.code.values()))
    language = chosen[-1] if chosen else stamp(notebook, "language")
    return str(language) if language in LANGUAGES else None


def checked_ids(source: str) -> set[str]:
    return set(_CHECK_CALL.findall(source))


def defines(source: str, name: str) -> bool:
    """Whether the text sets out to define the name, even if it isn't valid Python."""
    return _definition(name).search(source) is not None and not deletes(source, name)


def deletes(source: str, name: str) -> bool:
    """This is how a reset leaves a cell that it cannot take the answer out of."""
    return source.endswith(f"\ndel {name}")


@cache
def _definition(name: str) -> re.Pattern[str]:
    forms = (
        rf"[ \t]*(?:async +)?(?:def|class) +{name}\b",
        rf"{name} *[:=](?!=)",
        rf"from \S+ import [^#\n]*\b{name}\b",
    )
    return re.compile(rf"^(?:{'|'.join(forms)})", re.M)


def stamp(notebook: NotebookFile, name: str) -> object:
    """What the course wrote in the metadata, if it is still there."""
    written = notebook.metadata.get("tool_choice")
    return written.get(name) if isinstance(written, dict) else None
