"""A stopped answer unwinds, wherever the limit finds it, with threads and without."""

import queue
import threading
from contextlib import closing, nullcontext, suppress
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.checking import limits
from grader.checking.limits import LimitedRun
from grader.checking.worker import Worker
from tests.checking.test_outcomes import RIGHT, TASK, doing, namespace_of
from tests.limited_python import without_threads_or_processes

WRAPPERS = (
    "with held():\n{}",
    "depth.append(1)\ntry:\n{}\nfinally:\n    depth.pop()",
    "try:\n{}\nexcept:\n    pass",
    "try:\n{}\nexcept BaseException as error:\n    caught = error",
    "with suppress(BaseException):\n{}",
    "while True:\n{}",
    "for _ in range(2):\n{}",
    "if depth is not None:\n{}",
)
ENDLESS = (
    "while True: pass",
    "while True:\n    n = 1",
    "spin()",
    "while depth is not None: n = 1",
    "[n for n in iter(int, 1) if n]",
    "while depth is not None:\n    pass",
)
HELPERS = """
def spin():
    while True:
        try: 1 / 0
        except: continue

class Slow:
    def __enter__(self):
        depth.append(1)
    def __exit__(self, *error):
        for _ in range(50):
            n = 1
        depth.pop()
"""


def run(source, steps=300, **names):
    namespace = {"suppress": suppress, **names}
    exec(f"{HELPERS}\ndef answer():\n{indent(source, '    ')}", namespace)
    limited = LimitedRun(namespace, steps)
    with closing(Worker()) as worker:
        limited.run(namespace["answer"], worker)
    return limited


@pytest.fixture(params=[nullcontext, without_threads_or_processes])
def any_python(request):
    with request.param():
        yield


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from(WRAPPERS), max_size=4),
    st.sampled_from(ENDLESS),
    st.integers(100, 130),
    st.sampled_from([nullcontext, without_threads_or_processes]),
)
def test_every_with_and_finally_runs(wrappers, source, steps, python):
    for wrapper in wrappers:
        source = wrapper.format(indent(source, "    "))
    depth, lock = [], threading.Semaphore(9)
    with python():
        limited = run(source, steps, depth=depth, held=lambda: lock)
    assert limited.stopped_by == "steps"
    assert depth == []
    assert all(lock.acquire(blocking=False) for _ in range(9))


@pytest.mark.parametrize("steps", range(100, 108))
@pytest.mark.parametrize("body", ["pass", "n = 1"])
def test_a_with_inside_the_loop_is_left_whatever_line_the_limit_falls_on(steps, body):
    lock = threading.Lock()
    assert run(f"while True:\n    with lock:\n        {body}", steps, lock=lock).stopped_by
    assert not lock.locked()


@pytest.mark.usefixtures("any_python")
def test_the_learners_own_clean_up_code_runs_to_its_end():
    depth = []
    assert run("with Slow():\n    spin()", depth=depth).stopped_by == "steps"
    assert depth == []


@pytest.mark.usefixtures("any_python")
@pytest.mark.parametrize(
    "source",
    [
        "while True:\n    try: n = 1\n    finally: continue",
        "def down():\n    try: down()\n    except: down()\ndown()",
        "try: spin()\nfinally: spin()",
    ],
)
def test_code_that_resists_is_stopped_all_the_same(source):
    assert run(source).stopped_by in ("steps", "depth")


@pytest.mark.parametrize(
    "source",
    [
        "threading.Thread(target=spin).start()\nspin()",
        "thread = threading.Thread(target=spin)\nthread.start()\nthread.join()",
        "from concurrent.futures import ThreadPoolExecutor\n"
        "with ThreadPoolExecutor(3) as pool:\n    jobs = [pool.submit(spin) for _ in range(9)]",
    ],
)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_its_threads_stop_too(source):
    before = set(threading.enumerate())
    assert run(source, 5_000, threading=threading).stopped_by == "steps"
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


def test_a_pool_that_outlives_a_stopped_answer_serves_the_next():
    pool = "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)"
    namespace = namespace_of(pool, HELPERS, doing("pool.submit(spin).result()"))
    assert TASK.check(namespace).status == "timed_out"
    exec(doing("pool.submit(lambda: [n for n in range(9)]).result()"), namespace)
    assert TASK.check(namespace).passed


@pytest.mark.parametrize("stuck", ["while True: pass", "queue.Queue().get()"])
def test_a_mended_answer_gets_the_lock_back(stuck, monkeypatch):
    TASK.check(namespace_of(RIGHT))
    monkeypatch.setattr(limits, "CHECK_SECONDS", 1)
    setup = "import queue, threading\nlock = threading.Lock()"
    namespace = namespace_of(setup, doing("with lock:", f"  {stuck}"))
    assert TASK.check(namespace).status == "timed_out"
    exec(doing("with lock: pass"), namespace)
    assert TASK.check(namespace).passed


def test_code_that_wakes_after_the_check_goes_no_further(monkeypatch):
    monkeypatch.setattr(limits, "CHECK_SECONDS", 0.2)
    wake, done = queue.Queue(), queue.Queue()
    source = "try:\n    wake.get()\n    done.put('went on')\nfinally:\n    done.put('unwound')"
    assert run(source, wake=wake, done=done).stopped_by == "clock"
    wake.put(None)
    assert done.get(timeout=30) == "unwound"


def test_without_threads_slow_calls_meet_the_clock(monkeypatch):
    monkeypatch.setattr(limits, "CHECK_SECONDS", 0.1)
    with without_threads_or_processes():
        assert (
            run("while True:\n    wait(0.01)", 10**6, wait=threading.Event().wait).stopped_by
            == "clock"
        )
