"""One running child, seen from outside: what it reports, what it uses, and its end."""

import json
import os
import queue
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil
from pydantic import ValidationError

from grader.language import LANGUAGES, CourseError
from grader.replay.child import protocol
from grader.replay.child.launch import Editions, Launcher
from grader.replay.child.protocol import EVENT, Event, Lost
from grader.replay.marks import NotebookMarks
from grader.replay.work import SavedWork

TICK = 0.1
STEP_SECONDS = 12.0
"""Longer than the checks' own clock, which cannot stop code that freezes the interpreter."""
SCRATCH_MEGABYTES = 64
SCRATCH_FILES = 500
MOST_THREADS = 200
_MAX_LINE = 8 * 2**20


class Child:
    def __init__(self, launcher: Launcher, editions: Editions) -> None:
        self.spent = 0.0
        """Seconds of computing, or of waiting by its own choice. Waiting for a core is free."""
        self._launcher = launcher
        self._scratch = tempfile.TemporaryDirectory(
            prefix="tool-choice-", ignore_cleanup_errors=True
        )
        self._orders, events = launcher.launch(editions)
        self._send(json.dumps(self._scratch.name).encode())
        greeting = events.readline().decode().strip('"\n')
        if not greeting.isdigit():
            events.close()
            self._clear_up()
            raise CourseError("replay.no-child", why=greeting)
        self._process = psutil.Process(int(greeting))
        self._computed = self._processor_time()
        self._most_memory = self._process.memory_info().rss + protocol.MEMORY_MEGABYTES * 2**20
        self._next_look = time.monotonic() + TICK
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(events,), daemon=True).start()

    def marks(self, work: SavedWork, lost: Mapping[str, str], seconds: float) -> NotebookMarks:
        """Raises `Lost`. The work is sent from a thread, as a damaged child may never read it."""
        order = json.dumps([vars(work), lost]).encode()
        threading.Thread(target=self._send, args=(order,), daemon=True).start()
        step, deadline = "", self.spent + seconds
        try:
            while isinstance(event := self._next_event(), str):
                if event in protocol.GIVING_UP or self.spent > deadline:
                    raise Lost(event if event in protocol.GIVING_UP else "frozen")
                step = event
            if not _fit(event, work):
                raise Lost("ended")
        except Lost as loss:
            loss.step = step
            raise
        return event

    def _next_event(self) -> Event:
        deadline = self.spent + STEP_SECONDS
        while self.spent < deadline:
            if time.monotonic() >= self._next_look:
                self._look()
            try:
                return EVENT.validate_json(self._lines.get(timeout=TICK))
            except queue.Empty:
                continue
            except ValidationError:
                raise Lost("ended") from None
        raise Lost("frozen")

    def end(self) -> None:
        family = [self._process]
        if not self._launcher.confined:  # A confined child can start nothing.
            with suppress(psutil.Error):
                family += self._process.children(recursive=True)
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        self._clear_up()

    def _clear_up(self) -> None:
        with suppress(OSError):
            self._orders.close()
        with suppress(RecursionError):
            self._scratch.cleanup()

    def _send(self, line: bytes) -> None:
        with suppress(OSError, ValueError):  # Its death shows as the end of its events.
            self._orders.write(line + b"\n")
            self._orders.flush()

    def _listen(self, events: IO[bytes]) -> None:
        """In a thread, because Windows cannot wait on a pipe for a limited time."""
        allowance = 8 * _MAX_LINE
        with events:
            while allowance > 0 and (line := events.readline(_MAX_LINE)):
                allowance -= len(line) + 100
                self._lines.put(line)
        self._lines.put(b"")

    def _look(self) -> None:
        if self._launcher.closed:
            raise InterruptedError
        self._next_look = time.monotonic() + TICK
        try:
            if self._process.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(self._process.pid)
            before, self._computed = self._computed, self._processor_time()
            self.spent += max(self._computed - before, 0 if self._wants_a_core() else TICK)
            crowded = self._process.num_threads() > MOST_THREADS
            if crowded or self._process.memory_info().rss > self._most_memory:
                raise Lost(protocol.OUT_OF_MEMORY)
        except psutil.Error:
            if self._lines.empty():  # A stray child may be holding the pipe open.
                raise Lost("ended") from None
        if self._scratch_is_full():
            raise Lost("disk")

    def _processor_time(self) -> float:
        times = self._process.cpu_times()
        return float(times.user + times.system)

    def _wants_a_core(self) -> bool:
        """Only Linux tells the state of each thread."""
        busy = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        for thread in self._process.threads() if sys.platform == "linux" else ():
            with suppress(psutil.Error):
                if psutil.Process(thread.id).status() in busy:
                    return True
        return False

    def _scratch_is_full(self) -> bool:
        size = 0
        with suppress(OSError):
            for count, path in enumerate(Path(self._scratch.name).rglob("*")):
                size += path.lstat().st_size
                if count >= SCRATCH_FILES or size > SCRATCH_MEGABYTES * 2**20:
                    return True
        return False


def _fit(found: NotebookMarks, work: SavedWork) -> bool:
    """The learner's code could have written them, so they must fit the notebook's exercises."""
    return [mark.id for mark in found.marks] == [task.id for task in work.tasks] and all(
        mark.points <= mark.exercise.points and mark.wording.keys() == set(LANGUAGES)
        for mark in found.marks
    )
