"""Fills the templates of the report and of the feedback pages."""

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
from markupsafe import Markup

from grader.classroom.grades import LearnerGrades, MarkSources
from grader.classroom.intake.items import Skipped
from grader.classroom.outputs import insights
from grader.classroom.syllabus import Syllabus, number_of
from grader.language import Message, current_language, speaking
from grader.lessons.source import lesson_named
from grader.views.render import prose

OPENING = "<!doctype html>\n<!-- Written by tool-choice grade, which may replace it. -->\n"


def feedback(grades: LearnerGrades, work: MarkSources, syllabus: Syllabus) -> str:
    with speaking(grades.language):
        return OPENING + _filled("feedback", grades=grades, work=work, syllabus=syllabus)


def packed_details(grades: LearnerGrades, work: MarkSources, syllabus: Syllabus) -> str:
    """The report unpacks one learner's at a click, so that a large class still opens at once."""
    markup = _filled("work", grades=grades, work=work, syllabus=syllabus, for_instructor=True)
    return base64.b64encode(gzip.compress(markup.encode(), compresslevel=6, mtime=0)).decode()


def report(
    class_grades: Sequence[LearnerGrades],
    syllabus: Syllabus,
    *,
    left_out: Sequence[Skipped] = (),
    notices: Sequence[Message] = (),
    numbers: Mapping[str, int],
    details: Callable[[str], str] | None,
    live: bool,
) -> Iterator[str]:
    """Without `details` it is anonymous: learners go by their `numbers`."""
    anonymous = details is None
    tallies = insights.tallies(class_grades, syllabus)
    by_reason = defaultdict(list)
    for file in left_out:
        if not file.lost_work:
            by_reason[file.reason.text()].append(file.path)
    script = _asset("report.js")
    page = _environment().get_template("report.html")
    yield OPENING
    yield from page.generate(
        language=current_language(),
        class_grades=sorted(class_grades, key=lambda grades: numbers[grades.name])
        if anonymous
        else class_grades,
        syllabus=syllabus,
        numbers=numbers,
        anonymous=anonymous,
        details=details,
        live=live,
        now=f"{datetime.now():%Y-%m-%d %H:%M:%S}",
        tallies=tallies,
        hardest=insights.hardest(tallies),
        commonest=insights.commonest(class_grades, syllabus, anonymous=anonymous),
        notices=notices,
        skipped=by_reason,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _filled(name: str, **values: Any) -> str:
    page = _environment().get_template(f"{name}.html")
    return page.render(values, language=current_language())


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
    return prose(lesson_named(name).title(language))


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
    }
    environment.filters |= {"prose": prose, "number": number_of}
    return environment
