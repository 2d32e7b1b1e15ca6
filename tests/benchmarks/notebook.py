"""What a learner waits for in JupyterLab: its start, a first cell, and each widget."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx2
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from grader.exercises.shared.cached_chat import TIERS
from grader.exercises.shared.examples import incident_tool
from grader.lessons.cells import cells_of
from grader.lessons.source import all_lessons
from grader.lessons.tasks import all_tasks
from grader.practice import MODEL
from grader.widgets.check import panel_for
from grader.widgets.play.cache import MAX_REQUESTS, CacheDiagram
from grader.widgets.play.loop import MAX_STEPS, LoopStepper
from grader.widgets.play.modes import ModeExplorer
from grader.widgets.play.schema import SchemaLab
from grader.workspace.init import init_copy
from grader.workspace.lab import prepare_lab
from tests.benchmarks.timing import Row, median_time, timed
from tests.browser.lab import serving_lab, started

LIBRARIES = "import anthropic"
_IN_A_KERNEL = """
import ipykernel.ipkernel, sys, time
started = time.perf_counter()
exec(sys.argv[1])
print(time.perf_counter() - started, file=sys.stderr)
"""


def cell_time(code):
    """In a new process that has loaded what any kernel has."""
    ran = subprocess.run(
        [sys.executable, "-c", _IN_A_KERNEL, code], capture_output=True, check=True
    )
    return float(ran.stderr)


def first_cells():
    rows = []
    for lesson in (lesson for lesson in all_lessons() if lesson.is_numbered):
        pairs = [
            (cell_time(lesson.demonstrations("en")[0]), cell_time(LIBRARIES)) for _ in range(5)
        ]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        rows.append((ours / theirs, ours, theirs, lesson.name))
    rows.sort()
    for what, (_, ours, theirs, name) in (("median", rows[len(rows) // 2]), ("worst", rows[-1])):
        yield Row(f"A lesson's first cell, {what}", ours, f"`{LIBRARIES}`", theirs, f"`{name}`")


def until_it_serves(lab):
    began = time.perf_counter()
    with lab as link:
        httpx2.get(link, follow_redirects=True, trust_env=False).raise_for_status()
        return time.perf_counter() - began


def starts(scratch):
    bare = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0"]
    for what in ("the first time", "again"):
        pairs = [
            (
                until_it_serves(started(scratch / f"copy-{number}", "en")),
                until_it_serves(serving_lab([*bare, "--ip=127.0.0.1"], scratch / "bare.log")),
            )
            for number in range(5)
        ]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        yield Row(f"`start`, {what}", ours, "bare JupyterLab", theirs)


def first_checks(scratch):
    """Each `check` cell of each solved lesson, as it first runs in the kernel of `start`."""
    folder, seconds = scratch / "first-checks", {}
    init_copy(folder, "en")
    jupyter = prepare_lab(folder, "en").environment["JUPYTER_PATH"].split(os.pathsep)[0]
    specs = KernelSpecManager(kernel_dirs=[str(Path(jupyter, "kernels"))])
    for lesson in (lesson for lesson in all_lessons() if lesson.is_numbered):
        manager = KernelManager(kernel_spec_manager=specs)
        manager.start_kernel(cwd=folder, stderr=subprocess.DEVNULL)
        client = manager.client()
        client.start_channels()
        client.wait_for_ready()
        for cell in cells_of(lesson, all_lessons(), "en", solved=True):
            if cell.type == "code":
                run = partial(client.execute_interactive, cell.source, output_hook=lambda _: None)
                seconds[cell.id] = timed(run)
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    checks = {task.id: seconds[f"check-{task.id}"] for task in all_tasks()}
    yield Row("A `check` cell's first run, median", statistics.median(checks.values()))
    for name in sorted(checks, key=checks.get)[-2:]:
        yield Row("One of the slowest two", checks[name], note=f"`{name}`")


def first_hint(panel):
    panel.help.hints_open = 0
    panel.handle({"action": "hint"})


def panels(scratch):
    """From the click to the HTML that the kernel sends back."""
    times = {"Opening a panel": {}, "Check, in a widget exercise": {}, "A hint": {}}
    with patch("grader.widgets.storage.folder", lambda: scratch), redirect_stdout(StringIO()):
        for task in all_tasks():
            panel = panel_for(task.id, {})
            panel.open()
            times["Opening a panel"][task.id] = median_time(
                lambda task=task: panel_for(task.id, {}).open()
            )
            times["A hint"][task.id] = median_time(partial(first_hint, panel))
            if task.part.kind == "widget":
                for field in task.exercise.fields:
                    if field.kind == "one":
                        choice = {"field": field.name, "option": field.options[0], "checked": True}
                        panel.handle({"action": "choose", **choice})
                click = partial(panel.handle, {"action": "check"})
                times["Check, in a widget exercise"][task.id] = median_time(click)
            assert not panel.component.regions["problem"]
    for what, seconds in times.items():
        slowest = max(seconds, key=seconds.get)
        median = f"{statistics.median(seconds.values()) * 1000:.2g} ms"
        yield Row(f"{what}, slowest", seconds[slowest], note=f"`{slowest}`; median {median}")


def playthings():
    for what, plaything in {
        "Mode explorer": ModeExplorer(None, MODEL, False),
        "Schema lab": SchemaLab(incident_tool()["input_schema"], "incident-vague"),
        "Loop stepper, 2 requests": LoopStepper("any", 2),
        f"Loop stepper, {MAX_STEPS} requests": LoopStepper("any", MAX_STEPS),
        "Cache diagram, 2 requests": CacheDiagram(TIERS, ["choice"]),
        f"Cache diagram, {MAX_REQUESTS} requests": CacheDiagram(
            TIERS, ["choice"] * (MAX_REQUESTS - 1)
        ),
    }.items():
        yield Row(what, median_time(plaything.draw))


def measure():
    with TemporaryDirectory() as scratch:
        yield from starts(Path(scratch))
        yield from first_cells()
        yield from first_checks(Path(scratch))
        yield from panels(Path(scratch))
    yield from playthings()
