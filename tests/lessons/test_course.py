"""What holds across the lessons."""

import json
import re
import shutil
import subprocess
from importlib import import_module

import pytest

from grader.language import LANGUAGES, LOCALES
from grader.lessons.cells import cells_of
from grader.lessons.source import SOURCE, all_lessons
from grader.lessons.tasks import all_tasks, tasks_of
from grader.practice.server import serving
from tests.needs import need
from tests.node.typescript import run_typescript
from tests.practice.programs import environment_for

NUMBERED = [lesson for lesson in all_lessons() if lesson.is_numbered]
each_language = pytest.mark.parametrize("language", LANGUAGES)
STOPS = ["tool_use", "tool_use", "tool_use", "end_turn"]


def whole_text(lesson, language):
    return "\n".join(cell.source for cell in cells_of(lesson, all_lessons(), language))


def snippet(kind, language):
    reference = next(lesson for lesson in all_lessons() if lesson.name == "reference")
    return re.search(rf"```{kind}\n(.*?)```", whole_text(reference, language), re.DOTALL)[1]


def test_every_exercise_is_in_one_lesson_and_defines_a_name_of_its_own():
    ids = [task.id for task in all_tasks()]
    modules = [import_module(f"grader.exercises.{t}") for t in {i.split("-")[0] for i in ids}]
    exercises = [exercise for module in modules for exercise in module.EXERCISES]
    assert sorted(ids) == sorted(exercise.id for exercise in exercises)
    names = [exercise.defines for exercise in exercises if exercise.kind == "code"]
    assert len(set(names)) == len(names)


@each_language
def test_links_lead_to_lessons_and_exercises_fit_in_the_stated_time(language):
    for lesson in NUMBERED:
        text = whole_text(lesson, language)
        assert set(re.findall(r"\]\(([\w-]+)\.ipynb\)", text)) <= {p.name for p in all_lessons()}
        minutes = int(re.search(r"^\*(\d+) minut", text, re.MULTILINE)[1])
        assert sum(task.exercise.minutes for task in tasks_of(lesson)) < minutes


@each_language
def test_a_lesson_that_forces_points_to_the_portable_form(language):
    for lesson in NUMBERED:
        text = whole_text(lesson, language)
        if re.search(r'"type": "(any|tool)"', text) and lesson.name != "08-portable":
            assert "08-portable.ipynb" in text, lesson.name


def test_model_ids_are_written_in_one_place():
    for path in [*SOURCE.iterdir(), *LOCALES.rglob("*.toml"), *LOCALES.parent.rglob("*.py")]:
        assert not re.search(r"claude-[a-z]+-\d", path.read_text(encoding="utf-8")), path


@each_language
def test_the_references_curl_runs(language):
    shell = need(shutil.which("curl") and shutil.which("sh"), "needs curl and a POSIX shell")
    with serving() as url:
        script = snippet("sh", language).encode()
        printed = subprocess.check_output([shell], input=script, env=environment_for(url))
    assert [json.loads(line)["stop_reason"] for line in printed.splitlines()] == STOPS


@each_language
def test_the_references_typescript_runs(language):
    with serving() as url:
        assert run_typescript(snippet("typescript", language), url).split()[1::2] == STOPS
