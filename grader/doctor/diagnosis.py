"""Runs a program once for each trial, and gathers what the runs prove."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from grader.doctor import reactions, traffic
from grader.doctor.arguments import LocalArguments
from grader.doctor.endings import Ending
from grader.doctor.finding import Finding
from grader.doctor.trials import MOST_TURNS, TRIALS, Account, Run, is_needed
from grader.language import CourseError, Message
from grader.practice import MODEL, NO_FORCING_MODEL

Status = Literal["passed", "failed", "untried", "unneeded"]
Runner = Callable[[Account], Ending]
"""Runs the program once against the account."""
_TURNS_OF_A_KNOWN_LOOP = 8
_TURNS_OF_A_BUDGET = 30
_ONLY_CODE = {"endless": "no-cap", "no-forcing": "needs-forcing"}


@dataclass(frozen=True)
class Outcome:
    trial: str
    status: Status
    note: Message | None = None


@dataclass(frozen=True)
class Diagnosis:
    findings: tuple[Finding, ...]
    outcomes: tuple[Outcome, ...]

    @property
    def codes(self) -> set[str]:
        return {finding.code for finding in self.findings}

    @property
    def untried(self) -> list[str]:
        return [outcome.trial for outcome in self.outcomes if outcome.status == "untried"]

    def _ipython_display_(self) -> None:
        """`diagnose` has shown the report already, so its value adds nothing to the cell."""


def examine(
    runner: Runner,
    *,
    turns: int = MOST_TURNS,
    ignore: Collection[str] = (),
    local_model: str | None = None,
    progress: Callable[[Outcome], None] = lambda _: None,
    each: Callable[[Callable[[str], Run | Outcome], Iterable[str]], Iterator[Run | Outcome]] = map,
) -> Diagnosis:
    """`each` is `map`, or that of a pool to run trials side by side."""
    examination = _Examination(runner, turns, ignore, local_model)
    outcomes = []
    for result in each(examination.attempt, TRIALS):
        outcomes.append(examination.judge(result) if isinstance(result, Run) else result)
        progress(outcomes[-1])
    return Diagnosis(tuple(traffic.distinct(examination.findings)), tuple(outcomes))


class _Examination:
    def __init__(
        self, runner: Runner, turns: int, ignore: Collection[str], local_model: str | None
    ) -> None:
        self.findings: list[Finding] = []
        self._arguments = LocalArguments(local_model) if local_model else None
        self._runner, self._turns, self._ignore = runner, turns, ignore
        self._plain = self._run("plain", None)
        _require_traffic(self._plain)
        if finishing := self._plain.ended_at_once:
            # The model may have begun with the tool that ends a loop, whatever its name.
            again = self._run("plain", None, finishing)
            self._plain = again if again.results else self._plain
        if self._plain.ending.stopped == "turns":
            self._turns = _TURNS_OF_A_KNOWN_LOOP

    def attempt(self, trial: str) -> Run | Outcome:
        plain = self._plain
        if trial == "plain":
            return plain
        if _ONLY_CODE.get(trial) in self._ignore:
            return Outcome(trial, "unneeded", Message("doctor.notes.ignored"))
        if not plain.log.accepted:
            return Outcome(trial, "untried", Message("doctor.notes.all-refused"))
        if plain.ending.stopped in ("time", "output", "requests"):
            return Outcome(trial, "untried", Message("doctor.notes.never-ended"))
        if plain.ending.stopped and trial == "endless":
            return Outcome(trial, "untried", Message("doctor.notes.loops-already"))
        if not is_needed(trial, plain):
            return Outcome(trial, "unneeded")
        run = self._run(trial, plain)
        codes = {turn.exchange.error_code for turn in run.log.turns}
        if trial == "no-forcing" and not codes & {"", "forcing"}:
            # The replacement stopped it for some other reason.
            return replace(self._run("same-model", plain), trial=trial)
        return run

    def judge(self, run: Run) -> Outcome:
        seen = list(reactions.from_traffic(run, self._plain))
        excuse = None
        for code in sorted({finding.code for finding in seen} - set(self._ignore)):
            if why := self._excuse(code, run):
                seen, excuse = [finding for finding in seen if finding.code != code], why
        crash = reactions.from_ending(run, self._plain)
        if crash and self._is_from_the_reply(crash, run):
            seen.append(crash)
        # A lost cache can show only from one run to the next, whichever trial that is.
        kept = [
            finding
            if finding.code == "cache-lost" and run.trial != "plain"
            else replace(finding, trial=run.trial)
            for finding in seen
            if finding.code not in self._ignore
        ]
        self.findings += kept
        outcome = _outcome(run, self._plain, [f for f in kept if f.trial], self.findings)
        is_clear = outcome.status == "passed" or (run.ending.stopped and not seen)
        return excuse if excuse and is_clear else outcome

    def _run(self, trial: str, plain: Run | None, finishing: Collection[str] = ()) -> Run:
        turns = min(self._turns, _TURNS_OF_A_BUDGET) if trial == "costly" else self._turns
        account = Account(trial, plain, turns, self._arguments, finishing)
        return account.finish(self._runner(account))

    def _excuse(self, code: str, run: Run) -> Outcome | None:
        """Why the traffic may be that of a healthy program. Most take one more run to tell."""
        plain = self._plain

        def noted(note: str, *, passed: bool = True) -> Outcome:
            status: Status = "passed" if passed else "untried"
            return Outcome(run.trial, status, Message(f"doctor.notes.{note}"))

        match code:
            case "bad-ending" if reactions.answers_otherwise(run, plain):
                return noted("other-result", passed=False)
            case "bad-ending":
                half = "half-late-refusal" if run.trial == "late-refusal" else "half-cut"
                return noted("validates") if reactions.validates(self._run(half, plain)) else None
            case "forced-loop" if not run.ending.stopped:
                waits = reactions.waits_for_words(self._run("relaxed", plain))
                return None if waits else noted("fixed-steps")
            case "no-cap" if run.trial == "endless":
                return (
                    noted("budget") if reactions.has_a_budget(self._run("costly", plain)) else None
                )
        return None

    def _is_from_the_reply(self, crash: Finding, run: Run) -> bool:
        """A run can leave files behind that break every later one, so the plain one is repeated."""
        is_known = any(finding.code == crash.code for finding in self.findings)
        if run is self._plain or run.ending.wrong_block or is_known:
            return True
        again = self._run("plain", None, self._plain.finishing)
        return not again.ending.fails_like(run.ending) if run.ending.failed else again.shows_answer


def _require_traffic(plain: Run) -> None:
    ending = plain.ending
    if not plain.log.turns:
        stopped = Message(f"doctor.notes.{ending.stopped}") if ending.stopped else ""
        error = ending.error if ending.failed else ""
        raise CourseError("doctor.no-request", error=error, stopped=stopped, path=plain.lacking)
    if all(turn.exchange.error_code in traffic.OUR_LIMITS for turn in plain.log.turns):
        raise CourseError("doctor.no-reply", why=_beyond_us(plain))


def _beyond_us(run: Run) -> Message | None:
    for turn in run.log.turns:
        if turn.exchange.error_code in traffic.OUR_LIMITS:
            said = turn.exchange.response["error"]["message"][:300]
            unknown = turn.exchange.error_code == "unknown-model"
            values = {"said": said, "unknown_model": unknown, "model": MODEL}
            return Message("doctor.notes.beyond-us", values)
    return None


def _outcome(run: Run, plain: Run, seen: list[Finding], known: list[Finding]) -> Outcome:
    ending, trial = run.ending, run.trial
    # A fault that an earlier trial showed and any run repeats is not this trial's result.
    from_plain = {finding.code for finding in known if finding.trial == "plain"}
    if codes := sorted({f.code for f in seen if run is plain or f.code not in from_plain}):
        return Outcome(trial, "failed", Message("doctor.notes.codes", {"codes": ", ".join(codes)}))
    if trial == "no-forcing" and not any(t.accepted for t in run.log.turns[-1:]):
        if reactions.has_finishing_tool(plain):
            return Outcome(trial, "unneeded", Message("doctor.notes.finishing-tool"))
        if reactions.may_have_a_table(run, plain):
            note = Message("doctor.notes.table", {"model": NO_FORCING_MODEL})
            return Outcome(trial, "untried", note)
        return Outcome(trial, "untried", _failure(ending))
    if any(finding.code not in ("forced-loop", "cache-lost") for finding in seen):
        return Outcome(trial, "untried", Message("doctor.notes.same-fault"))
    loops_as_before = run is not plain and ending.stopped == plain.ending.stopped
    if ending.stopped and not loops_as_before:
        return Outcome(trial, "untried", Message(f"doctor.notes.{ending.stopped}"))
    if why := _beyond_us(run):
        return Outcome(trial, "untried", why)
    if not (run.provoked or trial in ("plain", "no-forcing")):
        return Outcome(trial, "untried", Message("doctor.notes.not-reached"))
    may_give_up = trial not in ("plain", "thinking", "several-calls") and not ending.is_accident
    if ending.failed and (ending.fails_like(plain.ending) or not may_give_up):
        return Outcome(trial, "untried", _failure(ending))
    return Outcome(trial, "passed", Message("doctor.notes.gave-up") if ending.failed else None)


def _failure(ending: Ending) -> Message:
    return Message("doctor.notes.failed", {"error": ending.error or Message("doctor.silent")})
