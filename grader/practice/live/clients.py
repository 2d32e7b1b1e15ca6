"""The SDK's clients on a transport that alone holds the key, so no copy can go round the cap."""

import sys
from typing import Any

import httpx2
from anthropic import DefaultAsyncHttpxClient, DefaultHttpxClient

from grader.language import say
from grader.practice.errors import Rejection
from grader.practice.live.account import Account, find_account
from grader.practice.live.budget import BUDGET, keep_reporting
from grader.practice.live.passage import Passage


def live_options(cap: float | None, *, is_async: bool) -> dict[str, Any]:
    account = find_account()
    if cap is not None:
        BUDGET.set_cap(cap)
    keep_reporting()
    host = httpx2.URL(account.address).host
    print(say("live.connected", host=host), BUDGET.summary(), file=sys.stderr)
    http_client = (
        httpx2.AsyncClient(transport=AsyncLiveTransport(account), trust_env=False)
        if is_async
        else httpx2.Client(transport=LiveTransport(account), trust_env=False)
    )
    return {"api_key": "hidden", "base_url": account.address, "http_client": http_client}


def is_live(http_client: object) -> bool:
    return isinstance(getattr(http_client, "_transport", None), LiveTransport | AsyncLiveTransport)


class LiveTransport(httpx2.BaseTransport):
    def __init__(self, account: Account) -> None:
        self._account = account
        self._network = DefaultHttpxClient(follow_redirects=False)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        request.read()
        try:
            passage = Passage(request, self._account)
        except Rejection as rejection:
            return _refused(rejection)
        with passage.sending() as signed:
            reply = self._network.send(signed, stream=True)
        if passage.is_streamed(reply):
            return passage.streamed(reply)
        reply.read()
        return passage.whole(reply)

    def close(self) -> None:
        self._network.close()


class AsyncLiveTransport(httpx2.AsyncBaseTransport):
    def __init__(self, account: Account) -> None:
        self._account = account
        self._network = DefaultAsyncHttpxClient(follow_redirects=False)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        try:
            passage = Passage(request, self._account)
        except Rejection as rejection:
            return _refused(rejection)
        with passage.sending() as signed:
            reply = await self._network.send(signed, stream=True)
        if passage.is_streamed(reply):
            return passage.streamed(reply)
        await reply.aread()
        return passage.whole(reply)

    async def aclose(self) -> None:
        await self._network.aclose()


def _refused(rejection: Rejection) -> httpx2.Response:
    return httpx2.Response(rejection.status, json=rejection.body("not_sent"))
