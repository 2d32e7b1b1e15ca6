"""What an output folder remembers between runs: which files are ours, and who has which number."""

import hashlib
import random
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from grader.classroom.intake.learners import Learner
from grader.classroom.outputs.pages import OPENING
from grader.store.files import write_atomically

RECORD = ".tool-choice-grade.json"
_UNRECORDED = re.compile(
    r'\ufefflearner,total,max(,[a-z]+-[a-z-]+)+\r\n(".*"(,\d+)+\r\n)*'
    r'|\ufefffile,may_hold_work,reason\r\n(".*",[01],".*"\r\n)*'
)
"""The tables of 0.1, which kept no record. A spreadsheet that saves one drops the quotes."""


class Record(BaseModel):
    is_board: bool = False
    digests: dict[str, list[str]] = {}
    """By table: as it was before the last write, which may have failed, and after it."""
    numbers: dict[str, int] = {}
    origins: dict[str, str] = {}

    @classmethod
    def load(cls, out: Path) -> Self:
        with suppress(FileNotFoundError, ValidationError):
            return cls.model_validate_json((out / RECORD).read_bytes())
        return cls()

    def save(self, out: Path) -> None:
        if self != self.load(out):
            write_atomically(out / RECORD, self.model_dump_json())

    def owns(self, path: Path) -> bool:
        """A table that the instructor has edited is theirs."""
        if not path.is_file():
            return False
        if path.suffix == ".html":
            with path.open("rb") as file:
                return file.read(len(OPENING)) == OPENING.encode()
        if path.name in self.digests:
            return _digest(path.read_bytes()) in self.digests[path.name]
        return bool(_UNRECORDED.fullmatch(path.read_bytes().decode(errors="replace")))

    def expect(self, path: Path, content: bytes) -> None:
        before = [path.read_bytes()] if path.is_file() else []
        self.digests[path.name] = [_digest(each) for each in (*before, content)]

    def give_numbers(self, learners: Sequence[Learner]) -> None:
        """At random, so that neither the alphabet nor the order of arriving shows in them."""
        names = {learner.name for learner in learners}
        absent = {origin: name for name, origin in self.origins.items() if name not in names}
        for learner in learners:
            # A name changes when a namesake hands in.
            if learner.name not in self.numbers and learner.origin in absent:
                del self.origins[former := absent.pop(learner.origin)]
                self.numbers[learner.name] = self.numbers.pop(former)
            self.origins[learner.name] = learner.origin
        newcomers = names - self.numbers.keys()
        limit = 10 ** max(2, len(str(len(self.numbers) + len(newcomers))))
        free = list(set(range(1, limit)) - set(self.numbers.values()))
        drawn = random.SystemRandom().sample(free, len(newcomers))
        self.numbers.update(zip(newcomers, drawn, strict=True))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
