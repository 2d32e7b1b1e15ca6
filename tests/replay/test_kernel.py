"""The course's real kernel: what a learner sees there, and that `check` says the same."""

import json
import os
import sys
from pathlib import Path

import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from grader.language import say
from grader.store.answers import stored_answers
from grader.store.settings import Settings, save_settings
from grader.workspace.lab import prepare_lab
from tests.replay.notebooks import (
    CHECK,
    FILE,
    ORDER,
    RIGHT,
    SPLIT,
    WRONG,
    clicked,
    code,
    lesson,
    save,
    verdicts,
)

BODY = "def split_reply(reply):\n    "


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    save_settings(folder, Settings())
    save(folder / FILE, clicked(lesson(), "auto-history", ORDER))
    (folder / "my_answers.py").write_text(RIGHT, encoding="utf-8")
    (folder / "anthropic.py").write_text("raise ImportError", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def run_all(folder, tmp_path_factory):
    """Runs cells in a cleared namespace, and returns the text that they displayed."""
    jupyter = prepare_lab(folder, "en").environment["JUPYTER_PATH"].split(os.pathsep)[0]
    specs = KernelSpecManager(kernel_dirs=[str(Path(jupyter, "kernels"))])
    manager = KernelManager(kernel_spec_manager=specs)
    own = {"JPY_SESSION_NAME": FILE, "IPYTHONDIR": str(tmp_path_factory.mktemp("ipython"))}
    manager.start_kernel(cwd=folder, env=os.environ | own)
    client = manager.client()
    client.start_channels()

    def run(*sources):
        shown = []

        def keep(message):
            if message["msg_type"] == "display_data":
                shown.append(message["content"]["data"].get("text/plain", ""))

        for source in ("%reset -f", "from grader import check", *sources):
            reply = client.execute_interactive(
                source, output_hook=keep, allow_stdin=False, stop_on_error=False, timeout=120
            )
            assert "ask_exit" not in json.dumps(reply["content"].get("payload"))
        return "\n".join(shown)

    try:
        client.wait_for_ready(timeout=120)
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.mark.parametrize(
    ("status", "sources"),
    [
        ("not_started", [SPLIT.starter("es")]),
        ("passed", [f"%%time\n{RIGHT}"]),
        ("passed", ["from my_answers import split_reply"]),
        ("passed", ["%run my_answers.py"]),
        ("passed", ["from __future__ import annotations", RIGHT.replace("y):", "y: Reply):")]),
        ("passed", [RIGHT, f"1 / 0\n{WRONG}"]),
        ("passed", [RIGHT.replace("    return", "    breakpoint()\n    return")]),
        ("failed", [RIGHT, WRONG]),
        ("crashed", [f"{BODY}import sys; sys.exit()"]),
        ("crashed", [f"{BODY}exit()"]),
        ("crashed", [f"{BODY}return input()"]),
        ("timed_out", [f"{BODY}while True: pass"]),
        ("timed_out", [f"{BODY}while True:\n        try: 1 / 0\n        except: pass"]),
    ],
)
def test_a_kernel_and_a_replay_agree(run_all, folder, monkeypatch, status, sources):
    monkeypatch.chdir(folder)
    monkeypatch.setattr("sys.path", [*sys.path, str(folder)])
    replayed = verdicts([code(source) for source in [*sources, CHECK]])[SPLIT.id]
    shown = run_all(*sources, CHECK)
    assert replayed.status == status
    assert say(f"panel.status.{status}") in shown
    assert replayed.message.text() in shown


def test_an_answer_that_came_inside_a_notebook_is_restored_and_kept(run_all, folder):
    assert say("panel.status.passed") in run_all('check("auto-history")')
    assert [saved.answer for saved in stored_answers(folder)] == [ORDER]


def test_a_mistyped_id_gets_a_sentence(run_all):
    assert "auto-split" in run_all('check("auto-spilt")')


def test_the_home_page_checks_the_saved_notebooks(run_all):
    points = sum(verdict.points for verdict in verdicts(lesson()).values())
    shown = run_all("from grader import show_progress\nshow_progress()")
    assert f"{points}/{points}  {SPLIT.lesson.title('en')}" in shown


def test_the_kernel_has_warmed_up(run_all):
    """IPython only logs an error in a start-up line."""
    assert "True" in str(run_all("import sys; display('grader.widgets.warm' in sys.modules)"))
