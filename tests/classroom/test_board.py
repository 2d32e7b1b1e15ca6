"""The page for the projector."""

import json
import re
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from grader.checking.verdict import Status
from grader.classroom.grades import MarkSummary
from grader.classroom.outputs.folder import OutputFolder
from grader.classroom.outputs.unquoted import unquoted
from grader.classroom.syllabus import Syllabus
from grader.language import LANGUAGES, catalogue, entry, say, speaking
from tests.browser.chromium import chromium
from tests.classroom.room import grades, missed, room

LESSON = Syllabus.of(["1"])
SECRET = "Wilhelmina"
FAULTS = """() => [...document.querySelectorAll("body *")].filter((element) => {
  const box = element.getBoundingClientRect(), style = getComputedStyle(element);
  if (!box.width) return false;
  const cell = element.parentElement.closest("li, main")?.getBoundingClientRect();
  return box.right > innerWidth || box.bottom > innerHeight || parseFloat(style.fontSize) < 20
    || cell && (box.left < cell.left || box.right > cell.right + 1 || box.bottom > cell.bottom + 1);
}).map((element) => element.outerHTML.slice(0, 99))"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as it:
        yield it


def publish(out, class_grades, syllabus=LESSON, *, live=False):
    with closing(OutputFolder(out, syllabus, None, hide_names=True)) as folder:
        for each in class_grades:
            folder.keep(each, [])
        folder.publish(class_grades, [], live=live)
    return (out / "report.html").read_text(encoding="utf-8")


def failing(*mistakes):
    scores = ({"auto-split": missed(*mistake)} for mistake in mistakes)
    return [grades(f"{SECRET} {at}", LESSON, each) for at, each in enumerate(scores)]


def numbers_in(out):
    named = (out / "report-with-names.html").read_text(encoding="utf-8")
    return {name: int(number) for name, number in re.findall(r'"link">([^<]+) · (\d+)<', named)}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("lessons", "stuck_share"), [(["1"], 0.3), ([], 0.3), ([], 1)])
def test_sixty_learners_fit_a_projector_in_large_type(
    browser, tmp_path, language, lessons, stuck_share
):
    syllabus = Syllabus.of(lessons)
    people = room(syllabus, 60, stuck_share)
    with speaking(language):
        publish(tmp_path, people, syllabus)
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto((tmp_path / "report.html").as_uri())
    numbers, screen = numbers_in(tmp_path), page.locator("main:visible")
    stuck = sorted(numbers[each.name] for each in people if each.stuck_on)
    expect(screen.locator(".tiles li")).to_have_count(60)
    expect(screen.locator(".tiles li", has_text="!").locator("b")).to_have_text([*map(str, stuck)])
    expect(screen.locator(".mistake")).to_be_in_viewport(ratio=1)
    for link in page.locator("nav a").all():
        expect(link).to_have_attribute("aria-current", "page")
        assert page.evaluate(FAULTS) == []
        page.keyboard.press("PageDown")
    page.close()


@pytest.mark.parametrize("cause", ["verdict.crashed.other", "rules.wrong-text", SECRET, "rules."])
def test_nothing_that_learners_wrote_is_projected_however_many_share_it(tmp_path, cause):
    people = failing(*[(cause, f"Your code raised `{SECRET}Error: {SECRET}`.", 3)] * 5)
    for each in people:
        each.scores["auto-first-block"] = MarkSummary(predicted=json.dumps({"answer": SECRET}))
    board = publish(tmp_path, people)
    assert "Top mistake · 5 learners" in board
    assert SECRET not in board
    assert SECRET in (tmp_path / "report-with-names.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_mistake_is_worded_from_the_catalogue_alone(language):
    task = LESSON.tasks["auto-split"]
    causes = [f"rules.{name}" for name in catalogue(language, "rules")]
    causes += [f"verdict.refused.{name}" for name in catalogue(language, "verdict")["refused"]]
    causes += ["auto.auto-split.hints.x", "auto.auto-split", "../x.y", "verdict"]
    with speaking(language):
        for cause in causes:
            known = cause.startswith(("rules.", "verdict."))
            wording = re.sub("{{.*?}}", SECRET, entry(cause)) if known else SECRET
            assert not re.search(f"{SECRET}|{{{{|: …$", unquoted(task, cause, [wording]))


def test_only_the_apis_and_pythons_words_are_kept_and_only_if_all_share_them():
    def worded(cause, *each):
        return unquoted(
            LESSON.tasks["auto-split"], cause, [say(cause, **values) for values in each]
        )

    raised, block = "verdict.crashed.other", "verdict.crashed.block"
    assert worded(raised, {"error": f"KeyError: {SECRET}"}) == "Your code raised `KeyError`."
    reads = ({"attribute": "text", "type": kind} for kind in ("thinking", "tool_use"))
    assert worded(block, *reads).startswith("Your code read `.text` from a `…` block")
    assert "name `…`" in worded("verdict.crashed.name", {"name": "text"})
    assert worded("rules.wrong-value", {"wanted": 1, "got": 7}).endswith("it returned `…`.")


@pytest.mark.parametrize(
    "cause", ["verdict.crashed.other", "verdict.crashed.name", "replay.not-python"]
)
def test_different_crashes_are_different_mistakes(tmp_path, cause):
    crashes = [(cause, f"error {number}") for number in range(6)]
    assert "No two people" in publish(tmp_path, failing(*crashes))
    alike = [("rules.wrong-text", "one value"), ("rules.wrong-text", "another")]
    assert "Top mistake · 2 learners" in publish(tmp_path, failing(*crashes, *alike))


def test_predictions_are_counted_and_the_right_one_is_not_told(tmp_path):
    answers = ['{"answer": "text"}'] * 2 + [
        '{"answer": "thinking"}',
        "",
        "[",
        "[1]",
        '{"answer": {}}',
    ]
    scores = [{"auto-first-block": MarkSummary(Status.PASSED, 1, predicted=a)} for a in answers]
    board = publish(tmp_path, [grades(str(at), LESSON, each) for at, each in enumerate(scores)])
    assert "3 of 7 answered" in board
    options = re.findall(r"<li><span>It is <code>(\w+)</code>[^<]*</span><b>(\d)</b>", board)
    assert options == [("text", "2"), ("tool_use", "0"), ("thinking", "1")]


def test_numbers_follow_no_order_and_stay_with_their_learner(tmp_path):
    people = room(LESSON, 120)
    publish(tmp_path, people[:30])
    first = numbers_in(tmp_path)
    assert list(first.values()) != sorted(first.values())
    assert set(first.values()) != set(range(1, 31))
    publish(tmp_path, people[10:])
    renamed = grades("Person 0 (7)", LESSON, origin="Person 0")
    board = publish(tmp_path, [renamed, *people[1:]])
    last = numbers_in(tmp_path)
    assert len(set(last.values())) == 120
    assert last["Person 0 (7)"] == first.pop("Person 0")
    assert first.items() <= last.items()
    assert board.count('<li class="stuck">') == sum(bool(each.stuck_on) for each in people[1:])


@pytest.mark.parametrize("name", ["report.html", "report-with-names.html"])
@pytest.mark.parametrize("hours_ahead", [0, 1, -1])
def test_a_page_is_live_only_while_it_is_rewritten(browser, tmp_path, name, hours_ahead):
    def after(seconds):
        with page.expect_navigation():
            page.clock.fast_forward(seconds * 1000)

    publish(tmp_path, [], live=True)
    page = browser.new_page()
    page.clock.install(time=datetime.now() + timedelta(hours=hours_ahead))
    page.goto((tmp_path / name).as_uri())
    expect(page.locator("#live")).to_be_visible(visible=hours_ahead < 1)
    after(40)
    expect(page.locator("#stopped")).to_be_visible()
    expect(page.locator("#live")).to_be_hidden()
    publish(tmp_path, [], live=True)
    after(6)
    expect(page.locator("#live")).to_be_visible()
    expect(page.locator("#stopped")).to_be_hidden()
    page.close()
