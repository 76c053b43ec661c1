"""The sheet in which people mark written answers and override anything else, and its copies.

A row is known by its `ref`, which no spreadsheet alters. It holds the format, who and what the
row is about, and a fingerprint of the answer that the marker was looking at. Its `version` names
the sheet as it was written, so that a cell left alone is told from one that was typed in.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from knn_course._support import files
from knn_course.grading.records import FORMAT, check_format, digest, read_record
from knn_course.grading.reporting import sheets
from knn_course.grading.reporting.output import MARKS, Output
from knn_course.grading.reporting.scorecards import OK, TOTAL, Item, Scorecard, Summary
from knn_course.grading.reporting.sheets import as_text, from_text, read_mark, sheet_bytes
from knn_course.grading.running.questions import Outcome, number

COLUMNS = [
    *("exercise", "student", "answer", "rubric", "out_of", "mark", "comment"),
    *("automatic", "note", "recheck", "notebook_page", "notebook_link", "version", "ref"),
]
NEEDED = {"exercise", "student", "mark", "ref"}
REF = re.compile(r"v([0-9]+)x([0-9a-f]{12})x([0-9a-f]{12})")
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
SHEETS = {".csv", ".tsv", *WORKBOOKS}
OWN_NOTES = "my notes"
CLEAR = "Check it, then clear the recheck cell."
CHANGED = f"The answer or its points changed after you marked it. {CLEAR}"
STALE = f"An exercise's mark changed after you typed this total. {CLEAR}"
LOST_SIGN = (
    "This replaces the sum, but a spreadsheet also saves +{0} as {0}. To add it, type `plus {0}` "
    "instead. Either way, clear the recheck cell."
)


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
    return [row for path in found if path.suffix.lower() in SHEETS for row in _read_copy(path)]


def _read_copy(path: Path) -> list[Row]:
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


class MarksSheet:
    """Gives each item what was typed for it. Whatever is unclear in a sheet stops the run."""

    def __init__(self, output: Output, summary: Summary) -> None:
        self.output, self.summary, self.history = output, summary, output.state / "marks"
        self.places = {
            digest(one.key, item.question.id): (one, item)
            for one in summary.results
            for item in [*one.items, one.whole]
        }
        self.students = {one.student for one in summary.results}
        self.former = self._anonymous_identities()
        latest, written = output.record.get("sheet", ""), cache(self._written)
        self.rows = self._written(latest)  # the edits are made in these
        self.taken: set[str] = set()  # edits in copies, each of which counts once
        for row in read_copies(output.folder):
            row.identity = self.former.get(row.identity, row.identity)
            self._take(row, written(row.cells["version"].lower()).get(row.identity))
        for identity, (result, item) in self.places.items():
            if identity in self.rows:
                self._apply(self.rows[identity], result, item)
            if item is result.whole and item.typed is not None:
                self._question_total(result, written(latest).get(identity))

    def _anonymous_identities(self) -> dict[str, str]:
        """Marks follow a file once Canvas shows whose it is, since its number stays the same."""
        former, known = {}, self.output.record.setdefault("anonymous", {})
        for identity, (result, item) in self.places.items():
            for upload in (str(file.order) for file in result.work.submission.files if file.order):
                if result.work.submission.is_anonymous:
                    known[upload] = result.key
                elif upload in known:
                    former[digest(known[upload], item.question.id)] = identity
        return former

    def _written(self, version: str) -> dict[str, Row]:
        """The sheet as `grade` wrote it. Version 0.1.0 kept none."""
        path = self.history / f"written-{version}.csv"
        rows = _read_copy(path) if version.isalnum() and path.exists() else []
        return {self.former.get(row.identity, row.identity): row for row in rows}

    def _take(self, row: Row, written: Row | None) -> None:
        blank = replace(row, cells=row.cells | dict.fromkeys(row.typed, ""))
        kept, version = self.rows.setdefault(row.identity, blank), row.cells["version"].lower()
        before = (written or blank).typed
        edits = {name: new for name, new in row.typed.items() if new != before.get(name, "")}
        for name, new in edits.items():
            if row.path.name != MARKS:
                edit = digest(version, row.identity, name, as_text(new))
                self.taken.add(edit)
                if edit in self.output.record.get("taken", []):
                    continue
            kept.merge(row, name, before.get(name, ""))
        if row.identity in self.places:
            self._check(row, written, *self.places[row.identity])
            self._keep_note(kept, row, written, self.places[row.identity][1])

    def _check(self, row: Row, written: Row | None, result: Scorecard, item: Item) -> None:
        named, exercise = row.cells["student"], row.cells["exercise"]
        owner = written.cells["student"] if written else result.student
        ids = [re.findall(r"\(([\d-]+)\)$", label) for label in (named, owner)]
        is_another = (named != owner and named in self.students) or (all(ids) and ids[0] != ids[1])
        if is_another or exercise.lower() != item.question.id.lower():
            raise row.refuse(
                f"is for {named}, {exercise}, but its `ref` belongs to {result.student}, "
                f"{item.question.id}. Were only some of the columns sorted? Undo that."
            )
        shown = row.cells["automatic"]
        if written:
            ours = [read_mark(written.cells["automatic"])]
        else:  # a sheet from version 0.1.0, which is known only by the marks that came of it
            ours = [item.automatic, self._last_scores(result).get(item.question.id)]
        allowed = {number(mark) for mark in ours} | {row.cells["mark"]}
        is_typed_over = shown and (number(read_mark(shown)) or shown) not in allowed
        if is_typed_over and (written or not row.cells["mark"]):
            raise row.refuse(f"has {shown} typed over `automatic`. Move it to `mark`.")

    @cached_property
    def _saved_notes(self) -> set[str]:
        """What the checks have ever said here, for a sheet whose written version is not kept."""
        saved = map(read_record, self.output.state.glob("notebooks/*.json"))
        outcomes = (Outcome(**one) for record in saved for one in record["outcomes"].values())
        return {_roughly(outcome.reason) for outcome in outcomes}

    def _keep_note(self, kept: Row, row: Row, written: Row | None, item: Item) -> None:
        note, notes = row.cells["note"], kept.cells.get(OWN_NOTES, "")
        ours = _roughly(written.cells["note"] if written else item.outcome.reason)
        is_new = note not in notes and _roughly(note) != ours
        if is_new and (written or _roughly(note) not in self._saved_notes):
            kept.cells[OWN_NOTES] = f"{notes}\n{note}".strip()
            heading = f"Typed in `note`, and moved to the column `{OWN_NOTES}`"
            self.summary.sections[heading].append(str(row))

    def _last_scores(self, result: Scorecard) -> dict[str, float | None]:
        return dict(self.output.record["scores"].get(result.key, ["", {}])[1])

    def _apply(self, row: Row, result: Scorecard, item: Item) -> None:
        mark, points = row.cells["mark"], item.question.points
        item.comment, item.recheck = row.cells["comment"], row.cells["recheck"]
        item.typed, item.adjustment = (float(mark), "") if mark[:1].isdigit() else (None, mark)
        is_tied = item.typed is not None or (item.adjustment and result.work.doubt)
        if is_tied and row.seen != item.fingerprint:
            item.recheck = item.recheck or CHANGED
        if (item.typed or 0) > points + 1e-9 and not item.recheck:
            raise row.refuse(f"has the mark {mark}. Give 0 to {number(points)}.")

    def _question_total(self, result: Scorecard, written: Row | None) -> None:
        """An old one may be stale, and a new one may be a bonus that has lost its sign."""
        whole, last, typed = result.whole, self._last_scores(result), result.whole.typed or 0
        if number(typed) == (written.cells["mark"] if written else number(last.get(TOTAL))):
            if any(last.get(one.question.id) != one.mark for one in result.items):
                whole.recheck = whole.recheck or STALE
        elif result.subtotal and 0 < typed < whole.question.points:
            whole.recheck = f"{whole.recheck} {LOST_SIGN.format(number(typed))}".strip()

    def save(self) -> None:
        """Written answers by question, then what needs a person, then everything else."""
        path = self.output.folder / MARKS
        sep = ";" if path.exists() and sheets.read_sheet(path).sep == ";" else ","
        order = sorted(self.places, key=lambda identity: _position(*self.places[identity]))
        rows = [self._cells(identity, "," if sep == ";" else ".") for identity in order]
        for identity, row in self.rows.items():
            if identity not in self.places and any(row.typed.values()):
                note = "This student or exercise was not in the last run."
                rows.append(row.cells | {"note": note, "ref": f"v{FORMAT}x{identity}x{row.seen}"})
                heading = "Marks kept for students or exercises that are gone"
                self.summary.sections[heading].append(str(row))
        filled = (name for cells in rows for name, cell in cells.items() if cell)
        columns = list(dict.fromkeys([*COLUMNS, *filled]))
        table = [[row.get(name, "") for name in columns] for row in rows]
        version = f"v{digest(sheet_bytes([columns, *table]))}"
        for cells in table:
            cells[columns.index("version")] = version
        content = sheet_bytes([columns, *table], sep)
        # In this order, an interruption at any point loses nothing that was typed.
        old = path.read_bytes() if path.exists() else b""
        if old and old != content:
            files.write(self.history / f"marks-{digest(old)}.csv", old)
        files.write(self.history / f"written-{version}.csv", content)
        self.output.record |= {"sheet": version, "taken": sorted(self.taken)}
        self.output.save()
        if old != content:
            files.write(path, content)

    def _cells(self, identity: str, decimal: str) -> dict[str, str]:
        result, item = self.places[identity]
        rubric = getattr(item.question.exercise, "rubric", [])
        typed = self.rows[identity].cells if identity in self.rows else {}
        page = f"notebooks/{result.page_name}"
        return typed | {
            "exercise": item.question.id,
            "student": result.student,
            "answer": item.outcome.answer,
            "rubric": "\n".join(f"({i}) {point}" for i, point in enumerate(rubric, start=1)),
            "out_of": number(item.question.points, decimal),
            "mark": item.adjustment or number(item.typed, decimal),
            "automatic": number(item.automatic, decimal),
            "note": item.outcome.reason,
            "recheck": item.recheck,
            "notebook_page": page,
            "notebook_link": (self.output.folder.absolute() / page).as_uri(),
            "version": "",
            "ref": f"v{FORMAT}x{identity}x{item.fingerprint}",
        }


def _roughly(text: str) -> str:
    """What is left of a text after saving in any encoding."""
    return "".join(as_text(text).split()).encode("ascii", "replace").decode()


def _position(result: Scorecard, item: Item) -> tuple[int, int]:
    if result.work.findings.problem:
        section = 1 if item is result.whole else 2
    elif item.question.kind == "written":
        section = 0
    else:
        section = 1 if item.outcome.status == "ungraded" or item.recheck else 2
    return section, list(result.scores).index(item.question.id)
