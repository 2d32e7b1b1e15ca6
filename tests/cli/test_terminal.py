"""`start` in a real terminal."""

import os
import sys
import time

import psutil
import pytest

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="It needs a pseudo-terminal.")

BROWSER = """#!/usr/bin/env python3
import pathlib, re, sys, urllib.request
page = urllib.request.urlopen(sys.argv[1]).read().decode()  # Jupyter's own redirecting file.
link = re.search(r'http://127[^"]+', page)[0]
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
request = urllib.request.Request(link.replace("/lab/tree/", "/api/contents/"))
pathlib.Path(__file__).with_name("seen").write_bytes(opener.open(request).read())
"""


def test_start_opens_the_browser_on_lesson_0_and_ctrl_c_twice_stops_it(tmp_path):
    browser, seen = tmp_path / "browser", tmp_path / "seen"
    browser.write_text(BROWSER, encoding="utf-8")
    browser.chmod(0o700)
    own = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"), str(tmp_path))
    arguments = ["-m", "grader", "start", str(tmp_path / "copy"), "--port", "0"]
    environment = os.environ | own | {"BROWSER": str(browser)}
    with pexpect.spawn(sys.executable, arguments, env=environment, timeout=90) as terminal:
        terminal.expect("Ctrl.C twice")
        for _ in range(900):
            if not (seen.exists() and seen.stat().st_size):
                time.sleep(0.1)
        assert b"Start here" in seen.read_bytes()
        family = psutil.Process(terminal.pid).children(recursive=True)
        terminal.sendintr()
        terminal.expect(r"y/\[n\]")
        terminal.sendintr()
        terminal.expect(pexpect.EOF)
        assert b"Traceback" not in terminal.before
        assert terminal.wait() == 0
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(family, 10)[1])
