"""What a lesson calls to get a client."""

from anthropic import Anthropic, AsyncAnthropic

from grader.language import CourseError
from grader.practice.api import PracticeAPI
from grader.practice.clients import client_options
from grader.practice.isolation import is_only_practice

live_by_default = False
"""Set in the kernels of `start --live`. It is no environment variable, so nothing inherits it."""


def connect(*, live: bool | None = None, cap: float | None = None) -> Anthropic:
    """The SDK's own client on a fresh practice account: no key, no network, no cost.

    With `live=True`, or by default under `tool-choice start --live`, it reaches the real API
    instead, and `cap` changes how many dollars this kernel may spend in all. With `live=False`,
    and during a check, it is always the practice API.
    """
    if not _goes_live(live):
        return Anthropic(**client_options(PracticeAPI(), pinned=False, is_async=False))
    from grader.practice.live.clients import live_options

    return Anthropic(**live_options(cap, is_async=False))


def connect_async(*, live: bool | None = None, cap: float | None = None) -> AsyncAnthropic:
    """The same as `connect`, for `await`."""
    if not _goes_live(live):
        return AsyncAnthropic(**client_options(PracticeAPI(), pinned=False, is_async=True))
    from grader.practice.live.clients import live_options

    return AsyncAnthropic(**live_options(cap, is_async=True))


def _goes_live(live: object) -> bool:
    if live is None:
        live = live_by_default
    if not isinstance(live, bool):  # The string "false" must not run up a bill.
        raise CourseError("live.not-a-flag", kind=type(live).__name__)
    return live and not is_only_practice()
