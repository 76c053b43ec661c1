"""Separated text as rows of untouched cells, and back again."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice

from knn_course.tables.files import Source, read_text

# On a tie the comma comes last, since it also turns up inside numbers and headings.
_SEPARATORS = "\t;|,"
SEPARATOR_LINE = re.compile(r'"?sep=([^\w"])"?[\r\n]', re.IGNORECASE)
COMMENT = re.compile(rf"#\w*[^\w{_SEPARATORS}]|#$")  # not a heading such as #id


@dataclass
class Cells:
    """A file's cells as written: `rows[i]` is the row that a spreadsheet numbers i + 1."""

    rows: list[list[str]]
    sep: str
    encoding: str
    newline: str

    def to_bytes(self) -> bytes:
        """The rows as a file like the one they came from, quoted only where needed."""
        lines = []
        for row in self.rows:
            line = io.StringIO()
            csv.writer(line, delimiter=self.sep).writerow(row)  # its \r\n gets both kinds quoted
            lines.append(line.getvalue().removesuffix("\r\n") + self.newline)
        return "".join(lines).encode(self.encoding)


def read_cells(
    source: Source, *, sep: str | None = None, encoding: str | None = None, sheet: str | None = None
) -> Cells:
    """Every cell of a CSV, TSV or workbook as text, with nothing trimmed, dropped or converted.

    A workbook is described as the "CSV UTF-8" file that Excel would save from it.

    >>> cells = read_cells(io.BytesIO(b"ID;Mark\\n007;\\n"))
    >>> cells.rows[1][1] = "9,5"
    >>> cells.sep, cells.to_bytes()
    (';', b'ID;Mark\\n007;9,5\\n')
    """
    text, encoding = read_text(source, encoding, sheet, None, [])
    sep = choose_separator(text, sep) if encoding else ","
    line_end = re.search(r"\r\n|\r|\n", text)
    newline = line_end[0] if line_end else "\n"
    return Cells(list(split_rows(text, sep)), sep, encoding or "utf-8-sig", newline)


def split_rows(text: str, sep: str, padded: bool = False) -> Iterator[list[str]]:
    """Yield each row's cells. With `padded`, spaces after a separator are not part of a cell."""
    # The extra line is an empty row, unless an open quotation mark swallows it.
    lines = [*io.StringIO(text, newline=""), "\n"]
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=padded)
    number, start = 1, 0
    try:
        for row in reader:
            if reader.line_num > start + 1:  # a cell of several lines must be closed properly
                written = re.sub('" +', '"', "".join(lines[start : reader.line_num]))
                strict = csv.reader([written], delimiter=sep, skipinitialspace=padded, strict=True)
                next(strict)
            if reader.line_num < len(lines):
                yield row
            number, start = number + 1, reader.line_num
    except csv.Error as error:
        raise ValueError(
            f'A quotation mark (") in row {number}, {lines[start].strip()[:40]!r}, is not closed, '
            f"or a cell has over {csv.field_size_limit():,} characters. Mend that row in the file."
        ) from error


def choose_separator(text: str, sep: str | None) -> str:
    """The one given or declared, or else the one that splits the most rows to the same width."""
    if sep is not None:
        if not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n' or not sep.isascii():
            raise ValueError(f'sep is {sep!r}. Give one character, such as ";" or "\\t".')
        return sep
    if (declared := SEPARATOR_LINE.match(text)) and declared[1].isascii():
        return declared[1]
    lines = top_lines(text)

    def agreeing_rows(candidate: str) -> int:
        counts = Counter(line.count(candidate) for line in lines if candidate in line)
        return max(counts.values(), default=0)

    best = max(_SEPARATORS, key=agreeing_rows)
    return best if agreeing_rows(best) * 4 > len(lines) else ","


def top_lines(text: str) -> list[str]:
    """The first lines, without comments or quoted text, which say nothing of the separator."""
    top = "".join(islice(io.StringIO(text[:500_000], newline=""), 200))
    top = re.sub(rf'(?<![^{_SEPARATORS}\r\n ])"(?:[^"]|"")*+"', '"…"', top)
    lines = [line for line in top.splitlines() if line.strip()]
    return list(dropwhile(COMMENT.match, lines)) or lines
