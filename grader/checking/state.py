"""Puts back whatever an answer changes in the notebook while it is being checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType
from typing import Any


@contextmanager
def preserved(namespace: dict[str, Any], answer: object) -> Iterator[None]:
    """Restore the notebook's names, and every list, dict and set that the answer can reach."""
    bindings = dict(namespace)
    contents = [(item, item.copy()) for item in _containers(namespace, answer)]
    try:
        yield
    finally:
        for item, before in contents:
            item.clear()
            (item.extend if isinstance(item, list) else item.update)(before)
        for name in namespace.keys() - bindings.keys():
            del namespace[name]
        namespace.update(bindings)


def _containers(namespace: dict[str, Any], answer: object) -> Iterator[Any]:
    module = namespace.get("__name__")
    seen = {id(namespace)}
    pending = [answer]
    while pending:
        item = pending.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if type(item) in (list, dict, set):
            yield item
        if isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, list | tuple):
            pending += item
        elif isinstance(item, FunctionType) and item.__globals__ is namespace:
            pending += (item.__code__, item.__defaults__, item.__kwdefaults__, vars(item))
        elif isinstance(item, CodeType):
            pending += item.co_consts
            pending += (namespace.get(name) for name in item.co_names)
        elif isinstance(item, type) and item.__module__ == module:
            pending += vars(item).values()
        elif type(item).__module__ == module:
            pending += (type(item), getattr(item, "__dict__", None))
