"""Runs TypeScript on Anthropic's own SDK. It needs Node, and `npm install` in this folder."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.needs import need
from tests.practice.programs import environment_for

MODULES = Path(__file__).with_name("node_modules")


def run_typescript(source, url):
    """Returns what the source prints. A plain `new Anthropic()` in it reaches `url`."""
    node = need(shutil.which("node"), "Node is not installed")
    need((MODULES / "tsx").is_dir(), "run `npm install` in tests/node")
    # Node looks for packages in the folders above the script.
    with TemporaryDirectory(dir=MODULES) as folder:
        script = Path(folder, "script.mts")
        script.write_text(source, encoding="utf-8")
        ran = subprocess.run(
            [node, "--import", "tsx", script],
            cwd=folder,
            env=environment_for(url),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout
