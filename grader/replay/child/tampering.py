"""Notices a learner's code reaching into the grader, by what it does and not how it is spelt.

The code shares the process, so this stops a line or two, and not an attack written against it.
"""

import pkgutil
import sys
import sysconfig
from collections.abc import Callable, Mapping
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any

import grader
from grader.lessons.tasks import all_tasks
from grader.notebook.programs import GRADER_PARTS

_OURS = str(Path(grader.__file__).parent)
_LIBRARIES = ("<frozen", *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))
_code_of = attrgetter("__code__")


class Guard:
    """Create it before any learner's code has run."""

    def __init__(self) -> None:
        self.on_reach: Callable[[], None] = lambda: None
        modules = _modules()
        values = [value for module in modules for value in vars(module).values()]
        classes = {v for v in values if isinstance(v, type) and v.__module__.startswith("grader.")}
        exercises = [task.exercise for task in all_tasks()]
        self._names: list[tuple[Mapping[str, Any], Any]] = [
            (vars(holder), dict(vars(holder)).items())
            for holder in [*modules, *classes, *exercises]
        ]
        held = (value for _, before in self._names for _, value in before)
        self._functions = list({value for value in held if isinstance(value, FunctionType)})
        self._code = list(map(_code_of, self._functions))
        guard = self

        class Watched(ModuleType):
            def __getattribute__(self, name: str) -> Any:
                value = super().__getattribute__(name)
                # Libraries read every module's special names, and `grader` has public ones too.
                is_inside = name in GRADER_PARTS if self is grader else not name.startswith("__")
                if is_inside and _is_for_the_learner(sys._getframe(1)):
                    guard.on_reach()
                return value

        for module in (grader, *modules):
            module.__class__ = Watched

    def is_intact(self) -> bool:
        same_names = all(before <= now.items() for now, before in self._names)
        return same_names and self._code == list(map(_code_of, self._functions))


def _modules() -> list[ModuleType]:
    packages = [import_module(f"grader.{name}") for name in GRADER_PARTS]
    inside = (
        found for p in packages for found in pkgutil.iter_modules(p.__path__, f"{p.__name__}.")
    )
    return [*packages, *(import_module(found.name) for found in inside if not found.ispkg)]


def _is_for_the_learner(frame: FrameType | None) -> bool:
    """A library acts for whoever called it."""
    while frame and not (file := frame.f_code.co_filename).startswith(_OURS):
        if not file.startswith(_LIBRARIES):
            return True
        frame = frame.f_back
    return False
