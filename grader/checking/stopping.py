"""Raises an exception in running code, at a line from which it unwinds cleanly."""

import dis
import sys
import weakref
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from types import CodeType, FrameType
from typing import Any, NoReturn

PATIENCE = 10_000
"""The instructions to wait for a safe one, before a riskier one will do."""
_BARE_EXCEPT = bytes([dis.opmap["PUSH_EXC_INFO"], dis.opmap["POP_TOP"]])


class Stop(SystemExit):
    """Threads and asyncio let a `SystemExit` through without a word."""


def risk_of(frame: FrameType) -> int:
    """How likely raising at this instruction is to skip some clean-up, from 0 to 5.

    An `except` line is always safe, so code that catches the exception gets another at once.
    """
    handlers, risks = _risks(frame.f_code)
    if frame.f_lasti in handlers:
        return 0
    return risks.get(frame.f_lasti, 2) + 2 * isinstance(sys.exception(), Stop)


@lru_cache(maxsize=256)
def _risks(code: CodeType) -> tuple[set[int], dict[int, int]]:
    """The offsets at which `except` lines start, and the risk at the start of each other line.

    Python compiles a `with` line or a `finally` block more than once, and may leave an empty
    instruction or a jump outside the enclosing handlers.
    """
    steps = {step.offset: (step.opname, step.positions) for step in dis.get_instructions(code)}
    starts = [(at, line) for at, line in dis.findlinestarts(code) if line]
    copies = Counter([*steps.values(), *(line for _, line in starts)])
    first = {line: at for at, line in reversed(starts) if steps[at][0] != "NOP"}
    typed = {where.lineno for name, where in steps.values() if where and name == "CHECK_EXC_MATCH"}
    bare = {at for at in steps if code.co_code[at - 2 : at + 1 : 2] == _BARE_EXCEPT}
    risks = {at: 3 for at, (name, _) in steps.items() if name in ("NOP", "JUMP_BACKWARD")}
    risks |= {at: int(max(copies[line], copies[steps[at]]) > 1) for line, at in first.items()}
    return bare | {at for line, at in first.items() if line in typed}, risks


def stop(frame: FrameType, on_call: Callable[..., Any]) -> NoReturn:
    """For a trace function to call. The tracing goes on afterwards.

    Python switches it off when a trace function raises, and then drops the frame's own function.
    That is the one moment at which it can be switched on again.
    """
    on_step = frame.f_trace
    assert on_step

    def trace_again() -> None:
        sys.settrace(on_call)
        frame.f_trace = on_step

    frame.f_trace = partial(on_step)
    weakref.finalize(frame.f_trace, trace_again)
    raise Stop
