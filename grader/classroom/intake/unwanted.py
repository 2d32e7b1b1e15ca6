"""Tells from its name alone what is not a learner's current work."""

from grader.classroom.intake.items import Skipped, Trail, skipped
from grader.language import LANGUAGES
from grader.notebook.own_files import MAX_FILE_MEGABYTES
from grader.store.files import ANSWERS, ATTEMPTS, BACKUPS, REPLACED, STATE, SYSTEM_NAMES
from grader.store.identity import IN_PACK

_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")


def unwanted_folder(trail: Trail) -> Skipped | None:
    *above, name = trail
    inside_state = STATE in above
    if name in (".ipynb_checkpoints", REPLACED) or (inside_state and name == BACKUPS):
        return skipped(trail, "old-copy")
    if inside_state:
        return None if (above[-1], name) == (STATE, ANSWERS) else skipped(trail, "bookkeeping")
    if above[-1:] == ["solutions"] and name in LANGUAGES:
        return skipped(trail, "solutions")
    return skipped(trail, "system") if name != STATE and _is_system(name) else None


def unwanted_file(trail: Trail) -> Skipped | None:
    name = trail[-1].lower()
    if _is_system(name):
        return skipped(trail, "system")
    if STATE in trail[:-1]:
        wanted = name.endswith(".json") if trail[-2] == ANSWERS else name in (ATTEMPTS, IN_PACK)
        return None if wanted else skipped(trail, "bookkeeping")
    return (
        skipped(trail, "other-archive", lost_work=True) if name.endswith(_OTHER_ARCHIVES) else None
    )


def is_notebook(name: str) -> bool:
    """Browsers and mail programs add endings to a notebook's name."""
    return name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def is_too_large_to_use(trail: Trail, size: int) -> bool:
    is_own_file = not (
        is_notebook(trail[-1]) or trail[-1].lower().endswith(".zip") or STATE in trail
    )
    return is_own_file and size > MAX_FILE_MEGABYTES * 2**20


def _is_system(name: str) -> bool:
    return name.startswith(".") or name.lower() in SYSTEM_NAMES
