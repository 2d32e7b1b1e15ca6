from contextlib import contextmanager
from unittest.mock import patch


@contextmanager
def without_threads_or_processes():
    """With the errors that Python gives in a browser."""
    with (
        patch("threading.Thread.start", side_effect=RuntimeError("can't start new thread")),
        patch("subprocess.Popen", side_effect=OSError("emscripten does not support processes")),
    ):
        yield
