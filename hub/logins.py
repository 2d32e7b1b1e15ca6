"""`learners.txt` and `passwords.csv`, which an instructor edits while the hub runs."""

import codecs
import csv
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from grader.language import LANGUAGES, Message, current_language
from grader.store.files import write_atomically

INSTRUCTOR = "instructor"
LIST, PASSWORDS = Path("learners.txt").resolve(), Path("passwords.csv").resolve()
_LINE = re.compile(rf"([a-z0-9][a-z0-9._-]{{0,31}})(?:\s+({'|'.join(LANGUAGES)}))?")
_LETTERS = "abcdefghjkmnpqrstuvwxyz"
"""No digits, since a spreadsheet would rewrite a password that looks like a number."""


def read_list() -> tuple[dict[str, str], list[Message]]:
    """Each login with the language that its copy starts in, and what is wrong with the list."""
    found, problems = {INSTRUCTOR: current_language()}, []
    try:
        lines = _text(LIST).splitlines()
    except OSError:
        return found, [Message("hub.no-list", {"path": str(LIST)})]
    for line in filter(None, map(str.strip, lines)):
        person = _LINE.fullmatch(line.lower())
        if person and person[1] not in found:
            found[person[1]] = person[2] or current_language()
        else:
            problems.append(Message("hub.bad-line", {"path": str(LIST), "line": line}))
    return found, problems


def passwords() -> dict[str, str]:
    """Of those on the list. Whoever has none gets one, and nobody else's is touched."""
    text = _text(PASSWORDS) if PASSWORDS.exists() else ""
    known = {}
    for line in text.splitlines():
        # Where decimals have commas, a spreadsheet saves with semicolons.
        if delimiter := re.search(r"[,;\t]", line):
            name, password, *_ = [*next(csv.reader([line], delimiter=delimiter[0])), ""]
            if password.strip():
                known[name.strip().lower()] = password.strip()
    logins, _ = read_list()
    if new := {name: _new_password() for name in logins if name not in known}:
        kept = [line for line in text.splitlines() if line.strip(",;\t ").lower() not in new]
        rows = [*kept, *(f"{name},{password}" for name, password in new.items()), ""]
        write_atomically(PASSWORDS, "\n".join(rows))
    return {name: new.get(name) or known[name] for name in logins}


def are_settled() -> bool:
    """While an editor saves a file, it may be empty or missing."""
    with suppress(FileNotFoundError):
        return all(abs(time.time() - path.stat().st_mtime) > 1 for path in (LIST, PASSWORDS))
    return False


def _new_password() -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(12))


def _text(path: Path) -> str:
    """In any encoding that Notepad or Excel saves."""
    content = path.read_bytes()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")
    return content.decode("cp1252", errors="replace")
