"""Words a mistake for a projector, with nothing in it that a learner made up."""

import builtins
import re
from collections.abc import Collection
from contextlib import suppress

from grader.checking.exercise import CodeExercise
from grader.language import entry, say
from grader.lessons.tasks import Task

_PLACEHOLDER = re.compile(r"{{ *(\w+) *}}")
_COMMON_WORDS = {
    *("auto", "any", "tool", "none", "end_turn", "max_tokens", "refusal"),
    *("text", "thinking", "tool_use", "input", "name", "id"),
    *(name for name in vars(builtins) if name.endswith("Error")),
    *map(str, range(31)),  # Counts of requests.
}
"""The API's and Python's. A value that is not one of these is left out."""


def unquoted(task: Task, cause: str, wordings: Collection[str]) -> str:
    """The catalogue's sentence for `cause`. Both it and the wordings may have been forged."""
    sentence = None
    if cause.split(".")[0] in ("verdict", "rules", "replay", task.id.split("-")[0]):
        with suppress(ValueError):
            sentence = entry(cause)
    if not isinstance(sentence, str) or "{%" in sentence:
        return say("report.board.own-error")
    exercise = task.exercise
    allowed = _COMMON_WORDS | ({exercise.defines} if isinstance(exercise, CodeExercise) else set())
    pieces = _PLACEHOLDER.split(sentence)
    pattern = "(.*?)".join(map(re.escape, pieces[::2]))
    matches = [re.fullmatch(pattern, wording, re.DOTALL) for wording in wordings]
    for group, name in enumerate(pieces[1::2], start=1):
        value, *others = {match[group].partition(":")[0] if match else "" for match in matches}
        # A learner's own variable or result can happen to be a common word.
        is_theirs = name in ("got", "found") or cause == "verdict.crashed.name"
        pieces[2 * group - 1] = value if value in allowed and not (others or is_theirs) else "…"
    if cause in ("verdict.crashed.other", "verdict.crashed.loop-stopped") and pieces[1] == "…":
        return say("report.board.own-error")
    # A last sentence such as "The API said: …" has nothing left to say.
    return re.sub(r"(?<=\.) [^.]*: …$|(?<=…)\.", "", "".join(pieces))
