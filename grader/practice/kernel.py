"""The kernel of `tool-choice start`: IPython's own, where only `connect` can go live."""

import os
import sys
import time
from functools import cache, wraps
from typing import Any
from urllib.request import getproxies_environment

from anthropic import Anthropic, AsyncAnthropic

from grader.language import say
from grader.practice import connection
from grader.practice.api import PracticeAPI
from grader.practice.clients import client_options, transport_of
from grader.practice.live.account import ADDRESS_VARIABLE, KEY_VARIABLE, PRACTICE_KEY, set_aside
from grader.practice.live.clients import is_live
from grader.practice.server import LOOPBACK, serving

_OTHER_CREDENTIALS = dict.fromkeys(("auth_token", "credentials", "config", "profile"))


def main(arguments: list[str]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    connection.live_by_default = "--live" in arguments
    api = PracticeAPI(clock=time.monotonic)
    _divert_plain_clients(Anthropic, api, is_async=False)
    _divert_plain_clients(AsyncAnthropic, api, is_async=True)
    with serving(api) as url:
        _divert_other_programs(url)
        IPKernelApp.launch_instance([word for word in arguments if word != "--live"])


def _divert_plain_clients(client_class: Any, api: PracticeAPI, *, is_async: bool) -> None:
    """In the constructor, since a key or an address can also be an argument or a file."""
    construct = client_class.__init__

    @wraps(construct)
    def construct_for_practice(self: object, **options: Any) -> None:
        http_client = options.get("http_client")
        if not (transport_of(http_client) or is_live(http_client)):
            _say_so_once()
            options |= _OTHER_CREDENTIALS | client_options(api, pinned=False, is_async=is_async)
        construct(self, **options)

    client_class.__init__ = construct_for_practice


@cache
def _say_so_once() -> None:
    print(say("live.plain-client"), file=sys.stderr)


def _divert_other_programs(url: str) -> None:
    """For `!python agent.py` and the like. It also keeps the key out of `%env`."""
    set_aside(KEY_VARIABLE, PRACTICE_KEY)
    set_aside(ADDRESS_VARIABLE, url)
    os.environ.pop("ANTHROPIC_AUTH_TOKEN", None)
    if proxies := getproxies_environment():
        direct = proxies.get("no", "")
        if direct != "*":
            os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{LOOPBACK},{direct}".rstrip(",")


if __name__ == "__main__":
    main(sys.argv[1:])
