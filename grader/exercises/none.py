"""Lesson 4: turns without calls, with the tools still declared."""

from functools import partial

from grader.checking import rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import pick_all, prediction
from grader.checking.quoting import brief
from grader.checking.trial import Trial
from grader.exercises.shared.conversations import ask
from grader.exercises.shared.examples import deploy_result, deploy_tool, fresh_id, log_tool
from grader.practice import MODEL, NO_FORCING_MODEL, Draft, EmptyReply, PracticeAPI, Step
from grader.practice.builders import AUTO, NONE, answered, user
from grader.practice.standin import course_text


def _tokens(trial: Trial) -> str:
    question, tools = course_text("arithmetic"), [deploy_tool()]
    auto, none = (
        ask(trial.client, MODEL, question, tools=tools, tool_choice=c) for c in (AUTO, NONE)
    )
    return "same" if none.usage.input_tokens == auto.usage.input_tokens else "bare"


def _close(trial: Trial, *, model: str = MODEL, blank: Step = None) -> None:
    question = course_text("deploy-failure", deploy_id=fresh_id(trial, "d"))
    tools, fallback = [deploy_tool(), log_tool()], trial.text("fallback", id=fresh_id(trial, "T"))
    first = ask(PracticeAPI().client(), model, question, tools=tools)
    history = [user(question), *answered(first, deploy_result)]
    trial.api.script(then=blank)
    outcome = trial.attempt(trial.client, model, history, tools, fallback)

    for exchange in trial.exchanges[:1]:
        trial.require(len(wire.tool_names(exchange.request)) >= len(tools), "tools-dropped")
    trial.require(not (blank and isinstance(outcome.error, IndexError)), "empty-crash")
    value = outcome.unwrap()
    exchange = rules.sent_as_given(trial, model, question, tools)[0]
    mode = wire.mode(exchange.request)
    trial.require(mode == "none", "not-none", mode=mode)
    trial.require(wire.results(exchange.request), "history-lost")
    rules.at_most(trial, 1)
    if blank:
        trial.require(value == fallback, "no-fallback", got=brief(value))
    else:
        trial.require(value != fallback, "needless-fallback")
        rules.final_text(value, exchange)


def _clarify(trial: Trial, *, model: str) -> None:
    question, tools = course_text("deploy-without-id"), [log_tool(), deploy_tool()]
    said, heard = course_text("deploy-id-given", deploy_id=fresh_id(trial, "d")), []

    def ask_user(text: object) -> str:
        heard.append(text)
        return said

    value = trial.call(trial.client, model, question, tools, ask_user)
    first, *later = rules.sent_as_given(trial, model, question, tools)
    trial.require(wire.mode(first.request) == "none", "not-none", mode=wire.mode(first.request))
    trial.require(len(heard) == 1, "asked", count=len(heard))
    asked = wire.text(first.response)
    is_the_question = isinstance(heard[0], str) and rules.same_words(heard[0], asked)
    trial.require(is_the_question, "other-question", got=brief(heard[0]))
    trial.require(later, "no-second-request")
    rules.at_most(trial, 2)
    second = later[0].request
    trial.require(said in wire.user_text(second), "answer-lost")
    spoken = (wire.text(m) for m in second["messages"] if m["role"] == "assistant")
    trial.require(any(asked in text for text in spoken), "turn-lost")
    trial.require(wire.mode(second) == "auto", "not-free", mode=wire.mode(second))
    rules.final_reply(value, later[0])


EXERCISES = (
    CodeExercise(
        id="none-clarify",
        minutes=8,
        difficulty=2,
        points=3,
        defines="clarify_then_act",
        parameters=("client", "model", "question", "tools", "ask_user"),
        cases=(
            Case("course-model", partial(_clarify, model=MODEL)),
            Case("other-model", partial(_clarify, model=NO_FORCING_MODEL)),
        ),
    ),
    prediction("none-predict", ("bare", "same", "more"), _tokens),
    CodeExercise(
        id="none-close",
        minutes=6,
        difficulty=2,
        points=2,
        defines="wrap_up",
        parameters=("client", "model", "messages", "tools", "fallback"),
        cases=(
            Case("mid-task", _close),
            Case("thinking", partial(_close, model=NO_FORCING_MODEL)),
            Case("empty", partial(_close, blank=EmptyReply())),
            Case("silent", partial(_close, blank=Draft(thinks=True))),
        ),
    ),
    WidgetExercise(
        id="none-differences",
        minutes=2,
        difficulty=2,
        points=1,
        fields=(Field("many", ("cheaper", "knows", "lasts", "thinking", "models")),),
        judge=pick_all(["knows", "thinking"]),
    ),
)
