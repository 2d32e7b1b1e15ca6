"""The learner's commands, as typed."""

import json
import os
import re
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx2
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.lessons.source import all_lessons
from grader.lessons.tasks import task_named
from grader.notebook.file import read_notebook
from grader.replay.child import watch
from grader.workspace.lab import prepare_lab
from tests.replay.notebooks import (
    FILE,
    KEY,
    RIGHT,
    ROUND_TRIP,
    SPLIT,
    WRONG,
    code,
    lesson,
    replacing,
    save,
)

COMMAND = [sys.executable, "-P", "-m", "grader"]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_check_prints_only_json_whatever_the_cells_print(tmp_path):
    noisy = code(f"import os\nos.write(1, b'noise')\nkey = '{KEY}'\nprint(key)\n{RIGHT}")
    noisy["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "x" * 5_000_000}]
    lingering = code(f"from threading import *\nThread(target=Event().wait).start()\n{RIGHT}")
    as_colab_saves = [
        {"cell_type": cell["cell_type"], "source": cell["source"], "metadata": {"id": "x"}}
        for cell in lesson("es")
    ]
    path = save(tmp_path / "Copia de lección (1).ipynb", [noisy, lingering, *as_colab_saves])
    (tmp_path / "random.py").write_text("raise ImportError", encoding="utf-8")
    done = subprocess.run(
        [*COMMAND, "check", path.name, "--json"],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    rows = {row.pop("id"): row for row in json.loads(done.stdout)["exercises"]}
    assert done.returncode == 0
    assert list(rows) == list(SPLIT.lesson.exercise_parts)
    assert rows[SPLIT.id].pop("message")
    assert rows[SPLIT.id] == {
        "lesson": SPLIT.lesson.name,
        "kind": "code",
        "status": "passed",
        "points": SPLIT.exercise.points,
        "max_points": SPLIT.exercise.points,
    }
    assert "celda 1: esto parece una clave" in done.stderr
    assert KEY not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("body", "status"), [("import os; os._exit(0)", "crashed"), ("9**9**9**9", "timed_out")]
)
def test_an_answer_that_ends_or_freezes_python_costs_only_itself(
    tmp_path, monkeypatch, body, status
):
    if status == "timed_out":
        monkeypatch.setattr(watch, "STEP_SECONDS", 1.5)
    cells = replacing(lesson(), "answer-auto-split", f"def split_reply(reply): {body}")
    result = run("check", save(tmp_path / FILE, cells), "--json")
    rows = json.loads(result.stdout)["exercises"]
    assert result.exit_code == 1
    assert {r["id"]: r["status"] for r in rows if r["status"] != "passed"} == {SPLIT.id: status}


@pytest.mark.parametrize(
    "damage",
    [
        "import json\njson.dumps = None",
        "import grader.checking.rules as rules\nrules.same_words = lambda *_: False",
        "import grader.replay.verdicts as verdicts\nverdicts.Replay = None",
        "import os, grader.replay.verdicts as v\nv.Replay = lambda *_: os._exit(0)",
    ],
)
def test_what_one_notebook_breaks_costs_the_next_nothing(tmp_path, damage):
    other = task_named("start-words-only")
    save(tmp_path / "a.ipynb", [code(f"{damage}\n{other.solution('en')}")])
    save(tmp_path / "b.ipynb", lesson())
    rows = json.loads(run("check", tmp_path, "--json").stdout)["exercises"]
    assert other.id in {row["id"] for row in rows}
    assert {row["status"] for row in rows if row["lesson"] == SPLIT.lesson.name} == {"passed"}


def test_check_on_a_folder_shows_progress_and_what_to_mend(tmp_path):
    cells = replacing(lesson(), f"answer-{ROUND_TRIP.id}", "def round_trip(): pass")
    save(tmp_path / FILE, replacing(cells, "answer-auto-split", WRONG))
    save(tmp_path / "second try.ipynb", [code(RIGHT)])
    (tmp_path / "cut short.ipynb").write_text("{", encoding="utf-8")
    result = run("check", tmp_path)
    assert result.exit_code == 1
    for expected in ("best one counts: second try.ipynb", "first line", "Next up"):
        assert expected in result.stdout
    assert "cut short.ipynb is not a valid notebook" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["check", "missing"], "no file or folder"),
        (["check", "file"], "not a valid notebook"),
        (["check", "."], "No exercise"),
        (["init", "file/copy"], "Cannot write"),
        (["start", "file"], "Cannot write"),
        (["start", "file", "--lang", "es"], "No se puede escribir"),
        (["reset", "auto-split", "."], "not a copy"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(tmp_path, monkeypatch, arguments, says):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("text", encoding="utf-8")
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert says in result.stderr
    assert result.stderr.count("\n") == 1


def test_the_default_copy_is_in_the_home_folder_or_the_one_you_are_in(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    run("init")
    assert (tmp_path / "my-tool-choice-course" / FILE).exists()
    monkeypatch.chdir((tmp_path / "my-tool-choice-course").rename(tmp_path / "moved"))
    assert run("reset", "auto-split").exit_code == 0
    assert "auto-split" in run("reset", "auto-spilt").stderr


def test_start_takes_a_free_port_on_loopback_with_a_token_and_resumes_at_home(tmp_path):
    folder = tmp_path / "mi curso ñ"
    careless = {"ServerApp": {"ip": "localhost"}, "IdentityProvider": {"token": ""}}
    (tmp_path / "jupyter_server_config.json").write_text(json.dumps(careless), encoding="utf-8")
    own = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"), str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        lab = subprocess.Popen(
            [*COMMAND, "start", folder, "--lang", "es", "--no-browser", "--port", str(port)],
            env=os.environ | own,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        try:
            links = (re.search(r"http://\S+", line) for line in lab.stderr)
            link = urlsplit(next(filter(None, links))[0])
            assert link.hostname == "127.0.0.1"
            assert link.port != port
            with httpx2.Client(
                base_url=f"http://{link.netloc}",
                trust_env=False,
                timeout=60,
                transport=httpx2.HTTPTransport(retries=6),  # Jupyter prints, then listens.
            ) as web:
                assert web.get("/api/contents").status_code == 403
                kernels = web.get(f"/api/kernelspecs?{link.query}").json()["kernelspecs"]
                opened = web.get(f"{link.path}?{link.query}", follow_redirects=True)
        finally:
            lab.terminate()
            lab.communicate()
    assert "grader.practice.kernel" in kernels["python3"]["spec"]["argv"]
    assert opened.url.path == f"/lab/tree/{all_lessons()[0].name}.ipynb"
    assert prepare_lab(folder, "en").first_url == "/lab/tree/home.ipynb"
    assert "Next up" in str(read_notebook(folder / "home.ipynb").cells)
