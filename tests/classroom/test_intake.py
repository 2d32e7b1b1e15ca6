import gzip
import json
import os
import sys
import tarfile
import unicodedata
import zipfile
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.classroom.disk_store import DiskStore
from grader.classroom.intake import archives
from grader.classroom.intake.folders import Intake
from grader.classroom.intake.items import FoundNotebook
from grader.classroom.intake.learners import learners_of
from grader.classroom.selection import choose_notebooks
from grader.classroom.syllabus import Syllabus
from grader.language import CourseError
from grader.replay.work import SavedWork
from grader.store.answers import MIME_TYPE
from grader.workspace.init import init_copy
from tests.classroom.hand_ins import AUTO, LOOP, START, notebook, packed, tarred, write, zipped

ONE, NINE = notebook(AUTO), notebook(LOOP, "es")


def take_in(path):
    """The notebooks that count for each learner, and the reason for each file that does not."""
    with closing(DiskStore()) as store:
        learners, left_out = learners_of(Intake(path, path / "out", store).items(), path.name)
        counted = {}
        for learner in learners:
            chosen, unused = choose_notebooks(learner, Syllabus.of(), store)
            counted[learner.name] = [each.notebook.trail[-1] for each in chosen]
            left_out += unused
    assert all(file.reason.text() for file in left_out)
    return counted, {file.path: file.reason.key.rpartition(".")[2] for file in left_out}


LAYOUTS = {
    "a folder each": (
        {"Ana/a.ipynb": ONE, "Ana/b.ipynb": NINE, "José/sub/a.ipynb": ONE},
        {"Ana": ["a.ipynb", "b.ipynb"], "José": ["a.ipynb"]},
    ),
    "a zip each": (
        {"Ana.zip": zipped({"course/a.ipynb": ONE}), "Bo.ZIP": zipped({"a.ipynb": ONE})},
        {"Ana": ["a.ipynb"], "Bo": ["a.ipynb"]},
    ),
    "loose": (
        {"ana.ipynb": ONE, "bo.ipynb.txt": NINE},
        {"ana": ["ana.ipynb"], "bo": ["bo.ipynb.txt"]},
    ),
    "colliding names": (
        {"all/01-auto.ipynb": ONE, "all/01-auto (1).ipynb": ONE},
        {"01-auto": ["01-auto.ipynb"], "01-auto (1)": ["01-auto (1).ipynb"]},
    ),
    "wrapped twice": (
        {"download/class/any/a.ipynb": ONE, "download/class/luis/a.ipynb": NINE},
        {"any": ["a.ipynb"], "luis": ["a.ipynb"]},
    ),
    "in sections": (
        {"am/ana/a.ipynb": ONE, "am/bo/a.ipynb": NINE, "pm/ana/a.ipynb": ONE},
        {"am/ana": ["a.ipynb"], "am/bo": ["a.ipynb"], "pm": ["a.ipynb"]},
    ),
    "one learner's lessons": (
        {f"{AUTO}.ipynb": ONE, f"{LOOP}.ipynb": NINE},
        {"class": [f"{AUTO}.ipynb", f"{LOOP}.ipynb"]},
    ),
    "canvas": (
        {
            "pérezana_11_901_loop.es.ipynb": NINE,
            "pérezana_LATE_11_950_loop-1.es.ipynb": NINE,
            "pérezana_11_902_x.ipynb": ONE,
            "pérezana_12_903_x.ipynb": ONE,
            "LATE_anon_x7Q_904_x.ipynb": ONE,
        },
        {
            "anon_x7Q": ["LATE_anon_x7Q_904_x.ipynb"],
            "pérezana (11)": [
                "pérezana_11_901_loop.es.ipynb",
                "pérezana_11_902_x.ipynb",
                "pérezana_LATE_11_950_loop-1.es.ipynb",
            ],
            "pérezana (12)": ["pérezana_12_903_x.ipynb"],
        },
    ),
    "moodle": (
        {
            "Ana Pérez_7_assignsubmission_file/a.ipynb": ONE,
            "Ana Pérez_8_assignsubmission_file_/a.ipynb": ONE,
            "Bo Li_9_assignsubmission_file_a.ipynb": ONE,
            "Bo Li_9_assignsubmission_file_b.ipynb": NINE,
        },
        {
            "Ana Pérez (7)": ["a.ipynb"],
            "Ana Pérez (8)": ["a.ipynb"],
            "Bo Li": [f"Bo Li_9_assignsubmission_file_{name}.ipynb" for name in "ab"],
        },
    ),
    "moodle's teams": (
        {
            "Team Red_7_assignsubmission_file/a.ipynb": ONE,
            "Default group_assignsubmission_file/a.ipynb": ONE,
        },
        {"Team Red": ["a.ipynb"], "Default group": ["a.ipynb"]},
    ),
    "blackboard": (
        {
            "tool_choice_ana_paz_attempt_2026-01-31-02-51-33_a.zip": zipped({"a.ipynb": ONE}),
            "tool_choice_ana_paz_attempt_2026-02-01-09-00-00_b.zip": zipped({"b.ipynb": NINE}),
            "tool_choice_bli_attempt_2026-01-31-02-51-33_a.zip": zipped({"a.ipynb": ONE}),
        },
        {"ana_paz": ["a.ipynb", "b.ipynb"], "bli": ["a.ipynb"]},
    ),
    "brightspace": (
        {
            "13394-80551 - Bo Li - Mar 29, 2026 1205 PM - my - work.zip": zipped({"a.ipynb": ONE}),
            "39706-80551 - Mary-Ann Paz - Sep 24, 2026 926 PM/a.ipynb": ONE,
            "39706-80551 - Mary-Ann Paz - Sep 25, 2026 1001 AM/b.ipynb": NINE,
        },
        {"Bo Li": ["a.ipynb"], "Mary-Ann Paz": ["a.ipynb", "b.ipynb"]},
    ),
    "teams": (
        {
            "Student Work/Submitted files/Ana Paz/Lab A/Version 1/a.ipynb": ONE,
            "Student Work/Submitted files/Ana Paz/Lab B/Version 2/b.ipynb": ONE,
            "Student Work/Submitted files/Bo Li/Lab A/Version 1/a.ipynb": ONE,
            "Student Work/Working files/Ana Paz/Lab A/c.ipynb": NINE,
        },
        {"Ana Paz": ["a.ipynb", "b.ipynb", "c.ipynb"], "Bo Li": ["a.ipynb"]},
    ),
    "a tar each, and no ending": (
        {
            "Ana.tar.xz": tarred({"./course/a.ipynb": ONE}, "xz"),
            "Bo.tar.bz2": tarred({f"{'ñ' * 99}/a.zip": zipped({"a.ipynb": ONE})}, "bz2"),
            "Cy.tgz": tarred({"a.ipynb": ONE}, ""),  # As a browser may leave it.
            "Di": ONE,
        },
        {"Ana": ["a.ipynb"], "Bo": ["a.ipynb"], "Cy": ["a.ipynb"], "Di": ["Di"]},
    ),
    "packs": (
        {
            "a.zip": packed("Ana", {"new.ipynb": ONE}, at=2),
            "b.zip": packed("Ana", {"old.ipynb": ONE, "loop.ipynb": NINE}, at=1),
            "c.zip": packed("Bo", {"a.ipynb": ONE}),  # From a copy of Ana's folder.
            "d.zip": packed("Bo", {"b.ipynb": ONE}, copy_id="another"),
        },
        {
            "Ana": ["new.ipynb", "old.ipynb", "loop.ipynb"],
            "Bo (c.zip)": ["a.ipynb"],
            "Bo (d.zip)": ["b.ipynb"],
        },
    ),
}


@pytest.mark.parametrize("ending", ["", ".zip", ".tar.gz"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_its_learners(tmp_path, layout, ending):
    files, expected = LAYOUTS[layout]
    path = tmp_path / f"class{ending}"
    if ending:
        path.write_bytes(zipped(files) if ending == ".zip" else tarred(files))
    else:
        write(path, files)
    counted, left_out = take_in(path)
    assert {name: sorted(found) for name, found in counted.items()} == {
        name: sorted(found) for name, found in expected.items()
    }
    assert not left_out


PEOPLE = ["Ana", "ana", "Any", "José", "Jose", "student1", "student2", "07", "12", "Li Wei", "李"]


@settings(max_examples=300)
@given(
    people=st.dictionaries(
        st.sampled_from(PEOPLE), st.sets(st.sampled_from([START, AUTO]), min_size=1), min_size=2
    ),
    wrapper=st.sampled_from([(), ("submissions",), ("Workshop 3", "all")]),
    inner=st.sampled_from([(), ("my-tool-choice-course",), ("notebooks", "es")]),
)
def test_two_peoples_folders_are_never_merged(people, wrapper, inner):
    items = [
        FoundNotebook((*wrapper, name, *inner, f"{lesson}.ipynb"), name, (lesson,), "en", False)
        for name, lessons in people.items()
        for lesson in lessons
    ]
    learners, _ = learners_of(items, "class")
    owners = sorted(sorted({each.digest for each in learner.notebooks}) for learner in learners)
    assert owners == [[name] for name in sorted(people)]
    assert len({learner.name.casefold() for learner in learners}) == len(people)


def test_a_wrapper_round_one_notebook_hides_nobody(tmp_path):
    files = {"submissions/ana.ipynb": ONE, "submissions/bo.pdf": b""}
    assert take_in(write(tmp_path, files))[0] == {"ana": ["ana.ipynb"], "bo": []}


def test_every_file_left_out_has_its_reason(tmp_path):
    files = {
        "Ana/.ipynb_checkpoints/a-checkpoint.ipynb": ONE,
        "Ana/.tool-choice/answers/loop-predict.json": b'{"exercise": "loop-predict", "answer": 1}',
        "Ana/a.ipynb": ONE,
        "Ana/essay.docx": b"",
        "Ana/other.ipynb": b'{"cells": []}',
        "Bo/cut.ipynb": ONE[:99],
        "Cy.zip": zipped({"a.ipynb": ONE})[:99],
        "Di.rar": b"",
        "Ed.zip": zipped({"../../a.ipynb": ONE, "/a.ipynb": ONE, "b.ipynb": ONE}),
        "Flo.zip": zipped({"1.zip": zipped({"2.zip": zipped({"3.zip": zipped({})})})}),
        "__MACOSX/Ana/._a.ipynb": b"",
    }
    counted, left_out = take_in(write(tmp_path / "class", files))
    assert counted == {
        "Ana": ["a.ipynb"],
        "Bo": [],
        "Cy": [],
        "Di": [],
        "Ed": ["b.ipynb"],
        "Flo": [],
    }
    assert left_out == {
        "Ana/.ipynb_checkpoints": "old-copy",
        "Ana/.tool-choice/answers/loop-predict.json": "no-notebook",
        "Ana/essay.docx": "not-a-notebook",
        "Ana/other.ipynb": "no-lesson",
        "Bo/cut.ipynb": "not-json",
        "Cy.zip": "damaged-archive",
        "Di.rar": "other-archive",
        "Ed.zip/../../a.ipynb": "outside",
        "Ed.zip//a.ipynb": "outside",
        "Flo.zip/1.zip/2.zip/3.zip": "deep",
        "__MACOSX": "system",
    }
    assert [path.name for path in tmp_path.iterdir()] == ["class"]


@pytest.mark.parametrize(
    "excess", [{f"{n}.txt": b"" for n in range(6)}, {"a.ipynb": b" " * (2**20 + 1)}]
)
def test_a_zip_over_the_limits_costs_only_itself(tmp_path, monkeypatch, excess):
    monkeypatch.setattr(archives, "HAND_IN_LIMITS", archives.Limits(files=5, megabytes=1))
    download = zipped({"Ana.zip": zipped(excess), "Bo.zip": zipped({"a.ipynb": ONE})})
    counted, left_out = take_in(write(tmp_path, {"all.zip": download}) / "all.zip")
    assert (counted, left_out) == ({"Ana": [], "Bo": ["a.ipynb"]}, {"Ana.zip": "archive-limit"})


@pytest.mark.parametrize(
    ("kind", "why"),
    [
        (tarfile.REGTYPE, "archive-limit"),
        (tarfile.XHDTYPE, "damaged-archive"),
        (tarfile.GNUTYPE_LONGNAME, "damaged-archive"),
    ],
)
def test_a_tar_bomb_is_refused_before_it_is_unpacked(tmp_path, kind, why):
    member = tarfile.TarInfo("a.ipynb")
    member.size, member.type = 2**32, kind
    bomb = gzip.compress(member.tobuf()) + gzip.compress(bytes(2**24)) * 256
    counted, left_out = take_in(write(tmp_path, {"Ana.tgz": bomb, "Bo/a.ipynb": ONE}))
    assert (counted, left_out) == ({"Ana": [], "Bo": ["a.ipynb"]}, {"Ana.tgz": why})


def test_a_class_s_tar_that_swells_is_refused_early(tmp_path):
    member = tarfile.TarInfo("a.ipynb")
    member.size = 2**32
    bomb = gzip.compress(member.tobuf()) + gzip.compress(bytes(2**24)) * 256
    with pytest.raises(CourseError, match="times its size"):
        take_in(write(tmp_path, {"class.tgz": bomb}) / "class.tgz")


def test_a_tar_cut_between_two_files_does_not_pass_for_whole(tmp_path):
    whole = tarred({"a.ipynb": ONE, "b.ipynb": NINE}, "")
    _, left_out = take_in(write(tmp_path, {"Ana.tar": whole[: whole.index(b"b.ipynb\0")]}))
    assert left_out == {"Ana.tar": "damaged-archive"}


@settings(max_examples=200)
@given(
    damage=st.dictionaries(st.integers(0, 1100), st.integers(0, 255), min_size=1, max_size=4),
    kind=st.sampled_from(["zip", "", "gz", "xz", "bz2"]),
)
def test_a_damaged_archive_costs_only_itself(tmp_path_factory, damage, kind):
    files = {"é/a.ipynb": b'{"cells": [{"source": "check(\'auto-split\')"}]}'}
    content = bytearray(zipped(files) if kind == "zip" else tarred(files, kind))
    for at, value in damage.items():
        content[at % len(content)] = value
    folder = write(tmp_path_factory.mktemp("class"), {"Ana.zip": content, "Bo/a.ipynb": ONE})
    counted, left_out = take_in(folder)
    assert counted["Bo"] == ["a.ipynb"]
    assert counted["Ana"] or left_out


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b"[" * 100_000,
        b'{"cells": [{"source": {"a": 1}, "outputs": 3, "cell_type": []}]}',
    ],
)
def test_a_strange_notebook_costs_only_itself(tmp_path, content):
    counted, left_out = take_in(write(tmp_path, {"Ana/a.ipynb": content, "Bo/a.ipynb": ONE}))
    assert counted["Bo"] == ["a.ipynb"]
    assert list(left_out) == ["Ana/a.ipynb"]


def test_a_notebook_that_would_swell_or_nest_without_end_costs_only_itself(tmp_path):
    nested = "[" * 900 + "]" * 900
    saved = f'{{"exercise": "auto-history", "saved_at": 1, "answer": {nested}}}'
    files = {
        "Ana/a.ipynb": f'{{"cells": [{{"outputs": [{{"data": {{"{MIME_TYPE}": {saved}}}}}]}}]}}',
        "Bo/a.ipynb": '{"cells": [], "x": [' + "{}," * 10**6 + "{}]}",
        "Cy/a.ipynb": ONE.decode(),
    }
    counted, left_out = take_in(write(tmp_path, {n: text.encode() for n, text in files.items()}))
    assert counted["Cy"] == ["a.ipynb"]
    assert left_out == {"Ana/a.ipynb": "long", "Bo/a.ipynb": "long"}


def test_a_fresh_copy_is_known_to_be_untouched(tmp_path):
    init_copy(tmp_path, "es")
    write(tmp_path, {f"{AUTO}.ipynb": notebook(AUTO, "es", solved=False, first="x = 1")})
    with closing(DiskStore()) as store:
        items = Intake(tmp_path, tmp_path / "out", store).items()
        notebooks = [item for item in items if isinstance(item, FoundNotebook)]
        work = {each.path: SavedWork(**json.loads(store[each.digest])) for each in notebooks}
    touched = [path for path in work if not work[path].is_untouched]
    assert touched == [f"{AUTO}.ipynb"]


def test_accents_survive_macos(tmp_path):
    name = unicodedata.normalize("NFD", "José/a.ipynb").encode()
    stand_in = b"x" * len(name)  # macOS does not flag its names as UTF-8.
    content = zipped({stand_in.decode(): ONE, "Bo/a.ipynb": ONE}).replace(stand_in, name)
    counted, _ = take_in(write(tmp_path, {"all.zip": content}) / "all.zip")
    assert list(counted) == ["Bo", "José"]


def test_one_name_twice_in_a_zip_is_two_learners(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("01-auto.ipynb", ONE)
        with pytest.warns(UserWarning, match="Duplicate"):
            archive.writestr("01-auto.ipynb", ONE)
    assert len(take_in(tmp_path / "all.zip")[0]) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")
def test_links_and_pipes_are_not_followed(tmp_path):
    write(tmp_path, {"Ana/a.ipynb": ONE, "Bo/b.ipynb": NINE})
    (tmp_path / "Bo/a.ipynb").symlink_to(tmp_path / "Ana/a.ipynb")
    os.mkfifo(tmp_path / "Bo/c.ipynb")
    counted, left_out = take_in(tmp_path)
    assert counted["Bo"] == ["b.ipynb"]
    assert left_out == {"Bo/a.ipynb": "link", "Bo/c.ipynb": "not-a-notebook"}


@pytest.mark.parametrize(
    "choices",
    [["0-1,9"], ["9", "00 01"], ["0 - 1", "runaway-loop"], [START, AUTO, f"{LOOP}.ipynb"]],
)
def test_lessons_are_named_in_any_way(choices):
    assert list(Syllabus.of(choices).lessons) == [START, AUTO, LOOP]


@pytest.mark.parametrize("choice", ["", "99", "9-1", "0-99", "home", "1;2"])
def test_an_unknown_lesson_is_refused(choice):
    with pytest.raises(CourseError, match=AUTO):
        Syllabus.of([choice])
