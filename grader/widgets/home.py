"""The progress table of the course home page."""

import json
import subprocess
import sys

from IPython.display import display

from grader.language import Message, current_language
from grader.views import render
from grader.widgets import desk
from grader.workspace.progress import Standing, progress_of


def show_progress() -> None:
    """Check the saved notebooks in this folder, and show where you stand."""
    folder = desk.folder()
    # In a process of its own, so that the lessons' cells cannot touch this kernel.
    command = [sys.executable, "-P", "-m", "grader", "check", str(folder), "--json"]
    checked = subprocess.run(
        [*command, "--lang", current_language()],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    standings = None
    if checked.stdout:
        rows = json.loads(checked.stdout)["exercises"]
        standings = {row["id"]: Standing(row["status"], row["points"]) for row in rows}
    progress = progress_of(folder, standings)
    display(render.view("progress", progress=progress, rechecked=standings is not None))
    for line in checked.stderr.splitlines()[-5:]:
        warning = Message("workspace.warning", {"text": line})
        display(render.view("notice", tone="failed", message=warning, details=""))
