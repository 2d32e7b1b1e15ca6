"""The client that a check hands to an answer. Counting steps in the SDK would halve its speed."""

import json
import sys
from typing import Any

from anthropic import Anthropic


class CheckClient(Anthropic):
    def post(self, path: str, **request: Any) -> Any:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            if self.middleware or _holds_code(request):
                sys.settrace(tracer)
            return super().post(path, **request)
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
