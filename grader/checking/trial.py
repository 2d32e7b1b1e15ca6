"""What a case works with: the answer, a practice API of its own, and ways to object."""

from __future__ import annotations

import inspect
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, cast

from grader.checking.base import Exercise
from grader.language import Message, current_language, say
from grader.practice import Exchange, PracticeAPI

if TYPE_CHECKING:
    from anthropic import Anthropic

REQUEST_LIMIT = 30
"""Requests in one case. No exercise needs as many, so a loop that gets there has run away."""
T = TypeVar("T")
_prepared: dict[tuple[str, str, str], tuple[Any, list[Exchange]]] = {}


class Mistake(Exception):
    """The answer does not meet the statement."""

    def __init__(self, key: str, /, **values: Any) -> None:
        self.message = Message(key, values)


class AnswerRaised(Exception):
    """Carries the learner's exception, to tell it from a fault in the check."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: BaseException | None = None
    arguments: Sequence[Any] = ()
    """The copies that the answer got, as it left them."""

    def unwrap(self) -> Any:
        """The returned value. If the answer raised instead, that becomes the verdict."""
        if self.error is not None:
            raise AnswerRaised(self.error)
        return self.value


class Trial:
    def __init__(
        self, exercise: Exercise, case: str, answer: Any, on_limit: Callable[[], None] | None = None
    ) -> None:
        self.exercise = exercise
        self.answer = answer
        self._case = case
        self._on_limit = on_limit
        self._has_failed: Callable[[list[Exchange]], bool] = lambda _: False
        self.start_afresh()
        # Values that no lesson shows, yet the same each time: one answer, one verdict.
        self.random = random.Random(f"{exercise.id}/{case}")

    def start_afresh(self) -> None:
        """A new account, for a case that calls the answer again. A verdict shows the last one."""
        self.api = PracticeAPI(REQUEST_LIMIT, self._on_limit, on_exchange=self._stop_if_failed)
        vars(self).pop("client", None)

    def stop_when(self, has_failed: Callable[[list[Exchange]], bool]) -> None:
        """Allows no more requests once those accepted so far have settled the verdict."""
        self._has_failed = has_failed

    def _stop_if_failed(self, _: Exchange) -> None:
        if self._has_failed(self.replied):
            self.api.request_limit = len(self.api.exchanges)

    def prepared(self, prepare: Callable[[Trial], T]) -> T:
        """A case's first requests, where they don't depend on the answer, are sent only once."""
        key = self.exercise.id, self._case, current_language()
        if key not in _prepared:
            _prepared[key] = prepare(self), self.exchanges
        value, self.api.exchanges[:] = _prepared[key]
        return cast(T, deepcopy(value))

    @cached_property
    def client(self) -> Anthropic:
        from grader.checking.client import client_for  # It loads the SDK.

        return client_for(self.api)

    @property
    def exchanges(self) -> list[Exchange]:
        """Every request so far, with its reply."""
        return list(self.api.exchanges)

    @property
    def replied(self) -> list[Exchange]:
        """Those that the API accepted."""
        return [exchange for exchange in self.api.exchanges if exchange.status == 200]

    def attempt(self, *arguments: Any) -> Outcome:
        """Call the answer on copies of the arguments, for a case that looks at what it raises."""
        return _outcome_of(self.answer, arguments)

    def attempt_async(self, *arguments: Any) -> Outcome:
        """The same for an `async def`. Its sleeps and timeouts run on a simulated clock."""
        from grader.checking.event_loop import EndlessWait, run_simulated  # It loads asyncio.

        async def awaited(*copies: Any) -> Any:
            pending = self.answer(*copies)
            if not inspect.isawaitable(pending):
                raise Mistake("verdict.not-async")
            return await pending

        outcome = _outcome_of(lambda *copies: run_simulated(awaited(*copies)), arguments)
        if isinstance(outcome.error, EndlessWait):
            raise Mistake("verdict.timed-out.waiting")
        return outcome

    def call(self, *arguments: Any) -> Any:
        return self.attempt(*arguments).unwrap()

    @contextmanager
    def as_the_answer(self) -> Iterator[None]:
        """For using a value that the answer made: what goes wrong is then the answer's doing."""
        try:
            yield
        except Exception as error:
            raise AnswerRaised(error) from error

    def text(self, name: str, /, **values: Any) -> str:
        """Example data in the learner's language, from this exercise's catalogue table."""
        return say(self.exercise.key(name), **values)

    def fail(self, name: str, /, **values: Any) -> NoReturn:
        raise Mistake(self.exercise.key(name), **values)

    def require(self, condition: object, name: str, /, **values: Any) -> None:
        if not condition:
            self.fail(name, **values)


def _outcome_of(function: Callable[..., Any], arguments: Sequence[Any]) -> Outcome:
    copies = [deepcopy(a) if isinstance(a, list | dict) else a for a in arguments]
    try:
        return Outcome(value=function(*copies), arguments=copies)
    except BaseException as error:
        return Outcome(error=error)
