"""Gets the SDK ready for checks: loaded, and free of the step counter, which halves its speed."""

import json
import sys
from functools import cache, wraps
from typing import Any

from grader.checking.limits import LimitedRun


@cache
def load_sdk() -> None:
    """Ahead of time, so that loading counts against no learner's clock."""
    import anthropic.resources

    post: Any = anthropic.Anthropic.post

    @wraps(post)
    def post_uncounted(client: Any, path: str, **request: Any) -> Any:
        tracer = sys.gettrace()
        if not isinstance(getattr(tracer, "__self__", None), LimitedRun):  # Such as a debugger's.
            return post(client, path, **request)
        sys.settrace(None)
        try:
            if client.middleware or _holds_code(request):
                sys.settrace(tracer)
            return post(client, path, **request)
        finally:
            sys.settrace(tracer)

    anthropic.Anthropic.post = post_uncounted  # type: ignore[method-assign,assignment]


def _holds_code(request: dict[str, Any]) -> bool:
    """Such as a generator or a validator, which the SDK will run and which may never end."""
    not_json: list[object] = []
    try:
        json.dumps(request.get("body"), default=not_json.append)
    except (TypeError, ValueError, RecursionError):
        return True
    foreign = any(not type(value).__module__.startswith("anthropic") for value in not_json)
    return foreign or "post_parser" in request.get("options", {})
