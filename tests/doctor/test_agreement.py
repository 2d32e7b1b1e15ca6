"""The checks and the doctor judge by the same rules, so they agree on the course's answers."""

from functools import partial

import pytest

from grader.checking import code
from grader.doctor.function import examine_function
from grader.doctor.traffic import findings_in
from grader.practice import MODEL
from tests.doctor.agents import FIND
from tests.exercises.harness import CODE_TASKS, answers_to, verdict_on

CODE_OF = {
    "loop.loop-relax.still-forced": "forced-loop",
    "stream.stream-runner.still-forced": "forced-loop",
    "verdict.refused.unanswered": "unanswered-call",
    "capstone.capstone-desk.ran-truncated": "bad-ending",
    "rules.read-incomplete": "bad-ending",
    "cache.cache-cheaper.system-changes": "cache-lost",
    "cache.cache-cheaper.tools-change": "cache-lost",
    "portable.portable-fallback.no-fallback": "needs-forcing",
    "migrate.shared.forced": "needs-forcing",
    "verdict.refused.forcing": "needs-forcing",
    "verdict.crashed.block": "reply-shape",
    "verdict.refused.prefill": "bad-request",
    "verdict.refused.unknown-tool": "bad-request",
}
GIVEN = {
    **dict.fromkeys(("question", "message", "document"), "Where is order 82?"),
    "model": MODEL,
    "tool": FIND,
    "tools": [FIND],
    "first_tool": FIND["name"],
    "run_tool": lambda name, input: "shipped",
    "on_fragment": len,
    "max_requests": 5,
}
# These cases hand the answer a tool or a model that the API refuses.
SET_UP_TO_FAIL = {"other-error", "choice-error", "schema-error", "bad-request"}


def is_within_reach(task, answer):
    """A crash shows only in a trial, which needs plain arguments and has no rarer endings."""
    if answer.message_key not in ("verdict.crashed.block", "rules.read-incomplete"):
        return answer.message_key in CODE_OF
    first, *others = task.exercise.parameters
    return first == "client" and GIVEN.keys() >= set(others) and task.id != "strict-output"


@pytest.fixture
def trials(monkeypatch):
    """The trial of each case that is run, by the case's name."""
    made, make = {}, code.Trial

    def noted(exercise, case, *more, **named):
        made[case] = make(exercise, case, *more, **named)
        return made[case]

    monkeypatch.setattr(code, "Trial", noted)
    return made


@pytest.mark.parametrize("task", CODE_TASKS, ids=lambda task: task.id)
def test_the_traffic_of_a_solution_has_no_finding(task, trials):
    assert verdict_on(task, task.solution("en")).passed
    for case, trial in trials.items():
        is_faulty = case in SET_UP_TO_FAIL
        assert {f.code for f in findings_in(trial.exchanges)} == (
            {"bad-request"} if is_faulty else set()
        ), case


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        pytest.param(task, answer, id=f"{task.id}: {answer.heading}")
        for task in CODE_TASKS
        for answer in answers_to(task, "wrong")
        if is_within_reach(task, answer)
    ],
)
def test_the_doctor_names_the_fault_that_the_check_does(task, answer, trials):
    """From the check's own traffic, or where that can't show it, from trials of its own."""
    verdict = verdict_on(task, answer.code)
    wanted = CODE_OF[verdict.message.key]
    if wanted not in {finding.code for finding in findings_in(verdict.exchanges)}:
        given = {name: GIVEN[name] for name in task.exercise.parameters[1:]}
        function = partial(trials.popitem()[1].answer, **given)
        assert wanted in examine_function(function, turns=12).codes
