"""Talks to the local model's server. It sends no credentials, and never tries twice."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import httpx2

from grader.language import say
from grader.practice.errors import Rejection
from grader.practice.exchange import Json
from grader.practice.local_address import local_address
from grader.practice.standin.filling import is_valid
from grader.practice.standin.local.schemas import portable

SECONDS = 120
MAX_TOKENS = 1_000
MAX_BYTES = 1_000_000
MOST_WAITING = 6
"""Fewer than `serve` handles at once, so that a slow model never holds up its other clients."""
_KEY = re.compile(r"sk-ant-[\w-]+")

Complete = Callable[[list[Json], Json], Any]
"""From a chat and a schema to what the model wrote, which meets the schema."""


class ModelServer:
    def __init__(self, url: str) -> None:
        self._url, self._name = local_address(url)
        self._places = threading.Semaphore(MOST_WAITING)

    @contextmanager
    def reply(self) -> Iterator[tuple[str, Complete]]:
        """The model's name, and a way to ask it. All the questions share one time limit."""
        with self._turn() as client:
            deadline = time.monotonic() + SECONDS
            name = self._name or self._ask(client, deadline, "models")["data"][0]["id"]
            # llama.cpp names a model by the path of its file.
            shown = re.split(r"[/\\]", name)[-1].encode(errors="replace").decode()
            yield shown[:80] or "?", partial(self._complete, client, deadline, name)

    def _complete(
        self, client: httpx2.Client, deadline: float, name: str, chat: list[Json], schema: Json
    ) -> Any:
        form = {"type": "json_schema", "json_schema": {"name": "reply", "schema": portable(schema)}}
        body = {"model": name, "messages": chat, "temperature": 0, "max_tokens": MAX_TOKENS}
        answer = self._ask(client, deadline, "chat/completions", body | {"response_format": form})
        if answer["choices"][0].get("finish_reason") == "length":
            raise self.failure("endless", tokens=MAX_TOKENS)
        written = answer["choices"][0]["message"]["content"].strip()
        with suppress(RecursionError, ValueError):
            value = json.loads(written)
            json.dumps(value, ensure_ascii=False, allow_nan=False).encode()  # It has to be sent on.
            # Not every server applies the schema, and forcing has to hold all the same.
            if is_valid(value, schema):
                return value
        raise self.failure("off-schema", got=written[:200])

    def failure(self, kind: str, **values: object) -> Rejection:
        said = say(f"standin.local.{kind}", url=self._url, **values)
        return Rejection("local-model", said.encode(errors="replace").decode(), 500)

    @contextmanager
    def _turn(self) -> Iterator[httpx2.Client]:
        if not self._places.acquire(blocking=False):
            raise self.failure("busy", count=MOST_WAITING)
        try:
            # The environment could supply a proxy, or a password from .netrc.
            with httpx2.Client(trust_env=False, follow_redirects=False) as client:
                yield client
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            raise self.failure("down") from None
        except (httpx2.TimeoutException, TimeoutError):
            raise self.failure("slow", seconds=SECONDS) from None
        except (
            httpx2.HTTPError,
            AttributeError,
            LookupError,
            RecursionError,
            TypeError,
            ValueError,
        ):
            raise self.failure("nonsense") from None
        finally:
            self._places.release()

    def _ask(
        self, client: httpx2.Client, deadline: float, path: str, body: Json | None = None
    ) -> Any:
        with client.stream(
            "POST" if body else "GET",
            f"{self._url}/{path}",
            content=_KEY.sub("[key]", json.dumps(body)) if body else None,
            headers={"content-type": "application/json"},
            timeout=httpx2.Timeout(max(0.1, deadline - time.monotonic()), connect=5),
        ) as response:
            received = bytearray()
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(received) > MAX_BYTES:
                    raise self.failure("nonsense")
        if response.status_code != 200:
            said = " ".join(received[:300].decode(errors="replace").split())
            raise self.failure("refused", status=response.status_code, said=said)
        return json.loads(received)
