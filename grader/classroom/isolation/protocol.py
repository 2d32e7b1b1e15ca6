"""What the grader and a worker say to each other: one line of JSON at a time, never a pickle."""

from pydantic import BaseModel, TypeAdapter

from grader.classroom.marks import Mark


class Paper(BaseModel):
    """One notebook to check."""

    notebook: str
    answers: list[str]
    """The widget answers stored beside it."""
    modules: dict[str, str] = {}
    """The learner's `.py` files beside it, by name, in Base64."""
    lost: dict[str, str] = {}
    """The steps that an earlier worker did not survive, each with the reason."""


Event = str | list[Mark]
"""The step about to start, or the marks that finish a paper."""
EVENT: TypeAdapter[Event] = TypeAdapter(Event)

OUT_OF_MEMORY, LEFT_THREADS = GIVING_UP = ("memory", "ended")
"""Said in place of a step, when the worker is of no more use."""

MEMORY_MEGABYTES = 1_024
"""What a hand-in may use, beyond the grader's own code."""
FILE_MEGABYTES = 16
