import re

import pytest

from grader import check, connect, show, show_costs
from grader.language import LANGUAGES, CourseError, say, use_language
from grader.lessons.tasks import Task, all_tasks, task_named
from grader.store.settings import Settings, save_settings
from grader.views.render import WIDGET_VIEW
from grader.widgets.check import panel_for
from tests.practice.bodies import body


def opened(exercise_id, code=""):
    namespace = {}
    exec(code, namespace)
    panel = panel_for(exercise_id, namespace)
    panel.open()
    return panel


def press(panel, action, **details):
    assert f'data-action="{action}"' in str(panel.component.regions)
    panel.handle({"action": action, **details})


def choose(panel, option, field="answer", **details):
    press(panel, "choose", field=field, option=option, **{"checked": True} | details)


def part(panel, region):
    return panel.component.regions[region]


def test_hints_open_one_at_a_time_and_then_the_solution():
    panel = opened("loop-relax")
    for number in (1, 2, 3):
        assert "Show the solution" not in part(panel, "buttons")
        assert f"Hint {number}." not in part(panel, "help")
        press(panel, "hint")
        assert f"Hint {number}." in part(panel, "help")
    press(panel, "hint")
    assert "def resolve" not in part(panel, "help")
    press(panel, "solution")
    assert "def resolve" in part(panel, "help")
    assert "Worth keeping" in part(panel, "help")


def test_hints_stay_open_above_the_requests_when_the_cell_is_run_again():
    press(opened("loop-relax"), "hint")
    again = opened("loop-relax")
    assert "Hint 1." in part(again, "help")
    assert "Hint 2." not in part(again, "help")
    regions = list(again.component.regions)
    assert regions.index("help") < regions.index("requests")


def test_an_interrupted_check_gets_one_sentence(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    panel = opened("loop-relax")
    monkeypatch.setattr(Task, "check", interrupted)
    press(panel, "check")
    assert "You interrupted" in part(panel, "problem")
    with pytest.raises(KeyboardInterrupt) as raised:
        check("loop-relax")
    assert raised.value._render_traceback_() == [say("panel.interrupted")]


def test_a_workshop_keeps_the_solution_closed_until_a_pass(tmp_path, shown, monkeypatch):
    save_settings(tmp_path, Settings(workshop=True))
    monkeypatch.setattr("grader.widgets.storage.folder", lambda: tmp_path / "moved" / "here")
    check("loop-relax", hints=3, solution=True)
    assert "def resolve" not in str(shown)
    panel = opened("loop-relax", task_named("loop-relax").solution("en"))
    press(panel, "solution")
    assert "def resolve" in part(panel, "help")


def test_the_saved_view_follows_the_buttons_in_html_and_in_text(shown):
    panel = opened("loop-relax")
    assert "Not started" in shown[0]["text/html"]
    exec(task_named("loop-relax").solution("en"), panel.namespace)
    press(panel, "check")
    saved, live = shown
    assert WIDGET_VIEW in saved.keys() & live.keys()
    for form in ("text/html", "text/plain"):
        assert "✓ Passed" in saved[form]
        assert "get_deploy_status" in saved[form]


def test_a_changed_answer_takes_the_old_verdict_out_of_the_saved_view(shown):
    panel = opened("loop-log")
    choose(panel, "3")
    press(panel, "check")
    assert "Passed" in shown[0]["text/html"]
    choose(panel, "2")
    assert not part(panel, "problem")
    assert "Passed" not in str(shown)


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_control_shows_markdown(language):
    use_language(language)
    forms = [part(opened(task.id), "form") for task in all_tasks() if task.part.kind == "widget"]
    visible = re.sub(r"<[^>]*>", "", "".join(forms))
    assert "auto" in visible
    assert not re.search(r"`|\*\*", visible)


def test_an_error_in_a_callback_is_shown(monkeypatch):
    panel = opened("loop-relax")
    monkeypatch.setattr(Task, "check", lambda *_: 1 / 0)
    press(panel, "check")
    assert "ZeroDivisionError" in part(panel, "problem")


def test_what_an_answer_prints_or_returns_stays_text():
    panel = opened("auto-split", "def split_reply(r):\n print('<i>a')\n return '<script>', []")
    assert "&lt;script&gt;" in part(panel, "verdict")
    assert "&lt;i&gt;a" in part(panel, "requests")


def test_each_part_of_an_answer_is_there_next_time(shown):
    for name, mode in {"chat": "auto", "inbox": "any", "skipped": "auto"}.items():
        panel = opened("any-enough")
        assert "Not started" in part(panel, "verdict")
        choose(panel, mode, name)
        assert part(opened("any-enough"), "form").count(" checked") == shown[-2]["text/html"].count(
            "◉"
        )
    assert part(panel, "form").count(" checked") == 3
    assert "Passed" in part(opened("any-enough"), "verdict")


def test_a_tick_can_be_taken_back():
    panel = opened("start-trust")
    for option, checked in (("code", True), ("tokens", True), ("refusal", True), ("tokens", False)):
        choose(panel, option, checked=checked)
    press(panel, "check")
    assert "Passed" in part(panel, "verdict")


def test_blocks_are_put_in_order_and_the_saved_view_shows_that_order(shown):
    panel, right = opened("auto-history"), ["question", "call", "result", "answer"]
    for option in reversed(right):
        for _ in right:
            choose(panel, option, step="-1")
    press(panel, "check")
    assert "Passed" in part(panel, "verdict")
    labels = [panel.exercise.label(panel.exercise.fields[0], option).html() for option in right]
    assert sorted(labels, key=shown[0]["text/html"].index) == labels


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"exercise": "loop-relx"}, "Did you mean `loop-relax`"),
        ({"exercise": "loop-relax", "answer": 1}, "is a code exercise"),
        ({"exercise": "loop-relax", "hints": "yes"}, "number of hints"),
        ({"exercise": "loop-log", "answer": "third"}, "not one of the options"),
        ({"exercise": "loop-log", "answer": 3}, "Passed"),
    ],
)
def test_a_plain_call_gets_a_sentence(shown, arguments, says):
    check(**arguments)
    assert says in shown[0]["text/plain"]


def test_a_reply_is_marked_as_simulated_or_improvised(shown):
    for question in ("What's the weather in Lima?", "Is it windy up in Tromsø?"):
        show(connect().messages.create(**body(question)))
    assert ["improvised" in output["text/plain"] for output in shown] == [False, True]
    assert all(output["text/plain"].startswith("Simulated") for output in shown)
    with pytest.raises(CourseError, match="list of replies"):
        show_costs("text")
