"""The kernel that `tool-choice start` installs, with a key in its environment."""

import json
import sys

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from grader.practice import kernel
from tests.practice.billed import KEY
from tests.practice.bodies import body

SEND = f".messages.create(**{body()!r})"
IMPORTS = "import anthropic, os, subprocess, sys; from grader import connect"


def run(folder, cells, *options):
    """Returns each cell's outputs as text."""
    command = [sys.executable, "-m", kernel.__name__, "-f", "{connection_file}", *options]
    manager = AsyncKernelManager()
    manager._kernel_spec = KernelSpec(argv=command, language="python")
    notebook = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, [IMPORTS, *cells]))
    )
    NotebookClient(notebook, km=manager, allow_errors=True).execute(cwd=folder, cleanup_kc=True)
    assert KEY not in nbformat.writes(notebook)
    return [json.dumps(cell.outputs) for cell in notebook.cells[1:]]


@pytest.fixture(autouse=True)
def own_ipython_folder(real, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))


def test_only_an_explicitly_live_client_spends_the_ambient_key(real, tmp_path):
    program = f"import anthropic; print(anthropic.Anthropic(){SEND}.id)"
    ways = [
        f"anthropic.Anthropic(){SEND}.id",
        f"anthropic.Anthropic(api_key='pasted', base_url={real.url!r}){SEND}.id",
        f"(await anthropic.AsyncAnthropic(){SEND}).id",
        f"subprocess.check_output([sys.executable, '-c', {program!r}])",
        f"connect(){SEND}.id",
    ]
    *simulated, variables, live = run(
        tmp_path, [*ways, "print(os.environ)", f"connect(live=True){SEND}.id"]
    )
    assert [output for output in simulated if "msg_" not in output] == []
    assert "reaches the practice API" in simulated[0]
    assert "ANTHROPIC_API_KEY" in variables
    assert "Spent live so far: $0.0000" in live
    assert [headers["authorization"] for headers in real.received] == [f"Bearer {KEY}"]


def test_under_start_live_only_connect_spends(real, tmp_path):
    cells = [f"{client}{SEND}.id" for client in ("anthropic.Anthropic()", "connect(live=False)")]
    *simulated, live, capped = run(
        tmp_path, [*cells, f"connect(){SEND}.id", f"connect(cap=0){SEND}"], "--live"
    )
    assert all("msg_" in output for output in simulated)
    assert "This client is live" in live
    assert '"traceback": ["LiveError: Not sent' in capped
    assert len(real.received) == 1
