"""Runs a function that takes a client, in this process. It needs no thread and no socket."""

import asyncio
import inspect
import traceback
from collections.abc import Callable, Collection
from contextlib import closing
from functools import partial
from typing import Any

from anthropic import Anthropic, AsyncAnthropic

from grader.checking.event_loop import run_simulated
from grader.checking.limits import LimitedRun
from grader.checking.unattended import KEPT_OUTPUT, Printed, unattended
from grader.checking.worker import Worker
from grader.doctor import sources
from grader.doctor.diagnosis import Diagnosis, examine
from grader.doctor.endings import Ending
from grader.doctor.trials import MOST_TURNS, Account
from grader.language import CourseError, say
from grader.practice import LoopStopped, only_practice
from grader.practice.clients import client_options

SECONDS = 30
STEPS = 3_000_000


class _IsAsync(Exception):
    """Only a call tells, since a lambda may return a coroutine."""


def examine_function(
    function: Callable[[Any], object], *, turns: int = MOST_TURNS, ignore: Collection[str] = ()
) -> Diagnosis:
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):
        raise CourseError("doctor.not-a-function") from None
    return examine(partial(_run, function), turns=turns, ignore=ignore)


def _run(function: Callable[[Any], object], account: Account, *, is_async: bool = False) -> Ending:
    inner: Any = function
    while isinstance(inner, partial):
        inner = inner.func
    namespace = getattr(inspect.unwrap(inner), "__globals__", {})
    if account.refusing:
        account.source = sources.of_function(function, namespace)
    outer = LimitedRun.current  # A check that calls the doctor has set limits of its own.
    run = outer or LimitedRun(namespace, STEPS, SECONDS)
    printed, errors = Printed() if outer else run.printed, []

    def stop() -> None:
        run.charge_refused_request()
        raise LoopStopped(say("doctor.notes.requests"))

    def work() -> None:
        options = client_options(account, pinned=True, is_async=is_async)
        try:
            value: Any = function((AsyncAnthropic if is_async else Anthropic)(**options))
            if is_async:
                # A browser has no second thread, and its own loop is running already.
                value = (run_simulated if asyncio._get_running_loop() else asyncio.run)(value)
            elif inspect.iscoroutine(value):
                value.close()
                raise _IsAsync
            elif inspect.isgenerator(value):
                value = list(value)
            printed.write(repr(value))
        except BaseException as error:
            errors.append(error)

    account.on_stop = stop
    with only_practice(account):
        if outer:
            with unattended(namespace, printed, lambda: True):
                work()
        else:
            # A notebook's own thread has an event loop running, and may own a database connection.
            with closing(Worker()) as worker:
                run.run(work, worker if is_async else None)
    error = next(iter(errors), None)
    if isinstance(error, _IsAsync):
        return _run(function, account, is_async=True)
    if isinstance(error, KeyboardInterrupt):
        raise error
    if run.stopped_by:
        return Ending(stopped="time")
    if error is None or (isinstance(error, SystemExit) and not error.code):
        return Ending(output=printed.kept if len(printed.kept) < KEPT_OUTPUT else None)
    return Ending(True, printed.kept, "".join(traceback.format_exception(error)))
