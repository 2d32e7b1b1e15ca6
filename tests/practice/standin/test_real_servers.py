"""The smallest model behind the real llama.cpp and Ollama. It is too small to choose well, so
these tests hold only the constraints."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import httpx2
import pytest

from grader.practice import MODEL, connect, origin_of
from tests.needs import need
from tests.practice.bodies import ANY, NONE, body, round_trips
from tests.practice.standin.loops import TEXT, one_of, tool

pytestmark = pytest.mark.slow

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELFILE = '''FROM .
PARAMETER num_thread 1
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
'''
ORDER = tool("cancel_order", "Cancel an order.", order_id={"$ref": "#/$defs/id"})
ORDER["input_schema"]["$defs"] = {"id": TEXT | {"pattern": r"^[A-Z]-\d{3}$"}}
LIGHT = tool("switch_light", "Turn the light on or off.", state=one_of("on", "off"))
CLOSED = {"additionalProperties": False}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, environment=None):
    url, deadline = f"http://127.0.0.1:{port}/v1", time.monotonic() + 300
    with subprocess.Popen(command, env=environment) as process:
        try:
            while True:
                with suppress(httpx2.TransportError):
                    if httpx2.get(f"{url}/models", trust_env=False).is_success:
                        break
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield url
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def addresses(tmp_path_factory):
    need(shutil.which("llama-server") and shutil.which("ollama"), "needs llama.cpp and Ollama")
    need(find_spec("huggingface_hub"), "needs huggingface_hub")
    from huggingface_hub import snapshot_download

    source, home = map(tmp_path_factory.mktemp, ("source", "home"))
    snapshot_download(SMALLEST, allow_patterns=["*.json", "model.safetensors"], local_dir=source)
    (source / "Modelfile").write_text(MODELFILE, encoding="utf-8")
    port = free_port()
    own = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_NO_CLOUD": "1"}
    environment = os.environ | own | {"OLLAMA_HOST": f"127.0.0.1:{port}"}
    with running(["ollama", "serve"], port, environment) as ollama:
        # Ollama converts the weights to a GGUF file, which llama.cpp reads too.
        create = ["ollama", "create", "smallest", "--quantize", "q8_0"]
        subprocess.run(create, cwd=source, env=environment, check=True)
        manifest = next((home / "models" / "manifests").rglob("latest"))
        layers = json.loads(manifest.read_text(encoding="utf-8"))["layers"]
        digest = max(layers, key=lambda layer: layer["size"])["digest"]
        weights, port = home / "models" / "blobs" / digest.replace(":", "-"), free_port()
        command = ["llama-server", "-m", weights, "--alias", "smallest", "--threads", "1"]
        with running([*command, "--port", str(port)], port) as llama:
            yield {"llama.cpp": llama, "Ollama": ollama}


@pytest.fixture(params=["llama.cpp", "Ollama"])
def ask(request, addresses):
    create = connect(local_model=addresses[request.param]).messages.create
    return lambda question, **fields: create(**body(question, model=MODEL, **fields))


def test_a_forced_model_invents_an_id_and_it_is_marked(ask):
    choice = {"type": "tool", "name": "cancel_order"}
    reply = ask("Good morning!", tools=[LIGHT, ORDER], tool_choice=choice)
    assert [call.name for call in reply.content] == ["cancel_order"]
    assert origin_of(reply.id) == "local"
    assert reply.practice_api["local_model"].startswith("smallest")
    assert [note["field"] for note in reply.practice_api["made_up"]] == ["order_id"]


def test_any_gets_a_call(ask):
    assert ask("Good morning!", tools=[LIGHT], tool_choice=ANY).stop_reason == "tool_use"


# In free text this model can repeat one token, at which Ollama gives up on the reply.
@pytest.mark.parametrize("ask", ["llama.cpp"], indirect=True)
def test_none_gets_words(ask):
    reply = ask("", messages=round_trips(1), tool_choice=NONE)
    assert [block.type for block in reply.content] == ["text"]


def test_json_output_meets_its_schema(ask):
    output = {"format": {"type": "json_schema", "schema": LIGHT["input_schema"] | CLOSED}}
    reply = ask("The light is on.", tools=[], output_config=output)
    assert json.loads(reply.content[0].text)["state"] in ("on", "off")


@pytest.mark.parametrize("ask", ["llama.cpp"], indirect=True)
def test_auto_gets_no_call_that_was_ruled_out(ask):
    assert ask("Don't cancel order B-123.", tools=[ORDER]).stop_reason == "end_turn"
