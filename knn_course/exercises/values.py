"""Inputs and results: as JSON data that can cross between processes safely, and compared."""

import builtins
import inspect
import math
import sys
from collections.abc import ItemsView, Iterator, KeysView, Mapping, Set, ValuesView
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np

import knn_course

MAX_VALUES = 500_000
Plain: TypeAlias = Any  # JSON data, or what `decode` makes of it
Record: TypeAlias = dict[str, Plain]


def is_pandas(value: object, kinds: str = "Series DataFrame") -> bool:
    """Whether it is one of these pandas classes. Asking does not load pandas."""
    pd = sys.modules.get("pandas")
    return pd is not None and isinstance(value, attrgetter(*kinds.split())(pd))


class Unreadable:
    """Stands for a value that has no plain form, such as a model. It equals nothing."""

    def __init__(self, description: str) -> None:
        self.description = description

    def __repr__(self) -> str:
        return f"<{self.description}>"


def encode(value: Plain) -> Plain:
    """The plain form of a number, a text, a kc function, or any usual container of them.

    >>> decode(encode({"k": (np.int64(3), np.array([0.5]))}))
    {'k': (3, array([0.5]))}
    """
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Real | Decimal):
        return int(value) if isinstance(value, Integral) else float(value)
    if is_pandas(value, "Index api.extensions.ExtensionArray"):
        value = np.asarray(value)
    if isinstance(value, Iterator | range | KeysView | ValuesView | ItemsView):
        value = list(islice(value, MAX_VALUES + 1))
    count = len(value) if isinstance(value, list | tuple | Set | Mapping) else 1
    if (value.size if isinstance(value, np.ndarray) or is_pandas(value) else count) > MAX_VALUES:
        return {"type": "unreadable", "items": f"more than {MAX_VALUES:,} values"}
    if isinstance(value, list):
        return [encode(item) for item in value]
    kind, items = _parts(value)
    return {"type": kind, "items": items if kind == "array" else encode(items)}


def _parts(value: Any) -> tuple[str, Any]:
    """What sort of value it is, and what `decode` makes it from."""
    if isinstance(value, tuple):
        return "tuple", list(value)
    if isinstance(value, Set):
        return "set", sorted(value, key=repr)
    if isinstance(value, Mapping):
        return "dict", [list(pair) for pair in value.items()]
    if isinstance(value, np.ndarray):
        is_plain = value.dtype.kind in "biufU" and value.dtype != np.longdouble
        return "array" if is_plain else "objects", value.tolist()
    if is_pandas(value, "Series"):
        return "series", [value.to_numpy(), value.index.tolist(), value.name]
    if is_pandas(value, "DataFrame"):
        columns = [column.to_numpy() for _, column in value.items()]
        return "frame", [columns, value.index.tolist(), value.columns.tolist()]
    name = value.__name__ if inspect.isfunction(value) else ""
    if name in knn_course.__all__ and getattr(knn_course, name) is value:
        return "function", name
    return "unreadable", f"{type(value).__name__} object"


def decode(plain: Plain) -> Plain:
    """A fresh copy of the value that `encode` was given. It runs no code from `plain`."""
    if isinstance(plain, list):
        return [decode(item) for item in plain]
    if not isinstance(plain, dict):
        return plain
    if plain["type"] == "array":
        return _array(plain["items"])
    items = decode(plain["items"])
    match plain["type"]:
        case "tuple" | "set" | "dict" as kind:
            return getattr(builtins, kind)(items)
        case "objects":
            return np.array(items, dtype=object)
        case "series":
            import pandas as pd

            return pd.Series(items[0], index=items[1], name=items[2])
        case "frame" if len(items[0]) * len(items[1]) <= MAX_VALUES:
            import pandas as pd

            frame = pd.DataFrame(dict(enumerate(items[0])), index=items[1])
            return frame.set_axis(items[2], axis="columns")
        case "function" if items in knn_course.__all__:
            return getattr(knn_course, items)
    return Unreadable(str(items))


def _array(items: Any) -> np.ndarray:
    """NumPy pads every text to the longest, by which a small reply could fill the memory."""
    cells = np.array(items, dtype=object)
    longest = max((len(cell) for cell in cells.flat if type(cell) is str), default=0)
    return cells if longest * cells.size > 50 * MAX_VALUES else np.array(items)


def is_sequence(value: object) -> bool:
    """Whether it is a list, a tuple, an array, a Series or a DataFrame."""
    return isinstance(value, list | tuple | np.ndarray) or is_pandas(value)


def same(result: Plain, expected: Plain, tolerance: float) -> bool:
    """Compare numbers within `tolerance`, labelled values by label, and the rest by position.

    >>> same({"b": 2.0001, "a": 1}, {"a": 1, "b": 2}, tolerance=0.001)
    True
    >>> same([[1], [2]], np.array([1, 2]), tolerance=0.001)
    False
    """
    if isinstance(expected, set):
        members = rows(result) if is_sequence(result) else result
        is_full = isinstance(members, set | list) and len(members) == len(expected)
        return is_full and all(member in members for member in expected)
    if isinstance(expected, dict) or isinstance(result, dict):
        both = (result, expected)
        result, expected = (one.to_dict() if is_pandas(one, "Series") else one for one in both)
        is_alike = type(result) is type(expected) and result.keys() == expected.keys()
        return is_alike and all(same(result[key], expected[key], tolerance) for key in expected)
    if is_sequence(expected) and is_sequence(result):
        pairs = zip(rows(_aligned(result, expected)), rows(expected), strict=False)
        return len(result) == len(expected) and all(same(*pair, tolerance) for pair in pairs)
    if isinstance(expected, int | float) and isinstance(result, int | float):
        both_missing = math.isnan(result) and math.isnan(expected)
        return both_missing or math.isclose(result, expected, rel_tol=1e-6, abs_tol=tolerance)
    return type(result) is type(expected) and result == expected


def rows(sequence: Plain) -> list:
    """A list, tuple, array, Series or DataFrame as a list of its values or rows."""
    return list(sequence) if isinstance(sequence, list | tuple) else np.asarray(sequence).tolist()


def simplified(value: object) -> Plain:
    """Numbers and texts of Python's own types, alone or in lists. A set stays a set."""
    plain = decode(encode(value))
    return [simplified(item) for item in rows(plain)] if is_sequence(plain) else plain


def shape(value: Plain) -> tuple[int, ...]:
    """Like an array's shape, as far down as the value is rectangular."""
    if not is_sequence(value):
        return ()
    inner = {shape(row) for row in rows(value)}
    return (len(value), *inner.pop()) if len(inner) == 1 else (len(value),)


def _aligned(result: Any, expected: Any) -> Any:
    """The result in the order of the expected labels, where both have the same real labels."""
    if is_pandas(expected) and type(result) is type(expected):
        for axis, labels in enumerate(expected.axes):
            given = result.axes[axis]
            only_positions = labels.tolist() == list(range(len(labels)))
            if not only_positions and given.is_unique and set(given) == set(labels):
                result = result.reindex(labels, axis=axis)
    return result
