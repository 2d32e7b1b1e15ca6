"""Tells from its name alone what is not a learner's current work."""

from grader.classroom.intake.items import Skipped, Trail, skipped
from grader.language import LANGUAGES
from grader.store.files import ANSWERS, ATTEMPTS, BACKUPS, STATE
from grader.store.identity import IN_PACK
from grader.workspace.reset import REPLACED

_SYSTEM = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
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
    if name.endswith(_OTHER_ARCHIVES):
        return skipped(trail, "other-archive", lost_work=True)
    # Browsers and mail programs add these endings to a notebook.
    if name.endswith((".ipynb", ".ipynb.json", ".ipynb.txt", ".zip")) or trail[-1].endswith(".py"):
        return None
    return skipped(trail, "not-a-notebook")


def _is_system(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM
