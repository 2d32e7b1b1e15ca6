"""The stand-in model: decides whether to call, which tool, with what input, and what to say."""

from typing import Any

from grader.practice.draft import Call, Draft

_BLANKS = {"integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}


def compose(request: dict[str, Any], *, obey: bool = True) -> Draft:
    choice = request.get("tool_choice") or {"type": "auto"}
    tools = [t for t in request.get("tools", []) if t["name"] == choice.get("name", t["name"])]
    last = request["messages"][-1]["content"]
    results = [b for b in last if isinstance(b, dict) and b["type"] == "tool_result"]
    if not tools or choice["type"] == "none" or (choice["type"] == "auto" and results):
        return Draft([" ".join(str(r.get("content")) for r in results) or "OK."], improvised=True)
    properties = tools[0]["input_schema"].get("properties", {})
    filled = {
        name: _BLANKS.get(str(schema.get("type")), "example") if isinstance(schema, dict) else 1
        for name, schema in properties.items()
    }
    return Draft(calls=[Call(tools[0]["name"], filled)], improvised=True)
