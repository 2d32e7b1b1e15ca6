"""Who may log in, and as whom their server runs. All paths are in the workshop's folder."""

import asyncio
import hashlib
import json
import os
import pwd
import secrets
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import logins
from jupyterhub.auth import Authenticator
from jupyterhub.spawner import LocalProcessSpawner
from jupyterhub.utils import new_token
from logins import INSTRUCTOR
from tornado.ioloop import PeriodicCallback

from grader.language import LANGUAGE_VARIABLE, current_language
from grader.store.files import write_atomically

LEARNERS = Path("learners").resolve()
ONE_ACCOUNT = os.environ.get("WORKSHOP_ONE_ACCOUNT") == "1"
FIRST_UID = 40_000
_IN_FORCE = Path(".passwords-in-force.json").resolve()
"""A digest by login. Sessions outlast a restart, so this must too."""


class ListAuthenticator(Authenticator):
    """Follows the list and the passwords as they change, so that nothing needs a restart."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._busy = asyncio.Lock()
        PeriodicCallback(self._look, 1000).start()

    async def authenticate(self, handler: object, data: dict[str, str]) -> str | None:
        name = data.get("username", "").strip().lower()
        right = logins.passwords().get(name)
        typed = data.get("password", "").strip().encode()
        if not right or not secrets.compare_digest(right.encode(), typed):
            return None
        await self._enforce({name: right})  # Now, or the next look would end this new session.
        return name

    async def _look(self) -> None:
        if getattr(self.parent, "http_server", None) and logins.are_settled():
            await self._enforce(dict.fromkeys(_in_force(), "") | logins.passwords())

    async def _enforce(self, passwords: dict[str, str]) -> None:
        """Signs out whoever had another password. An empty one is for a login that is gone."""
        async with self._busy:
            before = _in_force()
            now = {name: _digest(password) for name, password in passwords.items()}
            changed = [name for name in now if before.get(name, now[name]) != now[name]]
            done = await asyncio.gather(*map(self._sign_out, changed))
            waiting = {name: before[name] for name, ok in zip(changed, done, strict=True) if not ok}
            after = before | now | waiting
            if after != before:
                write_atomically(_IN_FORCE, json.dumps(after))

    async def _sign_out(self, name: str) -> bool:
        """Returns False if their server is starting or stopping, for the next look to try again."""
        if (user := self.parent.users.get(name)) is None:
            return True
        if user.spawner.pending:
            return False
        self.log.info("Signing %s out: their login or password has changed", name)
        user.cookie_id = new_token()
        for token in [*user.api_tokens, *user.oauth_codes]:
            user.db.delete(token)
        user.db.commit()
        if user.spawner.active:  # An open notebook's connection would outlast its token.
            await self.parent.proxy.delete_user(user)
            await user.stop()
        return True


def _digest(password: str) -> str:
    return hashlib.sha256(password.encode()).hexdigest()


def _in_force() -> dict[str, str]:
    return json.loads(_IN_FORCE.read_bytes()) if _IN_FORCE.exists() else {}


class HomeSpawner(LocalProcessSpawner):
    """Each person gets a private home and a user id of their own, with no system account."""

    @property
    def home(self) -> Path:
        name: str = self.user.name
        return LEARNERS.with_name(name) if name == INSTRUCTOR else LEARNERS / name

    def user_env(self, env: dict[str, Any]) -> dict[str, Any]:
        own = {"USER": self.user.name, "HOME": str(self.home), "SHELL": "/bin/bash"}
        language = logins.read_list()[0].get(self.user.name, current_language())
        return env | own | {LANGUAGE_VARIABLE: language}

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
