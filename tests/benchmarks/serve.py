"""A call through the practice API's server against one to a server that does nothing."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx2

from grader.practice import PracticeAPI
from grader.practice.api import MESSAGES
from grader.practice.server import serving
from tests.benchmarks.timing import Row, side_by_side
from tests.practice.bodies import body

BASELINE = "fixed reply, same server"
CLIENTS, CALLS = 16, 400


class FixedReply(PracticeAPI):
    reply = None

    def handle(self, *request):
        self.reply = self.reply or super().handle(*request)
        return self.reply


def measure() -> Iterator[Row]:
    with (
        serving() as ours,
        serving(FixedReply()) as theirs,
        httpx2.Client(trust_env=False) as http,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):

        def call(url):
            http.post(url + MESSAGES, json=body()).raise_for_status()

        def many_calls(url):
            list(pool.map(call, [url] * CALLS))

        for what, action, rounds in (
            ("One call over HTTP", call, 200),
            (f"{CALLS} calls from {CLIENTS} threads", many_calls, 3),
        ):
            yield side_by_side(
                what, partial(action, ours), BASELINE, partial(action, theirs), rounds
            )
