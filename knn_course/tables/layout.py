"""Where the table is in a file: its header, below any titles, and the rows that hold its data."""

import re
import unicodedata
from collections import Counter

import numpy as np

from knn_course.tables.cells import COMMENT, top_lines
from knn_course.tables.grid import Grid
from knn_course.tables.numbers import UNIT, is_gap, is_number, mostly_numbers, split_unit

_UNIT_CELL = re.compile(rf"{UNIT}|[(\[].*[)\]]|years?|days?|count|USD|EUR|GBP|-?")
_YEAR = re.compile(r"(19|20)\d\d")


def is_spaced(text: str, sep: str) -> bool:
    """Whether runs of spaces part the columns, rather than the separator that was found."""
    lines = top_lines(text)
    if sep != "\t" and sum(sep in line for line in lines) * 4 > len(lines):
        return False
    cells = [max(line.split("\t"), key=lambda cell: len(cell.split())) for line in lines[1:]]
    spaced = [c for c in cells if " " in c.strip() and any(map(is_number, c.split()))]
    if sep == "\t":
        spaced = [c for c in spaced if mostly_numbers(c.split()[1:]) and not is_number(c)]
    units = {split_unit(cell)[1] for cell in spaced}
    if len(spaced) * 2 <= len(cells) or (len(units) == 1 and "" not in units):
        return False
    even = len({len(line.split()) for line in lines}) == 1
    if even or sep == "\t":
        return even
    raise ValueError(
        f"The file has one column, with cells such as {spaced[0]!r}. Pass sep=' ' if spaces "
        "separate its columns, or sep=',' if it really has just one."
    )


def find_headings(grid: Grid, header_row: int | str | None, notes: list[str]) -> list[str]:
    """A heading for each column ("" where it has none). Only the data stay in `grid.rows`."""
    if not len(grid.rows):
        raise ValueError("The table is empty: there are no rows. Check that it was saved in full.")
    if header_row in ("auto", None):
        _leave_out_comments(grid, notes)
    if header_row is None:
        _leave_out_footnotes(grid, notes)
        usual = int(np.bincount(grid.widths[grid.rows]).argmax())
        _refuse_ragged(grid, usual, usual)
        return [""] * usual
    width = int(grid.widths[grid.rows].max())

    def sample(most: int) -> dict[int, list[str]]:
        some = grid.rows[: max(10, min(most, 5000 // width))].tolist()
        return {number: (grid.row(number) + [""] * width)[:width] for number in some}

    number = _find_header(sample(500)) if isinstance(header_row, str) else header_row
    if number not in grid.rows:
        raise ValueError(f"header_row is {number}, but that row is empty or in skip_rows.")
    headings = [" ".join(unicodedata.normalize("NFC", c).split()) for c in grid.row(number)]
    above, grid.rows = grid.rows[grid.rows < number].tolist(), grid.rows[grid.rows > number]
    if not len(grid.rows):
        raise ValueError(f"There are no rows below the headings in row {number}. Check the file.")
    _leave_out_footnotes(grid, notes)
    # R's write.table gives row names no heading. Unquoted decimal commas also add a cell.
    if (grid.widths[grid.rows] == len(headings) + 1).all() and grid.row(grid.rows[0])[-1]:
        names = grid.column(0).cells.unique()
        if len(names) == len(grid.rows) and (grid.sep != "," or grid.starts_quoted):
            headings.insert(0, "")
    top = sample(30)
    below = [list(cells) for cells in zip(*top.values(), strict=True)][: min(len(headings), 100)]
    numeric = [at for at, cells in enumerate(below) if mostly_numbers(cells[2:] or cells)]
    titles = int(grid.filled[above].max(initial=0))
    if header_row == "auto" and _may_be_data(headings, below, numeric, titles):
        cure = f"{grid.advise_skipping(above)} with " if above else ""
        message = (
            f"Row {number} looks like data, not headings: {headings[:5]}. If they are the "
            f"headings, pass header_row={number}. If there are none, pass {cure}header_row=None."
        )
        if titles == 1 and width == 2:
            option = "sep=';'" if grid.sep == "," else f"header_row={above[0]}"
            message += f" If row {above[0]} heads the one column, pass {option}."
        raise ValueError(message)
    first, cells = min(top), [below[at][0] for at in numeric]
    is_units = len(top) > 1 and all(map(_UNIT_CELL.fullmatch, top[first]))
    says_nothing = set(top[first]) <= {"", "-"} and len(headings) > 1
    if is_units and (says_nothing or not all(is_gap(c) or is_number(c) for c in cells)):
        notes.append(f"Row {first} holds units, {[c for c in cells if c]}, and was left out.")
        del top[first]
        grid.leave_out([first])
    _refuse_more_headings(grid, headings, top, numeric, header_row == "auto")
    if numeric and not any(map(is_number, headings)):  # Files that were joined end to end
        alike = grid.column(numeric[0]).among([headings[numeric[0]]]).rows.to_pylist()
        if again := [row for row in alike if grid.row(row) == grid.row(number)]:
            raise ValueError(
                f"Row {again[0]} repeats the headings. Pass {grid.advise_skipping(again)}."
            )
    needed = max(at for at, heading in enumerate(headings) if heading or not at) + 1
    _refuse_ragged(grid, needed, len(headings))
    return headings


def _leave_out_comments(grid: Grid, notes: list[str]) -> None:
    """Those are the lines at the top that start with #. But headings, or data, may do so too."""
    lines = (grid.sep.join(grid.row(row)) for row in map(int, grid.rows))
    count = next((at for at, line in enumerate(lines) if not COMMENT.match(line)), 0)
    last, first = grid.rows.take([count - 1, count], mode="clip")
    is_sentence = last in grid.spaced and first not in grid.spaced
    if count and not is_sentence and grid.filled[first] <= grid.filled[last] <= grid.widths[first]:
        if (figures := list(filter(is_number, grid.row(first)))) and not _are_years(figures):
            count = 0 if any(map(is_number, grid.row(last))) else count - 1
        else:
            cure = f"If it holds the headings, pass header_row={last}."
            notes.append(f"Row {last} starts with #, and was left out as a comment. {cure}")
    grid.rows = grid.rows[count:]


def _are_years(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(_YEAR.fullmatch, cells)) and cells == sorted(set(cells))


def _find_header(top: dict[int, list[str]]) -> int:
    """The first row that has a cell over every well-filled column. Titles do not."""
    filled = {number: {at for at, cell in enumerate(row) if cell} for number, row in top.items()}
    counts = Counter(at for positions in filled.values() for at in positions)
    most, widest = max(counts.values(), default=0), max(map(len, filled.values()))
    used = sorted(at for at, count in counts.items() if count * 2 >= most)
    needed = set(used[1:])  # the first column may be row names, which have no heading
    first, second = [*top, min(top)][:2]
    one_short = len(needed - filled[first]) == 1 < len(filled[first]) and needed <= filled[second]
    if one_short and [any(map(is_number, top[n])) for n in (first, second)] == [False, True]:
        return first  # R's write.table, or a heading that was left out
    full = (n for n, has in filled.items() if needed <= has and len({*has, *used[:1]}) * 2 > widest)
    return next(full, first)


def _may_be_data(
    headings: list[str], below: list[list[str]], numeric: list[int], above: int
) -> bool:
    """Whether the header looks like the rows below it, or may be lower than the real one."""
    named = [at for at, heading in enumerate(headings[: len(below)]) if heading]
    if over_numbers := [at for at in numeric if not is_gap(headings[at])]:
        figures = [headings[at] for at in named if is_number(headings[at])]
        years = _are_years(figures) and not all(map(_YEAR.fullmatch, below[over_numbers[-1]]))
        counted = len(figures) > 2 and figures == [str(at) for at in range(len(figures))]
        return all(headings[at] in figures for at in over_numbers) and not (years or counted)
    repeated = sum(headings[at] in below[at] for at in named)
    return repeated * 2 >= len(named) or above >= max(2, len(named) / 2)


def _refuse_more_headings(
    grid: Grid, headings: list[str], top: dict[int, list[str]], numeric: list[int], ask: bool
) -> None:
    """Survey tools follow the header with the questions in full, and with ids of their own."""
    first, extra = list(top)[: min(2, len(top) - 1)], []
    for count, number in enumerate(first, 1):
        row = top[number]
        words = {row[at] for at in numeric if not (is_gap(row[at]) or re.match(r"\W?\d", row[at]))}
        echo = [re.sub(r"[\W_]", "", cells[0]).lower() for cells in (row, headings)]
        repeats = row[0] != headings[0] and len(echo[0]) > 3 and echo[0] == echo[1]
        is_ids = all(cell.startswith('{"ImportId"') for cell in row if cell)
        if is_ids or (ask and (repeats or len(words) == len(numeric) > 1)):
            extra = first[:count]
    if extra:
        raise ValueError(
            f"Row {extra[0]} looks like more headings: {top[extra[0]][:3]}. Pass "
            f"{grid.advise_skipping(extra)} to read the data below"
            + ("." if is_ids else f", or header_row={extra[-1]} to take the headings from there.")
        )


def _leave_out_footnotes(grid: Grid, notes: list[str]) -> None:
    """Those are lone cells of text that a blank row parts from the end of the table."""
    first = None
    for row in reversed(grid.rows[-101:].tolist()):
        if grid.filled[row] > 1 and first and row + 1 not in (first, *grid.skipped):
            notes.append(f"The text below the table, from row {first} on, was left out.")
            grid.rows = grid.rows[grid.rows < first]
        if grid.filled[row] > 1 or is_number("".join(grid.row(row))):
            return
        first = row


def _refuse_ragged(grid: Grid, least: int, most: int) -> None:
    """Empty cells after the last heading may come and go. Any other difference shifts values."""
    widths = grid.widths[grid.rows]
    odd = grid.rows[(widths < least) | (widths > most)].tolist()
    odd = [row for row in odd if grid.widths[row] < least or any(grid.row(row)[least:])]
    if odd:
        few = len(odd) <= min(200, len(grid.rows) / 2)
        raise ValueError(
            f"Row {odd[0]} has {grid.widths[odd[0]]} cell(s), {grid.row(odd[0])[:8]}, where {most} "
            f"were expected (such rows: {len(odd)}). Is a {grid.sep!r} missing, or inside a value "
            "that lacks quotation marks? Correct the file"
            + (f", or pass {grid.advise_skipping(odd)}." if few else ".")
        )
