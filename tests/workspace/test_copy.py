"""Updating, switching language and resetting never lose a learner's work."""

from dataclasses import replace
from functools import partial

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.sign import NotebookNotary

from grader.checking.verdict import Status
from grader.language import CourseError, say
from grader.lessons.source import SOURCE, Part, all_lessons
from grader.lessons.tasks import all_tasks
from grader.notebook.file import read_notebook
from grader.replay.own_work import check_path
from grader.store.answers import SavedAnswer, save_answer, stored_answers
from grader.store.attempts import Attempt, log_attempt
from grader.store.files import STATE
from grader.store.settings import load_settings
from grader.workspace import init
from grader.workspace.init import init_copy
from grader.workspace.merge import digest, merged
from grader.workspace.progress import Progress
from grader.workspace.reset import reset_exercise
from grader.workspace.saved_views import showing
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


def replaced(folder):
    return [path.read_text(encoding="utf-8") for path in (folder / "replaced-answers").iterdir()]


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
    found = verdicts(cells_in(folder), stored_answers(folder))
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
    before, in_english = (copy / FILE).read_bytes(), len(cells_in(copy))
    init_copy(copy, "es")
    assert_work_is_kept(copy)
    assert cells_in(copy)[0]["source"] == lesson("es")[0]["source"]
    assert SPLIT.starter("es") not in sources(cells_in(copy))
    assert [path.read_bytes() for path in (copy / STATE / "backups").iterdir()] == [before]
    in_spanish = len(cells_in(copy))
    init_copy(copy, "en")
    assert_work_is_kept(copy)
    assert len(cells_in(copy)) == (in_spanish if stripped else in_english)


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
    reset_exercise(copy, SPLIT.id)
    assert replaced(copy) == [f"# {FILE!r}\n{RIGHT}\n"]
    assert standing(copy) == {SPLIT.id: Status.NOT_STARTED}
    assert RIGHT not in sources(cells_in(copy))
    reset_exercise(copy, SPLIT.id)
    assert replaced(copy) == [f"# {FILE!r}\n{RIGHT}\n"]


def test_reset_brings_a_deleted_starter_back_before_its_check(copy):
    save(copy / FILE, replacing(cells_in(copy), ANSWER))
    reset_exercise(copy, SPLIT.id)
    cells = cells_in(copy)
    assert cells[index_of(cells, "check-auto-split") - 1]["source"] == SPLIT.starter("en")


@pytest.mark.parametrize("shared", ["helper", "answer", "magic", "import"])
def test_reset_spares_another_answer_that_needs_the_cell(copy, shared):
    other = ROUND_TRIP.solution("en")
    if shared == "helper":
        together, apart = f"LIMIT = 999\n{RIGHT}", other.replace("1024", "LIMIT")
    elif shared == "import":
        (copy / "mine.py").write_text(f"{RIGHT}\n{other}", encoding="utf-8")
        together, apart = "from mine import split_reply, round_trip", ""
    else:
        together, apart = "%%time\n" * (shared == "magic") + f"{RIGHT}\n{other}", ""
    cells = replacing(cells_in(copy), ANSWER, together)
    save(copy / FILE, replacing(cells, f"answer-{ROUND_TRIP.id}", apart))
    for _ in range(2):
        assert [tone for tone, _ in reset_exercise(copy, SPLIT.id)] == ["hint"]
        marks = Progress(check_path(copy)).marks
        assert (marks[SPLIT.id].cause, marks[ROUND_TRIP.id].points) == ("verdict.not-started", 3)


def test_a_reset_that_cannot_reach_the_answer_says_so(copy):
    (copy / "mine.py").write_text(RIGHT, encoding="utf-8")
    save(copy / FILE, [*cells_in(copy), code("%run mine.py")])
    [(tone, message)] = reset_exercise(copy, SPLIT.id)
    assert (tone, message.key) == ("failed", "workspace.not-reset")


def test_reset_clears_a_widgets_answer_wherever_it_is(copy):
    written = f'!pip list\nmine = 1\ncheck(exercise="auto-history", answer={ORDER})'
    save(copy / FILE, [*cells_in(copy), code(written)])
    save_answer(copy, SavedAnswer(exercise="auto-history", answer=["clicked"], saved_at=2))
    reset_exercise(copy, "auto-history")
    [kept] = replaced(copy)
    assert written in kept
    assert "['clicked']" in kept
    assert cells_in(copy)[-1]["source"] == '!pip list\nmine = 1\ncheck("auto-history")'
    assert standing(copy) == {"auto-history": Status.NOT_STARTED}


def test_the_log_gives_advice_and_never_a_point(copy):
    save(copy / FILE, replacing(cells_in(copy), f"answer-{ROUND_TRIP.id}", "round_trip = 1"))
    for exercise, status, key in [
        *[(SPLIT.id, "failed", "")] * 2,
        ("auto-first-block", "passed", "verdict.prediction-wrong"),
        (ROUND_TRIP.id, "passed", ""),
        ("start-trust", "passed", ""),
    ]:
        points = int(status == "passed")
        log_attempt(copy, Attempt(exercise=exercise, status=status, points=points, message_key=key))
    progress = Progress(check_path(copy))
    assert progress.next_task == all_tasks()[0]
    assert [(task.id, why) for task, why in progress.review] == [
        (SPLIT.id, "struggled"),
        ("auto-first-block", "surprised"),
    ]
    assert [mark.id for mark in progress.to_mend] == [ROUND_TRIP.id]
    assert [warning.values["id"] for warning in progress.warnings] == [ROUND_TRIP.id]
    assert sum(row.passed for row in progress.lessons) == 3


def test_reset_names_an_answer_that_used_it_and_takes_both_verdicts_away(copy):
    uses = ROUND_TRIP.solution("en").replace('"".join(block.text', "split_reply(reply)[0]  # (")
    cells = replacing(cells_in(copy), f"answer-{ROUND_TRIP.id}", uses)
    passed = [{"text/plain": "Passed"}]
    save(copy / FILE, [showing(c, passed) if c["source"].startswith("check") else c for c in cells])
    assert standing(copy) == {"auto-history": Status.NOT_STARTED}
    [_, (_, warning)] = reset_exercise(copy, SPLIT.id)
    assert warning.values["id"] == ROUND_TRIP.id
    assert uses in sources(cells_in(copy))
    still_passed = [c["id"] for c in cells_in(copy) if "Passed" in str(c.get("outputs"))]
    assert still_passed == ["check-auto-first-block", "check-auto-history"]


def test_reset_reaches_an_answer_above_the_starter_in_a_renamed_notebook(copy):
    cells = [
        code(f"@staticmethod\n{RIGHT}\nLIMIT = 9"),
        code("print(LIMIT)"),
        *lesson(solved=False),
    ]
    mine = save(copy / "mine.ipynb", cells)
    reset_exercise(copy, SPLIT.id)
    assert check_path(copy).best[SPLIT.id][0].status is Status.NOT_STARTED
    assert sources(read_notebook(mine).cells) == ["LIMIT = 9", *sources(cells[1:])]


def test_a_full_disk_leaves_no_partial_backup_and_changes_nothing(copy, monkeypatch):
    def fills_up(source, target):
        target.write_bytes(b"{")
        raise OSError(28, "No space left on device")

    before = (copy / FILE).read_bytes()
    monkeypatch.setattr("shutil.copy2", fills_up)
    with pytest.raises(CourseError, match="No space"):
        reset_exercise(copy, SPLIT.id)
    assert list((copy / STATE / "backups").iterdir()) == []
    assert (copy / FILE).read_bytes() == before


def test_a_deleted_set_up_cell_comes_back_once(copy):
    before = cells_in(copy)
    save(copy / FILE, [before[0], *before[2:]], read_notebook(copy / FILE).metadata)
    assert [init_copy(copy).updated for _ in range(2)] == [1, 0]
    assert sources(cells_in(copy)) == sources(before)


def test_annotated_cells_are_labelled_in_the_other_language_and_stand_once_in_their_own(copy):
    cells = cells_in(copy)
    cells[0]["source"] += "\n\nMy note."
    cells[1]["source"] += "\n# My note."
    save(copy / FILE, cells)
    init_copy(copy, "es")
    label = say("workspace.edited")
    assert [cell["source"] == label for cell in cells_in(copy)[:6]] == [False, True, False] * 2
    assert "vista guardada" in str(cells_in(copy))
    init_copy(copy, "en")
    assert sources(cells_in(copy)) == sources(cells)
    assert "vista guardada" not in str(cells_in(copy))


def test_a_trusted_notebook_stays_trusted_and_no_other_becomes_so(
    copy, monkeypatch, tmp_path_factory
):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path_factory.mktemp("jupyter")))
    notary = NotebookNotary()
    save(copy / FILE, [cell for cell in cells_in(copy) if cell["source"] != NOTE])
    for signs, language in ((False, "es"), (True, "en")):
        if signs:
            notary.sign(nbformat.read(copy / FILE, 4))
        init_copy(copy, language)
        assert notary.check_signature(nbformat.read(copy / FILE, 4)) == signs
