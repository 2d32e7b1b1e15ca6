"""Every solution passes, no starter does, and every choice in a widget has its own words."""

import ast
from itertools import combinations, permutations, product

import pytest

from grader.checking.verdict import Status
from grader.language import LANGUAGES, speaking
from grader.views import render
from tests.exercises.harness import CODE_TASKS, WIDGET_TASKS, verdict_on

pytestmark = pytest.mark.parametrize("language", LANGUAGES)
each_code_task = pytest.mark.parametrize("task", CODE_TASKS, ids=lambda task: task.id)
each_widget_task = pytest.mark.parametrize("task", WIDGET_TASKS, ids=lambda task: task.id)


def assert_fully_worded(exercise):
    assert exercise.hints
    names = ["title", "debrief", *(f"cases.{c.name}" for c in getattr(exercise, "cases", ()))]
    for message in [*exercise.hints, *map(exercise.message, names)]:
        assert message.html()


@each_code_task
def test_the_solution_passes_on_replies_that_are_not_improvised(task, language, monkeypatch):
    from grader.practice.exchange import ExchangeLog

    exchanges, add = [], ExchangeLog.add
    monkeypatch.setattr(
        ExchangeLog, "add", lambda log, e, size: (exchanges.append(e), add(log, e, size))
    )
    verdict = verdict_on(task, task.solution(language), language)
    with speaking(language):
        assert verdict.passed, render.text("explanation", verdict=verdict)
        assert render.html("verdict", exercise=task.exercise, verdict=verdict)
        assert_fully_worded(task.exercise)
    assert verdict.points == task.exercise.points
    assert not [exchange.request for exchange in exchanges if exchange.improvised]


@each_code_task
def test_the_starter_is_not_started(task, language):
    verdict = verdict_on(task, task.starter(language), language)
    assert (verdict.status, verdict.points, verdict.notes) == (Status.NOT_STARTED, 0, ())


def every_value(field):
    if field.kind == "one":
        return field.options
    if field.kind == "order":
        return map(list, permutations(field.options))
    sizes = range(len(field.options) + 1)
    return [list(ticked) for size in sizes for ticked in combinations(field.options, size)]


@each_widget_task
def test_every_possible_widget_answer_gets_an_explanation(task, language):
    exercise = task.exercise
    names = [field.name for field in exercise.fields]
    with speaking(language):
        assert_fully_worded(exercise)
        assert task.check({}, ast.literal_eval(task.part.section("solution", language))).passed
        assert task.check({}).status is Status.NOT_STARTED
        verdicts = [
            task.check({}, exercise.from_fields(dict(zip(names, values, strict=True))))
            for values in product(*map(every_value, exercise.fields))
        ]
        explanations = [verdict.message.text() for verdict in verdicts]
    assert not [e.request for verdict in verdicts for e in verdict.exchanges if e.improvised]
    predicted = all(verdict.message.key.startswith("verdict.prediction") for verdict in verdicts)
    assert predicted == all(verdict.passed for verdict in verdicts)
    if [field.kind for field in exercise.fields] == ["one"]:
        assert len(set(explanations)) == len(explanations)
