"""Reads whose a file is from the name that a learning platform gave it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.classroom.intake.names import owner_hint

TEAMS_FOLDERS = ("Submitted files", "Working files")
"""Each holds a folder for every learner."""
_NAMINGS = [
    (platform, re.compile(pattern))
    for platform, pattern in (
        # The id is a participant's or a team's. The default team has none.
        ("moodle", r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?"),
        # The name is the assignment's title, then the login.
        (
            "blackboard",
            r"(?P<name>.+?)_(?:attempt|intento)_(?P<upload>\d{4}(?:-\d\d){5})"
            r"(?:_(?P<file>.+)|\.txt)",
        ),
        (
            "brightspace",
            r"(?P<id>\d+-\d+) - (?P<name>.+?) - .{6,30}? \d{3,4}\b.*?(?: - (?P<file>.+))?",
        ),
        ("canvas", r"(?:LATE_)?(?P<name>(?P<id>anon_[^_]+))_(?P<upload>\d+)_(?P<file>.+)"),
        (
            "canvas",
            r"(?P<name>[^_]+)_(?:LATE_)?(?P<id>[1-9]\d*)_"
            r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?:link|text)\.html)",
        ),
    )
]
_LONGEST_NAME = 500


@dataclass(frozen=True)
class PlatformAccount:
    platform: str
    id: str
    name: str
    upload: int = field(default=0, compare=False)
    """Larger for a later upload. 0 if the name does not tell."""
    file: str = field(default="", compare=False)
    """The name that the learner gave the file."""


def account_in(name: str) -> PlatformAccount | None:
    for platform, naming in _NAMINGS if len(name) <= _LONGEST_NAME else ():
        if not (found := naming.fullmatch(name)):
            continue
        parts = found.groupdict("")
        if platform == "canvas":
            if not owner_hint((parts["name"],)):  # `lesson_9_2_ana.ipynb` has the same shape.
                return None
            parts["file"] = re.sub(r"-\d+(?=\.\w+$)", "", parts["file"])  # A name used before.
        upload = int(parts.get("upload", "").replace("-", "") or 0)
        return PlatformAccount(platform, parts.get("id", ""), parts["name"], upload, parts["file"])
    return None


def accounts_in(names: Iterable[str]) -> dict[str, PlatformAccount]:
    """Canvas never numbers two files alike, so names that do only look like its own."""
    found = {name: account for name in names if (account := account_in(name))}
    uses = Counter((a, a.upload) for a in found.values() if a.platform == "canvas" and a.upload)
    return {name: a for name, a in found.items() if uses[a, a.upload] < 2}
