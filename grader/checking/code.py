"""Checks a code exercise: runs its cases on the answer found in a namespace."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from typing import Any

from grader import practice
from grader.checking import crashes, definition
from grader.checking.base import Exercise
from grader.checking.exercise import Case, CodeExercise
from grader.checking.limits import LimitedRun
from grader.checking.state import preserved
from grader.checking.trial import REQUEST_LIMIT, AnswerRaised, Mistake, Trial
from grader.checking.verdict import Status, Verdict
from grader.checking.worker import Worker
from grader.language import Message
from grader.practice import PracticeAPI


def check_code(
    exercise: CodeExercise,
    namespace: dict[str, Any],
    starters: Collection[str],
    lesson_names: Collection[str] = (),
) -> Verdict:
    """`lesson_names` are those that the lesson itself defines: none is a renamed answer."""
    named = {"name": exercise.defines}
    if exercise.defines not in namespace:
        if renamed := definition.look_alike(exercise, namespace, lesson_names):
            return Verdict(Status.FAILED, renamed)
        return Verdict(Status.NOT_STARTED, Message("verdict.not-defined", named))
    answer = namespace[exercise.defines]
    if problem := definition.wrong_shape(exercise, answer):
        return Verdict(Status.FAILED, problem)

    with preserved(namespace, answer), closing(Worker()) as worker:
        verdict = _run_cases(exercise, namespace, worker)
    if verdict.passed or not any(definition.is_starter(namespace, code) for code in starters):
        return verdict
    # The starter stays in the kernel when its cell is run again under another name.
    renamed = definition.look_alike(exercise, namespace, lesson_names)
    untouched = Verdict(Status.NOT_STARTED, Message("verdict.not-started", named))
    return untouched.noting(renamed) if renamed else untouched


def _run_cases(exercise: CodeExercise, namespace: dict[str, Any], worker: Worker) -> Verdict:
    answer = namespace[exercise.defines]
    partial_credit = any(case.points for case in exercise.cases)
    verdicts: list[Verdict] = []
    seconds = None  # The cases share one time limit, so that the whole check ends in seconds.
    for case in exercise.cases:
        run = LimitedRun(namespace, seconds=seconds)
        trial = Trial(exercise, case.name, answer, on_limit=run.charge_refused_request)
        verdicts.append(_run_case(case, trial, namespace, run, worker))
        seconds = run.seconds_left
        if run.stopped_by == "clock" or not (verdicts[-1].passed or partial_credit):
            break

    shown = next((verdict for verdict in verdicts if not verdict.passed), verdicts[0])
    if not partial_credit:
        return replace(shown, points=exercise.points if shown.passed else 0)
    passed = [case for case, seen in zip(exercise.cases, verdicts, strict=False) if seen.passed]
    points = sum(case.points for case in passed)
    return replace(
        shown,
        status=Status.FAILED if points and not shown.passed else shown.status,
        points=points,
        checklist=tuple((_title(exercise, case), case in passed) for case in exercise.cases),
    )


def _run_case(
    case: Case, trial: Trial, namespace: dict[str, Any], run: LimitedRun, worker: Worker
) -> Verdict:
    other_clients = PracticeAPI(request_limit=REQUEST_LIMIT, on_limit=run.charge_refused_request)
    with practice.only_practice(other_clients):  # Named late, because it loads the SDK.
        run.run(lambda: case.run(trial), worker)

    if other_clients.exchanges:
        verdict = Verdict(Status.FAILED, Message("verdict.own-client"))
    else:
        verdict = _read_ending(run, trial, namespace)
    return replace(
        verdict,
        case=_title(trial.exercise, case),
        exchanges=tuple(trial.exchanges),
        printed=run.printed.kept,
    )


def _read_ending(run: LimitedRun, trial: Trial, namespace: dict[str, Any]) -> Verdict:
    error = run.error
    if run.stopped_by:
        return crashes.ran_out(run.stopped_by, run.stopped_at)
    if error is None:
        return Verdict(Status.PASSED, trial.exercise.message("passed"))
    if isinstance(error, AnswerRaised):
        return crashes.explain(error.error, namespace, trial.exchanges)
    if isinstance(error, Mistake):
        verdict = Verdict(Status.FAILED, error.message)
        # Code that swallows a 400 would otherwise hide the cause from its author.
        swallowed = crashes.refusal_of_last(trial.exchanges)
        return verdict.noting(swallowed) if swallowed else verdict
    return Verdict(Status.CRASHED, Message("verdict.check-broke", {"error": repr(error)[:400]}))


def _title(exercise: Exercise, case: Case) -> Message:
    return exercise.message(f"cases.{case.name}")
