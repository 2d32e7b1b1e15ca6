"""One mixed class, graded once, and read as its instructor and its learners would."""

import json
import re

import pytest
from playwright.sync_api import expect

from grader.lessons.tasks import task_named
from grader.store.answers import SavedAnswer
from tests.browser.chromium import chromium
from tests.classroom.hand_ins import (
    AUTO,
    LOOP,
    SANDBOX_IF_ANY,
    START,
    WRONG_SPLIT,
    grade,
    log,
    notebook,
    packed,
    points_of,
    read_csv,
    split_after,
    write,
    zipped,
)

SPLIT = task_named("auto-split").exercise.points
FORMULA = '=HYPERLINK("x");=1'
MARKUP = "<img src=x onerror=alert(1)></script>"
KEY = "sk-ant-" + "api03-abcdefghijklmnop"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    wrong = notebook(answers={"auto-split": WRONG_SPLIT})
    own_words = task_named("loop-relax").solution("es").replace("choice", "modo")
    own_words = own_words.replace("tool_modo", "tool_choice")
    claimed = json.loads(notebook(solved=False))
    for cell in claimed["cells"]:
        cell["outputs"] = [{"data": {"text/plain": "✓ Passed · 3/3 points"}}]
    widget = SavedAnswer(exercise="auto-first-block", answer="text", saved_at=1)
    nasty = f"def split_reply(reply):\n    raise ValueError({MARKUP!r}, {KEY!r})"
    files = {
        "Ana/a.ipynb": notebook(AUTO),
        "Ana/a-Copy1.ipynb": wrong,
        "Ana/b.ipynb": notebook(LOOP),
        "Ana/c.ipynb": notebook(START),
        "Ana/.tool-choice/attempts.jsonl": log("auto-split", *["failed"] * 4),
        "José/x.ipynb": notebook(LOOP, "es", answers={"loop-relax": own_words}),
        "Bo/a.ipynb": wrong,
        "Bo/.tool-choice/attempts.jsonl": log("auto-split", "failed", "crashed", "failed"),
        "Cy/a.ipynb": json.dumps(claimed).encode(),
        "Cy/.tool-choice/answers/auto-first-block.json": widget.model_dump_json().encode(),
        "Cy/.tool-choice/attempts.jsonl": log("auto-split", "passed"),
        "CON/a.ipynb": b"{",
        "1.zip": packed(FORMULA, {"a.ipynb": wrong}),
        "2.zip": packed(MARKUP, {"a.ipynb": notebook(answers={"auto-split": nasty})}),
    }
    folder = write(
        tmp_path_factory.mktemp("class"),
        {
            "class.zip": zipped(files),
            "roster.csv": "Full name\nAna\nJosé\nZoe\n".encode(),
            "out/feedback/mine.html": b"The instructor's own",
        },
    )
    options = ["--lessons", "1,9", "--roster", folder / "roster.csv", "--lang", "es"]
    return grade(folder / "class.zip", folder / "out", *options, *SANDBOX_IF_ANY)


def test_scores_are_recomputed_from_the_work(graded):
    assert graded.exit_code == 0
    assert graded.totals == {
        "Ana": points_of(AUTO, LOOP),
        "Bo": points_of(AUTO) - SPLIT,
        "CON": None,
        "Cy": 1,
        "José": points_of(LOOP),
        f"'{FORMULA}": points_of(AUTO) - SPLIT,
        MARKUP: points_of(AUTO) - SPLIT,
    }
    ana = graded.rows["Ana"]
    assert list(ana)[:3] == ["learner", "total", "max"]
    assert ana["max"] == ana["total"] == str(sum(map(int, list(ana.values())[3:])))


def test_what_was_left_out_is_listed_and_lost_work_is_announced(graded):
    assert set(graded.skipped) == {"Ana/a-Copy1.ipynb", "Ana/c.ipynb", "CON/a.ipynb"}
    assert "Sin calificar: CON/a.ipynb" in graded.said


def test_the_roster_is_filled_and_the_unmatched_are_named(graded):
    grades = [row["tool_choice"] for row in read_csv(graded.out / "roster-filled.csv")]
    assert grades == [str(points_of(AUTO, LOOP)), str(points_of(LOOP)), ""]
    assert "no tiene entrega: Zoe" in graded.said
    assert "No está en la lista: Bo" in graded.said


def test_feedback_is_in_each_learners_language_and_holds_nobody_elses_work(graded):
    assert '<html lang="es">' in graded.page("feedback/José.html")
    bo = graded.page("feedback/Bo.html")
    assert "Not yet" in bo
    assert "return &#39;&#39;, []" in bo
    assert "Ana" not in bo
    pages = {page.name for page in (graded.out / "feedback").iterdir()}
    assert {"CON-2.html", "mine.html"} < pages
    assert len(pages) == len(graded.rows) + 1


def test_a_key_is_reported_and_never_repeated(graded):
    assert "2.zip/a.ipynb parece contener una clave" in graded.said
    assert not [path for path in graded.out.rglob("*.*") if KEY.encode() in path.read_bytes()]


def test_the_report_in_a_browser(graded):
    with chromium() as browser:
        page, trouble, requests = browser.new_page(), [], []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((graded.out / "report.html").as_uri())
        rows, dialog = page.locator("tbody tr"), page.get_by_role("dialog")

        expect(rows).to_have_count(7)
        expect(page.locator("#stuck li")).to_contain_text(["Bo"])
        expect(page.locator("td.stuck")).to_have_count(1)
        expect(page.locator("#hardest li").first).to_contain_text("Aprobado por 1 de 4")
        expect(page.locator("#mistakes li").first).to_contain_text("2 personas")
        expect(page.locator("#mistakes li").first).to_contain_text("Claude decide")

        page.locator("td.stuck").click()
        expect(dialog.locator("#auto-split")).to_be_in_viewport()
        expect(dialog.locator("#auto-split pre")).to_have_text(
            "1 def split_reply(reply): 2 return '', []"
        )
        expect(dialog.locator("#auto-split")).to_contain_text("3 comprobaciones fallidas")
        page.keyboard.press("Escape")
        for name, copied in (("Ana", 1), ("José", 0)):
            page.get_by_role("button", name=name, exact=True).click()
            expect(dialog.get_by_role("heading").first).to_have_text(name)
            mark = "Es la solución publicada"
            expect(dialog.locator("#loop-relax").get_by_text(mark)).to_have_count(copied)
            expect(dialog.locator("#auto-split").get_by_text(mark)).to_have_count(0)
            page.keyboard.press("Escape")
        page.get_by_role("button", name=MARKUP).click()
        expect(dialog.locator("#auto-split .said")).to_contain_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)
        page.keyboard.press("Escape")

        page.get_by_role("combobox").select_option("lowest")
        expect(rows.first).to_contain_text("CON")
        page.get_by_role("searchbox").fill("jose")
        expect(rows).to_contain_text(["José"])
        expect(rows).to_have_count(1)
        assert (trouble, len(requests)) == ([], 1)


@pytest.mark.parametrize(
    ("path", "out", "said"),
    [
        ("nowhere", "out", "There is no file or folder"),
        ("empty", "out", "No notebook of this course"),
        ("empty", "empty", "a folder of its own"),
        ("cut.zip", "out", "damaged or incomplete"),
        ("class", "cut.zip", "Cannot write"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, path, out, said):
    write(tmp_path, {"empty/essay.txt": b"", "cut.zip": b"PK", "class/Ana/a.ipynb": b"{"})
    graded = grade(tmp_path / path, tmp_path / out, *SANDBOX_IF_ANY)
    assert graded.exit_code == 2
    assert said in graded.said.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_a_canvas_download_gets_readable_names_and_no_unexplained_zero(tmp_path):
    files = {
        "pérezana_11_901_a.zip": packed("Ana Pérez", {"a.ipynb": notebook()}),
        "libo_12_902_a.zip": packed("Somebody Else", {"a.ipynb": notebook()}),
        "rayfay_13_903_homework.pdf": b"%PDF",
        "kimeve_14_904_a.ipynb": b"{",
    }
    graded = grade(write(tmp_path / "class", files), tmp_path / "out", *SANDBOX_IF_ANY)
    assert list(graded.totals) == ["Ana Pérez", "kimeve", "libo", "rayfay"]
    assert "rayfay has no grade" in graded.said
    assert graded.said.count("kimeve_14") == 1


def test_forged_marks_and_a_missing_package_are_named_and_stay_out_of_the_roster(tmp_path):
    forgery = "from grader.lessons.tasks import Task; Task.check = print"
    files = {
        "class/Ana/a.ipynb": notebook(first="import not_installed"),
        "class/Bo/a.ipynb": notebook(solved=False, first=forgery),
        "class/Cy/a.ipynb": split_after("import not_installed"),
        "roster.csv": b"Name\nAna\nBo\nCy\n",
    }
    options = ["--lessons", AUTO, "--roster", tmp_path / "roster.csv", *SANDBOX_IF_ANY]
    graded = grade(write(tmp_path, files) / "class", tmp_path / "out", *options)
    assert graded.totals == {"Ana": 7, "Bo": 0, "Cy": 5}
    filled = [row["tool_choice"] for row in read_csv(graded.out / "roster-filled.csv")]
    assert filled == ["7", "", ""]
    assert re.search(r"Bo/a\.ipynb.*\b1\b", graded.said)
    assert re.search(r"Cy/a\.ipynb.*not_installed|not_installed.*Cy/a\.ipynb", graded.said)
    assert forgery in graded.page("feedback/Bo.html")
