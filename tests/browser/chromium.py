import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.needs import need


@contextmanager
def chromium():
    program = need(shutil.which("chromium") or shutil.which("google-chrome"), "no Chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as it:
        yield it
