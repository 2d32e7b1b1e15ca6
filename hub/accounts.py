"""Who may log in, and as whom their server runs. All paths are in the workshop's folder."""

import csv
import os
import pwd
import re
import secrets
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from jupyterhub.auth import Authenticator
from jupyterhub.spawner import LocalProcessSpawner

from grader.language import LANGUAGE_VARIABLE, LANGUAGES, CourseError, current_language

INSTRUCTOR = "instructor"
LEARNERS = Path("learners").resolve()
ONE_ACCOUNT = os.environ.get("WORKSHOP_ONE_ACCOUNT") == "1"
FIRST_UID = 40_000
_LIST, _PASSWORDS = Path("learners.txt").resolve(), Path("passwords.csv").resolve()
_LINE = re.compile(rf"([a-z0-9][a-z0-9._-]{{0,31}})(?:\s+({'|'.join(LANGUAGES)}))?")


def languages() -> dict[str, str]:
    """Each login, with the language that its copy starts in."""
    if not _LIST.is_file():
        raise CourseError("hub.no-list", path=str(_LIST))
    found = {INSTRUCTOR: current_language()}
    lines = _LIST.read_text(encoding="utf-8-sig", errors="replace").lower().splitlines()
    for line in filter(None, map(str.strip, lines)):
        person = _LINE.fullmatch(line)
        if not person or person[1] in found:
            raise CourseError("hub.bad-line", path=str(_LIST), line=line)
        found[person[1]] = person[2] or current_language()
    return found


def passwords() -> dict[str, str]:
    """Whoever is new on the list gets one. The others keep theirs."""
    lines = _PASSWORDS.read_text(encoding="utf-8").splitlines() if _PASSWORDS.exists() else []
    known = {row[0]: row[1] for row in csv.reader(lines) if row[1:] and row[1]}
    current = {name: known.get(name) or secrets.token_hex(6) for name in languages()}
    if current != known:
        with _PASSWORDS.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(current.items())
    return current


class ListAuthenticator(Authenticator):
    """Reads the list at each log-in, so that a latecomer needs no restart."""

    async def authenticate(self, handler: object, data: dict[str, str]) -> str | None:
        name = data["username"].strip().lower()
        right = passwords().get(name)
        typed = data["password"].strip().encode()
        return name if right and secrets.compare_digest(right.encode(), typed) else None


class HomeSpawner(LocalProcessSpawner):
    """Each person gets a private home and a user id of their own, with no system account."""

    @property
    def home(self) -> Path:
        name: str = self.user.name
        return LEARNERS.with_name(name) if name == INSTRUCTOR else LEARNERS / name

    def user_env(self, env: dict[str, Any]) -> dict[str, Any]:
        own = {"USER": self.user.name, "HOME": str(self.home), "SHELL": "/bin/bash"}
        return env | own | {LANGUAGE_VARIABLE: languages()[self.user.name]}

    def make_preexec_fn(self, name: str) -> Callable[[], None]:
        home = self.home
        home.mkdir(mode=0o700, exist_ok=True)
        if not ONE_ACCOUNT and home.stat().st_uid == 0:
            os.chown(home, free := _free_uid(), free)
        owner = home.stat().st_uid

        def become_its_owner() -> None:
            if not ONE_ACCOUNT:
                os.setgroups([])
                os.setgid(owner)
                os.setuid(owner)
            os.chdir(home)

        return become_its_owner


def _free_uid() -> int:
    homes = [*LEARNERS.iterdir(), *LEARNERS.parent.glob(INSTRUCTOR)]
    taken = {home.stat().st_uid for home in homes} | {user.pw_uid for user in pwd.getpwall()}
    return next(uid for uid in count(FIRST_UID) if uid not in taken)
