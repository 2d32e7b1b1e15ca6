"""How a run ended, and whether it crashed by accident or gave up on purpose."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from grader.checking import faults

Limit = Literal["time", "requests", "output", "turns"]

_ERROR = re.compile(
    r"^[ |]*(?:Uncaught |Exception in thread \S+ )?"
    r"((?:[\w.]*(?:Error|Exception|StopIteration)|panic)\b(?::.*| \[\w+\]:.*)?)$",
    re.MULTILINE,
)
_PYTHON_FRAME = re.compile(r'File "([^"]+)", line (\d+).*\n(?![ |]*File ")[ |]{4,}(.*)')
_LIBRARY = re.compile(r"-packages|/lib/python|\\Lib\\")
# The errors that a language raises by itself when a value is not what the code took it for.
_ACCIDENT = re.compile(
    r"^(KeyError|AttributeError|TypeError|UnboundLocalError|NoMethodError"
    r"|[\w.]*(NullPointer|OutOfBounds)Exception)\b"
    r"|raised StopIteration|values to unpack|^SyntaxError: .*JSON|^panic: runtime error"
)
# JavaScript's programs often throw a `TypeError` of their own, and its stack shows no source.
_OWN_TYPE_ERROR = re.compile(
    r"^TypeError: (?!Cannot (read|set|destructure|convert|use) "
    r"|.* is not (a function|an object|iterable)).*\n +at ",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Ending:
    failed: bool = False
    output: str | None = ""
    """What it printed and returned, or None if that was too long to keep."""
    errors: str = ""
    """The end of its standard error, or its traceback."""
    stopped: Limit | None = None
    """The limit at which the doctor ended it."""

    @property
    def clean(self) -> bool:
        return not (self.failed or self.stopped)

    @cached_property
    def _last_traceback(self) -> str:
        _, header, rest = self.errors.rpartition("Traceback (most recent call last):")
        return rest if header else ""

    @cached_property
    def error(self) -> str:
        """The line that says what went wrong."""
        lines = (
            _ERROR.findall(self._last_traceback or self.errors)
            or self.errors.strip().splitlines()[-1:]
        )
        return lines[-1].strip()[:300] if lines else ""

    @cached_property
    def place(self) -> str:
        """The last line of its own in a Python traceback."""
        frames = _PYTHON_FRAME.findall(self.errors)
        own = [frame for frame in frames if not _LIBRARY.search(frame[0])]
        if not own:
            return ""
        file, line, code = own[-1]
        name = re.split(r"[/\\]", file)[-1]
        is_cell = name.removesuffix(".py").isdigit()
        return code[:200] if is_cell else f"{name}:{line}: {code[:200]}"

    def fails_like(self, other: "Ending") -> bool:
        """The rest of a message may hold a time or an id. A traceback's line tells more."""
        ours, theirs = (
            (e.error.partition(":")[0], e.place) if e.place else e.error for e in (self, other)
        )
        return self.failed and other.failed and ours == theirs

    @property
    def is_accident(self) -> bool:
        on_purpose = re.search(r"(^|: )raise ", self.place) or _OWN_TYPE_ERROR.search(self.errors)
        misread = faults.found_nothing(self.error.partition(":")[0]) or _ACCIDENT.search(self.error)
        return self.failed and bool(misread) and not (on_purpose or self._went_on)

    @property
    def _went_on(self) -> bool:
        """It caught the error, logged its traceback, and then had its own say."""
        later = self._last_traceback.partition(self.error or "\0")[2].partition("\n")[2]
        return "<module>" not in self._last_traceback and bool(later.strip(" |+-\n"))

    @property
    def wrong_block(self) -> str:
        """The error of reading one kind of block as another, even if it was only printed."""
        seen = faults.wrong_block(f"{self.errors}\n{self.output}")
        return seen[0] if seen else ""
