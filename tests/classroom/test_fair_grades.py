"""Every learner gets the points that their work earns, on their own row and scale, or is named."""

import csv
import io
from contextlib import closing
from unittest.mock import Mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.classroom import gradebook
from grader.classroom.notices import notices_of
from grader.classroom.roster.filling import filled
from grader.classroom.roster.table import read_roster
from grader.classroom.syllabus import Syllabus
from grader.lessons.tasks import task_named
from grader.notebook.file import parse_notebook
from grader.replay.runner import Runner
from grader.replay.work import SavedWork
from tests.classroom.hand_ins import (
    AUTO,
    LOOP,
    WRONG_SPLIT,
    notebook,
    packed,
    tarred,
    write,
    zipped,
)

SYLLABUS = Syllabus.of(["1,9"])
FIRST, NINTH = ({task.id for task in SYLLABUS.lessons[name]} for name in (AUTO, LOOP))
RIGHT = {"auto-split": task_named("auto-split").solution("en")}
WORK = {
    # A notebook, and the exercises that it answers rightly.
    "solved": (notebook(), FIRST),
    "untouched": (notebook(solved=False), set()),
    "mostly": (notebook(answers={"auto-split": WRONG_SPLIT}), FIRST - {"auto-split"}),
    "the rest": (notebook(solved=False, answers=RIGHT), {"auto-split"}),
    "ninth": (notebook(LOOP, "es"), NINTH),
}
READABLE = {
    ".ipynb": lambda content, *_: content,
    "": lambda content, *_: content,
    ".zip": lambda content, *_: zipped({"course/a.ipynb": content}),
    ".tar.gz": lambda content, *_: tarred({"a.ipynb": content}),
    "-copy.zip": lambda content, name, copy: packed(name, {"a.ipynb": content}, copy),
}
UNREADABLE = {
    ".7z": lambda *_: b"7z",
    ".html": lambda content, *_: b"<pre>" + content.replace(b'"', b"&quot;"),
    "-old.ipynb": lambda content, *_: content[:99],
}
PEOPLE = [
    ("Ana", "Pérez", "aperez"),
    ("Ana", "Gómez", "ana"),
    ("Ana María", "Pérez", "ana_m"),
    ("Wei", "Li", "li"),
    ("Li", "Wei", "wei_li2"),
    ("Seán", "O'Brien", "sob"),
    ("Ivan", "Иванov", "ivan"),
]
PLAIN = {2, 5, 6}
"""Those whose names could be nobody else's."""
LAYOUTS = {
    "folders": "{first} {last}/work{n}",
    "loose": "{first} {last} v{n}",
    "canvas": "{joined}_{id}_{id}0{n}_work",
    "moodle": "{first} {last}_{id}_assignsubmission_file/work{n}",
    "blackboard": "Lab_1_{login}_attempt_2026-05-0{n}-10-00-00_work",
    "brightspace": "{id}-80551 - {first} {last} - May {n}, 2026 926 PM - work",
    "teams": "Submitted files/{first} {last}/Lab/Version {n}/work",
}
ROSTERS = {
    # What comes before the people, a person's row, and the scale. The grade comes last.
    "list": ("Name,Email,tool_choice", "{first} {last},{login}@x.org", SYLLABUS.points),
    "canvas": (
        "Student,ID,SIS Login ID,Section,Tool choice (4)\nPoints Possible,,,,20.00",
        '"{last}, {first}",{id},{login},A',
        20,
    ),
    "moodle": (
        "Identifier,Full name,Email address,Maximum grade,Grade",
        "Participant {id},{first} {last},{login}@x.org,10.00",
        10,
    ),
    "blackboard": (
        "Last Name,First Name,Username,Tool Choice [Total Pts: 100 Score] |1",
        "{last},{first},{login}",
        100,
    ),
    "brightspace": (
        "Username,Last Name,First Name,Tool choice Points Grade <Numeric MaxPoints:50>",
        "#{login},{last},{first}",
        50,
    ),
    "classroom": (
        "Last Name,First Name,Email Address,Tool choice\nDate,,,1 May\nPoints,,,100",
        "{last},{first},{login}@x.org",
        100,
    ),
}
UPLOAD = st.tuples(st.sampled_from(list(WORK)), st.sampled_from([*READABLE, *UNREADABLE]))
PERSON = st.tuples(st.lists(UPLOAD, max_size=3), st.sampled_from(["", "", "", "1.25", "EX"]))


@pytest.fixture(scope="module", autouse=True)
def each_notebook_is_run_once():
    class Remembering(Runner):
        def __init__(self, *_, **__):
            pass

        def marks(self, notebooks):
            return [known[str(work.cells)] for work in notebooks]

    works = [SavedWork.of(parse_notebook(content, "")) for content, _ in WORK.values()]
    known = dict(zip((str(work.cells) for work in works), Runner(None).marks(works), strict=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gradebook, "Runner", Remembering)
        yield


def facts_of(who):
    first, last, login = PEOPLE[who]
    joined = "".join(filter(str.isalpha, last + first)).lower()
    return {"first": first, "last": last, "login": login, "joined": joined, "id": 11 + who}


@settings(max_examples=250, suppress_health_check=[HealthCheck.too_slow])
@given(
    people=st.dictionaries(st.integers(0, len(PEOPLE) - 1), PERSON, min_size=2),
    layout=st.sampled_from(list(LAYOUTS)),
    export=st.sampled_from(list(ROSTERS)),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_each_cell_is_right_or_untouched_and_explained(
    tmp_path_factory, people, layout, export, encoding
):
    files, owners = {}, {}
    top, row, scale = ROSTERS[export]
    for who, (uploads, old) in people.items():
        facts = facts_of(who)
        top += f"\n{row.format(**facts)},{old}"
        for n, (work, ending) in enumerate(uploads, start=1):
            path = LAYOUTS[layout].format(n=n, **facts) + ending
            name = "{first} {last}".format(**facts)
            files[path] = (READABLE | UNREADABLE)[ending](WORK[work][0], name, path)
            owners[path] = who
    folder = write(tmp_path_factory.mktemp("class"), {"roster.csv": top.encode(encoding)})
    path = write(folder / "class", files | {"index.html": b""})
    with closing(gradebook.Gradebook(path, folder / "out", SYLLABUS, Mock())) as book:
        book.look()
        list(book.finished())
        class_grades, left_out = book.class_grades, book.left_out
    text, notices = filled(read_roster(folder / "roster.csv"), class_grades, SYLLABUS.points)
    notices += notices_of(class_grades, left_out)
    told = {notice.values.get("name") for notice in notices if notice.key != "roster.no-hand-in"}
    rows = list(csv.reader(io.StringIO(text, newline="")))[-len(people) :]

    for (who, (uploads, old)), row in zip(people.items(), rows, strict=True):
        theirs = [
            grades
            for grades in class_grades
            for file, owner in owners.items()
            if owner == who and any(i.path.startswith(file) for i in grades.learner.items)
        ]
        right = set().union(*(WORK[work][1] for work, _ in uploads))
        earned = sum(SYLLABUS.tasks[exercise].exercise.points for exercise in right)
        if row[-1] != old:
            assert uploads
            assert not old
            assert float(row[-1]) == pytest.approx(earned * scale / SYLLABUS.points, abs=0.0051)
        elif uploads and class_grades:
            assert len(theirs) >= len(uploads)
            spellings = ("{first} {last}", "{last}, {first}")
            names = {each.format(**facts_of(who)) for each in spellings}
            assert not told.isdisjoint(names | {grades.name for grades in theirs})
            # Saying so is no way out where all is in order.
            in_order = all(ending in READABLE and work != "the rest" for work, ending in uploads)
            assert old or not (in_order and who in PLAIN and layout != "loose")
        for grades in theirs:
            assert grades.total == earned or grades.name in told or len(set(map(id, theirs))) > 1
