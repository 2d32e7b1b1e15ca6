import json
import shutil

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from grader.cli import main
from grader.language import LANGUAGES, say, use_language
from grader.lessons.tasks import task_named
from tests.browser.chromium import chromium
from tests.browser.lab import Notebook, started

pytestmark = pytest.mark.slow

LESSON = "09-runaway-loop"


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_learner_finishes_the_loop_exercises_and_the_saved_file_proves_it(tmp_path, language):
    use_language(language)
    folder, task = tmp_path / "course", task_named("loop-relax")
    solution = task.solution(language)
    with chromium() as browser, started(folder, language, autosave=False) as link:
        first = Notebook(browser, link)
        assert first.page.url.endswith("00-start-here.ipynb")
        menu = {"en": "File", "es": "Archivo"}[language]
        expect(first.page.locator(".lm-MenuBar-item").first).to_have_text(menu)
        expect(first.page.locator(".jp-Dialog, .Toastify__toast")).to_have_count(0)
        first.page.close()

        lesson = Notebook(browser, link, LESSON)
        lesson.run_all()
        expect(lesson.body.locator('[data-mime-type$="jupyter.stderr"]')).to_have_count(0)
        panel = lesson.panel("loop-relax")
        check = panel.get_by_role("button", name=say("panel.check"))
        expect(panel).to_contain_text(say("panel.status.not_started"))

        lesson.rewrite("def resolve", solution.replace('{"type": "auto"}', '{"type": "any"}'))
        check.click()
        still_forced = task.exercise.message("still-forced", number=2, mode="any")
        expect(panel).to_contain_text(still_forced.text().replace("`", ""))
        panel.get_by_role("button", name=say("panel.next-hint", number=1, count=3)).click()
        expect(panel).to_contain_text(say("panel.hint", number=1))
        expect(panel).not_to_contain_text(say("panel.hint", number=2))

        lesson.rewrite("def resolve", "def resolve(*arguments):\n    while True: pass")
        check.click()
        expect(panel).to_contain_text(say("panel.status.timed_out"))
        lesson.rewrite("def resolve", solution)
        check.click()
        expect(panel).to_contain_text(say("panel.status.passed"))

        log = lesson.panel("loop-log")
        log.get_by_role("radio").nth(2).check()
        log.get_by_role("button", name=say("panel.check")).press("Enter")
        expect(log).to_contain_text(say("panel.status.passed"))
        prices = "<$1> to $2 and $3"
        asked = f'messages=[{{"role": "user", "content": "{prices}"}}], max_tokens=99, model=MODEL'
        lesson.rewrite(
            "show_costs(replies)",
            "show_costs(replies)\n"
            "from grader import practice_of, show\nfrom grader.practice import Draft\n"
            f'practice_of(client).script(Draft(["{prices}"]))\n'
            f"show(client.messages.create({asked}))",
        )
        shown = lesson.cell("practice_of").locator(".jp-OutputArea")
        expect(shown).to_contain_text(prices)
        lesson.save()
        expect(shown.locator("mjx-container")).to_have_count(0)
        alone = shutil.copy(folder / f"{LESSON}.ipynb", tmp_path / "handed in.ipynb")

        lesson.restart()
        expect(log).to_contain_text(say("panel.without-kernel"))
        lesson.page.close()
        lesson = Notebook(browser, link, LESSON)
        panel, log = lesson.panel("loop-relax"), lesson.panel("loop-log")
        for saved in (panel, log):
            expect(saved).to_contain_text(say("panel.status.passed"))
            expect(saved).to_contain_text(say("panel.to-resume"))

        lesson.restart_and_run_all()
        expect(panel).not_to_contain_text(say("panel.to-resume"))
        expect(log.get_by_role("radio").nth(2)).to_be_checked()
        expect(log).to_contain_text(say("panel.status.passed"))

    printed = CliRunner().invoke(main, ["check", str(alone), "--json"]).stdout
    passed = {row["id"] for row in json.loads(printed)["exercises"] if row["status"] == "passed"}
    assert passed == {"loop-relax", "loop-log"}
