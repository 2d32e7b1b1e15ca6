"""During a check nobody is there to read, type or wait: keep prints, refuse input, skip sleeps."""

import builtins
import getpass
import io
import sys
import time
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from grader.language import say

KEPT_OUTPUT = 2_000


class InputNotAvailable(EOFError):
    pass


class Printed(io.TextIOBase):
    encoding = "utf-8"
    kept = ""

    def write(self, text: str) -> int:
        if len(self.kept) < KEPT_OUTPUT:
            self.kept += text[: KEPT_OUTPUT - len(self.kept)]
        return len(text)


@contextmanager
def unattended(
    namespace: dict[str, Any], printed: Printed, skips_sleep: Callable[[], bool]
) -> Iterator[None]:
    real_sleep = time.sleep

    def sleep(seconds: float) -> None:
        if not skips_sleep():
            real_sleep(seconds)

    def refuse_input(*args: object, **kwargs: object) -> str:
        raise InputNotAvailable(say("verdict.no-input"))

    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(printed))
        stack.enter_context(redirect_stderr(printed))
        stack.enter_context(swapped(vars(time), "sleep", sleep))
        stack.enter_context(swapped(vars(builtins), "input", refuse_input))
        stack.enter_context(swapped(vars(getpass), "getpass", refuse_input))
        stack.enter_context(swapped(vars(sys), "breakpointhook", lambda *_, **__: None))
        for name in ("exit", "quit"):  # IPython's own would shut the kernel down.
            if type(namespace.get(name)).__module__ == "IPython.core.autocall":
                stack.enter_context(swapped(namespace, name, sys.exit))
        # `from time import sleep` binds whichever one was in place at the time.
        _rebind(namespace, real_sleep, sleep)
        stack.callback(_rebind, namespace, sleep, real_sleep)
        yield


@contextmanager
def swapped(names: MutableMapping[str, Any], name: str, value: object) -> Iterator[None]:
    original, names[name] = names[name], value
    try:
        yield
    finally:
        names[name] = original


def _rebind(namespace: dict[str, Any], old: object, new: object) -> None:
    namespace.update({name: new for name, value in list(namespace.items()) if value is old})
