"""The kernel of `tool-choice start`: IPython's own, where only `connect` can go live."""

import os
import sys
import time
from functools import cache, partial
from urllib.request import getproxies_environment

from grader.language import say
from grader.practice import connection
from grader.practice.api import PracticeAPI
from grader.practice.clients import divert_new_clients
from grader.practice.live.account import ADDRESS_VARIABLE, KEY_VARIABLE, PRACTICE_KEY, set_aside
from grader.practice.live.clients import is_live
from grader.practice.server import LOOPBACK, serving


def main(arguments: list[str]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    connection.live_by_default = "--live" in arguments
    api = PracticeAPI(clock=time.monotonic)
    divert_new_clients(partial(_unless_live, api))
    with serving(api) as url:
        _divert_other_programs(url)
        IPKernelApp.launch_instance([word for word in arguments if word != "--live"])


def _unless_live(api: PracticeAPI, http_client: object) -> PracticeAPI | None:
    if is_live(http_client):
        return None
    _say_so_once()
    return api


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
