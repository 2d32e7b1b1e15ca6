"""Compiles cells as IPython would, and works out which ones the answers need."""

import ast
import dis
import hashlib
import linecache
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

_ANY_NAME = {"eval", "exec", "globals", "locals", "vars", "get_ipython"}


@dataclass(frozen=True)
class Program:
    code: CodeType
    reads: frozenset[str]
    writes: frozenset[str]
    """The names that it binds, or whose contents it may change."""


@lru_cache(maxsize=1024)
def compile_cell(source: str) -> Program:
    """Raises what `compile` raises."""
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(source, "<cell>")
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            source = TransformerManager().transform_cell(source)
            tree = ast.parse(source, "<cell>")
        name = f"<cell-{hashlib.sha256(source.encode(errors='replace')).hexdigest()[:16]}>"
        code = compile(tree, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    # As in IPython, this lets tracebacks and `inspect` show the cell's lines.
    linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")], name)
    writes = {*_names(code, "STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"), *_changed_names(tree)}
    return Program(code, frozenset(_names(code, "LOAD_NAME", "LOAD_GLOBAL")), frozenset(writes))


def cells_to_run(
    programs: Mapping[int, Program], optional: Collection[int], answers: Collection[str]
) -> set[int]:
    """Every cell but the optional ones that touch no name which another running cell reads."""
    running = set(programs) - set(optional)
    while True:
        wanted = set(answers).union(*(programs[number].reads for number in running))
        if wanted & _ANY_NAME:
            return set(programs)
        needed = {n for n in optional if n not in running and programs[n].writes & wanted}
        if not needed:
            return running
        running |= needed


def _names(code: CodeType, *operations: str) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant, *operations)


def _changed_names(tree: ast.AST) -> Iterator[str]:
    """`tools` in `tools.append(x)` and in `tools[0]["name"] = x`."""
    for node in ast.walk(tree):
        match node:
            case (
                ast.Expr(value=ast.Call(func=ast.Attribute(value=target)))
                | ast.Subscript(value=target, ctx=ast.Store() | ast.Del())
                | ast.Attribute(value=target, ctx=ast.Store() | ast.Del())
            ):
                while isinstance(target, ast.Attribute | ast.Subscript):
                    target = target.value
                if isinstance(target, ast.Name):
                    yield target.id
