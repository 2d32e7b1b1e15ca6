import shutil

from grader.classroom import run
from grader.classroom.gradebook import Gradebook
from grader.classroom.run import Plan, grading
from grader.classroom.syllabus import Syllabus
from grader.lessons.tasks import task_named
from grader.replay.child.launch import Launcher
from grader.replay.runner import Runner
from tests.classroom.hand_ins import (
    AUTO,
    LOOP,
    SANDBOX_IF_ANY,
    START,
    Graded,
    log,
    notebook,
    points_of,
    write,
)


def test_the_board_follows_the_folder_and_regrades_only_what_changed(tmp_path, monkeypatch):
    checked, marks = [], Runner.marks

    def counting(runner, notebooks):
        notebooks = list(notebooks)
        checked.extend(work for work in notebooks if not work.is_untouched)
        return marks(runner, notebooks)

    def until(condition):
        while not condition(next(news)):
            pass

    monkeypatch.setattr(Runner, "marks", counting)
    looks, look = iter(range(6_000)), Gradebook.look  # A board that never changes must fail.
    monkeypatch.setattr(Gradebook, "look", lambda book: (next(looks), look(book))[1])
    monkeypatch.setattr(run, "WATCH_SECONDS", 0.05)
    monkeypatch.setattr(run, "REWRITE_SECONDS", 0.2)
    own_name = "def split_reply(reply):\n    return Wilhelmina"
    files = {
        "Wilhelmina/a.ipynb": notebook(solved=False, answers={"auto-split": own_name}),
        "Wilhelmina/b.ipynb": notebook(START),
        "Xavier/a.ipynb": notebook(),
        "Wilhelmina/blank.ipynb": notebook(LOOP, solved=False),
        "Xavier/blank.ipynb": notebook(LOOP, solved=False),
    }
    board = Graded(tmp_path / "board", 0, "")  # Inside the folder that is watched.
    launcher = Launcher(confined=not SANDBOX_IF_ANY)
    plan = Plan(tmp_path, board.out, Syllabus.of(), launcher, hide_names=True)
    with grading(plan) as watching:
        news = watching.watch()
        until(lambda _: board.totals == {})

        write(tmp_path, files)
        until(lambda _: len(board.totals) == 2)
        assert board.totals == {"Wilhelmina": points_of(START), "Xavier": points_of(AUTO)}

        write(
            tmp_path, {"Wilhelmina/.tool-choice/attempts.jsonl": log("auto-split", *["failed"] * 3)}
        )
        until(lambda _: '<li class="stuck">' in board.page("report.html"))
        assert len(checked) == 3  # Blank notebooks are never run.
        assert "Wilhelmina ·" in board.page("report-with-names.html")
        for secret in ("Wilhelmina", "Xavier", "application/gzip"):
            assert secret not in board.page("report.html")

        write(tmp_path, {"Wilhelmina/a.ipynb": notebook()})
        shutil.rmtree(tmp_path / "Xavier")
        until(lambda _: board.totals == {"Wilhelmina": points_of(START, AUTO)})
        assert len(checked) == 4
        assert '<li class="stuck">' not in board.page("report.html")
        assert [page.name for page in (board.out / "feedback").iterdir()] == ["Wilhelmina.html"]

        imports = notebook(answers={"auto-split": "from mine import split_reply"})
        write(tmp_path, {"Wilhelmina/a.ipynb": imports, "Wilhelmina/mine.py": own_name.encode()})
        until(lambda _: board.rows["Wilhelmina"]["auto-split"] == "0")
        write(tmp_path, {"Wilhelmina/mine.py": task_named("auto-split").solution("en").encode()})
        until(lambda _: board.totals == {"Wilhelmina": points_of(START, AUTO)})

        (board.out / "grades.csv").unlink()
        (board.out / "grades.csv").mkdir()  # As good as locked by Excel.
        write(tmp_path, {"Yara/a.ipynb": notebook()})
        until(lambda message: "grades.csv (" in message.text())
        (board.out / "grades.csv").rmdir()
        until(lambda message: message.key == "classroom.done" and "Yara" in board.totals)
        assert "<body data-live>" in board.page("report.html")

        before = board.page("report.html")
        until(lambda _: board.page("report.html") != before)  # Though nothing has changed.
