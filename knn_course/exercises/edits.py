"""The small edits of a piece of source: the slips that people make, and so also their repairs."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations, pairwise, product
from typing import Any, NamedTuple

OPERATORS: list[list[type]] = [
    [ast.Add, ast.Sub, ast.Mult, ast.Div],
    [ast.Div, ast.FloorDiv, ast.Mod],
    [ast.Mult, ast.Pow, ast.BitXor],
    [ast.Mult, ast.MatMult],
    [ast.BitAnd, ast.BitOr, ast.BitXor, ast.Sub],
    [ast.And, ast.Or],
    [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq],
    [ast.Is, ast.IsNot, ast.Eq, ast.NotEq],
    [ast.In, ast.NotIn],
]
# Functions, attributes and options that are taken for one another.
MIXED_UP = """
    sum mean median max min prod, std var mean, argmin argmax min max, sort argsort, any all,
    minimum maximum, idxmin idxmax min max, nsmallest nlargest, floor ceil round, int round float,
    sqrt square abs, len sum, size ndim, append extend, keys values items, loc iloc, head tail,
    union intersection difference, union1d intersect1d setdiff1d, isna notna, cumsum sum,
    sum nansum, mean nanmean, median nanmedian, std nanstd, stdev pstdev, zeros ones, set list,
    log log2 log10, transform fit_transform, predict predict_proba, index columns, left right,
    count nunique size, hstack vstack, logical_and logical_or, sorted list, uniform distance,
    standard minmax, euclidean manhattan, cosine_distance cosine_similarity, precision recall
"""
FAMILIES = [family.split() for family in MIXED_UP.split(",")]
REDUCERS = "sum mean median max min argmax argmin std var norm any all sort argsort count_nonzero"
KEYWORDS = {
    "axis=0": f"{REDUCERS} roll delete",
    "axis=1": REDUCERS,
    "keepdims=True": "sum mean max min norm std",
    "ddof=0": "std var",
    "ddof=1": "std var",
    "reverse=True": "sorted sort",
    "ascending=False": "sort_values",
    "kind='stable'": "argsort sort_values",
    "dtype=int": "zeros ones empty array",
    "dtype=float": "zeros_like empty_like array asarray",
    "return_counts=True": "unique",
    "normalize=True": "value_counts",
    "k=k": "KNNClassifier KNNRegressor",
}
# What may have been left out around a value, which stands here as `_`.
WRAPPERS = """
    abs(_); _ - 1; _ + 1; -_; _ ** 2; _ ** 0.5; 1 - _; 1 / _; _ * 2; _ / 2; _ * 100; not _; len(_);
    _.sum(); _.mean(); _[0]; _[::-1]; _.T; _[:, None]; _.copy(); set(_); list(_); sorted(_); _()
"""
WRAPPERS_WITH_A_VARIABLE = "_ / len({0}); _[{0}]; {0}[_]; _[:{0}]; _ / {0}; _ - {0}"
NUMBERS = (0, 1, 2, -1, 0.5, 100, float("inf"))
VALUES = (ast.Name, ast.BinOp, ast.Call, ast.Subscript, ast.Attribute, ast.Compare, ast.ListComp)
SHORT = (ast.Name, ast.Constant, ast.Slice, ast.UnaryOp, ast.Attribute, ast.Tuple, ast.Starred)
Change = dict[Any, Any]  # some nodes, and what takes the place of each. The first is quoted.


class Edit(NamedTuple):
    """The whole source with one change, and the part of the original that was changed."""

    source: str
    part: str
    line: int
    is_repeated: bool  # whether the same change was made wherever the same text stands


def edits(source: str) -> Iterator[Edit]:
    """Each different small edit of the functions in `source`: replacements first, then additions.

    An edit need not run, or even compile.

    >>> edit = next(edits("def last(a):\\n    return len(a) + 1"))
    >>> edit.part, edit.line, edit.source.splitlines()[1]
    ('len(a) + 1', 2, '    return len(a) - 1')
    """
    tree = ast.parse(source)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    nodes = [node for statement in tree.body for node in _editable(statement)]
    names = [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]
    names += [node.id for node in parents if isinstance(node, ast.Name) and not _is_read(node)]
    variables = list(dict.fromkeys(names))
    values = [node for node in nodes if _is_value(node, parents[node], variables)]
    seen = {ast.unparse(tree)}
    for change in _changes(nodes, values, variables):
        if (edited := ast.unparse(_changed(tree, change))) not in seen:
            seen.add(edited)
            is_repeated = len({id(new) for new in change.values()}) < len(change)
            yield Edit(edited, *_quote(source, next(iter(change)), parents), is_repeated)


def _changes(nodes: list[Any], values: list[Any], variables: list[str]) -> Iterator[Change]:
    yield from ({node: new} for node in nodes for new in _replacements(node))
    yield from (change for node in nodes for change in _indentations(node))
    yield from ({node: new} for node in nodes for new in _rearrangements(node))
    leaves: list[Any] = [node for node in values if isinstance(node, ast.Name)]
    leaves += [node for node in nodes if isinstance(node, ast.Constant)]
    yield from ({node: ast.Name(name)} for node, name in product(leaves, variables))
    alike = defaultdict(list)
    for node in nodes:
        alike[ast.unparse(node)].append(node)
    for twins in (twins for twins in alike.values() if len(twins) > 1):
        for new in chain(_replacements(twins[0]), _rearrangements(twins[0])):
            yield dict.fromkeys(twins, new)
    for wrapper, node in product(WRAPPERS.split(";"), values):
        yield {node: _fill(wrapper, node)}
    for wrapper, node, name in product(WRAPPERS_WITH_A_VARIABLE.split(";"), values, variables):
        yield {node: _fill(wrapper.format(name), node)}


def _indentations(node: Any) -> Iterator[Change]:
    """A line moved out of its block or into the loop above it, and an `if` made an `elif`."""
    if isinstance(node, ast.For | ast.While | ast.If):
        *kept, last = node.body
        yield {last: [], node: [_with(node, body=kept or [ast.Pass()]), last]}
    for above, line in pairwise(node.body if isinstance(node, ast.FunctionDef | ast.For) else []):
        if isinstance(above, ast.For | ast.While):
            yield {line: [], above: _with(above, body=[*above.body, line])}
        elif isinstance(above, ast.If) and not above.orelse:
            yield {line: [], above: _with(above, orelse=[line])}


def _editable(node: ast.AST) -> Iterator[ast.stmt | ast.expr]:
    """The node and all within it, but for docstrings, annotations, decorators and messages."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.JoinedStr | ast.Raise | ast.arg | ast.pattern):
        return
    if isinstance(node, ast.stmt | ast.expr):
        yield node
    is_function = isinstance(node, ast.FunctionDef)
    for child in node.body if is_function else ast.iter_child_nodes(node):  # type: ignore[attr-defined]
        yield from _editable(child)


def _is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def _is_value(node: ast.AST, parent: ast.AST, variables: list[str]) -> bool:
    """Whether it is data, and not a module, a function being called or an assignment's target."""
    if isinstance(node, ast.Name | ast.Attribute) and node is getattr(parent, "func", None):
        return False
    if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("np", "pd", "kc"):
        return False
    if isinstance(node, ast.Name) and node.id not in variables:
        return not isinstance(parent, ast.Attribute)
    return isinstance(node, VALUES) and _is_read(node)


def _with(node: ast.AST, **fields: object) -> Any:
    return type(node)(**vars(node) | fields)


def _changed(part: Any, change: Change) -> Any:
    if isinstance(part, list):
        return [_changed(item, change) for item in part]
    if part in change or not isinstance(part, ast.AST):
        return change.get(part, part)
    return _with(part, **{name: _changed(value, change) for name, value in ast.iter_fields(part)})


def _others(item: object, families: list[list]) -> list:
    return [other for family in families if item in family for other in family if other != item]


def _fill(template: str, node: ast.AST) -> ast.expr:
    text = re.sub(r"\b_\b", lambda _: f"({ast.unparse(node)})", template.strip())
    return ast.parse(text, mode="eval").body


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    """Another operator, constant or function, or the same with a piece left out."""
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (_with(node, op=other()) for other in _others(type(node.op), OPERATORS))
    match node:
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.BoolOp(_, [left, right]):
            yield from (left, right)
            yield from (ast.BinOp(left, op, right) for op in (ast.BitAnd(), ast.BitOr()))
        case ast.UnaryOp(_, operand):
            yield from (operand, _fill("_ == 0", operand))
        case ast.Compare(_, [first, *rest]):
            yield from (_with(node, ops=[op(), *rest]) for op in _others(type(first), OPERATORS))
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            numbers = (value - 1, value + 1, *NUMBERS, -value, value * 10, value / 10)
            yield from (_fill("_", ast.Constant(number)) for number in numbers)
        case ast.Constant(str(value)):
            yield from map(ast.Constant, _others(value, FAMILIES))
        case ast.Name(name, ast.Load()):
            yield from map(ast.Name, _others(name, FAMILIES))
        case ast.Attribute(value, name):
            yield from (_with(node, attr=other) for other in _others(name, FAMILIES))
            yield value
        case ast.Subscript(value, ast.Slice(lower, upper, step)):
            yield value
            for ends in ((upper, lower, step), (None, upper, step), (lower, None, step)):
                yield _with(node, slice=ast.Slice(*ends))
            if lower and upper:
                yield _with(node, slice=ast.Slice(_fill("_ - 1", lower), _fill("_ - 1", upper)))
            if lower and not upper:
                yield _with(node, slice=ast.Slice(None, _fill("-_", lower), step))
        case ast.Subscript(value, index):
            yield from (value, _with(node, slice=ast.Slice(None, index)))
        case ast.Call():
            yield from _other_calls(node)


def _other_calls(call: ast.Call) -> Iterator[ast.AST]:
    yield from call.args[:2]
    if isinstance(call.func, ast.Attribute):
        yield call.func.value
    for field, items in (("keywords", call.keywords), ("args", call.args)):
        for dropped in items:
            yield _with(call, **{field: [item for item in items if item is not dropped]})
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    if name in ("sum", "max", "mean") and isinstance(call.func, ast.Attribute | ast.Name):
        owner = getattr(call.func, "value", ast.Name("np"))
        values = call.args if ast.unparse(owner) == "np" else [owner, *call.args]
        axis = [ast.keyword("axis", value) for value in values[1:2]]
        yield ast.Call(ast.Name("np.linalg.norm"), values[:1], axis + call.keywords)
    if name == "argpartition":
        yield ast.Call(ast.Name("np.argsort"), call.args[:1], [])
    for text, takers in KEYWORDS.items():
        option, value = text.split("=")
        if name in takers.split() and all(given.arg != option for given in call.keywords):
            yield _with(call, keywords=[*call.keywords, ast.keyword(option, ast.Name(value))])


def _rearrangements(node: ast.AST) -> Iterator[ast.AST]:
    """Two things in each other's place, other brackets, or a line left out."""
    field = "args" if isinstance(node, ast.Call) else "elts"
    for i, j in combinations(range(len(getattr(node, field, ()))), 2):
        items = list(getattr(node, field))
        items[i], items[j] = items[j], items[i]
        yield _with(node, **{field: items})
    match node:
        case ast.BinOp(left, op, right):
            yield ast.BinOp(right, op, left)
            if isinstance(left, ast.BinOp):
                yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
            if isinstance(right, ast.BinOp):
                yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
            if isinstance(left, ast.BinOp) and isinstance(right, ast.BinOp):
                yield _with(left, left=ast.BinOp(left.left, op, right.left))
            if isinstance(left, ast.Call) and left.args:
                if isinstance(right, ast.Call) and right.args:
                    together = ast.BinOp(left.args[0], op, right.args[0])
                    yield from (together, _with(left, args=[together]))
                yield _with(left, args=[ast.BinOp(left.args[0], op, right), *left.args[1:]])
        case ast.Call(_, [ast.BinOp(left, op, right)]):
            yield ast.BinOp(_with(node, args=[left]), op, right)
        case ast.Call(_, [ast.Call(_, [_]) as inner]):
            yield _with(inner, args=[_with(node, args=inner.args)])
        case ast.IfExp(test, body, orelse):
            yield from (ast.IfExp(test, orelse, body), body, orelse)
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield from (ast.AugAssign(target, ast.Add(), value), ast.Pass())
        case ast.AugAssign(target, op, value):
            for new in (value, ast.BinOp(target, op, value)):
                yield ast.Assign([target], new, lineno=0)
        case ast.Expr(value):
            yield from (ast.Return(value), ast.Pass())
        case ast.For() | ast.While() | ast.If():
            yield ast.Pass()
        case ast.Slice(lower, upper) if lower or upper:
            yield ast.Slice()
        case ast.Break():
            yield from (ast.Continue(), ast.Pass())


def _quote(source: str, node: Any, parents: dict[ast.AST, Any]) -> tuple[str, int]:
    """The first line of a part. A lone name or number is easier to find with what is around it."""
    line = node.lineno
    while isinstance(node, SHORT) and getattr(parents[node], "lineno", 0) == line:
        node = parents[node]
    return (ast.get_source_segment(source, node) or "").splitlines()[0], line
