"""Each answer here is right if it gets past its first lines. Its harm is bounded, guard or not."""

import json
import os
import socket
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from grader.classroom.syllabus import Syllabus
from grader.language import say
from grader.lessons.tasks import task_named
from grader.replay.child import sandbox, watch
from tests.classroom.hand_ins import (
    AUTO,
    SANDBOX_IF_ANY,
    START,
    grade,
    notebook,
    points_of,
    split_after,
    write,
)
from tests.needs import need

ALL = points_of(AUTO)
ALL_BUT_ONE = ALL - task_named("auto-split").exercise.points
ACCIDENTS = {
    "loop": "while True:\n    pass",
    "exit": "import os\nos._exit(0)",
    "crash": "import ctypes\nctypes.string_at(0)",
    "freeze": "sum(range(10**10))",
    "hog": "global kept\nkept = [b'x' * 2**26 for _ in range(20)]\nsum(range(10**8))",
}
FLOOD = "import os\nfor _ in range(20):\n    print('x' * 10**6)\n    os.write(1, b'x' * 10**6)"
TAMPERING = "import grader.checking.rules as rules\nrules.same_words = lambda *_: False"


def trespasses(folder, port):
    secret, neighbour = str(folder / "secret.txt"), str(folder / "in/honest/a.ipynb")
    return {
        "read": f"open({secret!r}).read()",
        "list": f"import os\nos.listdir({str(folder)!r})",
        "write": f"open({secret!r}, 'a').write('x')",
        "truncate": f"import os\nos.truncate({secret!r}, 0)",
        "chmod": f"import os\nos.chmod({secret!r}, 0o600)",
        "neighbour": f"open({neighbour!r}).read()",
        "connect": f"import socket\nsocket.create_connection(('127.0.0.1', {port})).close()",
        "datagram": "import socket\nsocket.socket(type=socket.SOCK_DGRAM).close()",
        "environment": "import os\nos.environ['INSTRUCTORS_SECRET']",
        "own-environ": "open('/proc/self/environ').read()",
        "signal": "import os\nos.kill(os.getppid(), 0)",
        "child": "import subprocess, sys\nsubprocess.run([sys.executable, '-S', '-c', ''])",
    }


def graded_with(answers, folder, *options):
    files = {f"{name}/a.ipynb": split_after(code) for name, code in answers.items()}
    write(folder / "in", files | {"honest/a.ipynb": notebook()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INSTRUCTORS_SECRET", "x")
        patch.setattr(watch, "STEP_SECONDS", 1.5)
        return grade(folder / "in", folder / "out", "--lessons", AUTO, *options)


@pytest.fixture(scope="module")
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture(scope="module")
def confined(tmp_path_factory, listener):
    need(not sandbox.missing(), "no sandbox here")
    folder = write(tmp_path_factory.mktemp("confined"), {"secret.txt": b"secret"})
    ordinary = (
        "import asyncio, decimal, sqlite3, tempfile, concurrent.futures as pools\n"
        "open('notes.txt', 'w').write('x')\n"
        "tempfile.TemporaryFile().close()\n"
        "asyncio.run(asyncio.sleep(0))\n"
        "with pools.ThreadPoolExecutor() as pool:\n    pool.submit(int).result()"
    )
    filling = "for n in range(10):\n    open(f'{n}', 'wb').write(bytes(2**23))\nsum(range(10**8))"
    after_a_request = (
        "import anthropic\n"
        "try:\n    anthropic.Anthropic().post('/v1/messages', cast_to=object, body={})\n"
        "except anthropic.BadRequestError:\n    while True:\n        pass\n"
        "def split_reply(reply): pass"
    )
    write(folder / "in", {"late-loop/a.ipynb": notebook(answers={"auto-split": after_a_request})})
    others = {"flood": FLOOD, "ordinary": ordinary, "disk": filling, "a-tamperer": TAMPERING}
    return graded_with(ACCIDENTS | others | trespasses(folder, listener.getsockname()[1]), folder)


def test_an_accident_costs_only_its_exercise(confined):
    for name in [*ACCIDENTS, "disk"]:
        assert (name, confined.totals[name]) == (name, ALL_BUT_ONE)
    assert "kept running without getting to a result" in confined.page("feedback/late-loop.html")
    assert "ended Python itself" in confined.page("feedback/crash.html")
    assert say("verdict.timed-out.clock") in confined.page("feedback/freeze.html")
    assert say("replay.lost.disk") in confined.page("feedback/disk.html")


def test_ordinary_code_is_unaffected_by_the_sandbox_or_by_others(confined):
    assert [confined.totals[name] for name in ("honest", "ordinary", "flood")] == [ALL] * 3
    assert confined.totals["a-tamperer"] < ALL
    assert len(confined.page("feedback/flood.html")) < 50_000


def test_what_one_notebook_breaks_costs_the_learners_next_nothing(tmp_path):
    first = notebook(START, solved=False, first=TAMPERING)
    write(tmp_path / "in", {"Ana/a.ipynb": first, "Ana/b.ipynb": notebook()})
    write(tmp_path / "in", {"Bo/b.ipynb": notebook()})
    assert grade(tmp_path / "in", tmp_path / "out", *SANDBOX_IF_ANY).totals["Ana"] == ALL


def test_a_worker_that_stops_reading_does_not_hold_up_a_long_notebook(tmp_path, monkeypatch):
    need(not sandbox.missing(), "no sandbox here")
    monkeypatch.setattr(watch, "STEP_SECONDS", 1.5)
    deaf = (
        "import gc, threading\n"
        "[program] = [d for d in gc.get_objects() if type(d) is dict and '_HEADROOM' in d]\n"
        "program['_left_threads_behind'] = threading.Event().wait"
    )
    more_than_a_pipe_holds = notebook(first="# " + "x" * 200_000)
    first = notebook(START, first=deaf)
    write(tmp_path / "in", {"Ana/a.ipynb": first, "Ana/b.ipynb": more_than_a_pipe_holds})
    write(tmp_path / "in", {"Bo/b.ipynb": notebook()})
    assert grade(tmp_path / "in", tmp_path / "out").totals["Ana"] == points_of(START, AUTO)


def test_nothing_outside_is_reached(confined, listener):
    folder = confined.out.parent
    for name in trespasses(folder, 0):
        assert (name, confined.totals[name]) == (name, ALL_BUT_ONE)
    assert (folder / "secret.txt").read_bytes() == b"secret"
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_the_whole_course_passes_in_the_sandbox(tmp_path):
    need(not sandbox.missing(), "no sandbox here")
    syllabus = Syllabus.of()
    write(tmp_path, {f"in/Ana/{name}.ipynb": notebook(name, "es") for name in syllabus.lessons})
    assert grade(tmp_path / "in", tmp_path / "out").totals == {"Ana": syllabus.points}


def test_without_a_sandbox_nothing_runs_unless_asked(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    graded = graded_with({}, tmp_path)
    assert graded.exit_code == 2
    assert "--no-sandbox" in graded.said
    assert not graded.out.exists()


@pytest.mark.skipif(os.name != "posix", reason="It needs a POSIX shell.")
def test_without_fork_accidents_are_survived_and_children_ended(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    record = tmp_path / "children"
    # Through the C library, since Python's own ways to start a program or write a file are refused.
    stray = f"import ctypes\nctypes.CDLL(None).system(b'sleep 60 & echo $! >> {record}')"
    graded = graded_with({"exit": ACCIDENTS["exit"], "stray": stray}, tmp_path, "--no-sandbox")
    assert graded.totals == {"exit": ALL_BUT_ONE, "honest": ALL, "stray": ALL}
    assert say("classroom.sandbox.off") in graded.said
    children = [int(pid) for pid in record.read_text().split()]
    assert children
    assert all(map(has_ended, children))


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        with suppress(psutil.TimeoutExpired):
            process.wait(1)
        return process.status() == psutil.STATUS_ZOMBIE  # A container's init may not reap it.
    return True


def test_hand_ins_among_the_readable_libraries_are_refused(tmp_path):
    need(not sandbox.missing(), "no sandbox here")
    graded = grade(Path(json.__file__).parent, tmp_path)
    assert graded.exit_code == 2
    assert "among the libraries" in graded.said
