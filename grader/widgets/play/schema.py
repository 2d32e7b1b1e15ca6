"""Edit a schema, and see which of the extracted values the document supports."""

import json
from collections.abc import Iterator
from typing import Any

import ipywidgets

from grader.checking import wire
from grader.checking.schemas import without
from grader.exercises.shared.conversations import try_asking
from grader.exercises.shared.examples import incident_tool
from grader.language import Message
from grader.practice import MODEL, PracticeAPI
from grader.practice.builders import forcing
from grader.practice.exchange import Json
from grader.practice.standin import course_text, extraction
from grader.widgets.play.plaything import WIDE, Plaything, one_of, row

DOCUMENTS = ("incident-vague", "incident-full")
MAX_CHARACTERS = 20_000


def schema_lab(schema: Json | None = None, document: str = DOCUMENTS[0]) -> None:
    """Extract an incident with a schema that you can edit."""
    as_in_the_lesson = without(incident_tool()["input_schema"], "additionalProperties")
    SchemaLab(as_in_the_lesson if schema is None else schema, document).open()


class SchemaLab(Plaything):
    name = "schema"

    def __init__(self, schema: Json, document: str) -> None:
        super().__init__()
        self._first_text = _laid_out(schema)
        self.document = ipywidgets.RadioButtons(
            options=self.options("documents", DOCUMENTS),
            value=one_of(DOCUMENTS, document, "document"),
        )
        self.editor = ipywidgets.Textarea(self._first_text, rows=11, description="JSON", **WIDE)
        self.editor.add_class("tc-editor")
        self.redraws(self.document)
        extract = self.button("extract", self.draw, primary=True)
        restore = self.button("restore", self._restore)
        self.controls = [self.editor, row(extract, restore), self.document]

    def values(self) -> dict[str, Any]:
        document = course_text(self.document.value, component="checkout-api", severity="sev2")
        found = self._extracted(document)
        if isinstance(found, Message):
            return {"document": document, "problem": found, "fields": []}
        return {"document": document, "problem": None, "fields": found}

    def _extracted(self, document: str) -> Message | list[tuple[str, str | None, str]]:
        if len(self.editor.value) > MAX_CHARACTERS:
            return Message("play.schema.too-long", {"limit": MAX_CHARACTERS})
        try:
            schema = json.loads(self.editor.value, parse_constant=str)
        except (ValueError, RecursionError) as error:
            return Message("play.schema.not-json", {"reason": str(error)})
        api, tool = PracticeAPI(), incident_tool() | {"input_schema": schema}
        try_asking(api.client(), MODEL, document, tools=[tool], tool_choice=forcing(tool["name"]))
        exchange = api.exchanges[0]
        if exchange.status != 200:
            return Message("verdict.refused.other", {"said": exchange.response["error"]["message"]})
        values = dict(_leaves(wire.calls(exchange)[0]["input"]))
        origins = extraction(document, schema).origins
        paths = [path for path in dict.fromkeys([*values, *origins]) if path in origins]
        return [(path, values.get(path), origins[path].value) for path in paths]

    def _restore(self) -> None:
        self.editor.value = self._first_text
        self.draw()


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    yield path, json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, f"{path}.{name}" if path else str(name))


def _laid_out(schema: Json) -> str:
    """One line for each field, which is how people edit a schema."""

    def members(holder: Json, indent: str) -> str:
        lines = [
            f"{indent}  {json.dumps(name)}: "
            + (
                members(value, f"{indent}  ")
                if name == "properties" and isinstance(value, dict)
                else json.dumps(value, ensure_ascii=False)
            )
            for name, value in holder.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

    return members(schema, "") if isinstance(schema, dict) else str(schema)
