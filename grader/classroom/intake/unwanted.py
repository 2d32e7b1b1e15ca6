"""Tells from its name alone what is not a learner's current work."""

import re
from pathlib import Path

from grader.classroom.intake.items import Skipped, Trail, skipped
from grader.notebook.listing import is_published
from grader.notebook.own_files import MAX_FILE_MEGABYTES
from grader.store.files import (
    ANSWERS,
    ATTEMPTS,
    BACKUPS,
    REPLACED,
    STATE,
    SYSTEM_NAMES,
    settings_path,
)
from grader.store.identity import IN_COPY, IN_PACK

COPY_MARK = settings_path(Path()).name
_RECORDS = (ATTEMPTS, IN_PACK, IN_COPY, COPY_MARK)
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
_OTHER_ARCHIVE = re.compile(r".*\.(rar|7z|zipx)|([^.]*|.*\.(ipynb|tar))\.(gz|bz2|xz|zst)")
"""Not `data.json.gz`, which a notebook may use."""


def unwanted_folder(trail: Trail) -> Skipped | None:
    *above, name = trail
    inside_state = STATE in above
    if name in (".ipynb_checkpoints", REPLACED) or (inside_state and name == BACKUPS):
        return skipped(trail, "old-copy")
    if inside_state:
        return None if (above[-1], name) == (STATE, ANSWERS) else skipped(trail, "bookkeeping")
    if is_published(trail):
        return skipped(trail, "solutions")
    return skipped(trail, "system") if name != STATE and _is_system(name) else None


def unwanted_file(trail: Trail) -> Skipped | None:
    name = trail[-1].lower()
    if _is_system(name):
        return skipped(trail, "system")
    if STATE in trail[:-1]:
        wanted = name.endswith(".json") if trail[-2] == ANSWERS else name in _RECORDS
        return None if wanted else skipped(trail, "bookkeeping")
    if _OTHER_ARCHIVE.fullmatch(name) and not is_archive(name):
        return skipped(trail, "other-archive", lost_work=True)
    return None


def is_archive(name: str) -> bool:
    return name.lower().endswith(_ARCHIVES)


def is_notebook(name: str) -> bool:
    """Browsers and mail programs add endings to a notebook's name."""
    return name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def may_hold_work(name: str) -> bool:
    return is_notebook(name) or is_archive(name)


def is_too_large_to_use(trail: Trail, size: int) -> bool:
    is_own_file = not (may_hold_work(trail[-1]) or STATE in trail)
    return is_own_file and size > MAX_FILE_MEGABYTES * 2**20


def _is_system(name: str) -> bool:
    return name.startswith(".") or name.lower() in SYSTEM_NAMES
