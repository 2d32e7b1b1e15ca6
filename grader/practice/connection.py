"""What a lesson calls to get a client."""

from anthropic import Anthropic, AsyncAnthropic

from grader.practice.api import PracticeAPI
from grader.practice.clients import async_client, sync_client


def connect(*, live: bool | None = None) -> Anthropic:
    """The SDK's own client on a fresh practice account: no key, no network, no cost.

    With `live=False` it is the practice API even under `tool-choice start --live`.
    """
    return sync_client(PracticeAPI(), pinned=False)


def connect_async(*, live: bool | None = None) -> AsyncAnthropic:
    """The same as `connect`, for `await`."""
    return async_client(PracticeAPI(), pinned=False)
