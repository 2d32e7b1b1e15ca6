"""Lesson 15: three programs to mend, and a test to write for each."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

from grader.checking import faults, rules, wire
from grader.checking.exercise import Case, CodeExercise
from grader.checking.quoting import brief
from grader.checking.toolbox import Toolbox
from grader.checking.trial import AnswerRaised, Mistake, Outcome, Trial
from grader.exercises.shared.examples import fresh_id
from grader.exercises.shared.fault_versions import (
    FIND,
    LOOP_REQUESTS,
    RECORD,
    TASKS_REQUESTS,
    Program,
    filer,
    hotel_tools,
    loop,
    stock_tools,
    tasks_tool,
)
from grader.practice import Call, Draft, Exchange, Interrupt, Step, Truncate
from grader.practice.builders import ANY, NONE, forcing
from grader.practice.exchange import Json
from grader.practice.standin import course_text

_Ending = Literal["answer", "empty", "max_tokens", "refusal"]


class NotFound(Exception):
    """What the check's tools raise. A program must pass on any exception, not only the lesson's."""


def _keeps_tools(trial: Trial, exchanges: Sequence[Exchange], tools: Sequence[Json]) -> None:
    rules.declares(exchanges, tools)
    sent = {tool["name"]: tool.get("input_schema", {}) for tool in exchanges[0].request["tools"]}
    for tool in tools:
        name, fields = tool["name"], tool["input_schema"]["required"]
        is_kept = set(fields) <= set(sent[name].get("properties", ()))
        trial.require(is_kept, "other-fields", name=name, fields=", ".join(fields))


class _Chat:
    """One question to a loop: Claude makes each round of calls, and then comes the ending."""

    def __init__(self, trial: Trial, question: str, says: Callable[[str, Json], str]) -> None:
        self.trial, self.question, self.says = trial, question, says
        self.toolbox = Toolbox(says)

    def play(
        self, rounds: Sequence[Sequence[Call]], answer: str, ending: _Ending, first_tool: str = ""
    ) -> None:
        trial, tools = self.trial, hotel_tools() if first_tool else stock_tools()
        words = Draft([answer, trial.text("closing")], thinks=True)
        last: Step = words if ending == "answer" else Draft(thinks=True)
        if ending == "max_tokens" or ending == "refusal":
            last = Interrupt(Draft([trial.text("aside")], rounds[-1]), ending)
            rounds = rounds[:-1]

        def calling(calls: Sequence[Call]) -> Step:
            draft = Draft([trial.text("aside")], calls)
            return lambda request: words if wire.mode(request) == "none" else draft

        trial.api.script(*map(calling, rounds), then=last)
        outcome = trial.attempt(trial.client, self.question, self.toolbox)

        rules.got_its_reply(trial, outcome)
        exchanges = rules.accepted(trial)
        rules.carries(exchanges, self.question)
        _keeps_tools(trial, exchanges[: LOOP_REQUESTS - 1], tools)
        for number, exchange in enumerate(exchanges[:LOOP_REQUESTS], start=1):
            self._judge_results(exchanges[: number - 1], exchange)
            rules.relaxes(trial, number, exchange, first_tool, LOOP_REQUESTS)
            is_limited = wire.one_call_only(exchange.request) and not (first_tool and number == 1)
            trial.require(not is_limited, "one-call", number=number)
        rules.at_most(trial, LOOP_REQUESTS)
        self._judge_ending(outcome, exchanges)

    def _judge_results(self, earlier: Sequence[Exchange], exchange: Exchange) -> None:
        trial, results, number = self.trial, wire.results(exchange.request), len(earlier) + 1
        for each in earlier:
            rules.holds_results(number, results, each)
        for call in (call for each in earlier for call in wire.calls(each)):
            sent = results[call["id"]]
            got = wire.text(sent)
            about = {"name": call["name"], "input": brief(call["input"]), "got": brief(got)}
            try:
                wanted = self.says(call["name"], call["input"])
            except NotFound as error:
                is_told = sent.get("is_error") and rules.quotes(got, str(error))
                trial.require(is_told, "error-hidden", **about)
            else:
                trial.require(rules.quotes(got, wanted), "not-its-result", wanted=wanted, **about)
                trial.require(not sent.get("is_error"), "false-error", **about)

    def _judge_ending(self, outcome: Outcome, exchanges: Sequence[Exchange]) -> None:
        trial, last = self.trial, exchanges[-1]
        reason = wire.stop_reason(last)
        if reason == "tool_use":
            trial.require(not isinstance(outcome.error, NotFound), "error-escaped")
            if outcome.error and not isinstance(outcome.error, RuntimeError):
                outcome.unwrap()
            trial.require(len(exchanges) == LOOP_REQUESTS, "stopped", number=len(exchanges))
        ran = faults.ran_anyway(last, self.toolbox.has_run)
        trial.require(not ran, "ran-cut-call", reason=reason)
        rules.ends_loop(trial, outcome, LOOP_REQUESTS)


def _stock(trial: Trial, *rounds: str, ending: _Ending = "answer", again: bool = False) -> None:
    """A round names its calls. Each differs from `stock` in one thing."""
    sku, other, gone = (fresh_id(trial, "L") for _ in range(3))
    here, there = trial.text("here"), trial.text("there")
    calls = {
        "stock": Call("get_stock", {"sku": sku, "store": here}),
        "store": Call("get_stock", {"sku": sku, "store": there}),
        "product": Call("get_stock", {"sku": other, "store": here}),
        "price": Call("get_price", {"sku": sku, "store": here}),
        "gone": Call("get_stock", {"sku": gone, "store": here}),
    }
    made = [[calls[name] for name in names.split()] for names in rounds]
    figures: dict[str, int] = {}

    def says(name: str, input: Json) -> str:
        if input.get("sku") == gone:
            raise NotFound(trial.text("unknown", id=gone))
        key = f"{name} {input.get('sku')} {input.get('store')}"
        figure = figures.setdefault(key, next(fresh))
        return f"${figure}" if name == "get_price" else trial.text("units", count=figure)

    fresh = iter(trial.random.sample(range(100, 1000), 900))
    asked = {(call.input["sku"], call.input["store"]): None for each in made for call in each}
    question = trial.text("question", items=", ".join(f"{sku} ({store})" for sku, store in asked))
    for _ in range(1 + again):
        trial.start_afresh()
        figures.clear()
        known = [call for each in made for call in each if call is not calls["gone"]]
        found = dict.fromkeys(
            f"{c.input['sku']} ({c.input['store']}): {says(c.name, c.input)}" for c in known
        )
        answer = trial.text("answer", found="; ".join(found))
        _Chat(trial, question, says).play(made, answer, ending)


def _hotel(trial: Trial, *rounds: str, ending: _Ending = "answer") -> None:
    """A round names its calls. Every code is the guest's own, so a guard on codes may stay."""
    code, typo, room = (
        fresh_id(trial, "H"),
        fresh_id(trial, "H"),
        str(trial.random.randrange(100, 500)),
    )
    calls = {
        "booking": Call(FIND, {"code": code}),
        "typo": Call(FIND, {"code": typo}),
        "room": Call("describe_room", {"room": room}),
    }
    made = [[calls[name] for name in names.split()] for names in rounds]

    def says(name: str, input: Json) -> str:
        if name == FIND and input.get("code") != code:
            raise NotFound(trial.text("unknown", id=input.get("code")))
        return trial.text("booking" if name == FIND else "room", room=room)

    codes = list(dict.fromkeys(c.input["code"] for each in made for c in each if c.name == FIND))
    question = trial.text("question", codes=codes)
    answer = trial.text("answer", room=room) if code in codes else trial.text("ask", code=typo)
    _Chat(trial, question, says).play(made, answer, ending, FIND)


def _in_halves(whole: Draft, request: Json) -> Draft:
    listed = whole.calls[0].input["tasks"]
    halves = [Call(RECORD, {"tasks": half}) for half in (listed[:2], listed[2:])]
    return whole if wire.one_call_only(request) else Draft(calls=halves)


def _tasks(trial: Trial, count: int, ending: str = "tool_use", repeats: bool = False) -> None:
    owners = ["Ana", "Ben", "Carla", None]
    pages = trial.random.sample(range(10, 100), count)
    rows = [(trial.text("task", page=page), owners[n % 4]) for n, page in enumerate(pages)]
    rows += [(rows[0][0], "Dev")] if repeats else []
    listed = [{"title": title, "owner": owner} for title, owner in rows + rows[:repeats]]
    notes = " ".join(f"{task['title']} ({task['owner'] or '?'})." for task in listed)
    notes = f"{trial.text('notes')} {notes}".strip()
    step: Step = (draft := Draft(calls=[Call(RECORD, {"tasks": listed})], thinks=True))
    if ending == "halves":
        step = partial(_in_halves, draft)
    elif ending == "max_tokens":
        step = Interrupt(Draft(calls=[Call(RECORD, {"tasks": listed[:-2]})]), "max_tokens")
    elif ending == "refusal":
        step = Interrupt(draft, "refusal")
    elif ending == "window":
        notes, step = course_text("meeting-notes"), Truncate("model_context_window_exceeded")
    trial.api.script(then=step)
    saved: list[tuple[object, object]] = []
    outcome = trial.attempt(trial.client, notes, lambda title, owner: saved.append((title, owner)))

    rules.got_its_reply(trial, outcome)
    exchanges = rules.accepted(trial)
    rules.carries(exchanges, notes)
    _keeps_tools(trial, exchanges, [tasks_tool()])
    rules.at_most(trial, TASKS_REQUESTS)
    reason = wire.stop_reason(exchanges[-1])
    trial.require(reason != "end_turn", "no-call")
    if faults.ends_badly(exchanges[-1]):
        trial.require(not saved, "saved-part", reason=reason, count=len(saved))
        rules.refuses_incomplete(outcome, exchanges[-1])
        limit = exchanges[-1].request["max_tokens"]
        trial.require(ending not in ("tool_use", "halves"), "no-room", count=count, limit=limit)
        return
    trial.require(not isinstance(outcome.error, RuntimeError), "list-dropped", count=len(rows))
    value = outcome.unwrap()
    trial.require(saved == rows or len(wire.calls(exchanges[-1])) == 1, "one-half")
    trial.require(saved == rows, "other-tasks", wanted=brief(rows), got=brief(saved))
    rules.same_value(value, len(rows))


def _tested(trial: Trial, version: Program) -> BaseException | None:
    """Runs the learner's test on that version, and returns what it raised."""
    runs: list[None] = []

    def program(*arguments: Any, **named: Any) -> object:
        runs.append(None)
        if "message" in named:  # The front desk's name for its question.
            named["question"] = named.pop("message")
        return version(*arguments, **named)

    outcome = trial.attempt(program, trial.client)
    if not runs and not isinstance(outcome.error, AssertionError):
        outcome.unwrap()
    trial.require(runs, "never-ran")
    return outcome.error


def _passes(trial: Trial, version: Program, *, is_plain: bool) -> None:
    error = _tested(trial, version)
    for number, exchange in enumerate(trial.exchanges, start=1):
        trial.require(not exchange.improvised, "unscripted", number=number)
    if error is None:
        return
    # pytest's own failures are no `Exception`.
    is_verdict = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
    if is_plain and not (is_verdict or type(error) is RuntimeError):
        raise AnswerRaised(error)
    mistake = Mistake(trial.exercise.key("false-alarm" if is_plain else "tied"), error=brief(error))
    raise AnswerRaised(mistake.with_traceback(error.__traceback__))  # It points at their line.


def _catches(trial: Trial, version: Program, *, name: str) -> None:
    trial.require(_tested(trial, version), f"missed.{name}")


def _mending(
    name: str, defines: str, *parameters: str, **cases: Callable[[Trial], None]
) -> CodeExercise:
    return CodeExercise(
        id=f"fault-{name}",
        minutes=9,
        difficulty=2,
        points=3,
        defines=defines,
        parameters=("client", *parameters),
        cases=tuple(Case(*case) for case in cases.items()),
    )


def _testing(
    name: str, right: Mapping[str, Program], faulty: Mapping[str, Program]
) -> CodeExercise:
    cases = [
        Case(key, partial(_passes, version=version, is_plain=key == "plain"))
        for key, version in right.items()
    ]
    cases += [Case(key, partial(_catches, version=v, name=key)) for key, v in faulty.items()]
    return CodeExercise(
        id=f"fault-{name}-test",
        minutes=9,
        difficulty=3,
        points=3,
        defines=f"test_{name}",
        parameters=("program", "client"),
        cases=tuple(cases),
    )


_assistant, _desk = partial(loop, stock_tools), partial(loop, hotel_tools, first=forcing(FIND))

EXERCISES = (
    _mending(
        *("stock", "stock_answer", "question", "run_tool"),
        reported=lambda trial: _stock(trial, "stock store"),
        long=lambda trial: _stock(trial, "stock", "product gone", "price", "store"),
        tomorrow=lambda trial: _stock(trial, "stock", again=True),
        cut=lambda trial: _stock(trial, "stock", ending="max_tokens"),
        refused=lambda trial: _stock(trial, "stock", ending="refusal"),
        empty=lambda trial: _stock(trial, "stock", ending="empty"),
        endless=lambda trial: _stock(trial, *["stock"] * 6),
    ),
    _testing(
        "stock",
        right={
            "plain": _assistant(),
            "backwards": _assistant(backwards=True),
            "terse": _assistant(terse=True, same=lambda c: (c.name, repr(sorted(c.input.items())))),
        },
        faulty={
            "by-tool": _assistant(same=lambda call: call.name),
            "swapped": _assistant(swaps=True),
            "by-product": _assistant(same=lambda call: (call.name, str(call.input.get("sku")))),
            "by-input": _assistant(same=lambda call: repr(sorted(call.input.items()))),
        },
    ),
    _mending(
        *("tasks", "file_tasks", "notes", "save"),
        long=partial(_tasks, count=30),
        short=partial(_tasks, count=4, repeats=True),
        nothing=partial(_tasks, count=0),
        halves=partial(_tasks, count=4, ending="halves"),
        cut=partial(_tasks, count=5, ending="max_tokens"),
        refused=partial(_tasks, count=3, ending="refusal"),
        window=partial(_tasks, count=0, ending="window"),
    ),
    _testing(
        "tasks",
        right={
            "plain": filer(),
            "retries": filer(limits=(2048, 4096, 8192)),
            "asks": filer(forces=False),
        },
        faulty={
            "trusts-cut": filer(trusted=("tool_use", "max_tokens")),
            "saves-first": filer(saves_first=True),
            "quiet": filer(quiet=True),
            "trusts-refusal": filer(trusted=("tool_use", "refusal")),
            "no-room": filer(limits=(256,)),
        },
    ),
    _mending(
        *("hotel", "front_desk", "message", "run_tool"),
        reported=lambda trial: _hotel(trial, "typo"),
        second=lambda trial: _hotel(trial, "typo", "booking", "room"),
        cut=lambda trial: _hotel(trial, "booking", "room", ending="max_tokens"),
        refused=lambda trial: _hotel(trial, "booking", ending="refusal"),
        empty=lambda trial: _hotel(trial, "booking", ending="empty"),
        endless=lambda trial: _hotel(trial, "booking typo", *["room"] * 5),
    ),
    _testing(
        "hotel",
        right={"plain": _desk(), "terse": _desk(terse=True), "backwards": _desk(backwards=True)},
        faulty={
            "insists": _desk(until_success=forcing(FIND)),
            "any": _desk(until_success=ANY),
            "none": _desk(until_success=NONE),
            "unmarked": _desk(marks_errors=False),
            "unexplained": _desk(explains_errors=False),
            "unforced": loop(hotel_tools),
        },
    ),
)
