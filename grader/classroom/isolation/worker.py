"""The process that runs one hand-in's code. As a program, it is the worker that needs no fork."""

import json
import mmap
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import BinaryIO, NoReturn

import psutil

from grader.classroom.isolation import protocol, sandbox
from grader.classroom.isolation.modules import importable
from grader.classroom.isolation.protocol import EVENT, Event, Paper
from grader.classroom.marks import Mark
from grader.practice.sdk import load as load_sdk
from grader.replay.notebook import Supervision, check_notebook
from grader.store.answers import SavedAnswer
from grader.store.notebook_file import NotebookFile

_HEADROOM = 128 * 2**20


def work(orders: BinaryIO, events: BinaryIO, *, confined: bool) -> NoReturn:
    """Reads its scratch folder and its papers, and reports each step before taking it."""

    def tell(event: Event) -> None:
        events.write(EVENT.dump_json(event) + b"\n")
        events.flush()

    def starting(step: str) -> None:
        try:
            mmap.mmap(-1, _HEADROOM).close()
        except (OSError, MemoryError):  # The last step holds on to nearly all there is.
            tell(protocol.OUT_OF_MEMORY)
            orders.read()
        tell(step)

    try:
        try:
            _settle_in(json.loads(orders.readline()), confined)
        except OSError as error:
            tell(str(error))
            raise
        tell(str(os.getpid()))
        for order in orders:
            tell(mark(Paper.model_validate_json(order), starting))
            if _left_threads_behind():  # They must not touch the next paper.
                break
        tell(protocol.LEFT_THREADS)
        orders.read()  # Waits to be ended together with whatever it has started.
    finally:
        os._exit(1)


def mark(paper: Paper, starting: Callable[[str], None]) -> list[Mark]:
    stored = [SavedAnswer.model_validate_json(saved) for saved in paper.answers]
    notebook = NotebookFile(**json.loads(paper.notebook))
    with importable(paper.modules):
        results = check_notebook(notebook, stored, Supervision(starting, paper.lost))
    starting("")  # The last check answers for its memory like the others.
    return [Mark.of(result) for result in results]


def _left_threads_behind() -> bool:
    for thread in threading.enumerate():
        if thread is not threading.current_thread():
            thread.join(0.01)  # The last check's own may be on its way out.
            if thread.is_alive():
                return True
    return False


def _settle_in(scratch: str, confined: bool) -> None:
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
    load_sdk()
    orders, events = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    work(orders, events, confined=False)


if __name__ == "__main__":
    _main()
