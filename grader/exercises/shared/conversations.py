"""Requests of the course's own, for predictions, exhibits and playthings."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from grader.checking.trial import Trial
from grader.practice import MODEL
from grader.practice.builders import answered, calls_in, user
from grader.practice.exchange import Json

if TYPE_CHECKING:
    from anthropic import Anthropic


def send(client: Anthropic, model: str, messages: Any, /, **settings: Any) -> Any:
    settings.setdefault("max_tokens", 1024)
    return client.messages.create(model=model, messages=messages, **settings)


def send_for(trial: Trial, messages: Any, /, **settings: Any) -> Any:
    """Sends what the answer made, so that a refusal reads as it would in the learner's code."""
    with trial.as_the_answer():
        return send(trial.client, MODEL, messages, **settings)


def ask(client: Anthropic, model: str, question: str, /, **settings: Any) -> Any:
    return send(client, model, [user(question)], **settings)


def try_asking(client: Anthropic, model: str, question: str, /, **settings: Any) -> Any:
    """None if the API refuses. The account's log has the reason."""
    from anthropic import BadRequestError

    with suppress(BadRequestError):
        return ask(client, model, question, **settings)
    return None


def converse(
    client: Anthropic,
    question: str,
    choices: Iterable[Json],
    run_tool: Callable[[str, Json], str],
    tools: list[Json],
) -> list[Any]:
    """One request for each choice, until a reply has no call. Returns the replies."""
    messages, replies = [user(question)], []
    for choice in choices:
        replies.append(send(client, MODEL, messages, tools=tools, tool_choice=choice))
        if not calls_in(replies[-1]):
            break
        messages += answered(replies[-1], run_tool)
    return replies
