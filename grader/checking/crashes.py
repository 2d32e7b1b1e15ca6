"""Turns an exception from a learner's code into a sentence and a line of their own."""

import traceback
from collections.abc import Sequence
from typing import Any

from grader.checking import faults
from grader.checking.limits import place_of
from grader.checking.trial import REQUEST_LIMIT, Mistake
from grader.checking.unattended import InputNotAvailable
from grader.checking.verdict import Place, Status, Verdict
from grader.language import Message
from grader.practice import Exchange, LoopStopped
from grader.practice.refusals import refusal_of

_BLOCK_TYPES = {"Text": "text", "Thinking": "thinking", "ToolUse": "tool_use"}


def explain(
    error: BaseException, namespace: dict[str, Any], exchanges: Sequence[Exchange]
) -> Verdict:
    from anthropic import BadRequestError

    from grader.practice import RunawayLoop

    place = learner_place(error, namespace)
    if isinstance(error, Mistake):
        return Verdict(Status.FAILED, error.message, place=place)
    if isinstance(error, RunawayLoop):
        return ran_out("requests", place)
    if isinstance(error, BadRequestError) and (refusal := refusal_of_last(exchanges)):
        return Verdict(Status.FAILED, refusal, place=place)
    return crashed(error, place)


def crashed(error: BaseException, place: Place | None) -> Verdict:
    missing = error.filename if isinstance(error, OSError) else None
    if isinstance(error, ImportError):
        missing = error.name
    elif isinstance(error, KeyError) and place and "environ" in place.code:
        missing = f"${error}".replace("'", "")
    return Verdict(Status.CRASHED, _describe(error), place=place, missing=str(missing or "")[:200])


def ran_out(reason: str, place: Place | None) -> Verdict:
    if reason == "depth":
        return Verdict(Status.CRASHED, Message("verdict.crashed.recursion"), place=place)
    message = Message(f"verdict.timed-out.{reason}", {"limit": REQUEST_LIMIT})
    return Verdict(Status.TIMED_OUT, message, place=place)


def refusal_of_last(exchanges: Sequence[Exchange]) -> Message | None:
    """Why the API answered the last request with a 400, if it did."""
    return refusal_of(exchanges[-1]) if exchanges else None


def _describe(error: BaseException) -> Message:
    summary = traceback.format_exception_only(error)[-1].strip()[:400]
    if isinstance(error, LoopStopped):
        return Message("verdict.crashed.loop-stopped", {"why": str(error)})
    if isinstance(error, SystemExit):
        return Message("verdict.crashed.exit")
    if isinstance(error, InputNotAvailable):
        return Message("verdict.no-input")
    if isinstance(error, NameError) and error.name:
        return Message("verdict.crashed.name", {"name": error.name})
    if isinstance(error, AttributeError) and (read := faults.wrong_block(summary)):
        values = {"attribute": read[2], "type": _BLOCK_TYPES[read[1]]}
        return Message("verdict.crashed.block", values)
    if isinstance(error, TypeError) and "Block' object is not subscriptable" in summary:
        return Message("verdict.crashed.subscript", {"error": summary})
    if isinstance(error, StopIteration):
        return Message("verdict.crashed.nothing-found")
    return Message("verdict.crashed.other", {"error": summary})


def learner_place(error: BaseException, namespace: dict[str, Any]) -> Place | None:
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_globals is namespace]
    return place_of(*own[-1]) if own else None
