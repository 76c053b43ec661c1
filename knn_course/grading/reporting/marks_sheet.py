"""The sheet in which a person marks written answers and overrides anything else."""

import re
from dataclasses import replace
from functools import cache, cached_property

from knn_course._support import files
from knn_course.grading.records import FORMAT, digest, read_record
from knn_course.grading.reporting import sheets
from knn_course.grading.reporting.marks_copies import COLUMNS, Row, read_copies, read_copy
from knn_course.grading.reporting.output import MARKS, Output
from knn_course.grading.reporting.scorecards import TOTAL, Item, Scorecard, Summary
from knn_course.grading.reporting.sheets import as_text, read_mark, sheet_bytes
from knn_course.grading.running.questions import Outcome, number

OWN_NOTES = "my notes"
CLEAR = "Check it, then clear the recheck cell."
CHANGED = f"The answer or its points changed after you marked it. {CLEAR}"
STALE = f"An exercise's mark changed after you typed this total. {CLEAR}"
LOST_SIGN = (
    "This replaces the sum, but a spreadsheet also saves +{0} as {0}. To add it, type `plus {0}` "
    "instead. Either way, clear the recheck cell."
)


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
        rows = read_copy(path) if version.isalnum() and path.exists() else []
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
