"""Runs hub/jupyterhub_config.py on loopback."""

import csv
import os
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import httpx2
import psutil

from grader.replay.child import sandbox
from tests.browser.lab import PATIENCE, Notebook
from tests.needs import need

HUB = Path(__file__).parents[2] / "hub"
CERTIFY = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 7 -keyout hub.key -out hub.crt"
    " -subj /CN=workshop -addext subjectAltName=IP:127.0.0.1"
)


@dataclass
class Hub:
    url: str
    folder: Path
    process: psutil.Popen
    separate_accounts: bool

    @property
    def passwords(self):
        lines = (self.folder / "passwords.csv").read_text(encoding="utf-8-sig").splitlines()
        return dict(csv.reader(lines))

    def kernels_of(self, name):
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                command = " ".join(process.cmdline())
                if "grader.practice.kernel" in command and f"/learners/{name}/" in command:
                    found.append(process)
        return found

    def log_in(self, browser, name, password=None):
        # The certificate is self-signed. `_wait_for` has checked that it is the one served.
        page = browser.new_page(viewport={"width": 1280, "height": 6000}, ignore_https_errors=True)
        page.set_default_timeout(PATIENCE)
        page.goto(self.url)
        page.fill("#username_input", name)
        page.fill("#password_input", password or self.passwords[name])
        page.click("#login_submit")
        return page


class FirstLesson(Notebook):
    """The notebook that a log-in opens."""

    def __init__(self, page):
        self.page = page
        self.body = page.locator(".jp-NotebookPanel")
        self.wait_for_kernel()


@contextmanager
def running_hub(learners, log=None, *, https=False):
    need(find_spec("jupyterhub") and not sandbox.missing(), "needs Linux and the `hub` group")
    proxy = "configurable-http-proxy"
    found = shutil.which(proxy, path=HUB / "node_modules" / ".bin") or shutil.which(proxy)
    need(found, "needs `npm install --prefix hub`")
    public, api, proxy_api = _free_ports(3)
    command = [sys.executable, "-m", "jupyterhub", "-f", HUB / "jupyterhub_config.py"]
    command += [f"--port={public}", f"--JupyterHub.hub_port={api}"]
    command += [f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{proxy_api}"]
    separate = _others_can_run_python()
    environment = os.environ | {"WORKSHOP_ONE_ACCOUNT": str(int(not separate))}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "learners.txt").write_text(learners, encoding="utf-8")
        trusted = ssl.create_default_context()
        if https:
            need(shutil.which("openssl"), "needs OpenSSL")
            subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)
            trusted.load_verify_locations(folder / "hub.crt")
            command += ["--ssl-cert=hub.crt", "--ssl-key=hub.key"]
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            hub = Hub(f"http{'s' * https}://127.0.0.1:{public}", folder, process, separate)
            _wait_for(hub, trusted)
            yield hub
        finally:
            _end(process)


def _free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


def _others_can_run_python():
    """Not if we aren't root, or if Python or the course is in a private folder."""
    with suppress(PermissionError):
        command = [sys.executable, "-P", "-c", f"import grader; open({str(HUB / 'learner.py')!r})"]
        return subprocess.run(command, user=65534, group=65534, capture_output=True).returncode == 0
    return False


def _wait_for(hub, trusted):
    for _ in range(PATIENCE // 200):
        assert hub.process.poll() is None
        with suppress(httpx2.TransportError):
            reply = httpx2.get(f"{hub.url}/services/board/", trust_env=False, verify=trusted)
            if reply.status_code == 302:
                return
        time.sleep(0.2)
    raise TimeoutError


def _end(process):
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()
