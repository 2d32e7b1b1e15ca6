"""Starts children: by forking a warm process on Linux, and as fresh interpreters elsewhere."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Collection
from contextlib import suppress
from typing import IO, Any

Pipes = tuple[IO[bytes], IO[bytes]]
"""To write orders to, and to read events from."""
Editions = Collection[tuple[str, str]]
"""The lessons, each with a language, for which a child should have warm caches."""

# What Python needs in order to start and find its packages. Nothing else is passed on.
_PASSED_ON = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")


class Launcher:
    def __init__(self, *, confined: bool) -> None:
        self.confined = confined
        self.closed = False
        self._lock = threading.Lock()
        self._started: list[subprocess.Popen[bytes]] = []
        self._control: socket.socket | None = None
        if sys.platform == "linux" and hasattr(os, "fork"):
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                arguments = (str(theirs.fileno()), "confined" if confined else "free")
                self._start(*arguments, pass_fds=[theirs.fileno()])

    def launch(self, editions: Editions) -> Pipes:
        with self._lock:
            if self._control is None:
                child = self._start(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                assert child.stdin and child.stdout
                return child.stdin, child.stdout
            (their_orders, orders), (events, their_events) = os.pipe(), os.pipe()
            with suppress(OSError):  # If the fork server is gone, the pipes say so by closing.
                request = json.dumps(sorted(editions)).encode()
                socket.send_fds(self._control, [request], [their_orders, their_events])
            os.close(their_orders)
            os.close(their_events)
            return os.fdopen(orders, "wb"), os.fdopen(events, "rb")

    def close(self) -> None:
        with self._lock:
            self.closed = True
            if self._control:
                self._control.close()
            for process in self._started:
                process.kill()
                process.wait()

    def _start(self, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        environment |= {
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path[not sys.flags.safe_path :])),
            "PYTHONHASHSEED": "0",  # The order of a set is the same at every grading.
            "MPLBACKEND": "agg",  # A chart opens no window.
            "MALLOC_ARENA_MAX": "1",  # Or each thread would reserve 64 MB of the memory limit.
        }
        # -P keeps the current folder, which may hold learners' files, out of the import path.
        command = [sys.executable, "-P", "-X", "utf8", "-m", f"{__package__}.program", *arguments]
        quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen(
            command, env=environment, start_new_session=True, **(quiet | options)
        )
        self._started = [*(p for p in self._started if p.poll() is None), process]
        return process
