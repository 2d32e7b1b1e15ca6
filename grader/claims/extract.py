"""A forced tool that is never run, as a way to get fields out of a text."""

from anthropic import Anthropic

from grader.claims.claim import claim, expect
from grader.claims.requests import TEXT, ask
from grader.practice.builders import calls_in, forcing, tool
from grader.practice.exchange import Json

NO_PHONE = "Save this contact: Ana Ruiz, ana@example.com."


def _extracted(client: Anthropic, **fields: Json) -> Json:
    contact = tool("save_contact", "Save a contact.", **fields)
    reply = ask(client, NO_PHONE, tools=[contact], tool_choice=forcing(contact["name"]))
    expect(reply.stop_reason == "tool_use" and calls_in(reply), reply)
    return calls_in(reply)[0].input


@claim
def one_request_is_enough(client: Anthropic) -> None:
    found = _extracted(client, name=TEXT, email=TEXT)
    expect(found == {"name": "Ana Ruiz", "email": "ana@example.com"}, found)


@claim
def required_gets_filled(client: Anthropic) -> None:
    found = _extracted(client, name=TEXT, phone=TEXT)
    expect(isinstance(found.get("phone"), str), found)


@claim
def null_is_a_way_out(client: Anthropic) -> None:
    found = _extracted(
        client, name=TEXT, phone={"type": ["string", "null"], "description": "Null if not stated."}
    )
    expect(found.get("phone") is None, found)


@claim
def loose_without_strict(client: Anthropic) -> None:
    # No value fits this schema, so an API that enforced it could deliver no call.
    _extracted(client, name={"type": "string", "minLength": 5, "maxLength": 2})
