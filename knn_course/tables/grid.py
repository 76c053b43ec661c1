"""A file's cells, read once as text. Arrow holds them, so they need no Python string each."""

import csv
import io
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from knn_course.tables.cells import split_rows
from knn_course.tables.files import MAX_CELLS, check_size

MAX_COLUMNS = 20_000


@dataclass
class Column:
    """Some cells of one column, and the row of each."""

    name: str
    cells: pa.Array
    rows: pa.Array

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def shapes(self) -> pa.DictionaryArray:
        """The cells with 1 for each digit but 0. A million numbers have few different shapes."""
        gaps, offsets, data = self.cells.buffers()
        data = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b"23456789", b"1" * 8)))
        return pa.StringArray.from_buffers(len(self), offsets, data, gaps).dictionary_encode()

    def _fits(self, pattern: str) -> pa.BooleanArray:
        """Only the shapes are tried, so the pattern must treat 1 to 9 alike."""
        return pc.match_substring_regex(self.shapes.dictionary, f"^(?:{pattern})$")

    def all_match(self, pattern: str) -> bool:
        return not self._fits(pattern).false_count

    def matching(self, pattern: str, wanted: bool = True) -> "Column":
        if not self or not (fits := pc.equal(self._fits(pattern), wanted)).true_count:
            return Column(self.name, pa.array([], pa.string()), self.rows[:0])
        return self._only(fits.take(self.shapes.indices)) if fits.false_count else self

    def without(self, pattern: str) -> "Column":
        return self.matching(pattern, wanted=False)

    def among(self, cells: list[str] | pa.Array) -> "Column":
        return self._only(pc.is_in(self.cells, pa.array(cells, pa.string())))

    def _only(self, kept: pa.BooleanArray) -> "Column":
        return Column(self.name, self.cells.filter(kept), self.rows.filter(kept))

    def replaced(self, changes: dict[str, str]) -> "Column":
        if not changes:
            return self
        new = pa.array(changes.values()).take(pc.index_in(self.cells, pa.array(list(changes))))
        return Column(self.name, pc.coalesce(new, self.cells), self.rows)

    def with_gaps(self, pattern: str) -> pa.Array:
        """The cells, with null for those that match."""
        if not (fits := self._fits(pattern)).true_count:
            return self.cells
        return pc.if_else(fits.take(self.shapes.indices), None, self.cells)

    def different(self) -> list[str]:
        return self.cells.unique().to_pylist()

    def where(self, cell: str | None = None) -> str:
        """That cell or the first, for a message."""
        at = 0 if cell is None else self.cells.index(cell).as_py()
        return f"{self.cells[at].as_py()!r} in row {self.rows[at]}"


class Grid:
    """Rows are numbered from 1. Row r has `widths[r]` cells, of which `filled[r]` are not empty.

    `rows` are those that may still be data. Headings, notes and totals are left out when found.
    """

    def __init__(self, text: str, sep: str, skipped: list[int]) -> None:
        self.sep, self.skipped, self.starts_quoted = sep, skipped, text.startswith('"')
        text = text.replace("\0", "").replace("\ufeff", "").replace("\u200b", "")
        text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        if sep == " ":
            text = re.sub(r'("[^"\n]*")|[ \t]+', lambda found: found[1] or " ", text)
            text = re.sub(r"(?m)^ | $", "", text)
        top = enumerate(text[:100_000].split("\n"), start=1)
        self.spaced = {row for row, line in top if f"{sep} " in line}  # as a sentence is
        width = re.sub('"[^"]*"', "", text[: text.find("\n")]).count(sep) + 1
        if columns := _rectangle(text, sep, width, block=2**20):  # Quick, unless a row is longer.
            self.widths = np.full(len(columns[0]), width, np.int16)
        else:  # The csv module is slower, but makes sense of uneven rows and stray quotation marks.
            self.widths = np.array([0, *map(len, split_rows(text, sep, padded=True))])
            width = max(1, self.widths.max())
            check_size(width * len(self.widths), MAX_CELLS, "cells")
            even = io.StringIO()
            rows = (row + [""] * (width - len(row)) for row in split_rows(text, sep, padded=True))
            csv.writer(even, delimiter=sep, lineterminator="\n").writerows(rows)
            columns = _rectangle(even.getvalue(), sep, width, block=2**30)
        self._columns = columns
        self.filled = np.zeros(len(columns[0]), np.int16)
        for cells in columns:
            self.filled += pc.binary_length(cells).to_numpy() > 0
        self.rows = np.flatnonzero(self.filled)
        self.leave_out(skipped)

    def leave_out(self, rows: list[int]) -> None:
        if rows:
            self.rows = self.rows[~np.isin(self.rows, rows)]

    def advise_skipping(self, rows: list[int]) -> str:
        return f"skip_rows={sorted([*self.skipped, *rows])}"

    def row(self, number: int) -> list[str]:
        return [cells[number].as_py() for cells in self._columns[: self.widths[number]]]

    def column(self, position: int, name: str = "") -> Column:
        cells = pa.concat_arrays(self._columns[position][self.rows[0] : self.rows[-1] + 1].chunks)
        cells = cells.take(self.rows - self.rows[0]) if len(cells) > len(self.rows) else cells
        return Column(name, cells, pa.array(self.rows))

    def first_cells(self) -> Column:
        """The first cell of each row that is not empty."""
        cells = self.column(0).cells
        for later in range(1, len(self._columns)):
            if not (empty := pc.equal(cells, "")).true_count:
                break
            cells = pc.if_else(empty, self.column(later).cells, cells)
        return Column("", cells, pa.array(self.rows))


def _rectangle(text: str, sep: str, width: int, block: int) -> list[pa.ChunkedArray]:
    """The trimmed columns, below an empty row 0. Empty unless the text is regular CSV this wide."""
    check_size(width, MAX_COLUMNS, "columns")
    data, end = b"\n%b\n" % text.encode(), rf"{re.escape(sep)}\n"
    regular = rf'^(?:(?:"(?:[^"]|"")*"|[^"{end}]*)[{end}])*$'
    if '"' in text and not pc.match_substring_regex(data, regular).as_py():
        return []
    names = list(map(str, range(width)))
    try:
        table = pa.csv.read_csv(
            pa.py_buffer(data),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
            pa.csv.ParseOptions(delimiter=sep, newlines_in_values=True, ignore_empty_lines=False),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return []
    check_size(width * len(table), MAX_CELLS, "cells")
    return [pc.utf8_trim_whitespace(cells) for cells in table.columns]
