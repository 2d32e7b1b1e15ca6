"""The folder given as `--out`. Only our own files are replaced: whole, or not at all."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from grader.classroom.disk_store import DiskStore
from grader.classroom.grades import LearnerGrades, Marked
from grader.classroom.intake.items import Skipped
from grader.classroom.notices import notices_of
from grader.classroom.outputs import pages, spreadsheets
from grader.classroom.outputs.record import RECORD, Record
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
        self._out, self._syllabus, self._roster = out, syllabus, roster
        self._hide_names = hide_names
        self._record: Record | None = None
        self._pages: dict[str, str] = {}
        with self._writing():
            tables = filter(Path.exists, (out / GRADES, out / SKIPPED, out / ROSTER))
            if roster and any(map(roster.path.samefile, tables)):
                raise CourseError("roster.overwritten", path=str(roster.path))
            self._lock: FileLock | None = None
            if out.is_dir():  # To refuse before the class is graded. Bad input makes no folder.
                self._claim()
        self._details, self._unwritten = DiskStore(), DiskStore()

    def keep(self, grades: LearnerGrades, marked: Marked) -> None:
        """Takes a learner's code and feedback, which `publish` will need."""
        self._details[grades.name] = pages.packed_details(grades, marked, self._syllabus)
        self._unwritten[grades.name] = pages.feedback(grades, marked, self._syllabus)

    def publish(
        self, class_grades: Sequence[LearnerGrades], left_out: Sequence[Skipped], *, live: bool
    ) -> list[Message]:
        """Returns what needs the instructor's attention, then a summary."""
        notices = list(notices_of(class_grades, left_out))
        tables = {
            GRADES: spreadsheets.grade_table(class_grades, self._syllabus),
            SKIPPED: spreadsheets.skipped_files(left_out),
        }
        if self._roster:
            tables[ROSTER], about_roster = filled(self._roster, class_grades, self._syllabus.points)
            notices += about_roster
        with self._writing():
            record = self._record or self._claim()
            if not self._roster and record.owns(self._out / ROSTER):
                (self._out / ROSTER).unlink()
            elif not self._roster and (self._out / ROSTER).exists():
                notices.append(Message("report.folder.old-roster"))
            if record.is_board and not self._hide_names:
                notices.insert(0, Message("report.folder.still-a-board"))
            # Pages go first, so that a table which is open in Excel doesn't stop the board.
            self._write_reports(record, class_grades, left_out, notices, live)
            self._write_feedback(record, class_grades)
            for name, text in tables.items():
                self._write_table(record, self._out / name, text.encode(errors="replace"))
        count = sum(grades.is_graded for grades in class_grades)
        summary = {"count": count, "skipped": len(left_out), "out": str(self._out)}
        return [*notices, Message("classroom.done", summary)]

    def close(self) -> None:
        if self._lock:
            self._lock.release()
        self._details.close()
        self._unwritten.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise CourseError("report.folder.in-use", out=str(self._out)) from None
        except OSError as error:
            path = error.filename2 or self._out
            raise CourseError("classroom.unwritable", path=str(path), why=error.strerror) from error

    def _claim(self) -> Record:
        out, record = self._out, Record.load(self._out)
        # Its page may still be open on a projector.
        record.is_board |= self._hide_names or record.owns(out / NAMED_REPORT)
        for name in (GRADES, SKIPPED, REPORT, *([NAMED_REPORT] if record.is_board else [])):
            _refuse_unless_ours(record, out / name)
        # 0.1 kept no record, so nothing shows whether its roster has been edited since.
        is_unrecorded = record.owns(out / REPORT) and not (out / RECORD).exists()
        if is_unrecorded and (out / ROSTER).is_file():
            name = _free_name(ROSTER, {path.stem.casefold() for path in out.glob("*.old")})
            (out / ROSTER).rename(out / f"{name}.old")
        if self._roster:
            _refuse_unless_ours(record, out / ROSTER)
        out.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock((out / RECORD).with_suffix(".lock"), blocking=False)
        with suppress(NotImplementedError):  # Some network drives have no locks.
            self._lock.acquire()
        self._record = record
        return record

    def _write_reports(
        self,
        record: Record,
        class_grades: Sequence[LearnerGrades],
        left_out: Sequence[Skipped],
        notices: Sequence[Message],
        live: bool,
    ) -> None:
        if record.is_board:
            record.give_numbers([grades.learner for grades in class_grades])
        record.save(self._out)
        if record.is_board:
            board = pages.board(class_grades, self._syllabus, record.numbers, live=live)
            _write_page(record, self._out / REPORT, board)
        named = pages.report(
            class_grades,
            self._syllabus,
            left_out=left_out,
            notices=notices,
            numbers=record.numbers if record.is_board else None,
            details=self._details.__getitem__,
            live=live,
        )
        _write_page(record, self._out / (NAMED_REPORT if record.is_board else REPORT), named)

    def _write_feedback(self, record: Record, class_grades: Sequence[LearnerGrades]) -> None:
        folder, names = self._out / "feedback", {grades.name for grades in class_grades}
        ours = {page: record.owns(page) for page in folder.glob("*.[hH][tT][mM][lL]")}
        taken = {page.stem.casefold() for page in ours if not ours[page]} | _DEVICES
        self._pages = {
            name: page
            for name, page in self._pages.items()
            if name in names and page.casefold() not in taken
        }
        taken |= {page.casefold() for page in self._pages.values()}
        for grades in class_grades:
            if grades.name not in self._pages:
                self._pages[grades.name] = _free_name(file_stem(grades.name), taken)
        # First, since on Windows and macOS a stale page's name may be a new one's in another case.
        current = set(self._pages.values())
        for path in ours:
            if ours[path] and path.stem not in current:
                path.unlink()
        for name, page in self._pages.items():
            if name in self._unwritten:
                _write_page(record, folder / f"{page}.html", [self._unwritten[name]])
        self._unwritten.keep_only(set())

    def _write_table(self, record: Record, path: Path, content: bytes) -> None:
        _refuse_unless_ours(record, path)
        record.expect(path, content)
        record.save(self._out)
        if not path.is_file() or path.read_bytes() != content:
            with drafting(path) as draft:
                draft.write_bytes(content)


def _write_page(record: Record, path: Path, pieces: Iterable[str]) -> None:
    """All of it can be made again, so nothing waits for the disk."""
    _refuse_unless_ours(record, path)
    with (
        drafting(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.writelines(pieces)


def _refuse_unless_ours(record: Record, path: Path) -> None:
    if path.is_file() and not record.owns(path):
        raise CourseError("report.folder.not-ours", path=str(path))


def _free_name(stem: str, taken: set[str]) -> str:
    name, number = stem, 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name.casefold())
    return name
