"""Makes hand-ins, and runs `grade` on them."""

import csv
import io
import json
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from grader.cli import main
from grader.language import speaking
from grader.lessons.cells import cells_of
from grader.lessons.source import all_lessons, lesson_named
from grader.lessons.tasks import task_named, tasks_of
from grader.replay.child import sandbox
from grader.store.attempts import Attempt
from grader.store.identity import Identity

START, AUTO, LOOP = "00-start-here", "01-auto", "09-runaway-loop"
WRONG_SPLIT = "def split_reply(reply):\n    return '', []"
SANDBOX_IF_ANY = ["--no-sandbox"] if sandbox.missing() else []


def points_of(*lessons):
    return sum(t.exercise.points for name in lessons for t in tasks_of(lesson_named(name)))


def notebook(lesson=AUTO, language="en", *, solved=True, answers=None, first=None):
    """`answers` replace the cells of those exercises. `first` is a cell put before all others."""
    replaced = {f"answer-{exercise}": code for exercise, code in (answers or {}).items()}
    cells = [("code", first)] if first else []
    for cell in cells_of(lesson_named(lesson), all_lessons(), language, solved=solved):
        cells.append((cell.type, replaced.get(cell.id, cell.source)))
    stored = [{"cell_type": kind, "source": source} for kind, source in cells]
    return json.dumps({"cells": stored, "metadata": {}}, ensure_ascii=False).encode()


def split_after(code):
    """A notebook whose answer to `auto-split` is right, if it gets past this code."""
    signature, body = task_named("auto-split").solution("en").split("\n", 1)
    lines = "".join(f"    {line}\n" for line in code.splitlines())
    return notebook(answers={"auto-split": f"{signature}\n{lines}{body}"})


def log(exercise, *statuses):
    attempts = (Attempt(exercise=exercise, status=s, points=0, message_key="") for s in statuses)
    return "\n".join(attempt.model_dump_json() for attempt in attempts).encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files, compression="gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def packed(name, files, copy_id="a-copy", at=1):
    identity = Identity(name=name, copy_id=copy_id, packed_at=at)
    return zipped(files | {".tool-choice/hand-in.json": identity.model_dump_json()})


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def read_csv(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


@dataclass
class Graded:
    out: Path
    exit_code: int
    said: str

    @property
    def rows(self):
        return {row["learner"]: row for row in read_csv(self.out / "grades.csv")}

    @property
    def totals(self):
        return {
            name: int(row["total"]) if row["total"] else None for name, row in self.rows.items()
        }

    @property
    def skipped(self):
        return {row["file"]: row["reason"] for row in read_csv(self.out / "skipped.csv")}

    def page(self, name):
        return (self.out / name).read_text(encoding="utf-8")


def grade(path, out, *options):
    with speaking("en"):
        arguments = ["grade", str(path), "--out", str(out), *map(str, options)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return Graded(out, result.exit_code, result.output)
