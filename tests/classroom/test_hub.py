import re

from playwright.sync_api import expect

from grader.language import say
from grader.lessons.tasks import task_named
from grader.store.settings import load_settings
from tests.browser.chromium import chromium
from tests.classroom.hub import FirstLesson, running_hub


def test_learners_log_in_and_the_board_shows_a_solved_exercise():
    with running_hub("ana\njose es\nbo\n") as hub, chromium() as browser:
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
        board.goto(f"{hub.url}/services/board/report.html")
        expect(board.locator("tbody th.who")).to_have_text(["Learner 1", "Learner 2"])
        homes = [home.stat() for home in (hub.folder / "learners").iterdir()]
        assert len({home.st_uid for home in homes}) == (2 if hub.separate_accounts else 1)
        private = [hub.folder / name for name in ("passwords.csv", "jupyterhub.sqlite", "board")]
        assert not any(facts.st_mode & 0o077 for facts in [*homes, *(p.stat() for p in private)])
        assert load_settings(hub.folder / "learners" / "ana").workshop
