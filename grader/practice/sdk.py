"""Every patch of the SDK, and the one private name of it that the course reads.

Two public methods are wrapped, `__init__` and `request`. The wrappers stay for good, and change
nothing unless their callback picks a practice account.
"""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any

import anthropic

Options = dict[str, Any]
_CLIENTS: dict[Any, bool] = {anthropic.Anthropic: False, anthropic.AsyncAnthropic: True}
"""Each class, and whether it is asynchronous."""
_CREDENTIALS = ("auth_token", "credentials", "config", "profile", "_token_cache")


def load() -> None:
    """The SDK imports most of itself at the first request, which would count against an answer."""
    import_module("anthropic.resources")


def http_client_of(client: object) -> Any:
    return getattr(client, "_client", None)


def divert_new_clients(options_for: Callable[[object, bool], Options | None]) -> None:
    """A new client takes the options, if any, chosen for its `http_client` and asynchrony.

    It is done in the constructor, since a key or an address can also be an argument or a file.
    """

    def wrapped(construct: Any, is_async: bool) -> Any:
        @wraps(construct)
        def construct_diverted(self: object, **options: Any) -> None:
            if ours := options_for(options.get("http_client"), is_async):
                options = {n: options[n] for n in options if n not in _CREDENTIALS} | ours
            construct(self, **options)

        return construct_diverted

    for kind, is_async in _CLIENTS.items():
        kind.__init__ = wrapped(kind.__init__, is_async)


def divert_requests(options_for: Callable[[object, bool], Options | None]) -> None:
    """A request is handed to a client with those options, before any credentials are used."""

    def wrapped(request: Any, kind: Any, is_async: bool) -> Any:
        @wraps(request)
        def request_diverted(self: Any, *arguments: Any, **named: Any) -> Any:
            if ours := options_for(http_client_of(self), is_async):
                self = kind(**ours, max_retries=self.max_retries, middleware=self.middleware)
            return request(self, *arguments, **named)

        return request_diverted

    for kind, is_async in _CLIENTS.items():
        # The clients for Bedrock, Vertex and others inherit the method from the same class.
        base = next(base for base in kind.__mro__ if "request" in vars(base))
        base.request = wrapped(base.request, kind, is_async)
