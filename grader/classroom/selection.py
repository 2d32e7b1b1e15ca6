"""Chooses which of a learner's notebooks are checked, and with which stored answers."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from grader.classroom.intake.items import Answer, Label, Notebook, Skipped, skipped
from grader.classroom.intake.learners import Learner, home_of
from grader.classroom.intake.modules import modules_of
from grader.classroom.syllabus import Syllabus


@dataclass(frozen=True)
class Entry:
    notebook: Notebook
    answers: list[str]
    modules: dict[str, str]
    """The shelf's key for each `.py` file that it may import."""
    lessons: list[str]
    """Those of its lessons for which it counts."""
    owner: str

    @property
    def is_blank(self) -> bool:
        return self.notebook.untouched and not self.answers

    @cached_property
    def key(self) -> str:
        """Changes when its marks could. No run of one learner's code speaks for another's."""
        owner = None if self.is_blank else self.owner
        inputs = owner, self.notebook.digest, self.answers, self.modules
        return hashlib.sha256(repr(inputs).encode()).hexdigest()


def entries_of(learner: Learner, syllabus: Syllabus) -> tuple[list[Entry], list[Skipped]]:
    """Where the order of handing in is known, a lesson's newest notebooks replace the others."""
    notebooks = learner.notebooks
    packed = {home_of(i): i.identity.packed_at for i in learner.items if isinstance(i, Label)}

    def age(notebook: Notebook) -> tuple[int, float]:
        return learner.uploads.get(notebook.trail, 0), packed.get(home_of(notebook), 0)

    newest = {lesson: each for each in sorted(notebooks, key=age) for lesson in each.lessons}
    unused = {id(item): item for item in learner.items if isinstance(item, Answer)}
    stored = list(unused.values())
    entries = []
    modules, left_out = modules_of(learner)
    for notebook in notebooks:
        home, exercises = home_of(notebook), notebook.exercises
        answers = [a for a in stored if a.exercise in exercises and home_of(a) == home]
        for answer in answers:
            unused.pop(id(answer), None)
        wanted = [lesson for lesson in notebook.lessons if lesson in syllabus.lessons]
        current = [lesson for lesson in wanted if age(notebook) == age(newest[lesson])]
        if current:
            saved = [answer.saved for answer in answers]
            own = {} if notebook.untouched else modules.get(home, {})
            entries.append(Entry(notebook, saved, own, current, learner.name))
        elif wanted:
            left_out.append(skipped(notebook.trail, "superseded", by=newest[wanted[0]].path))
        else:
            left_out.append(skipped(notebook.trail, "other-lesson"))
    return entries, left_out + [skipped(a.trail, "no-notebook") for a in unused.values()]
