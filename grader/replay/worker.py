"""Replays notebooks in a child process, which a cell may end, freeze or print from at will."""

import multiprocessing
import os
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

from grader.language import speaking
from grader.practice.sdk import load as load_sdk
from grader.replay.notebook import Supervision, check_notebook
from grader.replay.results import Result
from grader.replay.supervisor import Lost
from grader.store.answers import answers_in_folder
from grader.store.notebook_file import NotebookFile

SILENT_SECONDS = 10
"""The child's pulse stops only while one operation, such as `9**9**9`, holds the interpreter."""
_PULSE_SECONDS = 0.5
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # An answer that walks a set gets the same verdict each time.
    "PYTHONSAFEPATH": "1",  # A learner's own `random.py` must not stand in for Python's.
    "MPLBACKEND": "agg",  # A chart opens no window.
}


@dataclass(frozen=True)
class Job:
    notebook: NotebookFile
    folder: Path
    language: str


class Worker:
    def __init__(self) -> None:
        self._is_used = False
        self._pipe, childs_end = multiprocessing.Pipe()
        with childs_end, patch.dict(os.environ, _ENVIRONMENT):
            self._process = _context().Process(target=_serve, args=(childs_end,))
            self._process.start()

    def replay(self, job: Job, lost: Mapping[str, str]) -> list[Result]:
        step, was_used, self._is_used = "", self._is_used, True
        try:
            self._pipe.send((job, lost))
            while self._pipe.poll(SILENT_SECONDS if step else None):
                match self._pipe.recv():
                    case str(started):
                        step = started
                    case list(results):
                        return results
                    case RuntimeError() as fault:
                        # An earlier notebook may have broken anything at all.
                        raise Lost("ended") if was_used else fault
        except (EOFError, OSError):
            raise Lost("ended", step) from None
        raise Lost("frozen", step)

    def end(self) -> None:
        self._process.kill()  # Threads that a cell left running would keep it alive.
        self._process.join()
        self._pipe.close()


def _context() -> Any:
    """With a fork server, the SDK is imported once however many children it takes."""
    if sys.platform != "win32":
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload([__name__, "anthropic.resources"])
        with suppress(OSError):  # A deep temporary folder makes its socket's name too long.
            forkserver.ensure_running()
            return multiprocessing.get_context("forkserver")
    return multiprocessing.get_context("spawn")


def _serve(pipe: Any) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard_stream in (0, 1, 2):
        os.dup2(nowhere, standard_stream)
    sending = threading.Lock()

    def tell(event: object) -> None:
        with sending:
            pipe.send(event)

    def pulse() -> None:
        with suppress(OSError):
            while True:
                tell(None)
                time.sleep(_PULSE_SECONDS)
        os._exit(1)  # The parent is gone.

    load_sdk()  # Before any step, whose silence is timed.
    threading.Thread(target=pulse, daemon=True).start()
    while True:
        job, lost = pipe.recv()
        try:
            tell(_replay(job, Supervision(tell, lost)))
        except Exception:  # A fault of ours: whatever a cell raises has become a verdict.
            tell(RuntimeError(traceback.format_exc()))


def _replay(job: Job, supervision: Supervision) -> list[Result]:
    with (
        speaking(job.language),
        chdir(job.folder),
        patch.dict(os.environ),
        patch.object(sys, "path", [*sys.path, str(job.folder)]),
    ):
        return check_notebook(job.notebook, answers_in_folder(job.folder), supervision)
