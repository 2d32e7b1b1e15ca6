"""Compiles cells as IPython would, and works out which ones the answers need."""

import __future__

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
_ON_NAMES = {"LOAD_NAME", "LOAD_GLOBAL", "STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"}
NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
"""What `compile` raises."""


@dataclass(frozen=True)
class Program:
    statements: tuple[CodeType, ...]
    reads: frozenset[str]
    writes: frozenset[str]
    """The names that it binds, or whose contents it may change."""
    future: int
    """Whether annotations are postponed from here on, as a compiler flag."""


@lru_cache(maxsize=1024)
def compile_cell(source: str, future: int = 0) -> Program:
    """As in IPython, each statement is compiled alone, and a `__future__` import outlives it."""
    source, tree = parse_cell(source)
    name = f"<cell-{hashlib.sha256(source.encode(errors='replace')).hexdigest()[:16]}>"
    statements = []
    with warnings.catch_warnings(action="ignore"):
        for node in tree.body:
            flags = future | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            statements.append(compile(ast.Module([node], []), name, "exec", flags, True))
            future |= statements[-1].co_flags & __future__.annotations.compiler_flag
    # This lets tracebacks and `inspect` show the cell's lines.
    linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")], name)
    named = [pair for code in statements for pair in _names(code)]
    reads = {name for operation, name in named if operation.startswith("LOAD")}
    writes = {name for operation, name in named if not operation.startswith("LOAD")}
    writes.update(_changed_names(tree))
    return Program(tuple(statements), frozenset(reads), frozenset(writes), future)


def parse_cell(source: str) -> tuple[str, ast.Module]:
    """The cell as plain Python, with its magics turned into calls, and the tree of that."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return source, ast.parse(source, "<cell>")
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            source = TransformerManager().transform_cell(source)
            return source, ast.parse(source, "<cell>")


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


def _names(code: CodeType) -> Iterator[tuple[str, str]]:
    for step in dis.get_instructions(code):
        if step.opname in _ON_NAMES:
            yield step.opname, step.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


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
