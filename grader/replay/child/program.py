"""The program that `launch` starts: one child, or on Linux a server that forks them.

No learner's work passes through the server, so a child inherits nothing of anybody else's.
"""

import gc
import json
import mmap
import os
import signal
import socket
import sys
import tempfile
import threading
from typing import BinaryIO, NoReturn

import psutil

from grader.lessons.cells import cells_of
from grader.lessons.source import SOURCE, all_lessons, read_lesson
from grader.lessons.tasks import all_tasks, tasks_of
from grader.notebook.file import NotebookFile
from grader.notebook.programs import forget_cell
from grader.replay.child import protocol, sandbox
from grader.replay.child.protocol import EVENT, Event
from grader.replay.child.tampering import Guard
from grader.replay.verdicts import replay
from grader.replay.work import SavedWork

_MAX_REQUEST = 65_536
_HEADROOM = 128 * 2**20


def serve_forks(control: socket.socket, guard: Guard, *, confined: bool) -> NoReturn:
    """Each request brings a child's two pipes, and names the lessons to warm up for."""
    if confined:  # Both are cached, and so worked out once for all children.
        sandbox.read_rights()
        sandbox.missing()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    warm: set[tuple[str, str]] = set()
    while True:
        request, pipes, _, _ = socket.recv_fds(control, _MAX_REQUEST, 2)
        if not request:
            os._exit(0)
        for lesson, language in set(map(tuple, json.loads(request))) - warm:
            warm.add((lesson, language))
            _warm_up(lesson, language)
        gc.freeze()  # Or a child's collector would copy every page that it looks at.
        if os.fork() == 0:
            control.close()
            os.setsid()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            run_child(
                os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb"), guard, confined=confined
            )
        for pipe in pipes:
            os.close(pipe)


def _warm_up(name: str, language: str) -> None:
    """Checking starters and solutions fills the caches that a hand-in needs.

    No child inherits the solutions.
    """
    gc.freeze()  # So that the collector looks only at what is made here.
    lesson = read_lesson(SOURCE / f"{name}.lesson")
    for solved in (False, True):
        cells = [cell.stored for cell in cells_of(lesson, all_lessons(), language, solved=solved)]
        EVENT.dump_json(replay(SavedWork.of(NotebookFile(cells, {})), is_confined=True))
    for task in tasks_of(lesson):
        forget_cell(task.solution(language))
    del lesson, cells, task
    gc.collect()


def run_child(orders: BinaryIO, events: BinaryIO, guard: Guard, *, confined: bool) -> NoReturn:
    """Reads its scratch folder, then one notebook's work a line. Reports each step first."""
    gc.enable()

    def tell(event: Event) -> None:
        events.write(EVENT.dump_json(event) + b"\n")
        events.flush()

    def starting(step: str) -> None:
        try:
            mmap.mmap(-1, _HEADROOM).close()
        except (OSError, MemoryError):  # The last step has kept nearly all the memory.
            tell(protocol.OUT_OF_MEMORY)
            orders.read()
        tell(step)

    def reached() -> NoReturn:
        tell(protocol.REACHED)
        os._exit(1)

    guard.on_reach = reached

    try:
        try:
            _set_limits(json.loads(orders.readline()), confined)
        except OSError as error:
            tell(str(error))
            raise
        tell(str(os.getpid()))
        for order in orders:
            work, lost = json.loads(order)
            marks = replay(SavedWork(**work), starting, lost, is_confined=confined)
            starting("")  # The last check is held to the memory limit like the others.
            if not guard.is_intact():
                reached()
            tell(marks)
            if _left_threads_behind():  # They must not touch the next notebook.
                break
        tell(protocol.LEFT_THREADS)
        orders.read()  # Waits to be ended together with whatever it has started.
    finally:
        os._exit(1)


def _left_threads_behind() -> bool:
    for thread in threading.enumerate():
        if thread is not threading.current_thread():
            thread.join(0.01)  # The last check's own may be on its way out.
            if thread.is_alive():
                return True
    return False


def _set_limits(scratch: str, confined: bool) -> None:
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), scratch))
    tempfile.tempdir = scratch
    if sys.platform == "linux":
        import resource

        memory = psutil.Process().memory_info().vms + protocol.MEMORY_MEGABYTES * 2**20
        for kind, most in (
            (resource.RLIMIT_AS, memory),
            (resource.RLIMIT_FSIZE, protocol.FILE_MEGABYTES * 2**20),
            (resource.RLIMIT_NOFILE, 64),
            (resource.RLIMIT_CORE, 0),
        ):
            _, already = resource.getrlimit(kind)
            lowest = most if already == resource.RLIM_INFINITY else min(most, already)
            resource.setrlimit(kind, (lowest, lowest))
    if confined:
        sandbox.confine(scratch)


def _main() -> None:
    gc.disable()  # Loading makes no garbage.
    from grader.practice import sdk

    sdk.load()
    for task in all_tasks():
        task.part.forget_solution()
    guard = Guard()
    if sys.argv[1:]:
        serve_forks(
            socket.socket(fileno=int(sys.argv[1])), guard, confined=sys.argv[2] == "confined"
        )
    orders, events = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    run_child(orders, events, guard, confined=False)


if __name__ == "__main__":
    _main()
