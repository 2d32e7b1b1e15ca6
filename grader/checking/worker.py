"""One thread for all the cases of a check: starting one costs as much as a short case."""

import threading
from collections.abc import Callable
from contextvars import Context
from queue import SimpleQueue

_Jobs = SimpleQueue[Callable[[], None] | None]


class Worker:
    """Unlike an executor's, its thread does not keep Python from ending if a job never does."""

    def __init__(self) -> None:
        self._jobs: _Jobs | None = None

    def accepts(self, job: Callable[[], None]) -> bool:
        """Starts the job, unless this is a browser's Python, which has no threads."""
        jobs = self._jobs or _Jobs()
        try:
            if not self._jobs:
                threading.Thread(target=_do, args=(jobs,), daemon=True).start()
        except RuntimeError:
            return False
        self._jobs = jobs
        jobs.put(job)
        return True

    def close(self) -> None:
        """The thread ends after its job. A later job gets a new one."""
        if self._jobs:
            self._jobs.put(None)
        self._jobs = None


def _do(jobs: _Jobs) -> None:
    for job in iter(jobs.get, None):
        Context().run(job)
