"""The practice API: the Messages API's rules, simulated under the real `anthropic` SDK.

Names load on first use, because importing the SDK takes more than a second.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.practice.api import PracticeAPI as PracticeAPI
    from grader.practice.clients import RunawayLoop as RunawayLoop
    from grader.practice.connection import connect as connect
    from grader.practice.connection import connect_async as connect_async
    from grader.practice.draft import Call as Call
    from grader.practice.draft import Draft as Draft
    from grader.practice.exchange import Exchange as Exchange
    from grader.practice.isolation import is_only_practice as is_only_practice
    from grader.practice.isolation import only_practice as only_practice
    from grader.practice.isolation import practice_of as practice_of
    from grader.practice.models import MODEL as MODEL
    from grader.practice.models import MODELS as MODELS
    from grader.practice.models import NO_FORCING_MODEL as NO_FORCING_MODEL
    from grader.practice.models import Model as Model
    from grader.practice.models import cost as cost
    from grader.practice.origin import origin_of as origin_of
    from grader.practice.runaway import LoopStopped as LoopStopped
    from grader.practice.scripts import EmptyReply as EmptyReply
    from grader.practice.scripts import Fail as Fail
    from grader.practice.scripts import IgnoreInstruction as IgnoreInstruction
    from grader.practice.scripts import ListAsString as ListAsString
    from grader.practice.scripts import OffSchema as OffSchema
    from grader.practice.scripts import Refuse as Refuse
    from grader.practice.scripts import SchemaFailure as SchemaFailure
    from grader.practice.scripts import Step as Step
    from grader.practice.scripts import Truncate as Truncate

_NAMES = {
    "api": "PracticeAPI",
    "clients": "RunawayLoop",
    "connection": "connect connect_async",
    "draft": "Call Draft",
    "exchange": "Exchange",
    "isolation": "is_only_practice only_practice practice_of",
    "models": "MODEL MODELS NO_FORCING_MODEL Model cost",
    "origin": "origin_of",
    "runaway": "LoopStopped",
    "scripts": (
        "EmptyReply Fail IgnoreInstruction ListAsString OffSchema Refuse SchemaFailure Step "
        "Truncate"
    ),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
