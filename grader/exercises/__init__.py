"""One module a lesson, named for the first word of its exercise ids, each with `EXERCISES`."""

from functools import cache
from importlib import import_module

from grader.checking.exercise import CodeExercise, WidgetExercise

AnyExercise = CodeExercise | WidgetExercise


@cache
def exercise_named(exercise_id: str) -> AnyExercise:
    module = import_module(f"{__name__}.{exercise_id.partition('-')[0]}")
    by_id: dict[str, AnyExercise] = {exercise.id: exercise for exercise in module.EXERCISES}
    return by_id[exercise_id]
