"""A class's grades, made up without running any code."""

import json
import random

from grader.checking.verdict import Status
from grader.classroom.grades import LearnerGrades, MarkSummary
from grader.classroom.intake.learners import Learner

CAUSES = ("rules.no-return", "rules.turn-trimmed", "verdict.refused.unanswered")


def grades(name, syllabus, scores=None, *, origin=None, doubts=()):
    """Exercises that are not in `scores` are not started."""
    blank = dict.fromkeys(syllabus.tasks, MarkSummary(Status.NOT_STARTED))
    learner = Learner(name, [], origin or name)
    return LearnerGrades(learner, "en", blank | (scores or {}), [], doubts)


def missed(cause, message="", misses=0):
    return MarkSummary(Status.FAILED, 0, cause, message, misses=misses)


def room(syllabus, size=60, stuck_share=0.3):
    """Each has got some way through, and may be failing the next exercise."""
    chance, tasks, found = random.Random(1), list(syllabus.tasks.values()), []
    for number in range(size):
        reached = chance.randint(0, len(tasks) - (stuck_share == 1))
        scores = {task.id: _passed(task, chance) for task in tasks[:reached]}
        for task in tasks[reached : reached + 1]:
            misses = 3 if chance.random() < stuck_share else 1
            scores[task.id] = missed(chance.choice(CAUSES), misses=misses)
        found.append(grades(f"Person {number}", syllabus, scores))
    return found


def _passed(task, chance):
    exercise, predicted = task.exercise, ""
    if exercise.kind == "widget" and "prediction" in exercise.judge.__qualname__:
        predicted = json.dumps({"answer": chance.choice(exercise.fields[0].options)})
    return MarkSummary(Status.PASSED, exercise.points, predicted=predicted)
