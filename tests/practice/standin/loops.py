"""Tools, and the loop that a developer would run them in."""

from grader.practice import PracticeAPI
from tests.practice.bodies import body, result, user

TEXT, WHOLE, NUMBER, FLAG = ({"type": kind} for kind in ("string", "integer", "number", "boolean"))
MOST_TURNS = 40


def one_of(*members):
    return {"type": "string", "enum": list(members)}


def tool(name, description, /, **fields):
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    return {"name": name, "description": description, "input_schema": schema}


def converse(question, tools, run_tool=lambda call: "done", **fields):
    """Returns the calls of each turn, as (name, input) pairs, and the final text."""
    client, messages, turns = PracticeAPI().client(), [user(question)], []
    for _ in range(MOST_TURNS):
        reply = client.messages.create(**body(tools=tools, messages=messages, **fields))
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return turns, reply.content[-1].text
        turns.append([(call.name, call.input) for call in calls])
        results = (result(call.id, content=run_tool(call)) for call in calls)
        messages += [reply.to_param(), user(*results)]
    raise AssertionError(f"the loop did not finish: {turns[-1]}")
