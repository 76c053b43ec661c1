"""Rows that sum up the others, and would be taken for examples of their own."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from knn_course.tables.grid import Grid

_TOTALS = "totals?|totale|totaal|sum|summe|gesamt|合计|合計|итого"
_TOTAL = rf"(?i:((grand|sub)[ -]?)?({_TOTALS}) ?(\(.*\))?:?)"
_WORDS = rf"(sub)?({_TOTALS})|means?|averages?|avg|median|overall|mittelwert|moyenne|promedio"
_SUMMARY = re.compile(rf"({_WORDS})\b.*|.*\b({_WORDS}):?", re.I)
_STATISTIC = re.compile(r"(min(imum)?|max(imum)?|count|n|sd|std|stdev|standard dev\w*)\b.*", re.I)


def named_totals(grid: Grid) -> list[int]:
    """Rows whose first cell says Total, and those at the foot with names like Average price."""
    labels = grid.first_cells()
    totals = labels.matching(f"(?i:.*({_TOTALS}).*)")
    found = totals.matching(_TOTAL).rows.to_pylist()
    # A spreadsheet puts North Total below the rows of North.
    if subtotals := totals.matching(f"(?i:.+ ({_TOTALS}))"):
        parts = pc.replace_substring_regex(subtotals.cells, r" \S+$", "")
        found += subtotals.rows.filter(pc.is_in(parts, labels.cells)).to_pylist()
    foot = {}
    for row, name in zip(grid.rows[:0:-1], reversed(labels.cells[-20:].tolist()), strict=False):
        if not (_SUMMARY.fullmatch(name) or _STATISTIC.fullmatch(name)):
            break
        # "Average" is a common label too, so it counts only if no other row has it.
        if len(labels.among([name])) > 1 and row not in found:
            break
        foot[int(row)] = name
    if foot and (not grid.filled[min(foot) - 1] or any(map(_SUMMARY.match, foot.values()))):
        found += foot
    return sorted(set(found))


def unnamed_totals(grid: Grid, table: pd.DataFrame) -> list[int]:
    """The last rows, from one that holds the sums above it, or after a blank row their means."""
    rows = grid.rows
    numbers = [column.to_numpy() for _, column in table.items() if column.dtype.kind == "f"]
    for at in range(max(3, len(rows) - 3), len(rows)):
        apart, telling = not grid.filled[rows[at] - 1], 0
        for values in (values for values in numbers if not np.isnan(values[at])):
            total, count = np.nansum(values[:at]), np.count_nonzero(~np.isnan(values[:at]))
            is_mean = apart and np.isclose(total / max(count, 1), values[at], rtol=2e-3, atol=0)
            if not (is_mean or np.isclose(total, values[at], rtol=1e-6, atol=0)):
                break
            telling += int(np.sum(values[:at] > 0)) > 2 and values[at] not in values[:at]
        else:
            marked = apart or grid.filled[rows[at]] < grid.filled[rows[:at]].min()
            last = at == len(rows) - 1
            if telling + marked >= 2 and (apart or (last and at > 3) or telling > 2):
                return rows[at:].tolist()
    return []


def leave_out(grid: Grid, found: list[int], choice: str | None) -> None:
    if found and choice is None:
        shown = " and ".join(f"Row {row} {grid.row(row)[:3]}" for row in found[:10])
        raise ValueError(
            f"{shown} may be a total or an average of other rows (such rows: {len(found)}). Pass "
            "total_rows='drop' to leave them out, or total_rows='keep' if they are data."
        )
    if len(found) == len(grid.rows):
        raise ValueError("There are no rows but totals. Check the file.")
    grid.leave_out(found)
