"""The SDK's clients on a transport that alone holds the key, so no copy can go round the cap."""

import sys
from typing import Any

import httpx2
from anthropic import DefaultAsyncHttpxClient, DefaultHttpxClient

from grader.language import say
from grader.practice.clients import http_client_on
from grader.practice.errors import Rejection
from grader.practice.live.billed_request import BilledRequest
from grader.practice.live.budget import BUDGET, keep_reporting
from grader.practice.live.credentials import Credentials, find_credentials


def live_options(cap: float | None, *, is_async: bool) -> dict[str, Any]:
    credentials = find_credentials()
    if cap is not None:
        BUDGET.set_cap(cap)
    keep_reporting()
    host = httpx2.URL(credentials.address).host
    print(say("live.connected", host=host), BUDGET.summary(), file=sys.stderr)
    transport = (AsyncLiveTransport if is_async else LiveTransport)(credentials)
    http_client = http_client_on(transport, is_async=is_async)
    return {"api_key": "hidden", "base_url": credentials.address, "http_client": http_client}


class LiveTransport(httpx2.BaseTransport):
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._network = DefaultHttpxClient(follow_redirects=False)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        request.read()
        try:
            billed = BilledRequest(request, self._credentials)
        except Rejection as rejection:
            return _refused(rejection)
        with billed.sending() as signed:
            reply = self._network.send(signed, stream=True)
        if billed.is_streamed(reply):
            return billed.streamed(reply)
        reply.read()
        return billed.whole(reply)

    def close(self) -> None:
        self._network.close()


class AsyncLiveTransport(httpx2.AsyncBaseTransport):
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._network = DefaultAsyncHttpxClient(follow_redirects=False)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        try:
            billed = BilledRequest(request, self._credentials)
        except Rejection as rejection:
            return _refused(rejection)
        with billed.sending() as signed:
            reply = await self._network.send(signed, stream=True)
        if billed.is_streamed(reply):
            return billed.streamed(reply)
        await reply.aread()
        return billed.whole(reply)

    async def aclose(self) -> None:
        await self._network.aclose()


def _refused(rejection: Rejection) -> httpx2.Response:
    return httpx2.Response(rejection.status, json=rejection.body("not_sent"))
