"""What the instructor must be told about the hand-ins."""

from collections.abc import Iterator, Sequence

from grader.classroom.grades import LearnerGrades
from grader.classroom.intake.items import Skipped
from grader.language import Message


def notices_of(
    class_grades: Sequence[LearnerGrades], left_out: Sequence[Skipped]
) -> Iterator[Message]:
    for file in left_out:
        if file.lost_work:
            named = file.reason.text().startswith(file.path)
            values = {"path": "" if named else file.path, "why": file.reason}
            yield Message("classroom.not-graded", values)
    for grades in class_grades:
        if grades.is_empty and not grades.lost_work:
            yield Message("classroom.empty", {"name": grades.name})
        yield from (Message("classroom.key", {"path": path}) for path in grades.with_keys)
