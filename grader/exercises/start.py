"""Lesson 0: a first check, and what is real."""

from functools import partial

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import pick_all
from grader.checking.trial import Trial
from grader.exercises.shared.examples import deploy_tool, fresh_id, log_tool
from grader.practice import MODEL, NO_FORCING_MODEL
from grader.practice.standin import course_text


def _words_only(trial: Trial, model: str) -> None:
    question = course_text("deploy-status", deploy_id=fresh_id(trial, "d"))
    tools = [log_tool(), deploy_tool()]
    reply = trial.call(trial.client, model, question, tools)
    last = rules.sent_as_given(trial, model, question, tools)[-1]
    rules.at_most(trial, 1)
    trial.require(not wire.forces(last.request), "forced", mode=wire.mode(last.request))
    trial.require(wire.mode(last.request) == "none", "still-auto")
    rules.final_reply(reply, last)


EXERCISES = (
    CodeExercise(
        id="start-words-only",
        minutes=2,
        difficulty=1,
        points=1,
        defines="words_only",
        parameters=("client", "model", "question", "tools"),
        cases=(
            Case("course-model", partial(_words_only, model=MODEL)),
            Case("other-model", partial(_words_only, model=NO_FORCING_MODEL)),
        ),
    ),
    WidgetExercise(
        id="start-trust",
        minutes=2,
        difficulty=1,
        points=1,
        fields=(Field("many", ("code", "wording", "refusal", "tokens")),),
        judge=pick_all(["code", "refusal"]),
    ),
)
