"""Checks a widget exercise, and builds the judges of the common kinds."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

from grader.checking.exercise import Field, WidgetExercise
from grader.checking.quoting import brief
from grader.checking.trial import Mistake, Trial
from grader.checking.verdict import Status, Verdict
from grader.language import Message
from grader.practice import Exchange

Judge = Callable[[Trial], Message | None]


def check_widget(exercise: WidgetExercise, answer: Any) -> Verdict:
    if answer is None:
        return Verdict(Status.NOT_STARTED, Message("verdict.not-answered"))
    if isinstance(answer, dict) and None in answer.values():
        return Verdict(Status.NOT_STARTED, Message("verdict.half-answered"))
    try:
        trial = Trial(exercise, "answer", read_answer(exercise, answer))
    except Mistake as unreadable:
        return Verdict(Status.FAILED, unreadable.message)
    try:
        message = exercise.judge(trial) or exercise.message("passed")
    except Mistake as mistake:
        return Verdict(Status.FAILED, mistake.message, exchanges=tuple(trial.exchanges))
    return Verdict(Status.PASSED, message, exercise.points, exchanges=tuple(trial.exchanges))


def read_answer(exercise: WidgetExercise, answer: Any) -> Any:
    """The answer in its one standard spelling. Raises `Mistake` if it doesn't fit the controls."""
    given = exercise.by_field(answer)
    names = [field.name for field in exercise.fields]
    if not isinstance(given, dict) or set(given) != set(names):
        raise Mistake("verdict.answer-fields", names=", ".join(names))
    values = {}
    for field in exercise.fields:
        value = given[field.name]
        if field.kind == "one":
            value = _spelling(value)
        elif isinstance(value, list | tuple) or (field.kind == "many" and isinstance(value, set)):
            value = [_spelling(item) for item in value]
        elif field.kind == "many":
            value = [_spelling(value)]
        if not field.accepts(value):
            options = ", ".join(f'"{option}"' for option in field.options)
            raise Mistake(
                f"verdict.answer-{field.kind}", got=brief(given[field.name]), options=options
            )
        values[field.name] = (
            sorted(value, key=field.options.index) if field.kind == "many" else value
        )
    return exercise.from_fields(values)


def chosen_in(exercise: WidgetExercise, answer: Any) -> dict[str, Any]:
    """By field, as much of an answer as fits the controls."""
    with suppress(Mistake):
        answer = read_answer(exercise, answer)
    given = exercise.by_field(answer)
    given = given if isinstance(given, dict) else {}
    return {f.name: given[f.name] for f in exercise.fields if f.accepts(given.get(f.name))}


def exhibit_of(exercise: WidgetExercise) -> list[Exchange]:
    trial = Trial(exercise, "exhibit", None)
    if exercise.exhibit:
        exercise.exhibit(trial)
    return trial.exchanges


def pick(right: str) -> Judge:
    """One option is right. Each other one is explained by the message `why.<option>`."""
    return lambda trial: trial.require(trial.answer == right, f"why.{trial.answer}")


def pick_all(right: Collection[str]) -> Judge:
    """Exactly these must be ticked. `why.<option>` explains one wrongly ticked or left out."""

    def judge(trial: Trial) -> None:
        for option in [*trial.answer, *right]:
            trial.require((option in right) == (option in trial.answer), f"why.{option}")

    return judge


def match(**right: str) -> Judge:
    """Each field has one right option. `why.<field>.<option>` explains each wrong one."""

    def judge(trial: Trial) -> None:
        for name, option in right.items():
            trial.require(trial.answer[name] == option, f"why.{name}.{trial.answer[name]}")

    return judge


def in_order(right: Sequence[str]) -> Judge:
    """One order is right. `why.<option>` says why that option comes before the ones after it."""

    def judge(trial: Trial) -> None:
        for earlier, later in combinations(right, 2):
            trial.require(trial.answer.index(earlier) < trial.answer.index(later), f"why.{earlier}")

    return judge


def prediction(id: str, options: tuple[str, ...], reveal: Callable[[Trial], str]) -> WidgetExercise:
    """A one-minute exercise that any option passes.

    `reveal` sends the requests and names the option that came true. `why.<option>` explains the
    option predicted, whether it came true or not.
    """

    def judge(trial: Trial) -> Message:
        exercise, happened = trial.exercise, trial.prepared(reveal)
        outcome = "right" if happened == trial.answer else "wrong"
        return Message(
            f"verdict.prediction-{outcome}",
            {
                "chosen": exercise.message(f"answer.options.{trial.answer}"),
                "happened": exercise.message(f"answer.options.{happened}"),
                "why": exercise.message(f"why.{trial.answer}"),
            },
        )

    fields = (Field("one", options),)
    return WidgetExercise(id=id, minutes=1, difficulty=1, points=1, fields=fields, judge=judge)


def _spelling(value: object) -> object:
    return str(value).strip().lower() if isinstance(value, str | int) else value
