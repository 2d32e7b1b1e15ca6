"""The stand-in model: decides whether to call, which tool, with what input, and what to say.

It is a function of the request and of the course texts. docs/stand-in.md lists its rules.
"""

import json
from collections.abc import Sequence

from grader.practice.draft import Draft
from grader.practice.exchange import Json
from grader.practice.standin import wording
from grader.practice.standin.conversation import Task, read_task
from grader.practice.standin.course_texts import course_text as course_text
from grader.practice.standin.filling import Filled
from grader.practice.standin.plan import Step, due_steps, filled_for, overall_need, step_for
from grader.practice.standin.routing import Tool, asked_for, some_tool_demanded, tool_for


def compose(request: Json, *, obey: bool = True) -> Draft:
    """Unless it must `obey`, it answers in words wherever the mode lets it."""
    tools = [Tool(declared) for declared in request.get("tools", ())]
    task = read_task(request, [tool.name for tool in tools])
    choice = request.get("tool_choice", {"type": "auto"})
    if choice["type"] == "tool":
        tool = next(tool for tool in tools if tool.name == choice["name"])
        return _calling(task, due_steps(task, [tool]) or [_speaking_through(task, tool)])
    if choice["type"] == "any":
        return _calling(task, _some_call(task, tools))
    if choice["type"] == "none" or not (tools and obey):
        return _in_words(task, request)

    due = due_steps(task, tools)
    instructed = [tool for tool in asked_for(task, tools) if not task.calls[tool.name]]
    if due and not due[0].missing and not (instructed and _ignores(due, instructed)):
        return _calling(task, due)
    if instructed:
        return _calling(task, [_speaking_through(task, instructed[0])])
    if not task.calls and some_tool_demanded(task):
        return _calling(task, _some_call(task, tools))
    return _in_words(task, request, wording.question(task, due[0]) if due else "")


def extraction(document: str, schema: Json) -> Filled:
    """What a forced call would hold for this document, and where each value came from."""
    task = read_task({"messages": [{"role": "user", "content": document}]}, ())
    return filled_for(task, overall_need(task), schema)


def _ignores(due: Sequence[Step], instructed: Sequence[Tool]) -> bool:
    """A tool named for the end of the work can wait. Any other one comes first."""
    return all(step.tool not in instructed for step in due) and not instructed[0].role


def _some_call(task: Task, tools: Sequence[Tool]) -> list[Step]:
    by_role = {tool.role: tool for tool in reversed(tools)}
    if due := due_steps(task, tools):
        if due[0].missing and "ask" in by_role and not task.calls[by_role["ask"].name]:
            return [step_for(task, by_role["ask"], wording.question(task, due[0]))]
        return due
    unsure = task.known and any(need.ask for need in task.known.needs)
    ways_out = ["finish"] if task.results else ["ask"] * bool(unsure) + ["decline", "finish", "ask"]
    way_out = next((by_role[role] for role in ways_out if role in by_role), None)
    named = next(iter(asked_for(task, tools)), None) if not task.calls else None
    about = " ".join(need.about for need in task.known.needs) if task.known else ""
    nearest = None if task.calls else tool_for(about, tools, loosely=True)
    least_used = min(tools, key=lambda tool: task.calls[tool.name])
    return [_speaking_through(task, named or way_out or nearest or least_used)]


def _speaking_through(task: Task, tool: Tool) -> Step:
    if tool.role == "ask":
        asks = [need.ask for need in task.known.needs if need.ask] if task.known else []
        return step_for(task, tool, asks[0] if asks else wording.phrase(task, "tell-me-more"))
    return step_for(task, tool, wording.answer(task) if tool.role else "")


def _calling(task: Task, steps: Sequence[Step]) -> Draft:
    calls = [step.call for step in steps]
    if task.known is None:
        preamble = [] if task.results else [wording.phrase(task, "preamble")]
        return Draft(preamble, calls, improvised=True)
    first = not task.results
    improvised = any(step.filled.improvised for step in steps)
    return Draft([task.known.preamble] * first, calls, task.known.thinks and first, improvised)


def _in_words(task: Task, request: Json, question: str = "") -> Draft:
    text, improvised = question or wording.answer(task), task.known is None
    if output_format := request.get("output_config", {}).get("format"):
        prose = text if task.results else ""
        filled = filled_for(task, overall_need(task), output_format["schema"], prose)
        text = json.dumps(filled.value, ensure_ascii=False)
        improvised |= filled.improvised
    return Draft([text], thinks=bool(task.known and task.known.thinks), improvised=improvised)
