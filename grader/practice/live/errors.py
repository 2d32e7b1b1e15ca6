"""Why a live request did not go through, in plain words."""

from contextlib import suppress

from anthropic import AnthropicError
from pydantic_core import from_json, to_json

from grader.language import CourseError, say
from grader.practice.live.credentials import Credentials
from grader.practice.models import AS_OF

_NO_CREDIT = ("credit balance", "usage limit", "spend limit")


class LiveError(CourseError, AnthropicError):
    """The SDK lets its own kind of error through, without wrapping or retrying it."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the SDK."""
        return [f"{type(self).__name__}: {self}"]


def explained(status: int, body: bytes, credentials: Credentials) -> bytes:
    """An error body for the SDK to raise. Trouble with the account is raised here instead.

    Exhausted credit arrives as a 400, which a lesson would take for a mistake in the request.
    """
    body = credentials.without_key(body)
    if status == 401:
        credentials.forget_typed_key()
        raise LiveError("live.key-refused")
    message = ""
    with suppress(ValueError, LookupError, TypeError):  # A proxy may answer in HTML.
        message = str(from_json(body)["error"]["message"])
    if status == 402 or any(words in message for words in _NO_CREDIT):
        raise LiveError("live.no-credit", said=message)
    if status == 404 and message.startswith("model:"):
        plain = say("live.retired", said=message, date=str(AS_OF))
        return to_json(from_json(body) | {"error": {"type": "not_found_error", "message": plain}})
    return body
