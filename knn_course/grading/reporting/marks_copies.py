"""What people typed in the marks sheet, gathered from every copy of it.

A row is known by its `ref`, which no spreadsheet alters. It holds the format, who and what the
row is about, and a fingerprint of the answer that the marker was looking at. Its `version` names
the sheet as it was written, so that a cell left alone is told from one that was typed in.
"""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from knn_course.grading.records import check_format
from knn_course.grading.reporting import sheets
from knn_course.grading.reporting.output import MARKS
from knn_course.grading.reporting.scorecards import OK, TOTAL
from knn_course.grading.reporting.sheets import as_text, from_text, read_mark
from knn_course.grading.running.questions import number

COLUMNS = [
    *("exercise", "student", "answer", "rubric", "out_of", "mark", "comment"),
    *("automatic", "note", "recheck", "notebook_page", "notebook_link", "version", "ref"),
]
NEEDED = {"exercise", "student", "mark", "ref"}
REF = re.compile(r"v([0-9]+)x([0-9a-f]{12})x([0-9a-f]{12})")
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
SHEETS = {".csv", ".tsv", *WORKBOOKS}


@dataclass
class Row:
    cells: dict[str, str]
    path: Path
    number: int
    identity: str
    seen: str  # the fingerprint

    def __str__(self) -> str:
        return f"{self.cells['student']}, {self.cells['exercise']}"

    def refuse(self, problem: str) -> ValueError:
        return _refuse(self.path, f"Its row {self.number} {problem}")

    @property
    def typed(self) -> dict[str, str]:
        """The cells that are a person's to fill."""
        names = ["recheck", "mark", "comment", *(one for one in self.cells if one not in COLUMNS)]
        return {name: self.cells[name] for name in names}

    def merge(self, row: "Row", name: str, before: str) -> None:
        """Take a cell that was edited in a copy. Where both have changed it, a person chooses."""
        old, new = self.cells.get(name, ""), row.cells[name]
        is_conflict = old not in (new, before)
        if is_conflict and name in ("mark", "comment"):
            self.cells["recheck"] = (
                f"{self.cells['recheck']} Conflict: the {name} is {new or 'nothing'} in "
                f"{row.path.name}, but {old or 'nothing'} was typed too. Leave the right one, "
                "then clear the recheck cell."
            ).strip()
        if name == "mark":
            self.path, self.number, self.seen = row.path, row.number, row.seen
        elif is_conflict:
            new = old if new in old else f"{old}\n{new}".strip()
        self.cells[name] = new


def _refuse(path: Path, problem: str) -> ValueError:
    return ValueError(f"{path} was left as it is, and no grade was changed. {problem}")


def read_copies(folder: Path) -> list[Row]:
    """The rows of the marks sheet, and then those of every copy beside it."""
    found = [path for path in folder.glob("[!.~]*") if path.is_file()]  # but no lock files
    found.sort(key=lambda path: (path.name != MARKS, path))
    return [row for path in found if path.suffix.lower() in SHEETS for row in read_copy(path)]


def read_copy(path: Path) -> list[Row]:
    """A file that is no marks sheet, by name or headings, has no rows."""
    try:
        table = sheets.read_sheet(path).rows
        headings = ({cell.strip().lower() for cell in row} for row in table)
        if (start := next((i for i, row in enumerate(headings) if row >= NEEDED), None)) is None:
            raise _refuse(path, f"It needs its headings back: {', '.join(sorted(NEEDED))}.")
    except ValueError:
        if "marks" in path.name.lower():
            raise
        return []
    names, rows = _column_names(path, table[start:]), []
    for position, values in enumerate(table[start + 1 :], start=start + 2):
        cells = dict.fromkeys([*COLUMNS, *names], "")
        for name, cell in zip(names, values, strict=False):
            cells[name] = from_text(as_text(cell)).strip()  # as it would be once written and read
        ref = REF.fullmatch(cells["ref"].lower())
        row = Row(cells, path, position, *(ref.group(2, 3) if ref else ("", "")))
        if ref:
            check_format(int(ref[1]), path)
            cells["mark"] = _mark(row, sheets.cell_at(values, names.index("mark")))
            rows.append(row)
        elif cells["ref"].lower() != "ref" and (cells["mark"] or cells["comment"]):
            raise row.refuse(
                "has a mark or comment, but its `ref` is missing or altered. Undo that, or type "
                "in the row that is there for that student and exercise."
            )
    return rows


def _column_names(path: Path, rows: list[list[str]]) -> list[str]:
    width, names = max(map(len, rows)), []
    for position, cell in enumerate(rows[0] + [""] * (width - len(rows[0])), start=1):
        name = from_text(cell).strip() or f"column {position}"
        names.append(name.lower() if name.lower() in COLUMNS else name)
        if names.count(names[-1]) > 1:
            raise _refuse(path, f"Two columns are called {name!r}. Rename one.")
    return names


def _mark(row: Row, cell: str) -> str:
    """A mark or an adjustment in one spelling, such as 1.5, -10% or +2."""
    typed = row.cells["mark"]
    text = unicodedata.normalize("NFKC", typed).strip().lstrip("'").lower().replace("plus", "+")
    signed = re.fullmatch(r"([-−–+])\s*([\d.,]+)\s*(%?)", text)
    if row.cells["exercise"].lower() == TOTAL:
        if text == OK:
            return text
        if signed and (size := read_mark(signed[2])) is not None:
            is_share = 0 < size <= 1 and signed[1] != "+" and not signed[3]
            if is_share and row.path.suffix.lower() in WORKBOOKS and not cell.startswith("'"):
                raise row.refuse(
                    f"has {typed}, which is also how a workbook stores a percentage. Save it as "
                    "CSV, and move the workbook away."
                )
            return f"{'+' if signed[1] == '+' else '-'}{number(size)}{signed[3]}"
    if text and read_mark(text) is None:
        raise row.refuse(
            f"has the mark {typed!r}. Give a number, such as 1.5, or leave it empty. A total's "
            "row also takes an adjustment, such as -10% or `plus 2`."
        )
    return number(read_mark(text))
