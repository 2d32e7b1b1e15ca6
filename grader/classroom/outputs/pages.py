"""Fills the templates of the report, the board and the feedback pages."""

import base64
import gzip
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.checking.exercise import WidgetExercise
from grader.classroom.grades import LearnerGrades, Marked, marks_that_count
from grader.classroom.intake.items import Skipped
from grader.classroom.outputs import insights
from grader.classroom.outputs.board import screens
from grader.classroom.syllabus import Syllabus, number_of
from grader.exercises import exercise_named
from grader.language import Message, current_language, speaking
from grader.lessons.source import lesson_named
from grader.replay.marks import MAX_TEXT
from grader.views import render

OPENING = "<!doctype html>\n<!-- Written by tool-choice grade, which may replace it. -->\n"


def feedback(grades: LearnerGrades, marked: Marked, syllabus: Syllabus) -> str:
    with speaking(grades.language):
        return OPENING + _work("feedback", grades, marked, syllabus)


def packed_details(grades: LearnerGrades, marked: Marked, syllabus: Syllabus) -> str:
    """The report unpacks one learner's at a click, so that a large class still opens at once."""
    markup = _work("work", grades, marked, syllabus)
    return base64.b64encode(gzip.compress(markup.encode(), compresslevel=6, mtime=0)).decode()


def report(
    class_grades: Sequence[LearnerGrades],
    syllabus: Syllabus,
    *,
    left_out: Sequence[Skipped],
    notices: Sequence[Message],
    numbers: Mapping[str, int] | None,
    details: Callable[[str], str],
    live: bool,
) -> Iterator[str]:
    """`numbers` are those on the board, if there is one."""
    tallies = insights.tallies(class_grades, syllabus.tasks.values())
    by_reason = defaultdict(list)
    for file in left_out:
        if not file.lost_work:
            by_reason[file.reason.text()].append(file.path)
    return _page(
        "report",
        class_grades=class_grades,
        syllabus=syllabus,
        numbers=numbers,
        details=details,
        live=live,
        average=insights.average(class_grades),
        tallies=tallies,
        hardest=insights.hardest(tallies),
        commonest=insights.commonest(class_grades, syllabus.tasks.values()),
        polls=insights.polls(class_grades, syllabus.tasks.values()),
        notices=notices,
        skipped=by_reason,
    )


def board(
    class_grades: Sequence[LearnerGrades],
    syllabus: Syllabus,
    numbers: Mapping[str, int],
    *,
    live: bool,
) -> Iterator[str]:
    return _page(
        "board",
        learners=len(class_grades),
        screens=screens(class_grades, syllabus, numbers),
        polls=insights.polls(class_grades, syllabus.tasks.values()),
        places={
            task.id: f"{number_of(lesson)}.{place}"
            for lesson, tasks in syllabus.lessons.items()
            for place, task in enumerate(tasks, start=1)
        },
        live=live,
    )


def _page(name: str, **values: Any) -> Iterator[str]:
    script = _asset("live.js") + _asset(f"{name}.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _environment().get_template(f"{name}.html")
    yield OPENING
    yield from page.generate(
        values, language=current_language(), now=datetime.now(), script=script, script_digest=digest
    )


def _work(name: str, grades: LearnerGrades, marked: Marked, syllabus: Syllabus) -> str:
    page = _environment().get_template(f"{name}.html")
    return page.render(
        grades=grades,
        work=marks_that_count(marked, syllabus),
        notebooks=[(chosen.notebook, marks) for chosen, marks in marked if marks],
        syllabus=syllabus,
        for_instructor=name == "work",
        language=current_language(),
    )


def _cell_of(answer: str, code_run: Mapping[int, str]) -> int | None:
    """Of a cell, only the lines down to its last statement that ran are kept."""
    holders = [(len(code), n) for n, code in code_run.items() if answer.startswith(code)]
    return max(holders)[1] if holders else None


@lru_cache(maxsize=1024)
def _heading(language: str, exercise_id: str, status: str, points: int) -> Markup:
    exercise = exercise_named(exercise_id)
    return Markup(
        '<header><h3>{} <span class="quiet">{}</span></h3><span><b>{}</b> · {}</span></header>'
    ).format(
        _worded(language, exercise.key("title")),
        exercise_id,
        _worded(language, f"panel.status.{status}"),
        _worded(language, "panel.points", points=points, most=exercise.points),
    )


@lru_cache(maxsize=512)
def _answer(language: str, exercise_id: str, answer: str) -> Markup:
    exercise = exercise_named(exercise_id)
    if not isinstance(exercise, WidgetExercise):
        return _listing(language, answer)
    chosen = insights.chosen(exercise, answer)
    return Markup(render.html("form", exercise=exercise, chosen=chosen, live=False, locked=True))


@lru_cache(maxsize=256)
def _listing(language: str, code: str) -> Markup:
    """With line numbers. Only a line feed ends a line, as in Python."""
    lines = str(escape(render.presentable(code.replace("\r\n", "\n")))).rstrip().split("\n")
    body = "\n".join(f"<i>{number:>3} </i>{line}" for number, line in enumerate(lines, start=1))
    cut = f"<p><b>{_worded(language, 'report.cut')}</b></p>" if len(code) == MAX_TEXT else ""
    return Markup(f"<pre>{body}</pre>{cut}")


@cache
def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text(encoding="utf-8"))


@lru_cache(maxsize=4096)
def _worded(language: str, key: str, **values: Any) -> Markup:
    """A class repeats the same few sentences many thousands of times."""
    with speaking(language):
        return Message(key, values).html()


@cache
def _lesson_title(language: str, name: str) -> Markup:
    return render.prose(lesson_named(name).title(language))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {
        "t": lambda key, **values: _worded(current_language(), key, **values),
        "lesson_title": lambda name: _lesson_title(current_language(), name),
        "asset": _asset,
        "heading": _heading,
        "answer": _answer,
        "listing": _listing,
        "cell_of": _cell_of,
    }
    environment.filters |= {"prose": lru_cache(512)(render.prose), "number": number_of}
    return environment
