"""Small mechanical changes to a solution. Each should fail, unless it behaves the same."""

import ast
import copy
from collections import Counter

MODES = {"auto": ("any", "none"), "any": ("auto",), "tool": ("auto",), "none": ("auto",)}
COMPARISONS = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
DROPPABLE = ("tool_choice", "tools", "system", "output_config", "cache_control")
SMALL_BOUND = 20


def mutants_of(source):
    """Pairs of a description and the changed source."""
    tree = ast.parse(source)
    seen = Counter()
    for index, node in enumerate(ast.walk(tree)):
        for description, changed in _changes(node):
            mutant = copy.deepcopy(tree)
            target = list(ast.walk(mutant))[index]
            code = ast.unparse(ast.fix_missing_locations(_Swap(target, changed).visit(mutant)))
            seen[description] += 1
            yield description + (f" #{seen[description]}" * (seen[description] > 1)), code


class _Swap(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def _but(node, **fields):
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def _without(items, index):
    return items[:index] + items[index + 1 :]


def _short(node):
    return ast.unparse(node).splitlines()[0][:60].strip()


def _changes(node):
    match node:
        case ast.If(test=test) | ast.IfExp(test=test):
            for value in (True, False):
                yield f"if {_short(test)} -> {value}", _but(node, test=ast.Constant(value))
        case ast.comprehension(ifs=[test, *_]):
            yield f"drop filter {_short(test)}", _but(node, ifs=[])
        case ast.BoolOp(values=values):
            for index, value in enumerate(values):
                rest = _without(values, index)
                kept = _but(node, values=rest) if rest[1:] else rest[0]
                yield f"drop condition {_short(value)}", kept
        case ast.Compare(ops=[operator]):
            yield f"alter {_short(node)}", _but(node, ops=[COMPARISONS[type(operator)]()])
        case ast.Constant(value=bool(value)):
            yield f"{value} -> {not value}", ast.Constant(not value)
        case ast.Constant(value=int(value)) if value <= SMALL_BOUND:
            yield f"{value} -> {value + 1}", ast.Constant(value + 1)
        case ast.Constant(value=str(value)) if value in MODES:
            for mode in MODES[value]:
                yield f"{value} -> {mode}", ast.Constant(mode)
        case ast.Call(func=ast.Name("range"), args=[*first, last]):
            for sign, operator in (("+", ast.Add()), ("-", ast.Sub())):
                moved = ast.BinOp(last, operator, ast.Constant(1))
                yield f"{_short(node)} {sign} 1", _but(node, args=[*first, moved])
        case ast.Call(keywords=keywords):
            for index, keyword in enumerate(keywords):
                if keyword.arg in DROPPABLE:
                    yield f"drop {keyword.arg}=", _but(node, keywords=_without(keywords, index))
        case (
            ast.Expr(value=ast.Call())
            | ast.AugAssign()
            | ast.Raise()
            | ast.Break()
            | ast.Continue()
        ):
            yield f"drop {_short(node)}", ast.Pass()
