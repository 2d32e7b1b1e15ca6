"""The course as a learner meets it: `tool-choice start`, and real JupyterLab in Chromium."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from grader.store.files import STATE, write_atomically

PATIENCE = 90_000
"""Milliseconds."""
_KERNEL_READY = re.compile(r"Python 3 \(ipykernel\) \| (Idle|Inactivo)")
expect.set_options(timeout=PATIENCE)


def started(folder, language, command=(sys.executable, "-m", "grader"), autosave=True):
    if not autosave:  # A save that overlaps an automatic one makes JupyterLab ask which to keep.
        plugins = folder / STATE / "jupyter" / "settings" / "@jupyterlab"
        settings = plugins / "docmanager-extension" / "plugin.jupyterlab-settings"
        write_atomically(settings, '{"autosave": false}')
    arguments = ["start", folder, "--lang", language, "--no-browser", "--port", "0"]
    return serving_lab([*command, *arguments], folder.with_suffix(".log"))


@contextmanager
def serving_lab(command, log):
    """Yields the link that the command prints."""
    own = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"), str(log.parent))
    with log.open("wb") as output:
        lab = psutil.Popen(
            command,
            cwd=log.parent,
            env=os.environ | own,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        yield _link(lab, log)
    finally:
        family = [lab, *lab.children(recursive=True)] if lab.poll() is None else []
        for process in family:
            process.kill()
        psutil.wait_procs(family)


def _link(lab, log):
    for _ in range(PATIENCE // 50):
        printed = log.read_text(encoding="utf-8", errors="replace")
        if found := re.search(r"(http://127\.0\.0\.1:[1-9]\S+token=\w+)\s", printed):
            with suppress(ConnectionRefusedError):  # Jupyter prints the link, then listens.
                socket.create_connection(("127.0.0.1", urlsplit(found[1]).port)).close()
                return found[1]
        assert not psutil.wait_procs([lab], timeout=0.05)[0], printed
    raise TimeoutError(printed)


class Notebook:
    """An open lesson. The window is tall, because JupyterLab draws only the cells in view."""

    def __init__(self, browser, link, lesson=None, width=1200):
        self.page = browser.new_page(viewport={"width": width, "height": 12_000})
        self.page.set_default_timeout(PATIENCE)
        address = urlsplit(link)
        if lesson:
            address = address._replace(
                path=f"/lab/tree/{lesson}.ipynb", query=f"{address.query}&reset"
            )
        self.page.goto(address.geturl())
        self.body = self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        # The indicator also says "idle" before there is a kernel at all.
        expect(self.page.locator("#jp-main-statusbar")).to_contain_text(_KERNEL_READY)
        kernel = self.body.locator(".jp-Notebook-ExecutionIndicator")
        expect(kernel).to_have_attribute("data-status", "idle")

    def menu(self, title, command):
        self.page.locator(".lm-MenuBar-item").nth(
            ("file", "edit", "view", "run", "kernel").index(title)
        ).click()
        self.page.locator(f'.lm-Menu-item[data-command="{command}"]').click()

    def run_all(self):
        self.menu("run", "runmenu:run-all")
        self._wait_for_last_cell()

    def restart_and_run_all(self):
        self.menu("kernel", "kernelmenu:restart-and-clear")
        self.page.locator(".jp-Dialog-button.jp-mod-accept").click()
        expect(self.body.locator(".jp-OutputArea-child")).to_have_count(0)
        self.wait_for_kernel()
        self.run_all()

    def restart(self):
        self.menu("kernel", "kernelmenu:restart")
        with self.page.expect_response(lambda reply: "/restart" in reply.url):
            self.page.locator(".jp-Dialog-button.jp-mod-accept").click()

    def cell(self, text):
        editors = self.page.locator(".jp-InputArea-editor", has_text=text)
        return self.body.locator(".jp-CodeCell", has=editors).first

    def panel(self, exercise_id):
        return self.cell(f'check("{exercise_id}")').locator(".jp-OutputArea")

    def rewrite(self, text, code):
        """Replaces the cell that holds `text`, and runs it."""
        cell = self.cell(text)
        prompt = cell.locator(".jp-InputPrompt")
        before = prompt.inner_text()
        cell.locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)
        self.page.keyboard.press("ControlOrMeta+Enter")
        expect(prompt).to_have_text(re.compile(rf"^(?!{re.escape(before)})\[\d+\]"))

    def save(self):
        with self.page.expect_response(
            lambda reply: reply.request.method == "PUT" and "/api/contents/" in reply.url
        ):
            self.menu("file", "docmanager:save")

    def _wait_for_last_cell(self):
        last = self.body.locator(".jp-CodeCell .jp-InputPrompt").last
        expect(last).to_have_text(re.compile(r"\[\d+\]"))
