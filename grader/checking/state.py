"""Puts back whatever an answer changes in the notebook while it is being checked."""

import random
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

_Memoised, _Lock = type(cache(len)), type(threading.Lock())


@contextmanager
def preserved(namespace: dict[str, Any], answer: object) -> Iterator[None]:
    """Restores the notebook's names and the data that the answer can reach.

    Chance and `functools.cache` would make one check differ from the next, so both start afresh.
    """
    module = namespace.get("__name__")
    with ExitStack() as undo:
        undo.callback(_rebind, namespace, dict(namespace))
        undo.callback(random.setstate, random.getstate())
        random.seed(0)
        for item in list(reachable(namespace, answer)):
            if isinstance(item, _Memoised):
                item.cache_clear()
                undo.callback(item.cache_clear)
            elif restore := _restorer(item, module):
                undo.callback(restore)
        yield


def _restorer(item: Any, module: object) -> Callable[[], None] | None:
    if isinstance(item, dict):
        return partial(_rebind, item, dict(item))
    if isinstance(item, list | set | deque):
        return partial(_refill, item, list(item))
    if isinstance(item, CellType) and _contents(item):
        return partial(setattr, item, "cell_contents", item.cell_contents)
    if isinstance(item, type) and item.__module__ == module:
        return partial(_reset_class, item, dict(vars(item)))
    if isinstance(item, _Lock) and not item.locked():  # A blocked answer cannot let go of it.
        return lambda: item.release() if item.locked() else None
    return None


def _rebind(names: dict[Any, Any], before: dict[Any, Any]) -> None:
    """Key by key: other threads may be reading, and a `Counter` adds on `update`."""
    for name in names.keys() - before.keys():
        del names[name]
    for name, value in before.items():
        if name not in names or names[name] is not value:
            names[name] = value


def _refill(items: Any, before: list[Any]) -> None:
    if len(items) != len(before) or any(a is not b for a, b in zip(items, before, strict=True)):
        items.clear()
        (items.update if isinstance(items, set) else items.extend)(before)


def _reset_class(kind: type, before: dict[str, Any]) -> None:
    for name, value in before.items():
        if not name.startswith("__") and vars(kind).get(name) is not value:
            setattr(kind, name, value)


def _contents(cell: CellType) -> list[Any]:
    with suppress(ValueError):  # A variable that its function never set.
        return [cell.cell_contents]
    return []


def reachable(namespace: dict[str, Any], answer: object) -> Iterator[Any]:
    module = namespace.get("__name__")
    seen: dict[int, object] = {id(namespace): namespace}
    pending = [answer]
    while pending:
        item = pending.pop()
        if isinstance(item, str | int | float | None) or id(item) in seen:
            continue
        seen[id(item)] = item  # Held, so that its id is not used again.
        yield item
        if isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, list | tuple | deque):
            pending += item
        elif isinstance(item, FunctionType) and item.__globals__ is namespace:
            pending += (item.__code__, item.__defaults__, item.__kwdefaults__, item.__closure__)
            pending.append(vars(item))
        elif isinstance(item, FunctionType | _Memoised | staticmethod | classmethod):
            pending.append(getattr(item, "__wrapped__", None))
        elif isinstance(item, CodeType):
            pending += item.co_consts
            pending += (namespace.get(name) for name in item.co_names)
        elif isinstance(item, CellType):
            pending += _contents(item)
        elif isinstance(item, MethodType):
            pending += (item.__self__, item.__func__)
        elif isinstance(item, partial):
            pending += (item.func, item.args, item.keywords)
        elif isinstance(item, type) and item.__module__ == module:
            pending += (*vars(item).values(), *item.__bases__)
        elif type(item).__module__ == module:
            pending += (type(item), getattr(item, "__dict__", None))
