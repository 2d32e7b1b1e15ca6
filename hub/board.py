"""Serves the folder that `tool-choice grade --watch` writes, to whom the hub allows."""

import asyncio
import os
import secrets
import sys
from urllib.parse import urlsplit

from jupyterhub.services.auth import HubOAuthCallbackHandler, HubOAuthenticated
from tornado import web

from grader.classroom.outputs.folder import NAMED_REPORT


class Files(HubOAuthenticated, web.StaticFileHandler):
    @web.authenticated
    async def get(self, path: str, include_body: bool = True) -> None:
        await super().get(path, include_body)

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Content-Security-Policy", "frame-ancestors 'none'")

    def should_return_304(self) -> bool:
        return False  # Tornado takes a static file never to change.


async def serve(folder: str) -> None:
    prefix = os.environ["JUPYTERHUB_SERVICE_PREFIX"]
    address = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"])
    assert address.port
    routes = [
        web.url(f"{prefix}oauth_callback", HubOAuthCallbackHandler),
        web.url(f"{prefix}(.*)", Files, {"path": folder, "default_filename": NAMED_REPORT}),
    ]
    application = web.Application([*routes], cookie_secret=secrets.token_bytes(32))
    application.listen(address.port, address.hostname)
    await asyncio.Event().wait()


asyncio.run(serve(sys.argv[1]))
