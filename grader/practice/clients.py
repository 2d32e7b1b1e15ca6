"""The real SDK's clients, on a transport that hands each request to a practice account."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import httpx2
from anthropic import Anthropic, AnthropicError, AsyncAnthropic

if TYPE_CHECKING:
    from grader.practice.api import PracticeAPI

_CREDENTIALS = ("auth_token", "credentials", "config", "profile", "_token_cache")


class RunawayLoop(AnthropicError):
    """The account's `request_limit` is spent. The SDK lets its own errors through unwrapped."""


class Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, api: PracticeAPI, *, pinned: bool) -> None:
        self.api = api
        self.pinned = pinned
        """Whether it keeps to its own account inside `only_practice`."""

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        status, headers, body = self.api.handle(
            request.method, request.url.path, request.read(), stop_loops=True
        )
        return httpx2.Response(status, headers=headers, stream=httpx2.ByteStream(body))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        return self.handle_request(request)


def transport_of(http_client: object) -> Transport | None:
    transport = getattr(http_client, "_transport", None)
    return transport if isinstance(transport, Transport) else None


def client_options(api: PracticeAPI, *, pinned: bool, is_async: bool) -> dict[str, Any]:
    """Every option that the SDK would otherwise look for in the environment or on disk."""
    http_client = httpx2.AsyncClient if is_async else httpx2.Client
    return {
        "api_key": "practice",
        "webhook_key": "practice",
        "base_url": "http://practice.invalid",
        "open_telemetry": False,
        "http_client": http_client(transport=Transport(api, pinned=pinned), trust_env=False),
    }


def sync_client(api: PracticeAPI, *, pinned: bool) -> Anthropic:
    return Anthropic(**client_options(api, pinned=pinned, is_async=False))


def async_client(api: PracticeAPI, *, pinned: bool) -> AsyncAnthropic:
    return AsyncAnthropic(**client_options(api, pinned=pinned, is_async=True))


def divert_new_clients(account_for: Callable[[object], PracticeAPI | None]) -> None:
    """From now on, a new client goes to the account, if any, chosen for its `http_client`.

    In the constructor, since a key or an address can also be an argument or a file.
    """

    def divert(client_class: Any) -> None:
        construct = client_class.__init__

        @wraps(construct)
        def construct_for_practice(self: object, **options: Any) -> None:
            http_client = options.get("http_client")
            if not transport_of(http_client) and (api := account_for(http_client)):
                options = {name: options[name] for name in options if name not in _CREDENTIALS}
                is_async = client_class is AsyncAnthropic
                options |= client_options(api, pinned=False, is_async=is_async)
            construct(self, **options)

        client_class.__init__ = construct_for_practice

    divert(Anthropic)
    divert(AsyncAnthropic)
