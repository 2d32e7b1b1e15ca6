"""The three chats that a reply can take. Fixed parts come first, for the server's cache."""

import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grader.practice.exchange import Json
from grader.practice.protocol.request import as_blocks
from grader.practice.standin.conversation import read_goal

_PROMPTS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))


def for_restating(message: str) -> list[Json]:
    turns = [("system", _PROMPTS["restate"])]
    for said, restated in _PROMPTS["examples"].items():
        turns += [("user", said), ("assistant", _json(restated))]
    return _chat([*turns, ("user", message)])


def for_calls(request: Json, tools: list[Json], restated: str = "") -> list[Json]:
    """In the form that most open models were trained to call tools in."""
    functions = [
        {
            "name": t["name"],
            "description": t.get("description", ""),
            "parameters": t["input_schema"],
        }
        for t in tools
    ]
    turns = _turns(request, f"{_PROMPTS['call']}<tools>{_json(functions)}</tools>")
    if restated and not _has_results(request["messages"][-1]):
        role, said = turns.pop()
        turns.append(
            (role, f'{restated[0].upper()}{restated[1:]}.\n\n(Original message: "{said}")')
        )
    return _chat(turns)


def for_words(
    request: Json, output: Json | None, refused: bool, lacking: Sequence[str]
) -> list[Json]:
    if output:
        return _chat(_turns(request, f'Answer in JSON. "reply" meets this schema: {_json(output)}'))
    goal = read_goal(request)
    cases = {"lacking": lacking, "results": goal.results, "refused": refused, "other": True}
    note = _PROMPTS["notes"][goal.language][next(case for case, holds in cases.items() if holds)]
    note = note.format(", ".join(lacking).replace("_", " "))
    return _chat([*_turns(request, _PROMPTS["speak"]), ("user", f"({note})")])


def text_of(content: Any) -> str:
    texts = []
    for block in as_blocks(content or ""):
        if block["type"] == "text":
            texts.append(block["text"])
        elif block["type"] == "tool_result":
            outcome = "failed" if block.get("is_error") else "returned"
            texts.append(f"The tool {outcome}: {text_of(block.get('content'))}")
    return "\n".join(texts)


def calls_in(message: Json) -> list[Json]:
    blocks = (block for block in as_blocks(message["content"]) if block["type"] == "tool_use")
    return [{"name": block["name"], "arguments": block["input"]} for block in blocks]


def _has_results(message: Json) -> bool:
    return any(block["type"] == "tool_result" for block in as_blocks(message["content"]))


def _turns(request: Json, instructions: str) -> list[tuple[str, str]]:
    turns = [("system", f"{instructions}\n\n{text_of(request.get('system'))}".strip())]
    for message in request["messages"]:
        role, calls = "assistant" if message["role"] == "assistant" else "user", calls_in(message)
        turns.append((role, _json(calls) if calls else text_of(message["content"])))
    return turns


def _chat(turns: list[tuple[str, str]]) -> list[Json]:
    chat: list[Json] = []
    for role, text in turns:  # Many chat templates insist that roles alternate.
        if chat and chat[-1]["role"] == role:
            chat[-1]["content"] += f"\n\n{text}"
        else:
            chat.append({"role": role, "content": text})
    return chat


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
