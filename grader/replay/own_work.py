"""Checks a learner's own notebook or folder. In a copy, an unchanged notebook is not run again."""

import hashlib
import site
import sys
from base64 import b64decode
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import grader
from grader.checking.verdict import Status
from grader.language import CourseError, Message
from grader.lessons.source import SOURCE
from grader.lessons.tasks import all_tasks
from grader.notebook.file import read_notebook
from grader.notebook.listing import files_in, notebooks_at
from grader.notebook.own_files import LIMITS, MAX_FILE_MEGABYTES, files_for
from grader.replay.child import sandbox
from grader.replay.child.launch import Launcher
from grader.replay.marks import Mark, NotebookMarks
from grader.replay.runner import Runner
from grader.replay.work import SavedWork
from grader.store.answers import stored_answers
from grader.store.files import STATE, copy_of, settings_path, write_atomically
from grader.store.records import read_record
from grader.views.keys import key_warnings


@dataclass
class Checked:
    top: Path
    """The copy, or else the folder."""
    work: dict[Path, SavedWork] = field(default_factory=dict)
    marks: dict[Path, NotebookMarks] = field(default_factory=dict)
    problems: list[Message] = field(default_factory=list)
    """Files that could not be read, run or used."""
    keys: list[Message] = field(default_factory=list)

    @property
    def best(self) -> dict[str, tuple[Mark, Path]]:
        """For each exercise found, in order: the mark that counts, and its notebook."""
        found: dict[str, list[tuple[Mark, Path]]] = {task.id: [] for task in all_tasks()}
        for path, notebook in self.marks.items():
            for mark in notebook.marks:
                found[mark.id].append((mark, path))
        return {name: _best(candidates) for name, candidates in found.items() if candidates}

    def used(self, notebook: Path, paths: Iterable[str]) -> list[str]:
        """Those of the paths that are named by code which its answers need."""
        code, work = "\n".join(self.marks[notebook].code_run.values()), self.work[notebook]
        files, _ = files_for(code, work.folder, paths, lambda p: b64decode(work.files.get(p, "")))
        return list(files)


def check_path(path: Path) -> Checked:
    path = path.resolve()
    checked = Checked(copy_of(path if path.is_dir() else path.parent))
    listing = [file.relative_to(checked.top).as_posix() for file in files_in(checked.top)]
    left_out: dict[Path, list[str]] = {}
    for file in notebooks_at(path):
        try:
            notebook = read_notebook(file)
        except CourseError as unreadable:
            if file == path:
                raise
            checked.problems.append(unreadable.message)
            continue
        checked.keys += key_warnings(notebook, file.name)
        if (work := SavedWork.of(notebook)).lessons:
            folder = file.parent.relative_to(checked.top).as_posix()
            work = work.with_answers(stored_answers(file.parent))
            checked.work[file], left_out[file] = work.with_files(
                folder, listing, partial(_read, checked.top)
            )
    _add_marks(checked, forget_others=path == checked.top)
    missed = {name for file in checked.marks for name in checked.used(file, left_out[file])}
    checked.problems += [Message("replay.left-out", {"name": n} | LIMITS) for n in sorted(missed)]
    if not checked.marks:
        causes = " ".join(problem.text() for problem in checked.problems)
        raise CourseError("replay.no-exercises", path=str(path), causes=causes)
    return checked


def _add_marks(checked: Checked, *, forget_others: bool) -> None:
    kept, software = checked.top / STATE / "marks", _software()
    records = {file: kept / f"{work.digest}-{software}.json" for file, work in checked.work.items()}
    found = {file: read_record(NotebookMarks, record) for file, record in records.items()}
    new = [file for file, marks in found.items() if marks is None]
    found |= zip(new, _run([checked.work[file] for file in new]), strict=True)
    for file, marks in found.items():
        if marks is None:
            checked.problems.append(Message("replay.cannot-run", {"name": file.name}))
            continue
        checked.marks[file] = marks
        if file in new and marks.is_repeatable and settings_path(checked.top).exists():
            with suppress(OSError):  # They only save time.
                write_atomically(records[file], marks.model_dump_json())
    with suppress(OSError):
        for stale in set(kept.glob("*.json")) - set(records.values()) if forget_others else ():
            stale.unlink()


def _run(notebooks: list[SavedWork]) -> list[NotebookMarks | None]:
    if not all(work.is_untouched for work in notebooks):
        # A browser's Python has no processes, no threads and no psutil.
        with (
            suppress(OSError, RuntimeError, ImportError),
            closing(Launcher(confined=not sandbox.missing())) as launcher,
        ):
            return list(Runner(launcher).marks(notebooks))
    return list(Runner(None).marks(notebooks))


def _software() -> str:
    """Changes when the course, Python or the installed packages do."""
    paths = [*files_in(Path(grader.__file__).parent), *SOURCE.iterdir()]
    paths += filter(Path.exists, map(Path, site.getsitepackages()))
    times = [path.stat().st_mtime_ns for path in paths]
    return hashlib.sha256(f"{sys.version}{times}".encode()).hexdigest()[:16]


def _read(top: Path, name: str) -> bytes | None:
    with suppress(OSError):
        if (path := top / name).is_file() and path.stat().st_size <= MAX_FILE_MEGABYTES * 2**20:
            return path.read_bytes()
    return None


def _best(candidates: list[tuple[Mark, Path]]) -> tuple[Mark, Path]:
    answers = [mark.answer for mark, _ in candidates if mark.status is not Status.NOT_STARTED]
    mark, file = max(candidates, key=lambda candidate: candidate[0].merit)
    note = Message("replay.several-notebooks", {"count": len(answers), "name": file.name})
    return (mark.noting(note) if len(set(answers)) > 1 else mark), file
