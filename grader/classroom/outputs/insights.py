"""What the class as a whole found hard."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.checking.verdict import Status
from grader.classroom.grades import LearnerGrades
from grader.classroom.syllabus import Syllabus
from grader.lessons.tasks import Task

MOST_SHOWN = 6


@dataclass(frozen=True)
class Tally:
    task: Task
    passed: int
    tried: int


@dataclass(frozen=True)
class CommonMistake:
    task: Task
    learners: int
    example: str
    """The wording that most of them got."""


def tallies(class_grades: Sequence[LearnerGrades], syllabus: Syllabus) -> list[Tally]:
    found = []
    for exercise, task in syllabus.tasks.items():
        scores = [grades.scores[exercise] for grades in class_grades]
        passed = sum(score.status == Status.PASSED for score in scores)
        found.append(Tally(task, passed, passed + sum(bool(score.cause) for score in scores)))
    return found


def hardest(all_tallies: Sequence[Tally]) -> list[Tally]:
    """The one added to `tried` gives less weight to an exercise that few have reached."""
    unsolved = [tally for tally in all_tallies if tally.passed < tally.tried]
    return sorted(unsolved, key=lambda t: (t.passed - t.tried) / (t.tried + 1))[:MOST_SHOWN]


def commonest(
    class_grades: Sequence[LearnerGrades], syllabus: Syllabus, *, anonymous: bool
) -> list[CommonMistake]:
    """A wording that only one learner got may quote their code, and so give them away."""
    wordings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for grades in class_grades:
        for exercise, score in grades.scores.items():
            if score.cause:
                wordings[exercise, score.cause][score.message] += 1
    found = []
    for (exercise, _), counts in wordings.items():
        [(example, uses)] = counts.most_common(1)
        if uses > 1 or not anonymous:
            found.append(CommonMistake(syllabus.tasks[exercise], counts.total(), example))
    return sorted(found, key=lambda mistake: -mistake.learners)[:MOST_SHOWN]
