"""One simulated account: its cache, its clock, its script and its log."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from pydantic_core import to_json

from grader.language import CourseError, say
from grader.practice import memo
from grader.practice.draft import Draft, Improviser
from grader.practice.errors import Rejection, lacking, thread_refusal
from grader.practice.exchange import Exchange, ExchangeLog, Json
from grader.practice.protocol.cache import PromptCache
from grader.practice.protocol.prompt import Prompt, lay_out
from grader.practice.protocol.reply import Reply, as_message, write_reply
from grader.practice.protocol.request import Request
from grader.practice.protocol.rules import check_rules
from grader.practice.protocol.shape import check_shape, read_body
from grader.practice.protocol.signatures import make_id
from grader.practice.protocol.streaming import as_event_stream
from grader.practice.runaway import LoopWatch
from grader.practice.scripts import Fail, Script, Step

if TYPE_CHECKING:
    from anthropic import Anthropic

MESSAGES = "/v1/messages"
COUNT_TOKENS = "/v1/messages/count_tokens"
_FAILURES = {
    429: "This request would exceed your account's rate limit. Please try again later.",
    529: "Overloaded",
}


class Response(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class PracticeAPI:
    """Past `request_limit` message requests, it calls `on_limit` and raises `RunawayLoop`.

    Time stands still except for `advance_clock`, unless `clock` gives it in seconds. `on_exchange`
    sees each exchange as it is logged. The models in `no_forcing` refuse `any` and `tool`.
    The model served at the URL `local_model` writes the replies that would be improvised.
    """

    def __init__(
        self,
        request_limit: int | None = None,
        on_limit: Callable[[], None] | None = None,
        *,
        clock: Callable[[], float] = lambda: 0.0,
        on_exchange: Callable[[Exchange], None] | None = None,
        no_forcing: Collection[str] = (),
        local_model: str | None = None,
    ) -> None:
        self.request_limit = request_limit
        self._on_limit = on_limit
        self._clock = clock
        self._no_forcing = no_forcing
        self._advanced = 0.0
        self._lock = threading.RLock()
        self._cache = PromptCache()
        self._script = Script()
        self._log = ExchangeLog(bounded=request_limit is None, on_add=on_exchange)
        self._watch = LoopWatch()
        self._requests = 0
        self._message_requests = 0
        self._improviser = None if local_model is None else self._asking(local_model)

    @property
    def exchanges(self) -> list[Exchange]:
        """The message requests, oldest first: all under a `request_limit`, else the latest."""
        return self._log.exchanges

    def client(self) -> Anthropic:
        """A client that reaches this account, even inside `only_practice`."""
        from anthropic import Anthropic

        from grader.practice.clients import client_options

        return Anthropic(**client_options(self, pinned=True, is_async=False))

    def advance_clock(self, seconds: float) -> None:
        if not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
            raise CourseError("practice.bad-seconds", seconds=repr(seconds))
        with self._lock:
            self._advanced += seconds

    def script(self, *steps: Step, then: Step = None) -> None:
        """Replaces the script. Each valid request takes one step; after them, `then` applies."""
        with self._lock:
            self._script = Script(steps, then)

    def handle(
        self,
        method: str,
        path: str,
        body: bytes,
        headers: Mapping[str, str] | None = None,
        *,
        stop_loops: bool = False,
    ) -> Response:
        """Answers one HTTP request. With `stop_loops`, an endless loop raises `LoopStopped`."""
        headers = headers or {}
        endpoint = path.partition("?")[0]
        memo.count_request(len(body))
        with self._lock:
            self._requests += 1
            request_id = make_id("req", b"%d" % self._requests)
            try:
                if method.upper() != "POST" or endpoint not in (MESSAGES, COUNT_TOKENS):
                    raise lacking(endpoint[:200], f"{method} {endpoint}"[:200], 404)
                if endpoint == MESSAGES:
                    watched = stop_loops and self.request_limit is None
                    return self._create(body, headers, request_id, watched)
                _, prompt = _validated(read_body(body), headers, self._no_forcing, counting=True)
                return _respond(200, request_id, to_json({"input_tokens": prompt.tokens}))
            except Rejection as rejection:
                error = to_json(rejection.body(request_id))
                return _respond(rejection.status, request_id, error, rejection.headers())

    def _create(
        self, raw: bytes, headers: Mapping[str, str], request_id: str, watched: bool
    ) -> Response:
        try:
            body = read_body(raw)
        except Rejection as rejection:
            self._count_request()
            self._log.add(rejection.exchange({}, request_id), 0)
            raise
        if body.get("thread") is not None:
            raise thread_refusal(lacking("thread", "thread"))

        self._count_request()
        try:
            request, prompt = _validated(body, headers, self._no_forcing, counting=False)
            if watched:
                self._watch.accepted(request)
            reply = self._reply(request, prompt)
        except Rejection as rejection:
            exchange = rejection.exchange(body, request_id)
            self._log.add(exchange, len(raw))
            if watched:
                self._watch.refused(exchange)
            raise

        usage = self._cache.use(request, prompt, self._clock() + self._advanced)
        seed = prompt.digest + request_id.encode()
        message = as_message(reply, request, prompt, usage, seed)
        streamed = body.get("stream", False)
        payload = as_event_stream(message, reply.parts) if streamed else to_json(message)
        self._log.add(Exchange(body, 200, message, reply.improvised), len(raw) + len(payload))
        kind = {"content-type": "text/event-stream; charset=utf-8"} if streamed else {}
        return _respond(200, request_id, payload, kind)

    def _asking(self, url: str) -> Improviser:
        from grader.practice.standin.local import LocalModel

        model = LocalModel(url)

        def ask(request: Json, obey: bool) -> Draft:
            self._lock.release()  # A model takes seconds, and other requests need not wait.
            try:
                return model(request, obey)
            finally:
                self._lock.acquire()

        return ask

    def _count_request(self) -> None:
        self._message_requests += 1
        if self.request_limit is not None and self._message_requests > self.request_limit:
            from grader.practice.clients import RunawayLoop

            if self._on_limit:
                self._on_limit()
            raise RunawayLoop(say("practice.loop.limit", count=self.request_limit))

    def _reply(self, request: Request, prompt: Prompt) -> Reply:
        try:
            action = self._script.next_action(request.body)
            if not isinstance(action, Fail):
                return write_reply(request, prompt, action, self._improviser)
        except Rejection:
            raise
        except Exception as error:  # The SDK would report it as a connection failure.
            raise Rejection("broke", say("practice.broke", error=repr(error)[:300]), 500) from error
        raise Rejection("unavailable", _FAILURES[action.status], action.status)


def _validated(
    body: Json, headers: Mapping[str, str], no_forcing: Collection[str] = (), *, counting: bool
) -> tuple[Request, Prompt]:
    check_shape(body, counting=counting)
    request = Request(body, headers)
    if request.model.id in no_forcing:
        request.model = replace(request.model, forcing=False)
    check_rules(request)
    prompt = lay_out(request)
    window = request.model.context_window
    if prompt.tokens > window and not counting:
        raise Rejection(
            "prompt-too-long", f"prompt is too long: {prompt.tokens} tokens > {window} maximum"
        )
    return request, prompt


def _respond(
    status: int, request_id: str, body: bytes, headers: dict[str, str] | None = None
) -> Response:
    usual = {"content-type": "application/json", "request-id": request_id}
    return Response(status, usual | (headers or {}), body)
