"""What a lesson imports. Names load on first use, so that the command line starts at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.language import use_language as use_language
    from grader.practice import connect as connect
    from grader.practice import cost as cost
    from grader.practice import practice_of as practice_of
    from grader.widgets.check import check as check
    from grader.widgets.hand_in import hand_in as hand_in
    from grader.widgets.home import show_progress as show_progress
    from grader.widgets.play.cache import cache_diagram as cache_diagram
    from grader.widgets.play.loop import loop_stepper as loop_stepper
    from grader.widgets.play.modes import explore_modes as explore_modes
    from grader.widgets.play.schema import schema_lab as schema_lab
    from grader.widgets.replies import show as show
    from grader.widgets.replies import show_costs as show_costs

HOMES = {
    "check": "grader.widgets.check",
    "connect": "grader.practice",
    "cost": "grader.practice",
    "hand_in": "grader.widgets.hand_in",
    "cache_diagram": "grader.widgets.play.cache",
    "explore_modes": "grader.widgets.play.modes",
    "loop_stepper": "grader.widgets.play.loop",
    "schema_lab": "grader.widgets.play.schema",
    "practice_of": "grader.practice",
    "show": "grader.widgets.replies",
    "show_costs": "grader.widgets.replies",
    "show_progress": "grader.widgets.home",
    "use_language": "grader.language",
}


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(HOMES)
