"""Where a learner stands: by lesson, what to do next, and which ideas to review."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.checking.verdict import SETTLED, Status
from grader.language import current_language
from grader.lessons.source import all_lessons
from grader.lessons.tasks import Task, all_tasks, tasks_of
from grader.replay.results import Result
from grader.store.attempts import Attempt, attempts_in
from grader.views import render

TRIES_WORTH_A_REVIEW = 2
MOST_TO_REVIEW = 5


@dataclass(frozen=True)
class Standing:
    status: str = Status.NOT_STARTED
    points: int = 0


@dataclass(frozen=True)
class LessonProgress:
    name: str
    title: str
    passed: int
    exercises: int
    points: int
    max_points: int


@dataclass(frozen=True)
class Progress:
    lessons: list[LessonProgress]
    next_task: Task | None
    review: list[tuple[Task, str]]
    """Each with its reason: `open`, `struggled` or `surprised`."""
    language: str


def progress_of(folder: Path, standings: Mapping[str, Standing] | None = None) -> Progress:
    """Without `standings`, each exercise stands as it did at its last check in a notebook."""
    attempts = list(attempts_in(folder))
    if standings is None:
        standings = {a.exercise: Standing(a.status, a.points) for a in attempts}
    stands = {task.id: standings.get(task.id, Standing()) for task in all_tasks()}
    language = current_language()
    lessons = [
        LessonProgress(
            lesson.name,
            lesson.title(language),
            passed=sum(stands[task.id].status == Status.PASSED for task in tasks),
            exercises=len(tasks),
            points=sum(stands[task.id].points for task in tasks),
            max_points=sum(task.exercise.points for task in tasks),
        )
        for lesson in all_lessons()
        if (tasks := tasks_of(lesson))
    ]
    next_task = next((t for t in all_tasks() if stands[t.id].status != Status.PASSED), None)
    return Progress(lessons, next_task, _to_review(stands, attempts), language)


def summary(path: Path, results: Sequence[Result]) -> str:
    """What `check` prints. For a folder: the home page's table, after the answers to mend."""
    if not path.is_dir():
        return render.text("results", results=results, progress=None)
    standings = {r.id: Standing(r.verdict.status, r.verdict.points) for r in results}
    unsettled = [
        result
        for result in results
        if result.verdict.notes
        or result.verdict.message.key.startswith("replay.")
        or result.verdict.status not in SETTLED
    ]
    return render.text("results", results=unsettled, progress=progress_of(path, standings))


def _to_review(
    stands: Mapping[str, Standing], attempts: Iterable[Attempt]
) -> list[tuple[Task, str]]:
    misses: Counter[str] = Counter()
    surprises = set()
    for attempt in attempts:
        misses[attempt.exercise] += attempt.status not in SETTLED
        if attempt.message_key == "verdict.prediction-wrong":
            surprises.add(attempt.exercise)
    tasks = all_tasks()
    passed = [task for task in tasks if stands[task.id].status == Status.PASSED]
    review = [(task, "open") for task in tasks if stands[task.id].status not in SETTLED]
    review += [(task, "struggled") for task in passed if misses[task.id] >= TRIES_WORTH_A_REVIEW]
    review += [(task, "surprised") for task in passed if task.id in surprises]
    return review[:MOST_TO_REVIEW]
