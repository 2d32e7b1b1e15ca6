"""Replays notebooks in a child process, which a cell may end, freeze or print from at will."""

import multiprocessing
import os
import sys
import threading
import time
import traceback
from contextlib import chdir, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

from grader.checking.verdict import Status, Verdict
from grader.language import CourseError, Message, current_language, speaking
from grader.replay.notebook import Supervision, check_notebook
from grader.replay.results import Result
from grader.store.answers import answers_in_folder
from grader.store.notebook_file import NotebookFile

SILENT_SECONDS = 10
"""The child's pulse stops only while one operation, such as `9**9**9`, holds the interpreter."""
MOST_RESTARTS = 10
_PULSE_SECONDS = 0.5
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # An answer that walks a set gets the same verdict each time.
    "PYTHONSAFEPATH": "1",  # A learner's own `random.py` must not stand in for Python's.
    "MPLBACKEND": "agg",  # A chart opens no window.
}


@dataclass
class _Job:
    notebook: NotebookFile
    folder: Path
    language: str
    lost: dict[str, Verdict] = field(default_factory=dict)


class Worker:
    _is_used: bool

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def check(self, notebook: NotebookFile, path: Path) -> list[Result]:
        """Notebooks share a child, whose caches are warm, but only a new child may fail one."""
        job = _Job(notebook, path.resolve().parent, current_language())
        if self._is_used:
            with suppress(RuntimeError):  # An earlier notebook may have broken anything at all.
                results = self._attempt(replace(job, lost={}))
                if results is not None and not any(r.verdict.status.is_miss for r in results):
                    return results
            self._restart()
        for _ in range(MOST_RESTARTS):
            if (results := self._attempt(job)) is not None:
                self._is_used = bool(results)  # With no exercise, no cell ran.
                return results
            self._restart()
        raise CourseError("replay.cannot-run", name=path.name)

    def _attempt(self, job: _Job) -> list[Result] | None:
        """None if the child was lost. `job.lost` then holds the step that it was taking."""
        step = ""
        try:
            self._pipe.send(job)
            while self._pipe.poll(SILENT_SECONDS if step else None):
                match self._pipe.recv():
                    case str(started):
                        step = started
                    case list(results):
                        return results
                    case RuntimeError() as fault:
                        raise fault
            job.lost[step] = Verdict(Status.TIMED_OUT, Message("verdict.timed-out.clock"))
        except (EOFError, OSError):
            job.lost[step] = Verdict(Status.CRASHED, Message("replay.ended-python"))
        return None

    def _start(self) -> None:
        self._is_used = False
        self._pipe, childs_end = multiprocessing.Pipe()
        with childs_end, patch.dict(os.environ, _ENVIRONMENT):
            self._process = _context().Process(target=_serve, args=(childs_end,))
            self._process.start()

    def _restart(self) -> None:
        self._stop()
        self._start()

    def _stop(self) -> None:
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

    threading.Thread(target=pulse, daemon=True).start()
    while True:
        job = pipe.recv()
        try:
            tell(_replay(job, Supervision(tell, job.lost)))
        except Exception:  # A fault of ours: whatever a cell raises has become a verdict.
            tell(RuntimeError(traceback.format_exc()))


def _replay(job: _Job, supervision: Supervision) -> list[Result]:
    with (
        speaking(job.language),
        chdir(job.folder),
        patch.dict(os.environ),
        patch.object(sys, "path", [*sys.path, str(job.folder)]),
    ):
        return check_notebook(job.notebook, answers_in_folder(job.folder), supervision)
