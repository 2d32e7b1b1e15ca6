"""Sends every SDK client in the process to one practice account, for the length of a check."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

from grader.language import CourseError
from grader.practice import sdk
from grader.practice.api import PracticeAPI
from grader.practice.clients import Transport, client_options, transport_of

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
        _divert_the_sdk()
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
    http_client = sdk.http_client_of(client)
    api = http_client and _diverted_to(http_client)
    api = api or getattr(transport_of(http_client), "api", None)
    if not isinstance(api, PracticeAPI):
        raise CourseError("practice.not-practice")
    return api


def _diverted_to(http_client: object) -> PracticeAPI | None:
    accounts = list(_open.values())
    pinned = getattr(transport_of(http_client), "pinned", False)
    return accounts[-1] if accounts and not pinned else None


def _options(http_client: object, is_async: bool, *, is_new: bool) -> sdk.Options | None:
    if is_new and isinstance(transport_of(http_client), Transport):
        return None  # It has an account of its own to go back to after the block.
    api = _diverted_to(http_client)
    return client_options(api, pinned=not is_new, is_async=is_async) if api else None


@cache
def _divert_the_sdk() -> None:
    sdk.load()
    sdk.divert_new_clients(partial(_options, is_new=True))
    sdk.divert_requests(partial(_options, is_new=False))
