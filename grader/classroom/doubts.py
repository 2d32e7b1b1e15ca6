"""Finds the reasons why a total may not be what a learner's work earns."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.checking.exercise import WidgetExercise
from grader.checking.verdict import Status
from grader.classroom.intake.items import OwnFile, Skipped, skipped
from grader.classroom.intake.learners import Learner
from grader.classroom.intake.names import lessons_named
from grader.classroom.intake.unwanted import is_notebook
from grader.classroom.selection import ChosenNotebook
from grader.classroom.syllabus import Syllabus
from grader.language import Message
from grader.replay.marks import Mark, NotebookMarks
from grader.store.files import STATE

MOST_NAMED = 3


def with_exports(
    learner: Learner, left_out: list[Skipped], best: Mapping[str, Mark], syllabus: Syllabus
) -> list[Skipped]:
    """Marks the unused files that may be the only form in which a lesson was handed in."""
    started = {m.task.lesson.name for m in best.values() if m.status is not Status.NOT_STARTED}
    unstarted = syllabus.lessons.keys() - started
    absent = syllabus.lessons.keys() - {mark.task.lesson.name for mark in best.values()}
    has_copy = any(STATE in item.trail for item in learner.items)

    def is_export(file: OwnFile) -> bool:
        name = file.trail[-1]
        if lessons := file.lessons or lessons_named(name):
            return not unstarted.isdisjoint(lessons)
        is_opaque = file.digest is None or name.lower().endswith(".pdf")
        return not learner.notebooks or bool(is_opaque and absent and not has_copy)

    unused = {file.trail for file in left_out if not file.lost_work}
    files = (item for item in learner.items if isinstance(item, OwnFile) and item.trail in unused)
    exports = [file.trail for file in files if is_export(file)][:MOST_NAMED]
    return [
        skipped(file.trail, "export", lost_work=True) if file.trail in exports else file
        for file in left_out
    ]


def doubts_of(
    learner: Learner,
    marked: Sequence[tuple[ChosenNotebook, NotebookMarks | None]],
    left_out: list[Skipped],
    best: Mapping[str, Mark],
    syllabus: Syllabus,
) -> Iterator[Message]:
    """`best` has the mark that counts for each exercise that was handed in."""
    with_points_left = {
        task.lesson.name
        for task in syllabus.tasks.values()
        if task.id not in best or best[task.id].points < task.exercise.points
    }
    files = [*(item for item in learner.items if isinstance(item, Skipped)), *left_out]
    held = {notebook.trail: notebook.lessons for notebook in learner.notebooks}
    lost = [
        file
        for file in files
        if file.lost_work
        and with_points_left.intersection(held.get(file.trail) or _lessons_of(file, syllabus))
    ]
    yield from map(not_graded, lost)
    if not best and not lost:
        paths = [item.path for item in learner.notebooks or learner.items][:MOST_NAMED]
        yield Message("classroom.doubts.empty", {"paths": ", ".join(paths)})
    if learner.namesake and with_points_left and best:
        yield Message("classroom.doubts.namesake", {"other": learner.namesake})
    for chosen, marks in marked:
        about = {"path": chosen.notebook.path}
        if marks and marks.reached_in is not None:
            yield Message("classroom.doubts.reached-in", {**about, "cell": marks.reached_in})
        if marks and marks.missing:
            yield Message("classroom.doubts.missing", {**about, "names": ", ".join(marks.missing)})
        if chosen.is_loose and chosen.notebook.is_stripped and marks:
            unanswered = [
                task.id
                for lesson in chosen.lessons
                for task in syllabus.lessons[lesson]
                if isinstance(task.exercise, WidgetExercise)
                and (task.id not in best or best[task.id].status is Status.NOT_STARTED)
            ]
            if unanswered:
                yield Message("classroom.doubts.stripped", {**about, "ids": ", ".join(unanswered)})


def not_graded(file: Skipped) -> Message:
    is_named = file.reason.text().startswith(file.path)
    return Message(
        "classroom.not-graded", {"file": file.path, "is_named": is_named, "why": file.reason}
    )


def _lessons_of(file: Skipped, syllabus: Syllabus) -> Collection[str]:
    """Only a notebook's name is taken at its word: an archive may hold more than it says."""
    name = file.trail[-1]
    return (is_notebook(name) and lessons_named(name)) or syllabus.lessons.keys()
