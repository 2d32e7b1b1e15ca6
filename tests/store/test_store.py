import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.language import CourseError
from grader.notebook import file as notebook_file
from grader.notebook.file import parse_notebook
from grader.store.answers import (
    MIME_TYPE,
    SavedAnswer,
    adopt_answers,
    answer_files,
    answers_in_cells,
    save_answer,
    stored_answers,
)
from grader.store.attempts import Attempt, attempts_in, attempts_path, log_attempt
from grader.store.settings import Settings, save_settings
from tests.replay.notebooks import clicked, lesson

ATTEMPT = Attempt(exercise="a", status="passed", points=1, message_key="")
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["source", "outputs", "data", MIME_TYPE]), inner)
    ),
    max_leaves=8,
)


def answers(folder):
    return {saved.exercise: saved.answer for saved in stored_answers(folder)}


def test_a_write_cut_short_leaves_the_old_answer(tmp_path, monkeypatch):
    def killed(descriptor):
        raise KeyboardInterrupt

    save_answer(tmp_path, SavedAnswer(exercise="a", answer="old"))
    monkeypatch.setattr(os, "fsync", killed)
    with pytest.raises(KeyboardInterrupt):
        save_answer(tmp_path, SavedAnswer(exercise="a", answer="new"))
    assert answers(tmp_path) == {"a": "old"}


def test_several_writers_lose_nothing(tmp_path):
    def work(number):
        save_answer(tmp_path, SavedAnswer(exercise=f"a-{number}", answer=number))
        log_attempt(tmp_path, ATTEMPT)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(40)))
    assert sorted(answers(tmp_path).values()) == list(range(40))
    assert len(list(attempts_in(tmp_path))) == 40


@pytest.mark.parametrize("damage", [b'{"format": 1, "exer', b"\xff\x00", b'{"format": 2}', b"[]"])
def test_damage_costs_only_the_damaged_record(tmp_path, damage):
    save_answer(tmp_path, SavedAnswer(exercise="a", answer="kept"))
    answer_files(tmp_path)[0].with_stem("b").write_bytes(damage)
    attempts_path(tmp_path).write_bytes(damage)
    log_attempt(tmp_path, ATTEMPT)
    assert answers(tmp_path) == {"a": "kept"}
    assert list(attempts_in(tmp_path)) == [ATTEMPT]


@pytest.mark.parametrize(("saved_at", "kept"), [(1, "folder"), (3, "cell")])
def test_the_folder_adopts_only_a_later_answer(tmp_path, saved_at, kept):
    save_answer(tmp_path, SavedAnswer(exercise="auto-history", answer="folder", saved_at=2))
    adopt_answers(tmp_path, clicked(lesson(), "auto-history", "cell", saved_at))
    assert answers(tmp_path) == {"auto-history": kept}


def test_every_record_has_a_format_number(tmp_path):
    save_settings(tmp_path, Settings())
    save_answer(tmp_path, SavedAnswer(exercise="a", answer=1))
    log_attempt(tmp_path, ATTEMPT)
    assert [json.loads(p.read_bytes())["format"] for p in tmp_path.rglob("*.json*")] == [1] * 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_notebook_is_read_in_any_unicode_encoding(encoding):
    content = '{"cells": [{"source": ["año\\r\\n", "b"]}]}'.encode(encoding)
    assert parse_notebook(content, "n").cells == [{"cell_type": "code", "source": "año\nb"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not-json"),
        (b'{"cells": [', "not-json"),
        (b"[" * 100_000, "not-json"),
        (b'{"cells": [\n<<<<<<< HEAD\n', "conflict"),
        ('{"cells": "año"}'.encode("cp1252"), "not-utf8"),
        (b'{"cells": [1]}', "no-cells"),
        (b" " * (2**20 + 1), "too-large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_notebook_is_refused_with_its_cause(content, cause, monkeypatch):
    monkeypatch.setattr(notebook_file, "MAX_MEGABYTES", 1)
    with pytest.raises(CourseError) as refusal:
        parse_notebook(content, "n")
    assert refusal.value.message.key == f"notebook.{cause}"


@given(JSON, JSON)
def test_odd_cells_are_read_and_hold_no_answer(source, outputs):
    content = json.dumps({"cells": [{"source": source, "outputs": outputs}]}).encode()
    cells = parse_notebook(content, "n").cells
    assert isinstance(cells[0]["source"], str)
    assert list(answers_in_cells(cells)) == []
