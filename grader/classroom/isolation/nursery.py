"""A program that loads and warms everything once, then forks a worker for each hand-in.

No hand-in ever passes through it, so a worker inherits nothing of anybody else's.
"""

import gc
import json
import os
import signal
import socket
import sys
from collections import Counter

from grader.classroom.isolation import sandbox
from grader.classroom.isolation.protocol import EVENT, Paper
from grader.classroom.isolation.worker import mark, work
from grader.classroom.syllabus import lesson_named
from grader.lessons.cells import issued_cells
from grader.practice.sdk import load as load_sdk

MAX_REQUEST = 65_536
REHEARSE_AT = 3
"""The hand-in of a lesson at which warming up starts to pay."""


def serve(control: socket.socket, *, confined: bool) -> None:
    """Each request brings a worker's two pipes, and names the lessons that it will meet."""
    gc.disable()
    load_sdk()
    if confined:
        sandbox.readable_folders()
        sandbox.missing()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    asked: Counter[tuple[str, str]] = Counter()
    while True:
        request, pipes, _, _ = socket.recv_fds(control, MAX_REQUEST, 2)
        if not request:
            os._exit(0)
        for lesson, language in json.loads(request):
            asked[lesson, language] += 1
            if asked[lesson, language] == REHEARSE_AT:
                _rehearse(lesson, language)
        gc.freeze()  # Or a worker's collector would copy every page that it looks at.
        if os.fork() == 0:
            control.close()
            os.setsid()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            gc.enable()
            work(os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb"), confined=confined)
        for pipe in pipes:
            os.close(pipe)


def _rehearse(name: str, language: str) -> None:
    """Checking the lesson's own answers fills the caches that a hand-in will need."""
    stored = {"cells": issued_cells(lesson_named(name), language, solved=True), "metadata": {}}
    EVENT.dump_json(mark(Paper(notebook=json.dumps(stored), answers=[]), lambda step: None))


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), confined=sys.argv[2] == "confined")
