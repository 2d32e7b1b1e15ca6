"""Lesson 4: turns without calls, with the tools still declared."""

from functools import partial
from typing import Any

from grader.checking import faults, rules, wire
from grader.checking.exercise import Case, CodeExercise, Field, WidgetExercise
from grader.checking.forms import pick_all, prediction
from grader.checking.quoting import brief
from grader.checking.trial import Trial
from grader.exercises.shared.conversations import ask, send
from grader.exercises.shared.examples import STATUS, deploy_result, deploy_tool, fresh_id, log_tool
from grader.practice import MODEL, NO_FORCING_MODEL, Call, Draft, EmptyReply, PracticeAPI, Step
from grader.practice.builders import AUTO, NONE, answered, user
from grader.practice.exchange import Json
from grader.practice.standin import course_text


def _tokens(trial: Trial) -> str:
    question, tools = course_text("arithmetic"), [deploy_tool()]
    auto, none = (
        ask(trial.client, MODEL, question, tools=tools, tool_choice=c) for c in (AUTO, NONE)
    )
    return "same" if none.usage.input_tokens == auto.usage.input_tokens else "bare"


def _history(trial: Trial, model: str, deploy_id: str, tools: list[Json]) -> list[Any]:
    """Some small talk, a question, a call with thinking before it, and its result."""
    greeting = {"role": "assistant", "content": trial.text("greeting")}
    question = course_text("deploy-failure", deploy_id=deploy_id)
    opening, api = [user(trial.text("hello")), greeting, user(question)], PracticeAPI()
    api.script(Draft(calls=[Call(STATUS, {"deploy_id": deploy_id})], thinks=model != MODEL))
    return [*opening, *answered(send(api.client(), model, opening, tools=tools), deploy_result)]


def _close(trial: Trial, *, model: str = MODEL, blank: Step = None) -> None:
    deploy_id = fresh_id(trial, "d")
    tools, fallback = [deploy_tool(), log_tool()], trial.text("fallback", id=fresh_id(trial, "T"))
    history = _history(trial, model, deploy_id, tools)
    found = trial.text("found", id=deploy_id, result=deploy_result(STATUS, {}))

    def closing(request: Json) -> Draft:
        if wire.mode(request) == "none":
            return Draft([found, trial.text("unread")])
        return Draft(calls=[Call("get_job_log", {"job_id": "j-77"})])

    trial.api.script(then=blank or closing)
    outcome = trial.attempt(trial.client, model, history, tools, fallback)

    for exchange in trial.exchanges[:1]:
        trial.require(len(wire.tool_names(exchange.request)) >= len(tools), "tools-dropped")
    trial.require(not (blank and isinstance(outcome.error, IndexError)), "empty-crash")
    value = outcome.unwrap()
    exchange = rules.sent_as_given(trial, model, history[2]["content"], tools)[0]
    mode = wire.mode(exchange.request)
    trial.require(mode == "none", "not-none", mode=mode)
    sent = iter(_outline(exchange.request["messages"]))
    for kind, text in _outline(history):
        kept = any(kind == other and text in longer for other, longer in sent)
        trial.require(kept, "history-lost", type=kind)
    rules.at_most(trial, 1)
    if blank:
        trial.require(value == fallback, "no-fallback", got=brief(value))
    else:
        trial.require(value != fallback, "needless-fallback")
        rules.final_text(value, exchange)


def _outline(messages: list[Any]) -> list[tuple[str, str]]:
    """The type and the text of every block, in order."""
    from pydantic_core import to_jsonable_python

    plain = to_jsonable_python(messages)
    return [(b["type"], b.get("text", "")) for message in plain for b in wire.blocks(message)]


def _clarify(trial: Trial, *, model: str, knows: bool) -> None:
    """Unless the user `knows` the id, the second reply is words too."""
    question, tools = course_text("deploy-without-id"), [log_tool(), deploy_tool()]
    given = course_text("deploy-id-given", deploy_id=fresh_id(trial, "d"))
    said, heard = given if knows else trial.text("no-id"), []
    asking = Draft([trial.text("offer"), trial.text("which")])
    trial.api.script(asking, then=None if knows else Draft([trial.text("later")]))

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
    trial.require(rules.quotes("".join(spoken), asked), "turn-lost")
    trial.require("system" not in faults.edited(first, later[0]), "system-changed")
    trial.require(wire.mode(second) == "auto", "not-free", mode=wire.mode(second))
    rules.final_reply(value, later[0])


EXERCISES = (
    CodeExercise(
        id="none-clarify",
        minutes=10,
        difficulty=2,
        points=3,
        defines="clarify_then_act",
        parameters=("client", "model", "question", "tools", "ask_user"),
        cases=(
            Case("course-model", partial(_clarify, model=MODEL, knows=True)),
            Case("other-model", partial(_clarify, model=NO_FORCING_MODEL, knows=False)),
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
