"""The client that a check hands to an answer. Counting steps in the SDK would halve its speed."""

import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from anthropic import Anthropic

from grader.practice import PracticeAPI
from grader.practice.clients import client_options

T = TypeVar("T")


class CheckClient(Anthropic):
    def post(self, path: str, **request: Any) -> Any:
        send = partial(super().post, path, **request)
        is_counted = bool(self.middleware) or _uncounted(lambda: _holds_code(request))
        return send() if is_counted else _uncounted(send)


def client_for(api: PracticeAPI) -> Anthropic:
    return _uncounted(lambda: CheckClient(**client_options(api, pinned=True, is_async=False)))


def _uncounted(action: Callable[[], T]) -> T:
    tracer = sys.gettrace()
    sys.settrace(None)
    try:
        return action()
    finally:
        sys.settrace(tracer)


def _holds_code(request: dict[str, Any]) -> bool:
    """Such as a generator or a validator, which the SDK will run and which may never end."""
    not_json: list[object] = []
    try:
        json.dumps(request.get("body"), default=not_json.append)
    except (TypeError, ValueError, RecursionError):
        return True
    foreign = any(not type(value).__module__.startswith("anthropic") for value in not_json)
    return foreign or "post_parser" in request.get("options", {})
