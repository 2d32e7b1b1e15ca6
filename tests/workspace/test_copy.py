"""Updating, switching language and resetting never lose a learner's work."""

from dataclasses import replace
from functools import partial

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.checking.verdict import Status
from grader.language import CourseError
from grader.lessons.source import SOURCE, Part, all_lessons
from grader.lessons.tasks import all_tasks
from grader.store.answers import SavedAnswer, answers_in_folder, save_answer
from grader.store.attempts import Attempt, log_attempt
from grader.store.files import STATE
from grader.store.notebook_file import read_notebook
from grader.store.settings import load_settings
from grader.workspace import init
from grader.workspace.init import init_copy
from grader.workspace.merge import digest, merged
from grader.workspace.progress import progress_of
from grader.workspace.reset import reset_exercise
from tests.replay.notebooks import (
    FILE,
    ORDER,
    RIGHT,
    ROUND_TRIP,
    SPLIT,
    clicked,
    code,
    index_of,
    lesson,
    replacing,
    save,
    verdicts,
)

ANSWER = "answer-auto-split"
NOTE = "# my own cell: año \ud83d"


def release(monkeypatch, *lessons):
    monkeypatch.setattr(init, "all_lessons", lambda: lessons)


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A copy with lesson 1 alone, finished, one answer by widget, and a cell added."""
    release(monkeypatch, SPLIT.lesson)
    init_copy(tmp_path)
    cells = replacing(clicked(lesson(), "auto-history", ORDER), ANSWER, RIGHT, NOTE)
    save(tmp_path / FILE, cells, read_notebook(tmp_path / FILE).metadata)
    return tmp_path


def cells_in(folder):
    return read_notebook(folder / FILE).cells


def sources(cells):
    return [cell["source"] for cell in cells]


def standing(folder):
    """Those not passed. A lone surrogate cannot be compiled, so NOTE is a failing cell too."""
    found = verdicts(cells_in(folder), answers_in_folder(folder))
    return {name: verdict.status for name, verdict in found.items() if not verdict.passed}


def assert_work_is_kept(folder):
    assert standing(folder) == {}
    assert sources(cells_in(folder)).count(NOTE) == 1
    assert verdicts(cells_in(folder))["auto-history"].passed, "a bare notebook is a whole hand-in"
    nbformat.validate(nbformat.read(folder / FILE, nbformat.NO_CONVERT))


def test_a_new_copy_has_every_page_and_a_second_init_touches_nothing(tmp_path):
    init_copy(tmp_path, "es", workshop=True)
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*.ipynb")}
    assert len(written) == len(all_lessons())
    assert sources(cells_in(tmp_path)) == sources(lesson("es", solved=False))
    again = init_copy(tmp_path)
    assert again.updated == 0
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert (again.settings.language, again.settings.workshop) == ("es", True)


@pytest.mark.parametrize("stripped", [False, True])
def test_switching_language_there_and_back(copy, stripped):
    if stripped:
        save(copy / FILE, [{k: v for k, v in c.items() if k != "id"} for c in cells_in(copy)])
    before = (copy / FILE).read_bytes()
    init_copy(copy, "es")
    assert_work_is_kept(copy)
    assert cells_in(copy)[0]["source"] == lesson("es")[0]["source"]
    assert SPLIT.starter("es") not in sources(cells_in(copy))
    assert [path.read_bytes() for path in (copy / STATE / "backups").iterdir()] == [before]
    in_spanish = len(cells_in(copy))
    init_copy(copy, "en")
    assert_work_is_kept(copy)
    assert len(cells_in(copy)) == in_spanish


def test_a_new_release_brings_its_changes_and_its_lessons(copy, monkeypatch):
    parts = [replace(part, body=part.body.replace("Lima", "Quito")) for part in SPLIT.lesson.parts]
    parts[parts.index(SPLIT.part)] = replace(
        SPLIT.part, body=SPLIT.part.body.replace("content[1:]", "content[2:]")
    )
    parts.append(Part("code", "", "print('new')", ""))
    release(monkeypatch, all_lessons()[0], replace(SPLIT.lesson, parts=tuple(parts)))
    changes = init_copy(copy)
    assert changes.updated == 1
    assert (copy / f"{all_lessons()[0].name}.ipynb").exists()
    assert_work_is_kept(copy)
    text = "\n".join(sources(cells_in(copy)))
    assert "print('new')" in text
    assert "Lima" not in text


@pytest.mark.parametrize("stripped", [False, True])
def test_an_edited_demonstration_still_has_the_last_word(copy, stripped):
    cells = cells_in(copy)
    setup = next(cell for cell in cells if cell["cell_type"] == "code")
    setup["source"] += "\nMODEL = 'mine'"
    if stripped:
        del setup["id"]
    save(copy / FILE, cells)
    init_copy(copy, "es")
    last = [source for source in sources(cells_in(copy)) if "\nMODEL = " in source][-1]
    assert last.endswith("'mine'")
    assert 'use_language("es")' in last


@pytest.mark.parametrize("answer", [RIGHT, "from my_answers import split_reply"])
def test_no_fresh_starter_overrides_a_moved_answer(copy, answer):
    save(copy / FILE, [code(answer), *replacing(cells_in(copy), ANSWER)])
    init_copy(copy, "es")
    assert SPLIT.starter("es") not in sources(cells_in(copy))


@pytest.mark.parametrize("writes_done", [0, 1])
def test_an_update_killed_half_way_is_finished_by_the_next(copy, monkeypatch, writes_done):
    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(init, ("write_notebook", "write_atomically")[writes_done], killed)
        with pytest.raises(KeyboardInterrupt):
            init_copy(copy, "es")
    init_copy(copy)
    assert_work_is_kept(copy)
    assert cells_in(copy)[0]["source"] == lesson("es")[0]["source"]


def test_an_open_tab_that_saves_the_old_language_back(copy):
    in_the_tab = (copy / FILE).read_bytes()
    init_copy(copy, "es")
    (copy / FILE).write_bytes(in_the_tab)
    assert init_copy(copy).updated == 1
    assert_work_is_kept(copy)


def test_damaged_records_cost_neither_work_nor_language(copy):
    init_copy(copy, "es")
    before = set(sources(cells_in(copy)))
    for path in (copy / STATE).rglob("*.json"):
        path.write_bytes(b"\xff{")
    init_copy(copy, None)
    assert load_settings(copy).language == "es"
    assert set(sources(cells_in(copy))) >= before
    assert_work_is_kept(copy)


def test_a_damaged_notebook_is_left_alone(copy):
    (copy / FILE).write_bytes(b'{"cells": [my answer')
    assert FILE in init_copy(copy, "es").warnings[0].text()
    assert (copy / FILE).read_bytes() == b'{"cells": [my answer'


def test_a_copy_is_never_made_among_the_courses_own_files():
    with pytest.raises(CourseError, match="own files"):
        init_copy(SOURCE.parent / "en")


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from("aemdsc"), st.integers(0, 99), st.integers(0, 99))))
def test_whatever_was_done_the_learners_cells_keep_their_order(edits):
    given_out, new = lesson(solved=False), lesson("es", solved=False)
    cells = list(given_out)
    for number, (edit, here, there) in enumerate(edits[: len(cells) - 1]):
        here %= len(cells)
        match edit:
            case "a":
                cells.insert(here, code(f"# mine {number}\n{RIGHT}"))
            case "e":
                cells[here] = cells[here] | {"source": f"# mine {number}"}
            case "m":
                cells.insert(there % len(cells), cells.pop(here))
            case "d":
                del cells[here]
            case "s":
                cells[here] = cells[here] | {"id": None}
            case "c":
                cells.insert(there % len(cells), cells[here])
    issued = {cell["id"]: digest(cell["source"]) for cell in given_out}
    known = {digest(cell["source"]): cell["id"] for cell in given_out + new}
    result = merged(cells, new, issued, known, {ANSWER: "split_reply"}, "es")
    mine = partial(filter, lambda source: source.startswith("# mine"))
    assert list(mine(sources(result))) == list(mine(sources(cells)))


def test_reset_keeps_what_it_replaces(copy):
    kept = reset_exercise(copy, SPLIT.id)
    assert kept.read_text(encoding="utf-8") == f"{RIGHT}\n"
    assert standing(copy) == {SPLIT.id: Status.NOT_STARTED}
    assert RIGHT not in sources(cells_in(copy))
    assert reset_exercise(copy, SPLIT.id) is None
    assert kept.exists()


def test_reset_brings_a_deleted_starter_back_before_its_check(copy):
    save(copy / FILE, replacing(cells_in(copy), ANSWER))
    reset_exercise(copy, SPLIT.id)
    cells = cells_in(copy)
    assert cells[index_of(cells, "check-auto-split") - 1]["source"] == SPLIT.starter("en")


@pytest.mark.parametrize("shared", ["helper", "answer"])
def test_reset_spares_another_answer_that_needs_the_cell(copy, shared):
    other = ROUND_TRIP.solution("en")
    if shared == "helper":
        together, apart = f"LIMIT = 999\n{RIGHT}", other.replace("1024", "LIMIT")
    else:
        together, apart = f"{RIGHT}\n{other}", ""
    cells = replacing(cells_in(copy), ANSWER, together)
    save(copy / FILE, replacing(cells, f"answer-{ROUND_TRIP.id}", apart))
    reset_exercise(copy, SPLIT.id)
    assert standing(copy) == {SPLIT.id: Status.NOT_STARTED}


def test_reset_clears_a_widgets_answer_wherever_it_is(copy):
    written = f'!pip list\nmine = 1\ncheck(exercise="auto-history", answer={ORDER})'
    in_the_tab = cells_in(copy)
    save(copy / FILE, [*in_the_tab, code(written)])
    save_answer(copy, SavedAnswer(exercise="auto-history", answer=["clicked"], saved_at=2))
    kept = reset_exercise(copy, "auto-history").read_text(encoding="utf-8")
    assert written in kept
    assert '["clicked"]' in kept
    assert cells_in(copy)[-1]["source"] == '!pip list\nmine = 1\ncheck("auto-history")'
    assert standing(copy) == {"auto-history": Status.NOT_STARTED}
    save(copy / FILE, in_the_tab)
    assert standing(copy) == {"auto-history": Status.NOT_STARTED}


def test_progress_says_what_is_next_and_what_to_review(copy):
    first, second, third = all_tasks()[:3]
    for task, status, key in [
        *[(first, "failed", "")] * 2,
        (first, "passed", ""),
        (second, "crashed", ""),
        (third, "passed", "verdict.prediction-wrong"),
    ]:
        points = int(status == "passed")
        log_attempt(copy, Attempt(exercise=task.id, status=status, points=points, message_key=key))
    progress = progress_of(copy)
    assert progress.next_task == second
    assert progress.review == [(second, "open"), (first, "struggled"), (third, "surprised")]
    assert sum(row.passed for row in progress.lessons) == 2
