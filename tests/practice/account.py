"""A practice account behind the SDK, which is told to check every reply against its own types."""

import anthropic
import pytest

from grader.practice import Call, Draft, PracticeAPI
from grader.practice.clients import client_options
from tests.practice.bodies import body

LIMA = Call("get_weather", {"city": "Lima"})
CALLS = Draft(calls=[LIMA])
ANSWER = Draft(["It is sunny in Lima today, and warm for the season."])


def client_of(api):
    options = client_options(api, pinned=True, is_async=False)
    return anthropic.Anthropic(**options, _strict_response_validation=True)


def scripted(*steps, then=None):
    api = PracticeAPI()
    api.script(*steps, then=then)
    return client_of(api)


def ask(step=ANSWER, **fields):
    return scripted(step).messages.create(**body(**fields))


def refusal(error=anthropic.BadRequestError, **fields):
    """Fields go in `extra_body`, so that the SDK's own argument checks don't come first."""
    with pytest.raises(error) as raised:
        ask(extra_body=fields)
    return raised.value.body["error"]["message"]


def kinds(reply):
    return [block.type for block in reply.content]
