"""Run edited code apart from the notebook, so that it can do nothing but small calculations.

No limit on steps can interrupt `10**10**10` or `np.ones(labels)`, and a browser has no second
process to run them in. So every call and operator is looked at before it runs. This is a defence
against the accidents of editing, and no sandbox.
"""

import ast
import copy
import inspect
import math
import operator
import os
import sys
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache
from numbers import Integral, Real
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from knn_course.exercises.ordering import SETS, OrderBraces
from knn_course.exercises.sources import compile_like, outer_values, own_function
from knn_course.exercises.values import is_pandas
from knn_course.exercises.watching import Stopped, Watch

_words = str.split
MAX_SIZE = 4000  # of any value, so that even an outer product of two takes little memory
MODULES = _words("""
    builtins numpy pandas scipy sklearn knn_course math statistics collections itertools
    functools operator heapq bisect fractions decimal re copy random warnings
""")
REFUSED = _words("""
    input open exec eval breakpoint help setattr delattr globals vars __import__ exercise
    progress plot hist boxplot seterr set_printoptions set_option
""")
# These take no count, so a large number does no harm.
ARITHMETIC = _words("""
    add sub truediv floordiv mod iadd isub itruediv min max abs int float sqrt append
    default_rng RandomState seed isinstance
""")
TAKE_A_SHAPE = _words("""
    zeros ones empty full ndarray tile resize indices broadcast_to pad rand randn random normal
    standard_normal uniform integers randint
""")
# The operators that the `operator` module calls otherwise than `ast` does.
OPERATORS = {"mult": "mul", "div": "truediv", "matmult": "matmul"}
GUARD = "guarded call"  # no name of a student's has a space


def _size(value: Any) -> int:
    """Roughly how many numbers' worth of memory a value stands for."""
    if isinstance(value, np.ndarray) or is_pandas(value):
        return value.size
    if isinstance(value, list | tuple) and value:
        return len(value) * max(_size(value[0]), 1)
    if isinstance(value, int | Fraction):
        return (value.numerator.bit_length() + value.denominator.bit_length()) // 64
    return len(value) if isinstance(value, str | bytes | set | dict | range) else 1


def _is_allowed(function: Any) -> bool:
    if GUARD in getattr(function, "__globals__", ()):
        return True
    owner = getattr(function, "__self__", function)
    module = getattr(function, "__module__", None) or type(owner).__module__
    parts = module.lstrip("_").split(".")
    is_refused = getattr(function, "__name__", "") in REFUSED or {"plots", "plotting"} & {*parts}
    return parts[0] in MODULES and not is_refused


def _count(function: Any, arguments: tuple, keywords: dict[str, Any]) -> float:
    """The most items that a call's numbers could be asking for."""
    name = getattr(function, "__name__", "")
    values = [*arguments, *(keywords[key] for key in keywords.keys() - {"seed", "random_state"})]
    if name in ("pow", "ipow"):
        values = values[1:]
    repeats = name in ("mul", "imul") and any(isinstance(v, list | tuple | str) for v in values)
    if name in ARITHMETIC or isinstance(function, np.ufunc) or ("mul" in name and not repeats):
        return 0
    if name in TAKE_A_SHAPE or name in ("repeat", "bincount", "arange") or "size" in keywords:
        numbers: list[Any] = [
            abs(x) for one in values for x in np.ravel(one).tolist() if isinstance(x, Real)
        ]
        if name == "arange":
            return max(numbers) / min(1, *filter(None, numbers), 1)
        return sum(numbers) if name in ("repeat", "bincount") else math.prod(x + 1 for x in numbers)
    return max((abs(int(one)) for one in values if isinstance(one, Integral)), default=0)


def _guarded_call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if isinstance(function, str):
        function = getattr(operator, function)
    if getattr(function, "__name__", "") in ("print", "display"):
        return None
    values = [function, getattr(function, "__self__", None), *arguments, *keywords.values()]
    if max(map(_size, values)) > MAX_SIZE or not all(map(_is_allowed, filter(callable, values))):
        raise Stopped
    if not _count(function, arguments, keywords) <= MAX_SIZE:
        raise Stopped
    result = function(*arguments, **keywords)
    if _size(result) > MAX_SIZE:
        raise Stopped
    return _limited(result) if isinstance(result, Iterator) else result


def _limited(items: Iterator) -> Iterator:
    for count, item in enumerate(items):
        if count > MAX_SIZE:
            raise Stopped
        yield item


def _refuse_changes(event: str, details: tuple) -> None:
    """An audit hook that keeps an edit, and no other code, from changing any file."""
    writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith(("os.", "shutil.", "subprocess.", "socket.", "sqlite3.")):
        watch = getattr(sys.gettrace(), "__self__", None)
        if isinstance(watch, Watch) and watch.max_steps and not watch.importing:
            raise Stopped


@cache
def _guard() -> dict[str, object]:
    """What guarded code needs among its globals."""
    sys.addaudithook(_refuse_changes)
    return {"__name__": "copy of a notebook", GUARD: _guarded_call, "np": np} | SETS


class _Guarded(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        match self.generic_visit(node):
            case ast.Call(function, arguments, keywords):
                return _call([function, *arguments], keywords)
            case ast.BinOp(left, op, right):
                return _call([_operator("", op), left, right], [])
            case ast.AugAssign(target, op, value):
                old = copy.copy(target)
                old.ctx = ast.Load()
                return ast.Assign([target], _call([_operator("i", op), old, value], []))
            case ast.ExceptHandler(None | ast.Name("BaseException")) as handler:
                handler.type = ast.Name("Exception", ast.Load())
        return node


def _operator(prefix: str, op: ast.operator) -> ast.expr:
    name = type(op).__name__.lower().removeprefix("bit")
    return ast.Constant(f"__{prefix}{OPERATORS.get(name, name)}__")


def _call(arguments: list[ast.expr], keywords: list[ast.keyword]) -> ast.expr:
    return ast.Call(ast.Name(GUARD, ast.Load()), arguments, keywords)


def compile_guarded(source: str, original: CodeType) -> CodeType:
    """The code of the `def` or `lambda` in `source`, to take the place of `original`."""
    return compile_like(original, OrderBraces().visit(_Guarded().visit(ast.parse(source).body[0])))


def copy_of(codes: Mapping[FunctionType, CodeType], stand_ins: Mapping = {}) -> FunctionType:
    """The first function, with copies of all it uses. Each has the code given, or a stand-in."""
    spaces = {id(one.__globals__): _guard().copy() for one in codes}
    copies = {}
    for one, code in codes.items():
        cells = tuple(CellType() for _ in code.co_freevars)
        copies[one] = FunctionType(code, spaces[id(one.__globals__)], closure=cells)
    memo = {id(one): stand_ins.get(one, new) for one, new in copies.items()}

    def copied(value: Any) -> Any:
        owner = getattr(value, "__self__", None) if inspect.isbuiltin(value) else None
        if _size(value) > 100 * MAX_SIZE or not isinstance(owner, ModuleType | None):
            raise TypeError("It is too large, or a method that a copy would share.")
        is_module = isinstance(value, ModuleType)
        return value if is_module else copy.deepcopy(own_function(value) or value, memo)

    for one, new in copies.items():
        new.__defaults__ = tuple(map(copied, one.__defaults__ or ()))
        new.__kwdefaults__ = copied(one.__kwdefaults__)
        values = {name: copied(value) for name, value in outer_values(one).items()}
        for name, cell in zip(new.__code__.co_freevars, new.__closure__ or (), strict=True):
            cell.cell_contents = values.pop(name)
        new.__globals__.update(values)
    return next(iter(copies.values()))
