import json
import os
import shutil
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.doctor import program
from tests.needs import need
from tests.node.typescript import MODULES

# Plain HTTP, since the SDK takes a second to import in every trial.
ASK = """
import json, os, subprocess, sys, time, urllib.request

def ask(**settings):
    body = {"model": "claude-haiku-5-5", "max_tokens": 99, **settings}
    body["messages"] = [{"role": "user", "content": "Hi"}]
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
    return json.load(urllib.request.urlopen(url, json.dumps(body).encode()))
"""
LINGERS = """
sleeps = [sys.executable, "-c", "import time; time.sleep(100)"]
children = [subprocess.Popen(sleeps, start_new_session=apart) for apart in (False, True)]
open("ids.new", "w").write(json.dumps([os.getpid(), *(child.pid for child in children)]))
os.rename("ids.new", "ids")
time.sleep(100)
"""
DOCTOR = [sys.executable, "-m", "grader", "doctor", "--yes"]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(source):
    return ["--", sys.executable, "-c", ASK + source]


def doctor(*arguments, typed=None):
    return CliRunner().invoke(main, ["doctor", *arguments], input=typed)


def codes(result):
    return [finding["code"] for finding in json.loads(result.stdout)["findings"]]


def survivors():
    def is_alive(number):
        try:
            return psutil.Process(number).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    ids, deadline = json.loads(Path("ids").read_text()), time.monotonic() + 10
    while any(map(is_alive, ids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(is_alive, ids))


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_json_holds_the_findings_and_nothing_else(jobs):
    result = doctor(
        "--yes", "--json", "--jobs", jobs, *python("print(ask()['content'][0]['text'])")
    )
    assert result.exit_code == 1
    assert codes(result) == ["reply-shape", "bad-ending"]
    assert json.loads(result.stdout)["findings"][0].keys() == {"code", "lesson", "message"}
    assert "✗ A reply that starts with thinking" in result.stderr


def test_it_asks_first_in_the_users_language():
    command = python("open('ran', 'w'); ask()")
    for answer in ("", "n\n"):
        assert doctor(*command, typed=answer).exit_code == 2
    assert not Path("ran").exists()
    result = doctor("--lang", "es", *command, typed="s\n")
    assert result.exit_code == 0
    assert "argumentos inventados" in result.stderr
    assert "Sin hallazgos." in result.stdout


def test_a_code_can_be_ignored():
    command = python("ask(tool_choice='required')")
    assert doctor("--yes", *command).exit_code == 1
    assert doctor("--yes", "--ignore", "bad-request", *command).exit_code == 0
    assert doctor("--yes", "--ignore", "bad", *command).exit_code == 2


def test_a_silent_program_runs_once_and_without_credentials(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "made-up-secret")
    monkeypatch.setenv("MY_KEY", "sk-ant-made-up-secret")
    source = "print([v for v in os.environ.values() if 'made-up' in v], file=open('seen', 'a'))"
    result = doctor("--yes", "--json", *python(source))
    assert (result.exit_code, codes(result)) == (2, [])
    assert Path("seen").read_text() == "[]\n"


FORCES = """
model = %s
choice = {"type": "any" if %s else "auto"}  # Not for "claude-opus-5-6".
ask(model=model, tool_choice=choice, tools=[{"name": "ping", "input_schema": {"type": "object"}}])
"""
DEFAULT = 'os.environ.get("AGENT_MODEL", "claude-haiku-5-5")'
TABLE = 'model != "claude-sonnet-5-6"'


@pytest.mark.parametrize(
    ("chosen_by", "condition", "mark"),
    [
        ("code", "True", "✗"),
        ("code", "__import__('caps').may_force(model)", "?"),
        ("default", "True", "✗"),
        ("default", TABLE, "✓"),
        ("variable", TABLE, "✓"),
        ("argument", TABLE, "✓"),
        ("variable", 'model != "claude-opus-5-6"', "✗"),
    ],
)
def test_a_table_of_models_is_tried_or_said_to_be_untried(chosen_by, condition, mark, monkeypatch):
    model = {
        "code": '"claude-haiku-5-5"',
        "default": DEFAULT,
        "variable": 'os.environ["BRAIN"]',
        "argument": "sys.argv[1]",
    }[chosen_by]
    monkeypatch.setenv("BRAIN", "claude-haiku-5-5")
    Path("caps.py").write_text(f"may_force = lambda model: {TABLE}", encoding="utf-8")
    Path("agent.py").write_text(ASK + FORCES % (model, condition), encoding="utf-8")
    result = doctor("--yes", "--json", sys.executable, "agent.py", "claude-haiku-5-5")
    assert f"{mark} A model that refuses forcing" in result.stderr
    assert codes(result) == ["needs-forcing"] * (mark == "✗")


@pytest.mark.parametrize(("condition", "wanted"), [(TABLE, []), ("True", ["needs-forcing"])])
def test_another_rule_of_the_swapped_model_neither_counts_nor_hides(condition, wanted):
    source = (FORCES % (DEFAULT, condition)).replace("ask(", "ask(thinking={'type': 'disabled'}, ")
    assert codes(doctor("--yes", "--json", *python(source))) == wanted


def test_a_missing_command_is_named():
    result = doctor("--yes", "--", "no-such-program")
    assert result.exit_code == 2
    assert "`no-such-program` could not be started" in result.stderr


def test_endless_output_is_stopped(monkeypatch):
    monkeypatch.setattr(program, "MOST_OUTPUT", 1000)
    assert "limit of output" in doctor("--yes", *python("while True: print('x')")).stderr


@pytest.mark.slow
def test_the_time_limit_leaves_no_process_behind():
    assert "limit of time" in doctor("--yes", "--seconds", "4", *python(LINGERS)).stderr
    assert not survivors()


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="Windows ends a process without telling it")
def test_a_doctor_that_is_ended_leaves_no_process_behind():
    with subprocess.Popen([*DOCTOR, *python(LINGERS)], stdin=subprocess.PIPE) as running:
        while not Path("ids").exists():
            assert running.poll() is None
            time.sleep(0.05)
        running.terminate()
        assert running.wait(60) == 128 + signal.SIGTERM
    assert not survivors()


@pytest.mark.slow
def test_every_run_reads_the_piped_input():
    source = "print(input(), file=open('seen', 'a')); ask()"
    subprocess.run([*DOCTOR, *python(source)], input=b"hello\n", check=True)
    assert Path("seen").read_text().split() == ["hello"] * 4


PYDANTIC_AI = """
from pydantic import BaseModel
from pydantic_ai import Agent, UsageLimits

class Report(BaseModel):
    city: str

def get_weather(city: str) -> str:
    return "Foggy"

agent = Agent("anthropic:claude-haiku-5-5", tools=[get_weather], output_type=Report)
print(agent.run_sync("Is it raining?", usage_limits=UsageLimits(request_limit=%s)).output)
"""


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "has_no_cap"), [(50, False), (None, True)])
def test_pydantic_ai_is_capped_by_its_own_limit(limit, has_no_cap):
    need(find_spec("pydantic_ai"), "install the extra `interop`")
    result = doctor("--yes", "--json", "--turns", "60", *python(PYDANTIC_AI % limit))
    assert set(codes(result)) == ({"no-cap"} if has_no_cap else set())


TYPESCRIPT = """
import Anthropic from "@anthropic-ai/sdk";
const tools = [{ name: "ping", input_schema: { type: "object" as const } }];
const messages: Anthropic.MessageParam[] = [{ role: "user", content: "Ping it." }];
for (let turn = 0; turn < 5; turn++) {
  const request = { model: "claude-haiku-5-5", max_tokens: 99, tools, messages };
  const reply = await new Anthropic().messages.stream(request).finalMessage();
  if (reply.stop_reason === "refusal") throw new Error("Refused");
  if (reply.stop_reason !== "tool_use") break;
  const calls = reply.content.filter((block) => block.type === "tool_use")%s;
  messages.push({ role: "assistant", content: reply.content }, { role: "user", content:
    calls.map((call) => ({ type: "tool_result", tool_use_id: call.id, content: "pong" })) });
}
"""


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "wanted"), [("", []), (".slice(0, 1)", ["unanswered-call"])])
def test_typescript(fault, wanted, monkeypatch):
    node = need(shutil.which("node"), "Node is not installed")
    need((MODULES / "tsx").is_dir(), "run `npm install` in tests/node")
    with TemporaryDirectory(dir=MODULES) as folder, monkeypatch.context() as inside:
        inside.chdir(folder)
        Path("agent.mts").write_text(TYPESCRIPT % fault, encoding="utf-8")
        assert codes(doctor("--yes", "--json", node, "--import", "tsx", "agent.mts")) == wanted
