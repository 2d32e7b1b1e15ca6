import asyncio
import contextlib
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import anthropic
import httpx2
import pytest

from grader.language import CourseError
from grader.practice import (
    PracticeAPI,
    connect,
    connect_async,
    is_only_practice,
    only_practice,
    practice_of,
)
from tests.practice.bodies import body

SECRET = "not-a-real-secret"


@pytest.fixture(autouse=True, params=["keys", "profile"])
def ambient_credentials(request, monkeypatch, tmp_path):
    """No connection can open, and the profile is one that the SDK would fail to load."""

    def refuse(*_, **__):
        pytest.fail("the network was used")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket, "create_connection", refuse)
    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://elsewhere.invalid")
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))
    if request.param == "keys":
        monkeypatch.setenv("ANTHROPIC_API_KEY", SECRET)
        monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", SECRET)
    else:
        monkeypatch.setenv("ANTHROPIC_PROFILE", "missing")


def outside_client(sent):
    def answer(request):
        sent.append(request)
        return httpx2.Response(200, json={})

    http_client = httpx2.Client(transport=httpx2.MockTransport(answer), trust_env=False)
    return anthropic.Anthropic(api_key=SECRET, http_client=http_client)


def test_connect_uses_no_network_and_no_credentials():
    raw = connect().messages.with_raw_response.create(**body())
    assert raw.parse().content
    assert raw.http_request.url.host == "practice.invalid"
    assert SECRET not in str(raw.http_request.headers.raw)
    assert asyncio.run(connect_async().messages.create(**body())).content


def test_every_new_client_reaches_the_one_account():
    api = PracticeAPI()
    with only_practice(api):
        assert is_only_practice()
        for client in (anthropic.Anthropic(), anthropic.Anthropic(api_key=SECRET), connect()):
            client.with_options(max_retries=0).messages.create(**body())
            assert practice_of(client) is api
        asyncio.run(anthropic.AsyncAnthropic().messages.create(**body()))
        with ThreadPoolExecutor() as pool:
            pool.submit(lambda: anthropic.Anthropic().messages.create(**body())).result()
    assert len(api.exchanges) == 5
    assert not is_only_practice()


def test_an_earlier_client_is_diverted_only_inside_the_block():
    api, sent = PracticeAPI(), []
    client = outside_client(sent)
    with only_practice(api):
        client.messages.create(**body())
        with client.messages.stream(**body()) as stream:
            stream.until_done()
    assert (len(api.exchanges), len(sent)) == (2, 0)
    client.messages.create(**body())
    assert (len(api.exchanges), len(sent)) == (2, 1)


def test_a_client_made_inside_stays_on_the_practice_api():
    api = PracticeAPI()
    with only_practice(api):
        client = anthropic.Anthropic()
    client.messages.create(**body())
    assert len(api.exchanges) == 1


def test_blocks_nest_and_an_accounts_own_client_keeps_to_it():
    outer, inner, own = PracticeAPI(), PracticeAPI(), PracticeAPI()
    with only_practice(outer):
        client = connect()
        with contextlib.suppress(ZeroDivisionError), only_practice(inner):
            client.messages.create(**body())
            own.client().messages.create(**body())
            raise ZeroDivisionError
        client.messages.create(**body())
    assert [len(api.exchanges) for api in (outer, inner, own)] == [1, 1, 1]


def test_another_client_has_no_practice_account():
    with pytest.raises(CourseError, match="connect"):
        practice_of(outside_client([]))
