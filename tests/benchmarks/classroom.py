"""Grading against nbgrader (the `bench` group), grading at scale, and the hub (the `hub` group).

These variables hold each part's numbers of learners. An empty one skips its part.
BENCH_CLASS: one lesson, against nbgrader. BENCH_COURSES: whole courses. BENCH_HUB: on a hub.
"""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from unittest.mock import patch

import psutil

from grader.classroom.syllabus import Syllabus
from grader.lessons.cells import cells_of
from grader.lessons.source import all_lessons, lesson_named
from grader.lessons.tasks import task_named
from grader.notebook.file import read_notebook
from grader.practice.exchange import ExchangeLog
from grader.replay.verdicts import replay
from grader.replay.work import SavedWork
from tests.benchmarks.timing import Row, timed
from tests.browser.chromium import chromium
from tests.classroom.hand_ins import AUTO, LOOP, read_csv, write
from tests.classroom.hub import FirstLesson, running_hub

CLASS = os.environ.get("BENCH_CLASS", "100")
COURSES = os.environ.get("BENCH_COURSES", "100 1000")
HUB = os.environ.get("BENCH_HUB", "4")
SDK_ALONE = Path(__file__).with_name("sdk_alone.py")
GRADE = [sys.executable, "-m", "grader", "grade", "class", "--out", "out"]


def measure():
    for size in map(int, CLASS.split()):
        with tempfile.TemporaryDirectory() as folder:
            yield against_nbgrader(Path(folder), size, AUTO)
        with tempfile.TemporaryDirectory() as folder, on_one_core():
            yield against_nbgrader(Path(folder), size, LOOP)
    for size in map(int, COURSES.split()):
        with tempfile.TemporaryDirectory() as folder:
            yield whole_courses(Path(folder), size)
    yield from map(on_a_hub, map(int, HUB.split()))


@contextmanager
def on_one_core():
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:1])
    yield
    process.cpu_affinity(cores)


def against_nbgrader(folder, size, lesson):
    """Both get the same files. nbgrader, which uses one core, is run once on each."""
    cores = len(psutil.Process().cpu_affinity())
    for number in range(size):
        work = submission(lesson, number)
        write(folder / "class", {f"learner{number}/{lesson}.ipynb": work})
        course = folder / f"course{number % cores}"
        write(course, {f"submitted/learner{number}/lesson/{lesson}.ipynb": work})
    courses = sorted(folder.glob("course*"))
    for course in courses:
        write(course, {f"source/lesson/{lesson}.ipynb": nbgrader_source(lesson)})
    nbgrader(courses, "generate_assignment", "lesson")

    (folder / "traffic.json").write_text(json.dumps(traffic(folder / "class")), encoding="utf-8")
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    commands = [*GRADE, "--lessons", lesson], [sys.executable, SDK_ALONE, "traffic.json"]

    def rounds():
        return [[timed(partial(run, command)) for command in commands] for _ in range(3)]

    before = rounds()  # nbgrader takes minutes, in which the machine's speed drifts.
    theirs = timed(lambda: nbgrader(courses, "autograde", "lesson"))
    ours, sdk = map(statistics.median, zip(*before, *rounds(), strict=True))

    nbgrader(courses, "export")
    rows = [row for course in courses for row in read_csv(course / "grades.csv")]
    totals = {row["learner"]: float(row["total"]) for row in read_csv(folder / "out/grades.csv")}
    assert totals == {row["student_id"]: float(row["score"]) for row in rows}
    note = (
        f"{theirs / ours:.1f} times the throughput on {cores} core(s); the same scores; "
        f"the SDK alone takes {sdk:.2f} s"
    )
    return Row(f"Grade `{lesson}` for {size} learners, sandbox on", ours, "nbgrader", theirs, note)


def traffic(folder):
    """For each learner and each case, the requests that their checks send, with the replies."""

    def of(path):
        with patch.object(ExchangeLog, "add", autospec=True, side_effect=ExchangeLog.add) as added:
            replay(SavedWork.of(read_notebook(path)))
        cases = groupby((call.args for call in added.call_args_list), key=itemgetter(0))
        return [
            [(e.request, e.response) for _, e, _ in sent if e.status == 200] for _, sent in cases
        ]

    return list(map(of, sorted(folder.glob("*/*.ipynb"))))


def whole_courses(folder, size):
    syllabus = Syllabus.of()
    for number in range(size):
        work = {f"{name}.ipynb": submission(name, number) for name in syllabus.lessons}
        write(folder / "class" / f"learner{number}", work)
    seconds, (own, everything) = grade(folder)
    assert len(read_csv(folder / "out/grades.csv")) == size
    report = (folder / "out/report.html").stat().st_size
    note = (
        f"{seconds / size * 1000:.0f} ms a learner; peak memory {own / 2**20:.0f} MB, "
        f"{everything / 2**20:.0f} MB with workers; report {report / 2**20:.1f} MB"
    )
    return Row(f"Grade all {len(syllabus.tasks)} exercises for {size} learners", seconds, note=note)


def on_a_hub(size):
    """Each learner runs all of lesson 0. Memory is PSS, which counts a shared page once in all."""
    names = [f"learner{number}" for number in range(size)]
    with running_hub("\n".join(names), subprocess.DEVNULL) as hub, chromium() as browser:
        waits = []
        for name in names:
            started, page = time.perf_counter(), hub.log_in(browser, name)
            page.wait_for_selector(".jp-CodeCell")
            waits.append(time.perf_counter() - started)
            FirstLesson(page).run_all()
            page.wait_for_selector(".jp-OutputArea .tc button")
            page.close()
        used = Counter()
        for process in [hub.process, *hub.process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                command = " ".join(process.cmdline())
                kind = next((k for k in ("singleuser", "practice.kernel") if k in command), "hub")
                used[kind] += process.memory_full_info().pss / 2**20
    note = (
        f"a learner's server {used['singleuser'] / size:.0f} MB, each open lesson "
        f"{used['practice.kernel'] / size:.0f} MB; hub, proxy and board {used['hub']:.0f} MB"
    )
    return Row(f"First log-in to a hub, of {size} in turn", statistics.median(waits), note=note)


def submission(lesson, number):
    """No two are alike. Of the code answers, seven in ten are right, two wrong, one untouched."""
    chance, language = random.Random(f"{lesson}/{number}"), ("en", "es")[number % 2]

    def source(cell):
        if not cell.id.startswith("answer-"):
            return cell.source
        starter = task_named(cell.id.removeprefix("answer-")).starter(language)
        [code] = chance.choices([cell.source, starter, None], weights=[7, 2, 1])
        edited = re.sub(r"(?m)^(def .*:\n)", rf"\1    attempt = {number}\n", code or "")
        return f"{edited or starter}\n\nlearner = {number}"

    return notebook(lesson, language, source)


def nbgrader_source(lesson):
    """Its tests call the course's own checks. It puts them back in each submission."""

    def source(cell):
        if not cell.id.startswith("check-"):
            return cell.source
        task = task_named(cell.id.removeprefix("check-"))
        answer = task.part.section("solution", "en") if task.exercise.kind == "widget" else None
        return (
            "from grader.lessons.tasks import task_named\n"
            f"task_named({task.id!r}).check(globals(), {answer}).points"
        )

    return notebook(lesson, "en", source)


def notebook(lesson, language, source):
    cells = []
    for cell in cells_of(lesson_named(lesson), all_lessons(), language, solved=True):
        stored = {"id": cell.id, "cell_type": cell.type, "source": source(cell), "metadata": {}}
        if cell.type == "code":
            stored |= {"outputs": [], "execution_count": None}
        if cell.id.startswith("check-"):
            points = task_named(cell.id.removeprefix("check-")).exercise.points
            flags = {"grade": True, "locked": True, "solution": False, "task": False}
            marks = {"grade_id": cell.id, "points": points, "schema_version": 3}
            stored["metadata"] = {"nbgrader": flags | marks}
        cells.append(stored)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    stored = {"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": cells}
    return json.dumps(stored).encode()


def nbgrader(courses, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments, "--log-level=ERROR"]
    # It looks for `alembic` on the path.
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    options = {"env": os.environ | path, "capture_output": True, "text": True}
    with ThreadPoolExecutor(len(courses)) as pool:
        for done in pool.map(lambda cwd: subprocess.run(command, cwd=cwd, **options), courses):
            assert done.returncode == 0, done.stderr


def grade(folder):
    """The seconds that the whole command takes, and its peak memory without and with workers."""
    started, own, everything = time.perf_counter(), 0, 0
    process = psutil.Popen(GRADE, cwd=folder, stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.TimeoutExpired):
            assert process.wait(0.25) == 0
            return time.perf_counter() - started, (own, everything)
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
            family = [process, *process.children(recursive=True)]
            everything = max(everything, sum(each.memory_full_info().pss for each in family))
