"""Serves the folder that `tool-choice grade --watch` writes, to whom the hub allows."""

import asyncio
import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import logins
from jupyterhub.services.auth import HubOAuth, HubOAuthCallbackHandler, HubOAuthenticated
from markupsafe import Markup
from tornado import web

from grader.classroom.outputs.folder import NAMED_REPORT
from grader.language import current_language, say

_LINKS = Markup('<a href="/hub/spawn" target="_blank">{}</a><a href="/hub/logout">{}</a></nav>')
_PROBLEM = Markup('<p class="box crashed">{}</p>')
_WAITING = Markup(
    '<!doctype html><html lang="{}"><meta http-equiv="refresh" content="2"><nav></nav><p>{}</p>'
)


class Private(HubOAuthenticated, web.RequestHandler):
    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Content-Security-Policy", "frame-ancestors 'none'")


class NamedReport(Private):
    """The report, with what only the hub knows: its own links, and faults in the list."""

    def initialize(self, path: str) -> None:
        self._file = Path(path) / NAMED_REPORT

    @web.authenticated
    def get(self) -> None:
        try:
            page = self._file.read_text(encoding="utf-8")
        except FileNotFoundError:
            page = _WAITING.format(current_language(), say("hub.waiting"))
        added = _LINKS.format(say("hub.own-copy"), say("hub.sign-out"))
        added += Markup().join(_PROBLEM.format(each.html()) for each in logins.read_list()[1])
        self.write(str(page).replace("</nav>", added, 1))

    def head(self) -> None:
        """A live page asks whether we are here before it reloads."""


class Files(Private, web.StaticFileHandler):
    @web.authenticated
    async def get(self, path: str, include_body: bool = True) -> None:
        await super().get(path, include_body)

    def should_return_304(self) -> bool:
        return False  # Tornado takes a static file never to change.


async def serve(folder: str) -> None:
    prefix = os.environ["JUPYTERHUB_SERVICE_PREFIX"]
    address = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"])
    assert address.port
    HubOAuth.instance().cache_max_age = 1  # How long a session outlasts its password.
    routes = [
        web.url(f"{prefix}oauth_callback", HubOAuthCallbackHandler),
        web.url(f"{prefix}(?:{NAMED_REPORT})?", NamedReport, {"path": folder}),
        web.url(f"{prefix}(.*)", Files, {"path": folder}),
    ]
    application = web.Application([*routes], cookie_secret=secrets.token_bytes(32))
    application.listen(address.port, address.hostname, xheaders=True)  # For `Secure` cookies.
    await asyncio.Event().wait()


with suppress(KeyboardInterrupt):  # How the hub stops a service.
    asyncio.run(serve(sys.argv[1]))
