"""Read a platform's gradebook, and write the file that puts our marks in one column of it."""

import html
import re
from dataclasses import dataclass
from pathlib import Path

from knn_course.grading.reporting import feedback
from knn_course.grading.reporting.scorecards import Scorecard, Summary
from knn_course.grading.reporting.sheets import cell_at, read_mark, read_sheet
from knn_course.grading.running.questions import number
from knn_course.grading.setting.assignment import Assignment
from knn_course.tables import Cells

# The heading of an assignment's column.
HEADINGS = {
    "Canvas": r"(?P<title>.*) \(\d+\)",
    "Brightspace": r"(?P<title>.*) Points Grade\s*(?:<.*?(?:MaxPoints:\s*(?P<most>[\d.,]+).*)?>)?",
    "Blackboard": r"(?P<title>.*?)\s*(?:\[[^\[\d]*(?P<most>[\d.,]+)[^\[]*\])?\s*\|\d+",
}
PARTICIPANT = re.compile(r"[^\W\d][^\d@]*?(\d+)")
# Brightspace's and Blackboard's columns about the student.
NAMES = ["first name", "last name"]
IDS = ["username", "orgdefinedid", "student id", "email"]
END, FEEDBACK, FEEDBACK_FORMAT = "end-of-line indicator", "feedback to learner", "feedback format"
NO_MARK = re.compile(r"(?i)^(-$|needs (grading|marking)|in progress)")
ALREADY_MARKED = "Already marked in the gradebook, and left (clear the cell to replace it)"


def _words(text: str) -> str:
    """Text for comparing, so that "HW 1" is found in "KNN hw1" but not in "HW 10"."""
    return " " + " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold())) + " "


@dataclass(eq=False)
class Person:
    id: str  # what the platform's importer goes by
    name: str
    aliases: list[str]  # logins, addresses and other ids
    row: list[str]

    def __str__(self) -> str:
        return self.name or self.id


class Gradebook:
    def __init__(self, path: Path, assignment: Assignment, column: str | None = None) -> None:
        self.path, self.assignment, self.cells = path, assignment, read_sheet(path)
        rows = [row for row in self.cells.rows if any(map(str.strip, row))]
        self.platform, start, self.ids = _recognise(rows)
        if not self.platform:
            raise ValueError(
                f"{path} is not a gradebook from Canvas (with ID and Section columns), Moodle "
                "(rows such as 'Participant 4711'), Brightspace (End-of-Line Indicator) or "
                "Blackboard (Username). Export it again."
            )
        self.headings = [cell.strip() for cell in rows[start]]
        self.lowered = [heading.lower() for heading in self.headings]
        width = len(self.headings)
        self.body = [
            row + [""] * (width - len(row)) for row in rows[start + 1 :] if row != rows[start]
        ]
        self.people: dict[str, Person] = {}
        self.preamble: list[list[str]] = []  # rows that go back although they are no student's
        self.kept_columns = list(range(width))
        read = {"Canvas": self._read_canvas, "Moodle": self._read_moodle}
        maximum = read.get(self.platform, self._read_by_username)(column)
        self.maximum = read_mark(maximum)
        if maximum and self.maximum is None:
            raise ValueError(f"{path} gives the most points as {maximum!r}. Export it again.")
        uses_commas = "," in maximum or ("." not in maximum and self.cells.sep == ";")
        self.decimal = "," if uses_commas else "."

    def _add(self, person: Person) -> None:
        if re.fullmatch(r"[\d.,]+E\+\d+", person.id, re.IGNORECASE) or (
            self.platform == "Canvas" and not person.id.isdecimal()
        ):
            raise ValueError(
                f"{self.path} has the ID {person.id!r}, which a spreadsheet has probably altered. "
                "Export it again, and use it without saving it."
            )
        if self.people.setdefault(person.id, person) is not person:
            raise ValueError(f"{self.path} lists the id {person.id} twice. Export it again.")

    def _read_canvas(self, column: str | None) -> str:
        ids, section = self.ids, self.lowered.index("section")
        self._choose_column(column, section + 1)
        self.kept_columns = [*range(max(ids, section) + 1), self.column]
        for row in self.body:
            if re.search(r"\d", cell_at(row, ids)):
                name = ", ".join(cell.strip() for cell in row[:ids])
                self._add(Person(cell_at(row, ids), name, row[ids:section], row))
            elif any("points possible" in _words(cell) for cell in row[: ids + 1]):
                self.preamble = [row]
        return cell_at(self.preamble[0], self.column) if self.preamble else ""

    def _read_by_username(self, column: str | None) -> str:
        found = self._choose_column(column, 0)
        if re.search(r"(Percentage|Letter|Text|Incomplete)\]", self.headings[self.column]):
            raise ValueError(f"In {self.path}, set that column to show a Score. Export it again.")
        own = [i for i, name in enumerate(self.lowered) if name in [*NAMES, *IDS, END]]
        # Only a download of one column has comments, so they are ours.
        comments = [i for i, name in enumerate(self.lowered) if name in (FEEDBACK, FEEDBACK_FORMAT)]
        self.kept_columns = sorted({*own, *comments, self.column})
        for row in self.body:
            cells = {name: cell_at(row, i).lstrip("#") for i, name in enumerate(self.lowered)}
            if aliases := [cells[name] for name in IDS if cells.get(name)]:
                name = ", ".join(cells[part] for part in reversed(NAMES) if cells.get(part))
                self._add(Person(aliases[0], name, aliases, row))
        return found["most"] or ""

    def _choose_column(self, column: str | None, first: int) -> re.Match[str]:
        """The one that was named, or else the one with our title, if no other mentions it."""
        matches = map(re.compile(HEADINGS[self.platform], re.IGNORECASE).fullmatch, self.headings)
        found = {i: match for i, match in enumerate(matches) if match and i >= first}
        titles = {i: _words(match["title"]) for i, match in found.items()}
        if column:
            chosen = [i for i in found if _words(column) in (titles[i], _words(self.headings[i]))]
        else:
            ours = [_words(self.assignment.title), _words(self.assignment.name)]
            chosen = [i for i in found if any(one in titles[i] for one in ours)]
            if any(titles[i] not in ours + [f" knn{one}" for one in ours] for i in chosen):
                chosen = []
        if len(chosen) != 1:
            listed = ", ".join(repr(match[0]) for match in found.values())
            raise ValueError(
                f"Which column of {self.path} is for {self.assignment.title!r}? Name one with "
                f"--column. Its assignments are: {listed or 'none, so export it again'}."
            )
        self.column = chosen[0]
        return found[self.column]

    def _read_moodle(self, column: str | None) -> str:
        """The headings are in the site's language, so the columns are known by their contents."""
        lowered, ids = self.lowered, self.ids
        rows = [row for row in self.body if PARTICIPANT.fullmatch(cell_at(row, ids))]
        # The maximum is the same number in every row, and follows the grade.
        columns = [{cell_at(row, i) for row in rows} for i in range(len(lowered))]
        constant = {i: min(cells) for i, cells in enumerate(columns) if len(cells) == 1}
        maxima = {i: cell for i, cell in constant.items() if read_mark(cell)}
        wanted, self.column = (column or "grade").strip().lower(), max(maxima, default=0) - 1
        has_marks = all(not cell or read_mark(cell) is not None for cell in columns[self.column])
        if wanted in lowered:
            self.column = lowered.index(wanted)
        elif column or not maxima or not has_marks:
            raise ValueError(f"Name the grade's column of {self.path} with --column: {lowered}.")
        if "scale" in lowered:
            raise ValueError(f"{self.path} grades on a scale. Set the assignment to use points.")
        for row in rows:
            identifier = cell_at(row, ids)
            name = cell_at(row, lowered.index("full name") if "full name" in lowered else ids + 1)
            participant = PARTICIPANT.sub(r"\1", identifier)
            self._add(Person(participant, name, [participant, *row[: self.column]], row))
        place = lowered.index("maximum grade") if "maximum grade" in lowered else self.column + 1
        if "maximum grade" in lowered and place not in maxima:
            raise ValueError(f"In {self.path}, Maximum grade is not one number. Export it again.")
        return maxima.get(place, "")

    def fill(
        self, path: Path, owners: dict[str, set[Person]], given: dict[str, list], summary: Summary
    ) -> bytes:
        """Enter the final totals. A mark that is there stays, unless an earlier run gave it."""
        possible, say = self.assignment.possible, summary.headlines.append
        out_of, entered = self.maximum or possible, set()
        final = [one for one in summary.results if one.is_final]
        for result in final:
            mark = round((result.total or 0) * out_of / (possible or 1), 2)
            ours = given.setdefault(result.key, [])
            for person in owners[result.key]:
                there = NO_MARK.sub("", cell_at(person.row, self.column)).strip("() ")
                if there and read_mark(there) not in [mark, *ours]:
                    line = f"{person} has {there}, and earned {number(mark)}"
                    summary.sections[ALREADY_MARKED].append(line)
                else:
                    self._enter(person.row, mark, result)
                    entered.add(person)
                    ours[:] = sorted({*ours, mark})
        say(
            f"{path}: {len(entered)} entered under {self.headings[self.column]!r}, and "
            f"{len(summary.results) - len(final)} left out as not final."
        )
        if not self.maximum:
            say(f"The export gives no maximum. Check that the column is out of {number(out_of)}.")
        elif number(out_of) != number(possible):
            say(
                f"That column is out of {number(out_of)} and the assignment out of "
                f"{number(possible)}, so the totals were scaled to fit."
            )
        # Any other cell would undo what was entered since the export. Moodle checks for that.
        rows = [person.row for person in self.people.values() if person in entered]
        rows = [self.headings, *self.preamble, *(self.body if self.platform == "Moodle" else rows)]
        table = [[row[i] for i in self.kept_columns] for row in rows]
        sep = ";" if self.cells.sep == ";" else ","
        encoding = "utf-8" if self.cells.encoding in ("utf-8", "ascii") else "utf-8-sig"
        return Cells(table, sep, encoding, self.cells.newline).to_bytes()

    def _enter(self, row: list[str], mark: float, result: Scorecard) -> None:
        row[self.column] = number(mark, self.decimal)
        if FEEDBACK in self.lowered:
            place, title = self.lowered.index(FEEDBACK), self.assignment.title
            if not cell_at(row, place) or row[place].startswith("<pre>"):
                row[place] = f"<pre>{html.escape(feedback.as_text(title, result))}</pre>"
                if FEEDBACK_FORMAT in self.lowered:
                    row[self.lowered.index(FEEDBACK_FORMAT)] = "HTML"


def _recognise(rows: list[list[str]]) -> tuple[str, int, int]:
    """The platform, the row of its headings, and the column of Canvas's or Moodle's ids."""
    lowered = [[cell.strip().lower() for cell in row] for row in rows]
    for i, names in enumerate(lowered):
        if "id" in names and "section" in names:
            return "Canvas", i, names.index("id")
        if END in names and ("username" in names or "orgdefinedid" in names):
            return "Brightspace", i, 0
        if "username" in names and any(re.search(r"\|\d+$", name) for name in names):
            return "Blackboard", i, 0
    start, names = next((one for one in enumerate(lowered) if sum(map(bool, one[1])) >= 3), (0, []))
    ids = names.index("identifier") if "identifier" in names else 0
    is_moodle = names and any(PARTICIPANT.fullmatch(cell_at(row, ids)) for row in rows[start + 1 :])
    return "Moodle" if is_moodle else "", start, ids
