"""read_table: the steps from a student's file to a DataFrame, in order."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from knn_course._support.inputs import check_choice, is_whole
from knn_course.tables import layout, totals
from knn_course.tables.cells import SEPARATOR_LINE, choose_separator
from knn_course.tables.columns import Judge
from knn_course.tables.files import Source, read_text
from knn_course.tables.grid import Grid


class TableWarning(UserWarning):
    """The table was read, but something in it deserves a look."""


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | Literal["auto"] | None = "auto",
    names: Sequence[str] | None = None,
    skip_rows: Iterable[int] = (),
    total_rows: Literal["drop", "keep"] | None = None,
    text: Iterable[str] = (),
    missing: Iterable[str | float] | Mapping[str, Iterable[str | float]] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or workbook as people save them, from a path or a binary file object.

    Start with no options. Where the file could mean two things, the error names the option that
    settles it. Rows are numbered from 1, as a spreadsheet shows them. The limit is 200 MB.

    sheet       the name of the workbook's sheet
    sep         the character between cells; " " is any run of spaces and tabs
    decimal     "." or ","
    encoding    such as "cp1252", if accented letters come out wrong
    header_row  the row of the headings, or None if there are none
    names       column names to use in place of the headings
    skip_rows   rows to leave out
    total_rows  "drop" or "keep" the rows that look like totals
    text        columns to keep as text
    missing     further cells that mean a missing value: a list, or a list for each column

    >>> from io import BytesIO
    >>> read_table(BytesIO(b"My harvest\\n\\nvariety;length\\nNone;39,1\\nGala;46,5\\n"))
      variety  length
    0    None    39.1
    1    Gala    46.5
    """
    check_choice("decimal", decimal, [None, ".", ","])
    check_choice("total_rows", total_rows, [None, "drop", "keep"])
    skipped, as_text = _listed(skip_rows), _listed(text)
    for number in skipped if header_row in ("auto", None) else [*skipped, header_row]:
        if not is_whole(number) or number < 1:
            raise ValueError(
                f"header_row and skip_rows count rows from 1, as a spreadsheet does, so {number!r} "
                "is not a row. For a file with no headings, pass header_row=None."
            )
    notes: list[str] = []
    content, encoding = read_text(source, encoding, sheet, decimal or ".", notes)
    separator = choose_separator(content, sep) if encoding else ","
    if declared := SEPARATOR_LINE.match(content):
        content = content[declared.end() - 1 :]
    elif encoding and sep is None and layout.is_spaced(content, separator):
        separator = " "
    grid = Grid(content, separator, skipped)
    headings = layout.find_headings(grid, header_row, notes)
    columns, row_names = _name_columns(grid, headings, names, notes)
    labels = list(columns.values())
    if not isinstance(missing, Mapping):
        missing = {} if missing is None else dict.fromkeys(labels, _listed(missing))
    gaps: dict = {name: list(map(str, _listed(words))) for name, words in missing.items()}
    if unknown := [name for name in (*as_text, *gaps) if name not in labels]:
        raise ValueError(f"There is no column {unknown}: the columns are {labels}.")

    if total_rows != "keep":
        totals.leave_out(grid, totals.named_totals(grid), total_rows)
    cells = [grid.column(at, name) for at, name in columns.items()]
    table = Judge(cells, separator, decimal, gaps, as_text, notes).convert()
    if row_names is not None:
        index = grid.column(row_names)
        counted = index.all_match(r"\d\d?|[1-9]\d{0,14}")
        table.index = pd.Index(index.cells.cast("int64" if counted else "string").to_pandas())
    if total_rows != "keep" and (found := totals.unnamed_totals(grid, table)):
        totals.leave_out(grid, found, total_rows)
        table = table.iloc[: len(grid.rows)]
    for note in notes:
        warnings.warn(note, TableWarning, stacklevel=2)
    return table.astype({name: "int64" for name, column in table.items() if _all_whole(column)})


def _listed(values: Any) -> list:
    return list(values) if pd.api.types.is_list_like(values) else [values]


def _name_columns(
    grid: Grid, headings: list[str], names: Sequence[str] | None, notes: list[str]
) -> tuple[dict[int, str], int | None]:
    """A name for each column that is not blank, by position, and the position of any row names."""
    labels = {at: h for at, h in enumerate(headings) if h or not grid.column(at).all_match("")}
    first, has_header = min(labels, default=0), any(headings)
    if has_row_names := has_header and len(labels) > 1 and labels[first] in ("", "Unnamed: 0"):
        del labels[first]
    if names is not None:
        given = [str(name) for name in _listed(names)]
        if len(given) != len(labels) or not all(given):
            raise ValueError(f"names is {given}. Give a name to each of {len(labels)} columns.")
        labels = dict(zip(labels, given, strict=True))
    for count, at in enumerate(labels, 1):
        if not labels[at]:
            labels[at] = f"column_{count}"
            if has_header:
                notes.append(f"Column {at + 1} has no heading, so it was named {labels[at]!r}.")
    if repeated := {name for name, count in Counter(labels.values()).items() if count > 1}:
        apart = [name + f"_{at + 1}" * (name in repeated) for at, name in labels.items()]
        raise ValueError(
            f"The heading {min(repeated)!r}, above row {grid.rows[0]}, names more than one column. "
            f"Rename one in the file, or pass names={apart}."
        )
    return labels, first if has_row_names else None


def _all_whole(column: pd.Series) -> bool:
    values = column.to_numpy() if column.dtype.kind == "f" else np.array([np.nan])
    return (values == values.round()).all() and np.abs(values).max() < 2**53
