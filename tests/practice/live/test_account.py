import getpass
import logging
import os
import subprocess
import sys
import traceback
from pathlib import Path

import anthropic
import nbformat
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.language import CourseError
from grader.lessons.tasks import task_named
from grader.practice import PracticeAPI, connect, connection, only_practice
from grader.practice.live.budget import BUDGET
from grader.practice.live.errors import LiveError
from tests.practice.billed import HANG_UP, KEY, BilledAPI, error
from tests.practice.bodies import body

pytestmark = pytest.mark.usefixtures("real")


def send(client):
    return client.with_options(max_retries=0).messages.create(**body())


def test_only_a_live_client_uses_the_key(real, monkeypatch):
    send(connect())
    monkeypatch.setattr(connection, "live_by_default", True)
    send(connect(live=False))
    assert not real.received
    send(connect())
    assert [headers["authorization"] for headers in real.received] == [f"Bearer {KEY}"]


@pytest.mark.parametrize("live", ["false", 1])
def test_live_must_be_a_real_flag(live):
    with pytest.raises(CourseError, match="`True` or `False`"):
        connect(live=live)


def test_nothing_is_spent_during_a_check(real):
    earlier, api = connect(live=True), PracticeAPI()
    with only_practice(api):
        for client in (earlier, connect(live=True), anthropic.Anthropic()):
            send(client)
    assert (len(api.exchanges), real.received, BUDGET.spent) == (3, [], 0)


def test_replaying_a_saved_notebook_spends_nothing(real, tmp_path):
    cells = [
        "import anthropic; from grader import connect",
        *(
            f"{c}.messages.create(**{body()!r})"
            for c in ("connect(live=True)", "anthropic.Anthropic()")
        ),
        task_named("auto-split").solution("en"),
    ]
    notebook = nbformat.read(Path(__file__).parents[3] / "notebooks/en/01-auto.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("\n".join(cells)))
    nbformat.write(notebook, tmp_path / "01-auto.ipynb")
    result = CliRunner().invoke(main, ["check", str(tmp_path / "01-auto.ipynb")])
    assert "Passed · auto-split" in result.output
    assert not real.received


def test_the_key_is_in_no_output_log_or_object(caplog, capsys):
    caplog.set_level(logging.DEBUG)
    for name in ("anthropic", "httpx2", "httpcore2"):
        caplog.set_level(logging.DEBUG, name)
    client = connect(live=True)
    raw = client.messages.with_raw_response.create(**body())
    assert "/v1/messages" in caplog.text
    seen = (vars(client), client.default_headers, raw.http_request.headers.raw, raw.parse())
    assert KEY not in repr((seen, caplog.text, capsys.readouterr()))


@pytest.mark.parametrize(
    "reply",
    [
        *(error(status, f"Bad header: Bearer {KEY}") for status in (400, 401, 402, 403, 500)),
        (502, {"content-type": "text/html"}, f"<p>Bearer {KEY}</p>".encode()),
        HANG_UP,
    ],
)
def test_the_key_is_in_no_error_even_if_the_server_repeats_it(real, reply):
    real.replies.append(reply)
    with pytest.raises(anthropic.AnthropicError) as raised:
        send(connect(live=True))
    assert KEY not in "".join(traceback.format_exception(raised.value)) + repr(vars(raised.value))
    for link in (raised.value, raised.value.__cause__):
        if hasattr(link, "request"):
            assert KEY not in repr(link.request.headers.raw)


def test_the_key_goes_to_one_address_only(real):
    with BilledAPI() as other:
        with pytest.raises(LiveError, match="only to the address"):
            send(connect(live=True).with_options(base_url=other.url, timeout=1))
        real.replies.append((307, {"location": f"{other.url}/v1/messages"}, b""))
        with pytest.raises(anthropic.APIStatusError, match="307"):
            send(connect(live=True).with_options(timeout=1))


def test_a_typed_key_is_asked_for_once_and_again_after_a_refusal(real, monkeypatch):
    typed = iter(["mistyped", f" {KEY}\n"])
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setattr(getpass, "getpass", lambda _: next(typed))
    real.replies.append(error(401, "invalid key"))
    with pytest.raises(LiveError, match="did not accept your key"):
        send(connect(live=True))
    send(connect(live=True))
    send(connect(live=True))
    assert real.received[-1]["authorization"] == f"Bearer {KEY}"
    assert KEY not in os.environ.values()


@pytest.mark.skipif(os.name != "posix", reason="Windows would prompt on the console")
def test_with_no_key_and_no_terminal_the_message_is_plain(monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    command = [sys.executable, "-m", "grader", "verify", "any", "--live", "--yes"]
    ran = subprocess.run(command, input=b"", capture_output=True, start_new_session=True)
    assert ran.returncode == 2
    assert ran.stderr.startswith(b"Live mode needs an API key")
    assert ran.stderr.count(b"\n") == 1


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("ANTHROPIC_API_KEY", f"{KEY}\nmore", "line break"),
        ("ANTHROPIC_BASE_URL", "127.0.0.1", "not an http or https address"),
        ("ANTHROPIC_BASE_URL", "http://127.0.0.1:port", "not an http or https address"),
    ],
)
def test_a_damaged_setting_is_named_and_not_quoted(monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    with pytest.raises(CourseError, match=cause) as raised:
        connect(live=True)
    assert value not in str(raised.value)


@pytest.mark.parametrize(
    ("reply", "kind", "cause"),
    [
        (error(404, "model: claude-haiku-5-5"), anthropic.NotFoundError, "may have been retired"),
        (error(400, "Your credit balance is too low."), LiveError, "run out of credit"),
        (error(402, "Payment required"), LiveError, "run out of credit"),
        (error(429, "You have reached your API usage limits."), LiveError, "spending limit"),
    ],
)
def test_trouble_with_the_account_is_explained_and_not_retried(real, reply, kind, cause):
    real.replies.append(reply)
    with pytest.raises(kind, match=cause):
        connect(live=True).messages.create(**body())
    assert (len(real.received), BUDGET.spent, BUDGET.held) == (1, 0, 0)
