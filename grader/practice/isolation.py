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
    from anthropic._base_client import AsyncAPIClient, SyncAPIClient

    from grader.practice.clients import divert_new_clients

    divert_new_clients(_diverted_to)
    _divert_requests(SyncAPIClient, is_async=False)
    _divert_requests(AsyncAPIClient, is_async=True)


def _divert_requests(base_class: Any, *, is_async: bool) -> None:
    """Every request passes here, before the client's own credentials or URL are used."""
    attempt = base_class._attempt_request

    @wraps(attempt)
    def attempt_on_practice(self: Any, *args: Any, **kwargs: Any) -> Any:
        if api := _diverted_to(self._client):
            self = api.async_client() if is_async else api.client()
        return attempt(self, *args, **kwargs)

    base_class._attempt_request = attempt_on_practice
