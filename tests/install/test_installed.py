"""The installed course, away from the checkout. `.ci/run` installs the wheel and names it."""

import csv
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from grader.language import say, use_language
from grader.lessons.source import all_lessons
from grader.lessons.tasks import all_tasks
from tests.browser.chromium import chromium
from tests.browser.lab import Notebook, started
from tests.needs import need
from tests.practice.bodies import body

SOLUTIONS = Path(__file__).parents[2] / "solutions" / "es"


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    found = os.environ.get("TOOL_CHOICE_INSTALLED")
    return need(found, "set TOOL_CHOICE_INSTALLED to the `tool-choice` of a clean install")


def run(*command):
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def test_it_brings_no_development_tools(command):
    programs = {path.stem for path in Path(command).parent.iterdir()}
    assert not programs & {"pytest", "ruff", "mypy", "playwright"}


def test_start_opens_every_lesson_in_spanish(command, tmp_path):
    use_language("es")
    with chromium() as browser, started(tmp_path / "curso", "es", [command]) as link:
        lesson = Notebook(browser, link)
        lesson.run_all()
        expect(lesson.panel("start-words-only")).to_contain_text(say("panel.status.not_started"))
    names = {path.stem for path in (tmp_path / "curso").glob("*.ipynb")}
    assert names == {lesson.name for lesson in all_lessons()}


def test_check_and_grade_give_the_solutions_full_marks(command, tmp_path):
    learner = shutil.copytree(SOLUTIONS, tmp_path / "clase" / "Inés")
    checked = json.loads(run(command, "check", learner, "--json"))["exercises"]
    assert [(row["id"], row["status"]) for row in checked] == [
        (t.id, "passed") for t in all_tasks()
    ]
    run(command, "grade", learner.parent, "--out", "notas")
    with Path("notas", "grades.csv").open(encoding="utf-8-sig", newline="") as grades:
        (row,) = csv.DictReader(grades)
    assert int(row["total"]) == int(row["max"]) == sum(row["points"] for row in checked)


def test_serve_answers(command):
    with subprocess.Popen([command, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
            reply = httpx2.post(f"{url}/v1/messages", json=body(), trust_env=False)
        finally:
            server.terminate()
    assert reply.json()["type"] == "message"
