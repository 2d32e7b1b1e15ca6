import re
import runpy

import psutil
import pytest
from playwright.sync_api import expect

from grader.language import say
from grader.lessons.tasks import task_named
from grader.store.settings import load_settings
from tests.browser.chromium import chromium
from tests.browser.lab import PATIENCE
from tests.classroom.hub import HUB, FirstLesson, running_hub

pytestmark = pytest.mark.slow


def test_over_https_learners_log_in_are_seen_on_the_board_and_can_be_removed():
    with running_hub("ana\njose es\nbo\n", https=True) as hub, chromium() as browser:
        ana, jose = (hub.log_in(browser, name) for name in ("ana", "jose"))
        expect(hub.log_in(browser, "bo", "a guess").locator(".login_error")).to_be_visible()
        board = hub.log_in(browser, "instructor")
        jose.wait_for_url("**/user/jose/lab/**", wait_until="commit")
        own_lesson = hub.folder / "learners" / "jose" / "00-start-here.ipynb"
        assert 'use_language(\\"es\\")' in own_lesson.read_text(encoding="utf-8")
        for forbidden in ("services/board/grades.csv", "user/ana/files/home.ipynb"):
            assert jose.goto(f"{hub.url}/{forbidden}").status in (403, 404)
        jose.close()
        solved = board.locator("tbody tr", has_text="ana").locator("td").first
        expect(solved).to_have_class(re.compile("not_started"))

        proof = "import anthropic\nplain = anthropic.Anthropic()"  # Only our kernel remarks on it.
        solution = task_named("start-words-only").solution("en")
        lesson = FirstLesson(ana)
        lesson.cell("def words_only").locator(".cm-content").fill(f"{solution}\n{proof}")
        lesson.run_all()
        expect(lesson.panel("start-words-only")).to_contain_text("Passed")
        expect(lesson.cell("def words_only")).to_contain_text(say("live.plain-client"))

        expect(solved).to_have_class(re.compile("passed"))  # Once JupyterLab has saved by itself.
        expect(board.locator("tbody tr")).to_have_count(2)
        with board.expect_popup() as opened:
            board.get_by_role("link", name="Projector view").click()
        expect(opened.value.locator("#all .tiles li")).to_have_count(2)
        expect(opened.value.locator("#live")).to_be_visible()
        cookies = [*board.context.cookies(), *ana.context.cookies()]
        assert all(cookie["secure"] for cookie in cookies if cookie["name"] != "_xsrf")
        homes = [home.stat() for home in (hub.folder / "learners").iterdir()]
        assert len({home.st_uid for home in homes}) == (2 if hub.separate_accounts else 1)
        private = [hub.folder / name for name in ("passwords.csv", "jupyterhub.sqlite", "board")]
        assert not any(facts.st_mode & 0o077 for facts in [*homes, *(p.stat() for p in private)])
        assert load_settings(hub.folder / "learners" / "ana").workshop

        kernels = hub.kernels_of("ana")
        assert kernels
        (hub.folder / "learners.txt").write_text("jose es\nbo\n", encoding="utf-8")
        assert not psutil.wait_procs(kernels, timeout=PATIENCE / 1000)[1]
        ana.goto(f"{hub.url}/user/ana/files/home.ipynb")
        expect(ana.locator("#username_input")).to_be_visible()
        assert (hub.folder / "learners" / "ana" / "home.ipynb").exists()


def test_the_instructor_edits_both_files_while_the_hub_runs():
    with running_hub("ana\n") as hub, chromium() as browser:
        before = hub.passwords
        saved = "".join(f"{name},{password}\r\n" for name, password in before.items())
        (hub.folder / "passwords.csv").write_text(saved, encoding="utf-8-sig")
        (hub.folder / "learners.txt").write_text("ana\nmaría\n<b> x\nana\ncy", encoding="utf-8")
        board = hub.log_in(browser, "instructor", before["instructor"])
        expect(board.locator("p.box code:first-child")).to_have_text(["maría", "<b> x", "ana"])
        assert hub.passwords == before | {"cy": hub.passwords["cy"]}

        (hub.folder / "passwords.csv").write_text("instructor,another", encoding="utf-8")
        expect(board.locator("#username_input")).to_be_visible()  # At one of its own reloads.
        board = hub.log_in(browser, "instructor", "another")
        board.get_by_role("link", name="Sign out").click()
        board.goto(f"{hub.url}/services/board/report.html")
        expect(board.locator("#username_input")).to_be_visible()

        board = hub.log_in(browser, "instructor", "another")
        expect(board.locator("#live")).to_be_visible()
        board.clock.install()
        board.reload()
        board.context.set_offline(True)
        board.clock.fast_forward(60_000)
        expect(board.locator("#stopped")).to_be_visible()  # And not the browser's error page.


@pytest.fixture
def logins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return runpy.run_path(str(HUB / "logins.py"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_passwords_survive_a_spreadsheet(logins, encoding, delimiter):
    rows = ["Instructor|año", '"ana"|"a,b;c"|a note', "bo|", "gone|kept", ""]
    logins["PASSWORDS"].write_bytes("\r\n".join(rows).replace("|", delimiter).encode(encoding))
    logins["LIST"].write_bytes("ANA es\r\nbo\r\nmaría\r\n".encode(encoding))
    found = logins["passwords"]()
    assert found == {"instructor": "año", "ana": "a,b;c", "bo": found["bo"]}
    assert found["bo"].isalpha()
    assert logins["passwords"]() == found
    assert "kept" in logins["PASSWORDS"].read_text(encoding="utf-8")


def test_a_list_that_is_being_saved_changes_nothing(logins):
    logins["LIST"].write_text("ana", encoding="utf-8")
    before = logins["passwords"]()
    logins["LIST"].unlink()
    assert not logins["are_settled"]()
    assert logins["passwords"]() == {"instructor": before["instructor"]}
    logins["LIST"].write_text("ana", encoding="utf-8")
    assert logins["passwords"]() == before
