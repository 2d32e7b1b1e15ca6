"""The folder given as `--out`. Every file in it is replaced whole, or not at all."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from grader.classroom.disk_store import DiskStore
from grader.classroom.grades import LearnerGrades, MarkSources
from grader.classroom.intake.items import Skipped
from grader.classroom.notices import notices_of
from grader.classroom.outputs import pages, spreadsheets
from grader.classroom.roster.filling import filled
from grader.classroom.roster.table import Roster
from grader.classroom.syllabus import Syllabus
from grader.language import CourseError, Message
from grader.store.files import drafting
from grader.workspace.pack import file_stem

GRADES, SKIPPED, ROSTER = "grades.csv", "skipped.csv", "roster-filled.csv"
REPORT, NAMED_REPORT = "report.html", "report-with-names.html"
_DEVICES = {"con", "prn", "aux", "nul", *(f"{p}{n}" for p in ("com", "lpt") for n in range(10))}
"""Windows cannot give a file one of these names."""


class OutputFolder:
    def __init__(
        self, out: Path, syllabus: Syllabus, roster: Roster | None, *, hide_names: bool
    ) -> None:
        if roster and roster.path in (out / GRADES, out / SKIPPED):
            raise CourseError("roster.overwritten", path=str(roster.path))
        self._out, self._syllabus, self._roster = out, syllabus, roster
        self._hide_names = hide_names
        self._details, self._unwritten = DiskStore(), DiskStore()
        self._pages: dict[str, str] = {}
        self._numbers: dict[str, int] = {}

    def keep(self, grades: LearnerGrades, work: MarkSources) -> None:
        """Takes a learner's code and feedback, which `publish` will need."""
        self._details[grades.name] = pages.packed_details(grades, work, self._syllabus)
        self._unwritten[grades.name] = pages.feedback(grades, work, self._syllabus)

    def publish(
        self, class_grades: Sequence[LearnerGrades], left_out: Sequence[Skipped], *, live: bool
    ) -> list[Message]:
        """Returns what needs the instructor's attention, then a summary."""
        roster_text, notices = None, list(notices_of(class_grades, left_out))
        if self._roster:
            roster_text, about_roster = filled(self._roster, class_grades, self._syllabus.points)
            notices += about_roster
        with self._writing():
            self._write_reports(class_grades, left_out, notices, live)
            self._write_feedback(class_grades)
            _replace(self._out / GRADES, spreadsheets.grade_table(class_grades, self._syllabus))
            _replace(self._out / SKIPPED, spreadsheets.skipped_files(left_out))
            if roster_text:
                _replace(self._out / ROSTER, roster_text)
        summary = {"count": len(class_grades), "skipped": len(left_out), "out": str(self._out)}
        return [*notices, Message("classroom.done", summary)]

    def close(self) -> None:
        self._details.close()
        self._unwritten.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            path = error.filename2 or self._out
            raise CourseError("classroom.unwritable", path=str(path), why=error.strerror) from error

    def _write_reports(
        self,
        class_grades: Sequence[LearnerGrades],
        left_out: Sequence[Skipped],
        notices: Sequence[Message],
        live: bool,
    ) -> None:
        if self._hide_names:
            newcomers = [grades.name for grades in class_grades if grades.name not in self._numbers]
            random.shuffle(newcomers)  # Or the alphabet would give everyone away.
            self._numbers |= {n: i for i, n in enumerate(newcomers, start=len(self._numbers) + 1)}
            board = pages.report(
                class_grades, self._syllabus, numbers=self._numbers, details=None, live=live
            )
            _replace(self._out / REPORT, board)
        else:
            _remove_ours([self._out / NAMED_REPORT])
        named = pages.report(
            class_grades,
            self._syllabus,
            left_out=left_out,
            notices=notices,
            numbers=self._numbers,
            details=self._details.__getitem__,
            live=live,
        )
        _replace(self._out / (NAMED_REPORT if self._hide_names else REPORT), named)

    def _write_feedback(self, class_grades: Sequence[LearnerGrades]) -> None:
        folder, names = self._out / "feedback", {grades.name for grades in class_grades}
        self._pages = {name: page for name, page in self._pages.items() if name in names}
        taken = {page.casefold() for page in self._pages.values()} | _DEVICES
        for grades in class_grades:
            if grades.name not in self._pages:
                self._pages[grades.name] = _free_name(file_stem(grades.name), taken)
        # First, since on Windows and macOS a stale page's name may be a new one's in another case.
        current = set(self._pages.values())
        _remove_ours([page for page in folder.glob("*.html") if page.stem not in current])
        for name, page in self._pages.items():
            if name in self._unwritten:
                _replace(folder / f"{page}.html", self._unwritten[name])
        self._unwritten.keep_only(set())


def _replace(path: Path, text: str | Iterable[str]) -> None:
    """A report comes in pieces. All of it can be made again, so nothing waits for the disk."""
    with (
        drafting(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.writelines([text] if isinstance(text, str) else text)


def _free_name(stem: str, taken: set[str]) -> str:
    name, number = stem, 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name.casefold())
    return name


def _remove_ours(paths: Iterable[Path]) -> None:
    """An earlier run's page must not pass for a current one. The instructor's own files stay."""
    opening = pages.OPENING.encode()
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            is_ours = file.read(len(opening)) == opening
        if is_ours:
            path.unlink()
