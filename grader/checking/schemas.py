"""Judges a JSON Schema by what it accepts, however it is written."""

import json
import re
from collections.abc import Callable

import fastjsonschema  # `jsonschema` takes longer to import than the SDK does.

from grader.checking.trial import Mistake
from grader.practice.exchange import Json

_OUTSIDE_REFERENCE = re.compile(r'"(?:\$ref": "[^#]|\$id": ")')


def acceptor(schema: Json) -> Callable[[object], bool]:
    try:
        text = json.dumps(schema)
        if _OUTSIDE_REFERENCE.search(text):  # The library would fetch it.
            raise Mistake("rules.outside-reference")
        validate = fastjsonschema.compile(json.loads(text), use_default=False)
    except Mistake:
        raise
    except Exception as error:  # It has no one exception for a malformed schema.
        raise Mistake("rules.not-a-schema", reason=str(error)[:200]) from error

    def accepts(value: object) -> bool:
        try:
            validate(value)
        except fastjsonschema.JsonSchemaValueException:
            return False
        return True

    return accepts


def without(record: Json, name: str) -> Json:
    return {field: value for field, value in record.items() if field != name}
