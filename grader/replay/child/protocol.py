"""What parent and child say to each other: one line of JSON at a time, never a pickle."""

from pydantic import TypeAdapter

from grader.replay.marks import NotebookMarks

Event = str | NotebookMarks
"""The step about to start, or the marks that finish a notebook."""
EVENT: TypeAdapter[Event] = TypeAdapter(Event)

OUT_OF_MEMORY, LEFT_THREADS, REACHED = GIVING_UP = ("memory", "ended", "reached")
"""Said in place of a step, when the child is of no more use."""

MEMORY_MEGABYTES = 1_024
"""What a learner's code may use, beyond the grader's own."""
FILE_MEGABYTES = 16


class Lost(Exception):
    """The child is of no more use. `reason` is `frozen`, `reached` or in `replay.lost`."""

    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.step = ""
        """The step that it was taking, if any."""
