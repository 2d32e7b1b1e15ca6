"""Runs a command against a private server, within limits, and ends all that it started."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import IO

import psutil

from grader.doctor import sources
from grader.doctor.endings import Ending, Limit
from grader.doctor.trials import Account
from grader.language import CourseError
from grader.practice import NO_FORCING_MODEL
from grader.practice.live.credentials import ADDRESS_VARIABLE, KEY_VARIABLE, PRACTICE_KEY
from grader.practice.server import LOOPBACK, serving

MOST_OUTPUT = 10_000_000
KEPT_OUTPUT = 64_000
_TICK = 0.05
_OTHER_SIGN_IN = re.compile(r"ANTHROPIC_.*(HEADERS|PROFILE|FEDERATION|IDENTITY|SERVICE_ACCOUNT)")
_SECRET = re.compile(r"ANTHROPIC_.*(KEY|_TOKEN|SECRET)$")


class Program:
    """Each run reads `typed` on its standard input."""

    def __init__(self, command: Sequence[str], seconds: float, typed: bytes = b"") -> None:
        # On Windows, `npx` is a script that only a search with its extensions finds.
        self._command = [shutil.which(command[0]) or command[0], *command[1:]]
        self._source = sources.of_command(self._command)
        self._seconds = seconds
        self._typed = typed
        self._cancelled = False

    def cancel(self) -> None:
        """Ends the runs of other threads."""
        self._cancelled = True

    def run(self, account: Account) -> Ending:
        server = ExitStack()
        try:
            environment = diverted(os.environ, server.enter_context(serving(account)))
            command, account.source = self._command, self._source
            for model in account.replaceable:
                environment = sources.model_variables(self._source, model) | environment
                environment = {name: _replaced(model, value) for name, value in environment.items()}
                command = [_replaced(model, argument) for argument in command]
            return self._run(account, command, environment)
        finally:
            # A server takes a fifth of a second to close, which the next run need not wait for.
            threading.Thread(target=server.close).start()

    def _run(self, account: Account, command: list[str], environment: dict[str, str]) -> Ending:
        with ExitStack() as files:
            typed, output, errors = (files.enter_context(tempfile.TemporaryFile()) for _ in "ioe")
            typed.write(self._typed)
            typed.seek(0)
            try:
                process = psutil.Popen(
                    command,
                    stdin=typed,
                    stdout=output,
                    stderr=errors,
                    env=environment,
                    start_new_session=True,
                )
            except OSError as error:
                why = error.strerror or str(error)
                raise CourseError("doctor.cannot-run", name=self._command[0], why=why) from None
            family: set[psutil.Process] = set()
            try:
                stopped = self._wait(process, family, account, (output, errors))
            finally:
                _end(process, family)
            printed = _tail(output) if _size(output) <= KEPT_OUTPUT else None
            return Ending(bool(process.returncode) and not stopped, printed, _tail(errors), stopped)

    def _wait(
        self,
        process: psutil.Popen,
        family: set[psutil.Process],
        account: Account,
        outputs: Sequence[IO[bytes]],
    ) -> Limit | None:
        deadline = time.monotonic() + self._seconds
        while not account.stopped:
            with suppress(psutil.Error):  # A child that leaves the group is known only from here.
                family.update(process.children(recursive=True))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(_TICK)
                return None
            if sum(map(_size, outputs)) > MOST_OUTPUT:
                return "output"
            if self._cancelled or time.monotonic() > deadline:
                return "time"
        return account.stopped


def diverted(environment: Mapping[str, str], url: str) -> dict[str, str]:
    """The environment with the private server's address, and none of Anthropic's credentials."""
    kept = {
        name: PRACTICE_KEY if _SECRET.match(name) or "sk-ant-" in value else value
        for name, value in environment.items()
        if not _OTHER_SIGN_IN.match(name)
    }
    direct = kept.get("no_proxy") or kept.get("NO_PROXY") or ""
    direct = direct if direct == "*" else f"{LOOPBACK},{direct}".rstrip(",")
    return kept | {
        KEY_VARIABLE: PRACTICE_KEY,
        ADDRESS_VARIABLE: url,
        "ANTHROPIC_API_URL": url,  # LangChain prefers this one.
        **dict.fromkeys(["NO_PROXY"] + ["no_proxy"] * (sys.platform != "win32"), direct),
    }


def _replaced(model: str, value: str) -> str:
    """With a model that really refuses forcing, if the value chooses that one."""
    chooses = re.fullmatch(rf"([\w-]+=)?(anthropic[:/])?{re.escape(model)}", value)
    return value.replace(model, NO_FORCING_MODEL) if chooses else value


def _end(process: psutil.Popen, family: set[psutil.Process]) -> None:
    with suppress(psutil.Error):
        family.update(process.children(recursive=True))
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    for member in (process, *family):
        with suppress(psutil.Error):
            member.kill()
    process.wait()


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, _size(file) - KEPT_OUTPUT))
    text = file.read(KEPT_OUTPUT).decode(errors="replace").replace("\r\n", "\n")
    return re.sub(r"\x1b\[[\d;]*m", "", text)
