"""Sends every SDK client in the process to one practice account, for the length of a check."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import TYPE_CHECKING, Any

from grader.language import CourseError

if TYPE_CHECKING:
    from grader.practice.api import PracticeAPI

_CREDENTIALS = ("auth_token", "credentials", "config", "profile", "_token_cache")

_lock = threading.Lock()
# The open blocks, newest last. Those of different threads may close in any order.
_open: dict[object, PracticeAPI] = {}


@contextmanager
def only_practice(api: PracticeAPI) -> Iterator[None]:
    """Inside the block, every client reaches `api`, except those from `PracticeAPI.client()`.

    A client that is created inside the block stays on the practice API afterwards.
    """
    block = object()
    with _lock:
        _intercept_the_sdk()
        _open[block] = api
    try:
        yield
    finally:
        with _lock:
            del _open[block]


def is_only_practice() -> bool:
    return bool(_open)


def practice_of(client: object) -> PracticeAPI:
    """The practice account that the client's requests reach right now."""
    from grader.practice.clients import transport_of

    http_client = getattr(client, "_client", None)
    if http_client is not None and (api := _diverted_to(http_client)):
        return api
    if transport := transport_of(http_client):
        return transport.api
    raise CourseError("practice.not-practice")


def _diverted_to(http_client: object) -> PracticeAPI | None:
    from grader.practice.clients import transport_of

    accounts = list(_open.values())
    transport = transport_of(http_client)
    return None if not accounts or (transport and transport.pinned) else accounts[-1]


@cache
def _intercept_the_sdk() -> None:
    """The wrappers stay for good, and do nothing while no block is open."""
    from anthropic import Anthropic, AsyncAnthropic
    from anthropic._base_client import AsyncAPIClient, SyncAPIClient

    _divert_new_clients(Anthropic, is_async=False)
    _divert_new_clients(AsyncAnthropic, is_async=True)
    _divert_requests(SyncAPIClient, is_async=False)
    _divert_requests(AsyncAPIClient, is_async=True)


def _divert_new_clients(client_class: Any, *, is_async: bool) -> None:
    """The constructor is where the SDK reads keys and profiles."""
    from grader.practice.clients import client_options, transport_of

    construct = client_class.__init__

    @wraps(construct)
    def construct_for_practice(self: object, **options: Any) -> None:
        http_client = options.get("http_client")
        if not transport_of(http_client) and (api := _diverted_to(http_client)):
            options = {name: options[name] for name in options if name not in _CREDENTIALS}
            options |= client_options(api, pinned=False, is_async=is_async)
        construct(self, **options)

    client_class.__init__ = construct_for_practice


def _divert_requests(base_class: Any, *, is_async: bool) -> None:
    """Every request passes here, before the client's own credentials or URL are used."""
    attempt = base_class._attempt_request

    @wraps(attempt)
    def attempt_on_practice(self: Any, *args: Any, **kwargs: Any) -> Any:
        if api := _diverted_to(self._client):
            self = api.async_client() if is_async else api.client()
        return attempt(self, *args, **kwargs)

    base_class._attempt_request = attempt_on_practice
