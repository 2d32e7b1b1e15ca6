"""Compiles a cell as IPython would, and finds the names that each statement touches."""

import __future__

import ast
import dis
import hashlib
import linecache
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from types import CodeType

NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
"""What `compile` raises."""
MAGICS_THAT_RUN_CODE = ("time", "capture", "prun")
ANY_NAME = "*"
_BY_ANY_NAME = {"eval", "exec", "globals", "locals", "vars"}
GRADER_PARTS = ("checking", "exercises", "lessons", "replay")
"""The packages that decide a verdict, which a learner's code has no reason to touch."""
_REACHES_ANYWHERE = re.compile(
    rf"(grader\.)?({'|'.join(GRADER_PARTS)})\b"
    r"|(__import__|import_module|modules|get_objects|_getframe|__(globals|self|subclasses)__)$"
)
_compiled: dict[tuple[str, int], tuple["Statement", ...]] = {}
_FILE_NAME = re.compile(r"[\w/-]+\.[a-z]{2,5}")


@dataclass(eq=False)
class Statement:
    """A statement at a cell's left margin. The files that it names count as names too."""

    node: ast.stmt
    code: CodeType
    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    """What it, or a function that it defines, alters in place or assigns as a global."""
    calls: set[str] = field(default_factory=set)


def compile_cell(source: str, future: int = 0) -> tuple[Statement, ...]:
    """As in IPython, each statement is compiled alone, and a `__future__` import outlives it."""
    if (key := (source, future)) in _compiled:
        return _compiled[key]
    source, tree = parse_cell(source)
    name = f"<cell-{hashlib.sha256(source.encode(errors='replace')).hexdigest()[:16]}>"
    statements = []
    with warnings.catch_warnings(action="ignore"):
        for node in tree.body:
            flags = future | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            code = compile(ast.Module([node], []), name, "exec", flags, True)
            future |= postpones_annotations(code)
            statements.append(_with_names(Statement(node, code)))
    # This lets tracebacks and `inspect` show the cell's lines.
    linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")], name)
    return _compiled.setdefault(key, tuple(statements))


def forget_cell(source: str) -> None:
    for statement in _compiled.pop((source, 0), ()):
        linecache.cache.pop(statement.code.co_filename, None)


def statements_of(source: str) -> tuple[Statement, ...]:
    """There are none in a cell that is not Python."""
    with suppress(*NOT_PYTHON):
        return compile_cell(source)
    return ()


def postpones_annotations(code: CodeType) -> int:
    return code.co_flags & __future__.annotations.compiler_flag


def parse_cell(source: str) -> tuple[str, ast.Module]:
    """The cell as plain Python, with its magics turned into calls, and the tree of that."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return source, ast.parse(source, "<cell>")
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            source = TransformerManager().transform_cell(source)
            return source, ast.parse(source, "<cell>")


def _with_names(statement: Statement) -> Statement:
    for is_nested, step in _instructions(statement.code):
        if isinstance(step.argval, str) and _REACHES_ANYWHERE.match(step.argval):
            statement.changes.add(ANY_NAME)
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            statement.reads.add(step.argval)
        elif step.opname in ("STORE_NAME", "DELETE_NAME") and not is_nested:
            statement.binds.add(step.argval)
        elif step.opname == "STORE_GLOBAL":
            statement.changes.add(step.argval)
    for node in ast.walk(statement.node):
        match node:
            case ast.Constant(str(text)) if _FILE_NAME.fullmatch(text):
                statement.reads.add(text)
                statement.changes.add(text)
            case ast.ImportFrom(module="__future__") | ast.ImportFrom(names=[ast.alias("*")]):
                statement.binds.add(ANY_NAME)
            case ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), words):
                _add_magic(statement, *(str(getattr(word, "value", "")) for word in words))
            case ast.Call(ast.Name(called) | ast.Attribute(attr=called)):
                statement.calls.add(called)
            case (
                ast.Expr(ast.Call(ast.Attribute(target)))
                | ast.Subscript(target, ctx=ast.Store() | ast.Del())
                | ast.Attribute(target, ctx=ast.Store() | ast.Del())
            ):  # `tools`, in `tools.append(x)` and in `tools[0]["name"] = x`.
                while isinstance(target, ast.Attribute | ast.Subscript):
                    target = target.value
                statement.changes |= {getattr(target, "id", "")} & statement.reads
    if statement.reads & _BY_ANY_NAME:
        statement.reads.add(ANY_NAME)
        statement.changes.add(ANY_NAME)
    return statement


def _add_magic(statement: Statement, name: str = "", line: str = "", *body: str) -> None:
    if name == "run":
        statement.binds.add(ANY_NAME)
    elif name == "capture":
        statement.binds.update(line.split())
    for inner in statements_of(body[0] if body else line) if name in MAGICS_THAT_RUN_CODE else ():
        for names in ("reads", "binds", "changes", "calls"):
            getattr(statement, names).update(getattr(inner, names))


def _instructions(
    code: CodeType, is_nested: bool = False
) -> Iterator[tuple[bool, dis.Instruction]]:
    yield from ((is_nested, step) for step in dis.get_instructions(code))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant, True)
