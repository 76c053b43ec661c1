"""Lists, arrays and DataFrames in; checked arrays out, or an error that names the cause."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from .blocks import CELLS

EXACT_INTEGERS = 2**53  # Beyond this, a float cannot tell consecutive integers apart.
LARGEST = 1e300  # Beyond this, a difference or a sum could overflow.


class Table:
    """Rows of features, with the row and column names that they came with, if any."""

    def __init__(self, data: Any, name: str = "X", columns: Any = None, index: Any = None) -> None:
        self.data = data  # a DataFrame or a two-dimensional array
        self.name, self.width = name, data.shape[1]
        self.columns: pd.Index | None = getattr(data, "columns", columns)
        self.index: pd.Index | None = getattr(data, "index", index)
        self.origin: tuple[Table, np.ndarray] | None = None  # what it was taken from

    def __len__(self) -> int:
        return len(self.data)

    @property
    def is_numeric(self) -> bool:
        return np.asarray(self.data).dtype.kind in "biuf"

    def row_name(self, position: int) -> str:
        if self.origin:
            whole, positions = self.origin
            return whole.row_name(int(positions[position]))
        return f"row {_label(self.index, position)} of {self.name}"

    def numbers(self, copy: bool = False) -> np.ndarray:
        """The table as finite floats. With `copy`, they are sure to be shared with nobody."""
        rows = np.asarray(self.data)
        if rows.dtype.kind in "biuf":
            rows = rows.astype(float, order="C", copy=copy)
            for start in range(0, rows.size, CELLS):
                block = rows.ravel()[start : start + CELLS]
                if not (block.min() > -EXACT_INTEGERS and block.max() < EXACT_INTEGERS):
                    break
            else:
                return rows
        # Something is unusual, so go column by column to be able to say where.
        advice = ' Drop it, turn it into one-hot columns (pd.get_dummies) or use metric="hamming".'
        return np.column_stack(
            [as_numbers(column, name, advice) for name, column in self._named_columns()]
        )

    def values(self) -> np.ndarray:
        """A copy of the table as it is, text and categories included, with nothing missing."""
        for name, column in self._named_columns():
            refuse_missing(column, name)
        return np.array(self.data, dtype=object, order="C")

    def as_arrays(self) -> "Table":
        """The same table, in a form that is quick to `take` from."""
        return (
            Table(self.numbers(), self.name, self.columns, self.index) if self.is_numeric else self
        )

    def take(self, positions: np.ndarray) -> "Table":
        """Some of the rows, which keep their names in messages."""
        part = Table(self.data.take(positions, axis=0), self.name, self.columns)
        part.origin = self, positions
        return part

    def with_values(self, rows: np.ndarray) -> pd.DataFrame | np.ndarray:
        """Other numbers under this table's names, if it has any."""
        return (
            rows
            if self.columns is None
            else pd.DataFrame(rows, self.index, self.columns, copy=False)
        )

    def like(self, columns: pd.Index | None, width: int, owner: str) -> "Table":
        """The same table with the columns that `owner` has, matched by name where both do."""
        if columns is not None and self.columns is not None:
            if self.columns.equals(columns):
                return self
            if missing := [name for name in columns if name not in self.columns]:
                raise ValueError(
                    f"{self.name} has no column {', '.join(map(repr, missing))}. "
                    f"{owner} needs the columns {list(columns)}."
                )
            return Table(self.data[list(columns)], self.name)
        if self.width != width:
            raise ValueError(
                f"{self.name} has {self.width} features, but {owner} is expecting "
                f"{width} features as input. Give both the same columns."
            )
        return self

    def _named_columns(self) -> list[tuple[str, pd.Series]]:
        frame = pd.DataFrame(self.data, self.index, self.columns)
        return [(f"Column {label!r} of {self.name}", column) for label, column in frame.items()]


def as_table(X: Any, name: str = "X") -> Table:
    """Check that X has rows and columns."""
    if isinstance(X, Table):
        return X
    if hasattr(X, "toarray"):
        raise TypeError(f"{name} is a sparse matrix. Pass {name}.toarray() instead.")
    if isinstance(X, pd.DataFrame):
        data = X
    else:
        data = _as_frame(X) if _has_columns(X) else _as_array(X, name)
    if data.ndim != 2:
        raise ValueError(
            f"{name} must be a table of rows and columns, but its shape is {data.shape}. "
            "Reshape your data: one row is [[1, 2]] or frame.iloc[[0]], "
            'and one column is [[1], [2]] or frame[["name"]].'
        )
    if len(data) == 0:
        raise ValueError(f"{name} has no rows.")
    if data.shape[1] == 0:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={data.shape}) while a minimum of 1 is required."
        )
    if isinstance(data, pd.DataFrame) and not data.columns.is_unique:
        twice = data.columns[data.columns.duplicated()][0]
        raise ValueError(f"{name} has two columns called {twice!r}. Rename or drop one.")
    return Table(data, name)


def as_row(row: Any, name: str) -> Table:
    """One row (a list, Series, dict or one-row table) as a table."""
    if isinstance(row, dict):
        row = pd.DataFrame([row])
    elif isinstance(row, pd.Series) and not row.index.equals(pd.RangeIndex(len(row))):
        row = row.to_frame().T
    elif isinstance(row, str):
        raise TypeError(
            f"{name} must be a row of features, but it is the text {row!r}. "
            "A loop over a DataFrame gives its column names: loop over X.to_numpy() for its rows."
        )
    elif not _has_columns(row):
        row = np.atleast_2d(_as_array(row, name))
    table = as_table(row, name)
    if len(table.data) != 1:
        raise ValueError(f"{name} must be one row, but it has {len(table.data)}.")
    return table


def as_column(values: Any, name: str) -> np.ndarray:
    """One value for each row, with none missing. Labels keep their kind."""
    column = _as_array(values, name)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1 or len(column) == 0:
        raise ValueError(
            f"{name} should be a 1d array, list or Series with one value for each row, "
            f"but its shape is {column.shape}."
        )
    if column.dtype.kind not in "biuU":
        refuse_missing(column, name, _index_of(values))
    if column.dtype == object and not isinstance(column[0], str):
        column = pd.Series(column).infer_objects().to_numpy()
    return column


def as_numbers(values: Any, name: str, advice: str = "") -> np.ndarray:
    """One finite float for each row. An array of floats is returned as it is, not copied."""
    column = _as_array(values, name)
    if column.ndim == 1 and column.size and column.dtype.kind in "biuf" and is_ordinary(column):
        return column.astype(float, copy=False)
    column = as_column(values, name)
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers.")
    if column.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or times. Turn them into numbers, such as days.")
    if column.dtype.kind in "iu" and max(-int(column.min()), int(column.max())) > EXACT_INTEGERS:
        raise ValueError(
            f"{name} holds whole numbers too long to compare exactly. "
            "Subtract the smallest from them all or, if they are ids, drop them."
        )
    try:
        numbers = column.astype(float)
    except TypeError as error:
        raise TypeError(f"{name} must hold numbers: {error}.{advice}") from None
    except ValueError:
        position = int(pd.isna(pd.to_numeric(column, errors="coerce")).argmax())
        raise ValueError(
            f"{name} must hold numbers, but row {_label(_index_of(values), position)} "
            f"has the text {str(column[position])!r}.{advice}"
        ) from None
    refuse_missing(numbers, name, _index_of(values))
    if np.abs(numbers).max() > LARGEST:
        raise ValueError(f"{name} holds numbers beyond ±{LARGEST}. Divide it by a large number.")
    return numbers


def as_classes(labels: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels in sorted order, and each row's position among them."""
    if labels.dtype.kind == "i" and labels.min() >= 0 and labels.max() < 4 * len(labels):
        is_present = np.bincount(labels) > 0  # Counting is quicker than hashing.
        return np.flatnonzero(is_present).astype(labels.dtype), (is_present.cumsum() - 1)[labels]
    codes, classes = pd.factorize(labels)
    try:
        order = np.argsort(classes)
    except TypeError:
        raise ValueError(
            f"{name} mixes kinds of label, such as numbers and text: {list(classes[:6])}. "
            "Use one kind throughout."
        ) from None
    return classes[order], np.argsort(order)[codes]


def refuse_missing(values: Any, name: str, index: pd.Index | None = None) -> None:
    column = np.asarray(values)
    missing = pd.isna(column)
    if column.dtype.kind in "fO" and not missing.any():
        missing = (column == np.inf) | (column == -np.inf)
    if missing.any():
        row = _label(_index_of(values) if index is None else index, int(missing.argmax()))
        raise ValueError(
            f"{name} has a missing or infinite value (NaN or inf) in row {row}. "
            "Drop such rows, for example with dropna(), or fill them in."
        )


def check_paired(first: Any, second: Any, names: tuple[str, str]) -> None:
    """Refuse two things that should have the same rows in the same order, and do not."""
    sizes = [
        len(each if hasattr(each, "__len__") else np.asarray(each)) for each in (first, second)
    ]
    if sizes[0] != sizes[1]:
        raise ValueError(
            f"{names[0]} has {sizes[0]} rows, but {names[1]} has {sizes[1]}. "
            "They need the same rows in the same order."
        )
    one, other = _index_of(first), _index_of(second)
    if one is None or other is None or one.equals(other) or set(one) != set(other):
        return
    problem = (
        f"{names[0]} and {names[1]} have the same row labels in different orders, so their rows "
        "may be out of step."
    )
    numbered = [index.equals(pd.RangeIndex(len(index))) for index in (one, other)]
    if any(numbered) or not one.is_unique:
        # Lining up by labels that pandas has only just made up would shuffle the rows.
        raise ValueError(
            f"{problem} Labels 0, 1, 2, ... may only be the numbering of a new Series or "
            f"DataFrame. If the rows are in the same order already, pass {names[1]}.to_numpy(). "
            "If one was shuffled without the other, call sort_index() on both."
        )
    raise ValueError(f"{problem} Use {names[1]}.loc[{names[0]}.index] to line them up.")


def checked_neighbors(
    distances: np.ndarray, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if not distances[:, -1].max() < np.inf:
        raise ValueError(
            "Some distances are too large for a float to hold (above 1e308). "
            "Divide the features by a large number first."
        )
    return distances, positions


def check_choice(name: str, value: Any, choices: Collection[str | None], other: str = "") -> None:
    if not (value is None or isinstance(value, str)) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} = {value!r} is not known. Choose from {listed}{other}.")


def check_k(k: Any, rows: int, where: str = "the training set") -> None:
    if not is_whole(k):
        raise TypeError(f"k must be a whole number, such as 5, but it is {k!r}.")
    if not 1 <= k <= rows:
        size = "one sample row" if rows == 1 else f"{rows} rows"
        raise ValueError(f"k = {k}, but {where} has {size}. Choose k from 1 to {rows}.")


def is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def is_ordinary(numbers: np.ndarray) -> bool:
    """Whether all are finite, and small enough to be held exactly if they are whole."""
    return float(numbers.min()) > -EXACT_INTEGERS and float(numbers.max()) < EXACT_INTEGERS


def _has_columns(X: Any) -> bool:
    """Whether it is a table with names: of pandas, polars or Arrow."""
    return not isinstance(X, pd.Series) and hasattr(X, "columns")


def _as_frame(X: Any) -> pd.DataFrame:
    names = getattr(X, "column_names", X.columns)  # Arrow's `columns` are the values.
    columns = X.columns if hasattr(X, "column_names") else [X[name] for name in names]
    return pd.DataFrame(dict(enumerate(map(np.asarray, columns)))).set_axis(list(names), axis=1)


def _as_array(values: Any, name: str) -> np.ndarray:
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(object), np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {name} have different lengths.") from None
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        return np.asarray(values, dtype=object)  # or NumPy would turn 1 and NaN into text
    return array


def _index_of(values: Any) -> pd.Index | None:
    return values.index if isinstance(values, pd.Series | pd.DataFrame) else None


def _label(index: pd.Index | None, position: int) -> str:
    return str(position) if index is None else repr(index[[position]].tolist()[0])
