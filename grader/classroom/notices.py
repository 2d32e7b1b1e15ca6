"""What the instructor must be told about the hand-ins."""

from collections import Counter
from collections.abc import Iterator, Sequence

from grader.classroom.doubts import not_graded
from grader.classroom.grades import LearnerGrades
from grader.classroom.intake.items import Skipped
from grader.language import Message


def notices_of(
    class_grades: Sequence[LearnerGrades], left_out: Sequence[Skipped]
) -> Iterator[Message]:
    told = set()
    for grades in class_grades:
        for doubt in grades.doubts:
            told.add(doubt.values.get("file"))
            key = "classroom.doubt" if grades.is_graded else "classroom.no-grade"
            yield Message(key, {"name": grades.name, "why": doubt})
        yield from (Message("classroom.key", {"path": path}) for path in grades.with_keys)
    yield from (not_graded(file) for file in left_out if file.lost_work and file.path not in told)
    for folder, count in Counter(grades.learner.within for grades in class_grades).items():
        if folder and count > 1:
            yield Message("classroom.split", {"path": folder, "count": count})
