"""A real model in place of the stand-in's improvising. It speaks chat completions."""

import json
from collections.abc import Sequence
from dataclasses import replace

from grader.practice.draft import Call, Draft
from grader.practice.exchange import Json
from grader.practice.standin.conversation import read_goal
from grader.practice.standin.local import prompting, schemas
from grader.practice.standin.local.doubts import to_fill_again
from grader.practice.standin.local.restatement import Restatement
from grader.practice.standin.local.server import Complete, ModelServer
from grader.practice.standin.local.unseen import unseen_values
from grader.practice.standin.local.vetoes import Task


class LocalModel:
    def __init__(self, url: str) -> None:
        self._server = ModelServer(url)

    def __call__(self, request: Json, obey: bool) -> Draft:
        choice = request.get("tool_choice", {"type": "auto"})
        tools = [t for t in request.get("tools") or () if choice.get("name") in (None, t["name"])]
        with self._server.reply() as (name, complete):
            if tools and choice["type"] in ("any", "tool"):
                schema = schemas.for_calls(tools, forced=True)
                draft = _calling(request, complete(prompting.for_calls(request, tools), schema))
            elif tools and choice["type"] == "auto" and obey:
                draft = _by_choice(request, complete)
            else:
                draft = _in_words(request, complete)
        return replace(draft, improvised=True, local_model=name)


def _by_choice(request: Json, complete: Complete) -> Draft:
    """A small model that is shown tools nearly always calls one, so it first reads without them."""
    goal = read_goal(request)
    message = "\n".join([goal.topic, goal.opening, *reversed(goal.follow_ups)]).strip()
    restated = Restatement(complete(prompting.for_restating(message), schemas.RESTATEMENT), message)
    task = Task(request, goal, restated)

    def chosen(tools: list[Json], sentence: str = restated.sentence) -> list[Json]:
        chat = prompting.for_calls(request, tools, sentence)
        return task.kept(complete(chat, schemas.for_calls(tools, forced=False))) if tools else []

    calls = chosen(tools := task.offered())
    lacking = next(iter(task.lacking.values()), []) if restated.requests else []
    # The restatement helps it to choose, but the values should come from the user's own words.
    again = chosen(to_fill_again(tools, calls, task.lacking, request, restated.sentence), "")
    calls = (again if len(again) >= len(calls) else calls) or chosen(task.rivals(tools))
    if calls:
        return _calling(request, calls)
    return _in_words(request, complete, bool(restated.refusals), lacking)


def _calling(request: Json, calls: list[Json]) -> Draft:
    made = [Call(c["name"], c["arguments"], unseen_values(c["arguments"], request)) for c in calls]
    return Draft(calls=made)


def _in_words(
    request: Json, complete: Complete, refused: bool = False, lacking: Sequence[str] = ()
) -> Draft:
    output = ((request.get("output_config") or {}).get("format") or {}).get("schema")
    chat = prompting.for_words(request, output, refused, lacking)
    reply = complete(chat, schemas.for_words(output))["reply"]
    if not output:
        return Draft([reply])
    return Draft([json.dumps(reply, ensure_ascii=False)], made_up=unseen_values(reply, request))
