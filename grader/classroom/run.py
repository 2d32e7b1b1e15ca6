"""What `grade` does: once, or for as long as it watches."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.gradebook import Gradebook
from grader.classroom.outputs.folder import OutputFolder
from grader.classroom.roster.table import Roster
from grader.classroom.syllabus import Syllabus
from grader.language import CourseError, Message
from grader.replay.child import sandbox
from grader.replay.child.launch import Launcher

WATCH_SECONDS = 2.0
FIRST_SECONDS = 30.0
"""How long the first board waits for the whole class, before showing a part of it."""
REWRITE_SECONDS = 10.0
"""Pages are written this often even if nothing changes: that is how they know that we are alive."""


@dataclass(frozen=True)
class Plan:
    path: Path
    out: Path
    syllabus: Syllabus
    launcher: Launcher
    roster: Roster | None = None
    hide_names: bool = False


class Run:
    def __init__(self, plan: Plan, book: Gradebook, folder: OutputFolder) -> None:
        self._plan, self._book, self._folder = plan, book, folder

    def start(self) -> int:
        """Returns the number of learners."""
        self._book.look()
        if not self._book.running:
            causes = [f"{file.path}: {file.reason.text()}" for file in self._book.left_out[:3]]
            raise CourseError("classroom.nobody", path=str(self._plan.path), why=" ".join(causes))
        return len(self._book.running)

    def finish(self, advance: Callable[[], None]) -> list[Message]:
        """Returns what the instructor should be told."""
        for grades, marked in self._book.finished():
            self._folder.keep(grades, marked)
            advance()
        return self.publish()

    def watch(self) -> Iterator[Message]:
        """Yields a summary after each write, for ever. Slow code holds up only its own row."""
        stale, patience, due = False, FIRST_SECONDS, 0.0
        while True:
            next_look = time.monotonic() + WATCH_SECONDS
            try:
                stale |= self._book.look()
                for grades, marked in self._book.finished(within=patience):
                    self._folder.keep(grades, marked)
                    stale = True
                patience = WATCH_SECONDS
                if stale or time.monotonic() >= due:
                    summary = self.publish(live=True)[-1]
                    stale, due = False, time.monotonic() + REWRITE_SECONDS
                    yield summary
            except CourseError as problem:  # Such as a file open in Excel, or a drive that is away.
                yield problem.message
            time.sleep(max(0, next_look - time.monotonic()))

    def publish(self, *, live: bool = False) -> list[Message]:
        return self._folder.publish(self._book.class_grades, self._book.left_out, live=live)


@contextmanager
def grading(plan: Plan) -> Iterator[Run]:
    _refuse_if_unsafe(plan)
    with ExitStack() as stack:
        folder = OutputFolder(plan.out, plan.syllabus, plan.roster, hide_names=plan.hide_names)
        stack.enter_context(closing(folder))
        book = Gradebook(plan.path, plan.out, plan.syllabus, plan.launcher)
        yield Run(plan, stack.enter_context(closing(book)), folder)


def _refuse_if_unsafe(plan: Plan) -> None:
    if not plan.path.exists():
        raise CourseError("replay.no-such-path", path=str(plan.path))
    if plan.path.is_relative_to(plan.out / "feedback") or plan.path == plan.out:
        raise CourseError("classroom.same-folder", out=str(plan.out))
    if not plan.launcher.confined:
        return
    if why := sandbox.missing():
        raise CourseError("classroom.sandbox.missing", why=Message(why))
    for path in (plan.path, plan.out):
        if any(path.is_relative_to(folder) for folder in sandbox.readable_folders()):
            raise CourseError("classroom.sandbox.readable", path=str(path))
