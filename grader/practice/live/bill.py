"""One request's charge against the budget, from its worst case to what its reply reports."""

from contextlib import suppress

from pydantic_core import from_json

from grader.practice.exchange import Json
from grader.practice.live.budget import BUDGET
from grader.practice.live.pricing import worst_case
from grader.practice.models import cost

# What a reply that is not the API's could raise. Its request then stays at its worst case.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


class Bill:
    def __init__(self, body: Json, size: int) -> None:
        self._worst_case = worst_case(body, size)
        self._model: str = body["model"]
        self._usage: Json = {}
        self._unfinished_line = b""
        self._settled = False
        BUDGET.hold(self._worst_case)

    def cancel(self) -> None:
        """For a request that the API certainly did not run."""
        self._settle(0)

    def read_message(self, body: bytes) -> None:
        with suppress(*_UNREADABLE):
            self._settle(cost(self._model, from_json(body)["usage"]))

    def read_events(self, chunk: bytes) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and b'"usage"' in line:
                with suppress(*_UNREADABLE):
                    self._read_event(from_json(line.removeprefix(b"data:")))

    def _read_event(self, event: Json) -> None:
        usage = event.get("message", event)["usage"]
        self._usage |= {name: count for name, count in usage.items() if count is not None}
        if event["type"] == "message_delta" and event["delta"]["stop_reason"]:
            self._settle(cost(self._model, self._usage))

    def _settle(self, real_cost: float) -> None:
        if not self._settled:
            self._settled = True
            BUDGET.settle(self._worst_case, real_cost)
