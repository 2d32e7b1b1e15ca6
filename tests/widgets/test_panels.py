import pytest

from grader import check, connect, show, show_costs
from grader.language import LANGUAGES, CourseError, use_language
from grader.lessons.tasks import Task, all_tasks, task_named
from grader.store.settings import Settings, save_settings
from grader.views.render import WIDGET_VIEW
from grader.widgets.base import label_text
from grader.widgets.check import panel_for
from tests.practice.bodies import body


def opened(exercise_id, code=""):
    namespace = {}
    exec(code, namespace)
    panel = panel_for(exercise_id, namespace)
    panel.open()
    return panel


def visible(button):
    return button.layout.display != "none"


def test_hints_open_one_at_a_time_and_then_the_solution():
    panel = opened("loop-relax")
    for number in (1, 2, 3):
        assert not visible(panel.solution_button)
        assert f"Hint {number}." not in panel.help_view.value
        panel.hint_button.click()
        assert f"Hint {number}." in panel.help_view.value
    assert not visible(panel.hint_button)
    panel.solution_button.click()
    assert "def resolve" in panel.help_view.value
    assert "Worth keeping" in panel.help_view.value


def test_a_workshop_keeps_the_solution_closed_until_a_pass(tmp_path, shown):
    save_settings(tmp_path, Settings(workshop=True))
    check("loop-relax", hints=3, solution=True)
    assert "def resolve" not in str(shown)
    panel = opened("loop-relax", task_named("loop-relax").solution("en"))
    panel.solution_button.click()
    assert "def resolve" in panel.help_view.value


def test_the_saved_view_follows_the_buttons_in_html_and_in_text(shown):
    panel = opened("loop-relax")
    assert "Not started" in shown[0]["text/html"]
    exec(task_named("loop-relax").solution("en"), panel.namespace)
    panel.check_button.click()
    saved, live = shown
    assert WIDGET_VIEW in saved.keys() & live.keys()
    for form in ("text/html", "text/plain"):
        assert "✓ Passed" in saved[form]
        assert "get_deploy_status" in saved[form]


def test_a_changed_answer_takes_the_old_verdict_out_of_the_saved_view(shown):
    panel = opened("loop-log")
    panel.controls["answer"].widget.value = "3"
    panel.check_button.click()
    assert "Passed" in shown[0]["text/html"]
    panel.controls["answer"].widget.value = "2"
    assert not panel.problem.value
    assert "Passed" not in str(shown)


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_control_shows_markdown(language):
    use_language(language)
    exercises = [task.exercise for task in all_tasks() if task.part.kind == "widget"]
    labels = [label_text(e.label(f, o)) for e in exercises for f in e.fields for o in f.options]
    assert '"auto"' in labels
    assert not [label for label in labels if "`" in label or "**" in label]


def test_an_error_in_a_callback_is_shown(monkeypatch):
    panel = opened("loop-relax")
    monkeypatch.setattr(Task, "check", lambda *_: 1 / 0)
    panel.check_button.click()
    assert "ZeroDivisionError" in panel.problem.value


def test_what_an_answer_prints_or_returns_stays_text():
    panel = opened("auto-split", "def split_reply(r):\n print('<i>a')\n return '<script>', []")
    assert "&lt;script&gt;" in panel.verdict_view.value
    assert "&lt;i&gt;a" in panel.verdict_view.value


def test_an_answer_given_in_the_controls_is_there_next_time():
    first = opened("any-enough")
    for name, mode in {"chat": "auto", "inbox": "any", "skipped": "auto"}.items():
        first.controls[name].widget.value = mode
    assert "Passed" in opened("any-enough").verdict_view.value


def test_blocks_are_put_in_order_with_the_buttons():
    panel = opened("auto-history")
    lines, buttons = panel.controls["answer"].widget.children
    for index in (1, 3, 2):
        lines.index = index
        buttons.children[0].click()
    panel.check_button.click()
    assert "Passed" in panel.verdict_view.value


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
