"""Works out which statements of a notebook its answers need. In doubt, a statement is needed."""

import ast
from collections.abc import Collection, Mapping, Sequence

from grader.notebook.programs import ANY_NAME, Statement

_IMPORTS = (ast.Import, ast.ImportFrom)


def needed(
    cells: Mapping[int, Sequence[Statement]], names: Collection[str], examples: Collection[int] = ()
) -> dict[int, list[Statement]]:
    """For each cell that can affect `names` or that calls `check`, the statements to run.

    That is the cell up to its last such statement, since an error above would have stopped it,
    less the imports that nothing uses. The cells in `examples` are the course's own.
    """
    everything = [statement for cell in cells.values() for statement in cell]
    functions: dict[str, list[Statement]] = {}
    data = set()
    for statement in everything:
        if isinstance(statement.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            functions.setdefault(statement.node.name, []).append(statement)
        elif not isinstance(statement.node, _IMPORTS):
            data |= statement.binds
    effects = {
        id(statement): _effects(statement, functions, set() if number in examples else data)
        for number, cell in cells.items()
        for statement in cell
    }
    wanted = {*names, "sys"}  # A change to `sys.path` decides what an import finds.

    def matters(statement: Statement) -> bool:
        does = effects[id(statement)]
        return ANY_NAME in wanted or ANY_NAME in does or not does.isdisjoint(wanted)

    while True:
        chosen, known = {}, len(wanted)
        for number, cell in reversed(list(cells.items())):
            ends = (
                at + 1 for at, each in enumerate(cell) if matters(each) or "check" in each.calls
            )
            if start := cell[: max(ends, default=0)]:
                chosen[number] = [
                    s for s in start if matters(s) or not isinstance(s.node, _IMPORTS)
                ]
            for statement in chosen.get(number, ()):
                wanted |= statement.reads
                if not statement.calls and matters(statement):  # It may give data a second name.
                    wanted |= statement.binds
        if len(wanted) == known:
            return chosen


def _effects(
    statement: Statement, functions: Mapping[str, list[Statement]], data: set[str]
) -> set[str]:
    """The names that running it may bind or alter. It may alter any `data` that it can reach."""
    node = statement.node
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.decorator_list:
        return statement.binds
    reached, changed, pending = set[str](), set[str](), [statement]
    while pending:
        each = pending.pop()
        changed |= each.changes
        pending += [found for name in each.reads - reached for found in functions.get(name, ())]
        reached |= each.reads
    return statement.binds | changed | (reached & data)
