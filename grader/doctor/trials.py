"""What real traffic brings one day, as changes to the usual replies of a private account."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from time import monotonic, sleep  # A function's run makes `time.sleep` skip.

from grader.checking import faults, wire
from grader.doctor import caching, model, wording
from grader.doctor.arguments import LocalArguments
from grader.doctor.conversations import Log, Position, Turn
from grader.doctor.endings import Ending, Limit
from grader.language import say
from grader.practice import (
    NO_FORCING_MODEL,
    Call,
    Draft,
    Exchange,
    Interrupt,
    PracticeAPI,
    Refuse,
    Step,
)
from grader.practice.api import MESSAGES, Response
from grader.practice.builders import AUTO
from grader.practice.errors import Rejection
from grader.practice.exchange import Json

TRIALS = (
    "plain",
    "thinking",
    "several-calls",
    "cut",
    "refusal",
    "late-refusal",
    "empty",
    "endless",
    "no-forcing",
)
MOST_TURNS = 210
MOST_REQUESTS = 1_000
MOST_BYTES = 100_000_000
_FEW_REQUESTS = 5
WORDS = "48213"
"""The answer of the run `relaxed`, which no program would print by itself."""
_CLOCK = re.compile(r"\d:\d\d:\d\d")


@dataclass(frozen=True)
class Run:
    """One trial, once it is over."""

    trial: str
    log: Log
    ending: Ending
    provoked: list[Turn]
    """The turns whose reply was not the usual one."""
    lacking: str = ""
    """What the practice API said to a request for something other than a message."""
    finishing: Collection[str] = ()
    """The tools that an earlier run showed to end the work, which the model left for last."""
    source: str = ""
    """The program's own text, as far as it could be found."""

    @cached_property
    def results(self) -> dict[str, Json]:
        """The first result of each tool."""
        answers = [answer for turn in self.log.turns for answer in turn.position.answers]
        return {call["name"]: result for call, result in reversed(answers)}

    @property
    def provoked_answers(self) -> list[tuple[Json, Json]]:
        turns = [turn for turn in self.log.turns if turn.position.parent in self.provoked]
        return [answer for turn in turns for answer in turn.position.answers]

    @property
    def models(self) -> set[str]:
        return wire.models(turn.exchange for turn in self.log.turns)

    @property
    def shows_answer(self) -> bool:
        return say("doctor.model.answer") in (self.ending.output or "")

    @property
    def forced_models(self) -> set[str]:
        return wire.models(t.exchange for t in self.log.accepted if wire.forces(t.request))

    @property
    def ended_at_once(self) -> set[str]:
        """The tools that it never answered, if it answered none and offered others."""
        if self.results or not self.ending.clean:
            return set()
        chose = [t for t in self.log.accepted if len(model.callable_tools(t.request)) > 1]
        return {call["name"] for turn in chose for call in turn.calls}

    def shows(self, call: Call) -> bool:
        """Whether its output holds a value that can only have come from this call."""
        sent = str([turn.request for turn in self.log.turns if not turn.position.parent][:20])
        values = [v for v in call.input.values() if isinstance(v, str) and len(v) > 3]
        return any(value in (self.ending.output or "") and value not in sent for value in values)


class Account(PracticeAPI):
    """At a limit it sets `stopped`, calls `on_stop`, and refuses all further requests.

    Beside the trials there are runs that test a finding: `half-cut` and `half-late-refusal` leave
    an argument out, `relaxed` ignores forcing after results, `costly` is `endless` with a huge
    `usage`, and `same-model` is `no-forcing` with nothing replaced.
    """

    def __init__(
        self,
        trial: str,
        plain: Run | None,
        turns: int = MOST_TURNS,
        arguments: LocalArguments | None = None,
        finishing: Collection[str] = (),
    ) -> None:
        refusing = plain.forced_models if plain and trial in ("no-forcing", "same-model") else set()
        super().__init__(
            MOST_REQUESTS + 1, clock=monotonic, on_exchange=self._note, no_forcing=refusing
        )
        self.trial = trial
        self.refusing = refusing
        self.replaceable = sorted(refusing) if trial == "no-forcing" else []
        self.source = ""
        self._usual_models = plain.models if plain else set()
        self._may_wait = plain is None
        self._finishing = plain.finishing if plain else finishing
        self.stopped: Limit | None = None
        self.on_stop: Callable[[], None] = lambda: None
        self._changes = _Changes(trial, plain)
        self._turns = turns
        self._arguments = arguments
        # A loop that sends its results as words looks like a long chat, unless the chat was short.
        self._is_short = bool(plain and len(plain.log.turns) <= _FEW_REQUESTS)
        self._turns_log = Log()
        self._changed = False
        self._bytes = self._handled = 0
        self._lacking = ""
        self.script(then=self._step)

    def finish(self, ending: Ending) -> Run:
        if self.stopped:
            ending = replace(ending, failed=False, stopped=self.stopped)
        log, provoked = self._turns_log, self._changes.provoked
        return Run(self.trial, log, ending, provoked, self._lacking, self._finishing, self.source)

    def handle(
        self,
        method: str,
        path: str,
        body: bytes,
        headers: Mapping[str, str] | None = None,
        *,
        stop_loops: bool = False,
    ) -> Response:
        with self._lock:
            self._handled += 1
            self._bytes += len(body)
            if self._handled > MOST_REQUESTS or self._bytes > MOST_BYTES:
                self.stopped = self.stopped or "requests"
            if not self.stopped:
                body = _relaxed(body) if self.trial == "relaxed" else body
                response = super().handle(method, path, body, headers)
                if self.trial == "costly":
                    inflated = re.sub(rb'(put_tokens": ?[1-9]\d*)', rb"\g<1>00000", response.body)
                    response = response._replace(body=inflated)
                if response.status == 404 and path.partition("?")[0] != MESSAGES:
                    self._lacking = f"{method} {path}"[:200]
                return response
        self.on_stop()
        return Response(400, Rejection("stopped", "").headers(), b"{}")

    def _step(self, request: Json) -> Step:
        if self._may_wait and _CLOCK.search(str(caching.opening(request))):
            self._may_wait = False
            sleep(1)  # A clock in the prefix must tick, as it would during a real reply.
        position = self._turns_log.position_of(request)
        usual = model.usual_reply(request, position, self._finishing)
        if self._arguments:
            usual = self._arguments.rewrite(request, usual)
        changed = self._changes.reply(request, position, usual)
        if self._arguments and isinstance(changed, Draft):
            changed = self._arguments.rewrite(request, changed)
        self._changed = changed is not None
        return changed or usual

    def _note(self, exchange: Exchange) -> None:
        turn = self._turns_log.add(exchange)
        if self._changed and turn.accepted:
            self._changes.provoked.append(turn)
        self._changed = False
        if NO_FORCING_MODEL in wire.models([exchange]) - self._usual_models:
            self.refusing.clear()  # It took the replacement, so no model need pretend.
        by_depth = self.trial in ("endless", "costly") and self._is_short
        if (turn.position.depth if by_depth else turn.position.rounds) + 1 >= self._turns:
            self.stopped = "turns"


class _Changes:
    def __init__(self, trial: str, plain: Run | None) -> None:
        self.provoked: list[Turn] = []
        self._trial = trial
        self._plain = plain
        self._kinds: set[object] = set()

    def reply(self, request: Json, position: Position, usual: Draft) -> Step:
        """The reply of this trial, or None where it is the usual one."""
        if self._plain is None:
            return None
        call = next(iter(usual.calls), None)
        match self._trial:
            case "thinking" if not wire.forces(request):
                return Draft(usual.texts or [say("doctor.model.preamble")], usual.calls, True)
            case "several-calls" if call and self._can_double(request, call, self._plain):
                return Draft(calls=[call, call])
            case "cut" if call and self._is_first(request):
                return Interrupt(Draft(calls=[_cut(call, self._plain)]), "max_tokens")
            case "cut" if wire.output_schema(request) and self._is_first(request):
                return Interrupt(Draft([usual.texts[0][:-2]]), "max_tokens")
            case "half-cut" | "half-late-refusal" if call and self._is_first(request):
                half = Draft(calls=[_without_its_end(call)])
                return Interrupt(half, "max_tokens" if self._trial == "half-cut" else "refusal")
            case "late-refusal" if call and self._is_first(request):
                return Interrupt(usual, "refusal")
            case "refusal" if self._is_first(request):
                return Refuse()
            case "empty" if usual.texts == [say("doctor.model.answer")] and self._is_first(request):
                return Draft()
            case "relaxed" if position.rounds and not wire.forces(request):
                return Draft([WORDS])
            case "endless" | "costly":
                return self._another_call(request, position, self._plain)
        return None

    def _is_first(self, request: Json) -> bool:
        """One conversation of each kind is enough. A retry, and the rest of a batch, go well."""
        kind = request["model"], tuple(wire.tool_names(request))
        is_new = kind not in self._kinds
        self._kinds.add(kind)
        return is_new

    def _can_double(self, request: Json, call: Call, plain: Run) -> bool:
        """The call is repeated, since another tool might raise on its invented arguments."""
        is_extraction = wire.forced_name(request) and call.name not in plain.results
        return not (wire.one_call_only(request) or is_extraction)

    def _another_call(self, request: Json, position: Position, plain: Run) -> Step:
        tools = sorted(model.callable_tools(request), key=wording.finishes)
        if plain.results:  # These are known to run, and not to end the loop.
            tools = [tool for tool in tools if tool["name"] in plain.results]
        goes_on = position.parent in self.provoked or (position.depth and not position.parent)
        if not (tools and (self._is_first(request) or goes_on)):
            return None
        return Draft(calls=[model.call_to(tools[0])])


def _relaxed(body: bytes) -> bytes:
    with suppress(AttributeError, LookupError, TypeError, ValueError):  # It can have any shape.
        if faults.still_forces(request := json.loads(body)):
            return json.dumps(request | {"tool_choice": AUTO}).encode()
    return body


def _cut(call: Call, plain: Run) -> Call:
    """Whole, where running it would show in a result or in the output. Else its end is missing."""
    return call if call.name in plain.results or plain.shows(call) else _without_its_end(call)


def _without_its_end(call: Call) -> Call:
    return Call(call.name, dict(list(call.input.items())[:-1]))


def is_needed(trial: str, plain: Run) -> bool:
    """Whether the trial would change any reply of the plain run."""
    if trial == "no-forcing":
        already_refused = any(turn.exchange.error_code == "forcing" for turn in plain.log.turns)
        return bool(plain.forced_models) and not already_refused
    if trial == "endless" and not any(turn.position.depth for turn in plain.log.turns):
        return False
    changes = _Changes(trial, plain)
    return any(
        changes.reply(
            t.request, t.position, model.usual_reply(t.request, t.position, plain.finishing)
        )
        for t in plain.log.accepted
    )
