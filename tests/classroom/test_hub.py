import re

from playwright.sync_api import expect

from grader.language import say
from grader.lessons.tasks import task_named
from grader.store.settings import load_settings
from tests.classroom.browser import chromium
from tests.classroom.hub import PATIENCE, run_all_cells, running_hub

SLOW = {"timeout": PATIENCE}


def cell_with(page, text):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text)).first


def test_learners_log_in_and_the_board_shows_a_solved_exercise():
    with running_hub("ana\njose es\nbo\n") as hub, chromium() as browser:
        ana, jose = (hub.log_in(browser, name) for name in ("ana", "jose"))
        expect(hub.log_in(browser, "bo", "a guess").locator(".login_error")).to_be_visible(**SLOW)
        board = hub.log_in(browser, "instructor")
        for page, language in ((jose, "es"), (ana, "en")):
            expect(page.locator(".jp-Notebook")).to_contain_text(
                f'use_language("{language}")', **SLOW
            )
        for forbidden in ("services/board/grades.csv", "user/ana/files/home.ipynb"):
            assert jose.goto(f"{hub.url}/{forbidden}").status in (403, 404)
        jose.close()
        solved = board.locator("tbody tr", has_text="ana").locator("td").first
        expect(solved).to_have_class(re.compile("not_started"), **SLOW)

        proof = "import anthropic\nplain = anthropic.Anthropic()"  # Only our kernel remarks on it.
        solution = task_named("start-words-only").solution("en")
        cell_with(ana, "def words_only").locator(".cm-content").fill(f"{solution}\n{proof}")
        run_all_cells(ana)
        expect(cell_with(ana, '"start-words-only"')).to_contain_text("Passed", **SLOW)
        expect(cell_with(ana, "def words_only")).to_contain_text(say("live.plain-client"))
        ana.keyboard.press("ControlOrMeta+s")

        expect(solved).to_have_class(re.compile("passed"), **SLOW)
        expect(board.locator("tbody tr")).to_have_count(2)
        board.goto(f"{hub.url}/services/board/report.html")
        expect(board.locator("tbody th.who")).to_have_text(["Learner 1", "Learner 2"])
        homes = [home.stat() for home in (hub.folder / "learners").iterdir()]
        assert len({home.st_uid for home in homes}) == (2 if hub.separate_accounts else 1)
        private = [hub.folder / name for name in ("passwords.csv", "jupyterhub.sqlite", "board")]
        assert not any(facts.st_mode & 0o077 for facts in [*homes, *(p.stat() for p in private)])
        assert load_settings(hub.folder / "learners" / "ana").workshop
