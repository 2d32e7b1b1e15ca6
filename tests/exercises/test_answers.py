"""Right answers pass, wrong ones are told their own mistake, and no mutant slips through."""

import pytest

from grader.language import LANGUAGES, speaking
from grader.views import render
from tests.exercises.harness import CODE_TASKS, answers_to, verdict_on
from tests.exercises.mutants import mutants_of

each_task = pytest.mark.parametrize("task", CODE_TASKS, ids=lambda task: task.id)


def each_answer(kind):
    answers = [
        pytest.param(task, answer, id=f"{task.id}-{number}")
        for task in CODE_TASKS
        for number, answer in enumerate(answers_to(task, kind), start=1)
    ]
    return pytest.mark.parametrize(("task", "answer"), answers)


@each_task
def test_there_are_enough_answers(task):
    assert len(answers_to(task, "right")) >= 3
    assert len(answers_to(task, "wrong")) >= 5


@pytest.mark.parametrize("language", LANGUAGES)
@each_answer("right")
def test_a_right_answer_passes(task, answer, language):
    verdict = verdict_on(task, answer.code, language)
    assert verdict.passed, f"{answer.heading}: {render.text('explanation', verdict=verdict)}"


@pytest.mark.parametrize("language", LANGUAGES)
@each_answer("wrong")
def test_a_wrong_answer_is_told_its_mistake(task, answer, language):
    verdict = verdict_on(task, answer.code, language)
    with speaking(language):
        explanation = render.text("explanation", verdict=verdict)
        assert render.html("verdict", exercise=task.exercise, verdict=verdict)
    assert not verdict.passed, answer.heading
    assert verdict.message.key == answer.message_key, f"{answer.heading}: {explanation}"


@each_task
def test_only_equivalent_mutants_pass(task):
    verdicts = {name: verdict_on(task, code) for name, code in mutants_of(task.solution("en"))}
    survivors = {name for name, verdict in verdicts.items() if verdict.passed}
    assert survivors == {answer.heading for answer in answers_to(task, "equivalent")}
    assert "verdict.check-broke" not in {verdict.message.key for verdict in verdicts.values()}
