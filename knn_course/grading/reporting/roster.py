"""Whose a submission is, by the gradebook and by its id. What is uncertain is left to a person."""

import re
from collections import Counter, defaultdict
from itertools import dropwhile
from pathlib import Path

from knn_course._support.names import plain
from knn_course.grading.reporting.gradebook import Gradebook, Person
from knn_course.grading.reporting.scorecards import Summary
from knn_course.grading.reporting.sheets import cell_at, read_sheet
from knn_course.grading.running.batch import Work
from knn_course.grading.running.submissions import COPY, Submission

DOUBT = "Its problems are those of the id {}, {}. In the total's row, type ok or a total."


class Roster:
    def __init__(self, book: Gradebook, groups: Path | None = None) -> None:
        self.book = book
        self.owners: dict[str, set[Person]] = {}  # by each submission's key
        self._known_as: dict[str, set[Person]] = {}
        for person in book.people.values():
            last, _, first = person.name.partition("," if "," in person.name else " ")
            names = [last + first, first + last]
            aliases = [*person.aliases, *(one.partition("@")[0] for one in person.aliases)]
            both = [
                one for name in names for alias in aliases for one in (name + alias, alias + name)
            ]
            for key in filter(None, map(plain, [*names, *aliases, *both])):
                self._known_as.setdefault(key, set()).add(person)
        self.groups = self._read_groups(groups) if groups else {}

    def find(self, *names: str) -> set[Person]:
        """Everybody who goes by the first of these names that anybody goes by."""
        return next(filter(None, (self._known_as.get(plain(name)) for name in names)), set())

    def _read_groups(self, path: Path) -> dict[str, set[Person]]:
        table = [[cell.strip() for cell in row] for row in read_sheet(path).rows]
        rows = [(i, row) for i, row in enumerate(table, start=1) if any(row)]
        rows = list(dropwhile(lambda one: sum(map(bool, one[1])) < 2, rows))  # a title
        if not any(self.find(cell) for _, row in rows for cell in row):
            raise ValueError(f"{path} needs two columns, `group` and `student`, with students.")
        headings = [plain(cell) for cell in rows[0][1]]
        if {"group", "student"} <= set(headings):
            places, rows = [headings.index("group"), headings.index("student")], rows[1:]
        else:  # the students are in the column that names more of them
            named = [{one for _, row in rows for one in self.find(cell_at(row, i))} for i in (0, 1)]
            places = [1, 0] if len(named[0]) > len(named[1]) else [0, 1]
        groups: dict[str, set[Person]] = {}
        for number, row in rows:
            group, student = (plain(cell_at(row, i)) for i in places)
            where, found = f"Row {number} of {path} ({', '.join(row)})", self.find(student)
            if not group or len(found) != 1:
                raise ValueError(
                    f"{where} must hold the headings `group` and `student`, or a group and one "
                    "student of the gradebook, by an id, login or name that nobody shares."
                )
            if any(found <= members for name, members in groups.items() if name != group):
                raise ValueError(f"{where} puts a student in a second group. Delete one row.")
            groups.setdefault(group, set()).update(found)
        return groups

    def match(self, submissions: list[Submission], summary: Summary) -> dict[str, str]:
        """Find each submission's `owners`. For one that has none, return why, by its key."""
        for other in {one.platform for one in submissions} - {"", self.book.platform}:
            raise ValueError(
                f"The submissions come from {other}, but {self.book.path} is from "
                f"{self.book.platform}, so their ids do not match."
            )
        problems, sections = {}, summary.sections
        for one in submissions:
            group = self.groups.get(plain(one.student)) or self.groups.get(plain(one.name))
            found = group or self._moodle_group(one)
            if not found and len(own := self._individuals(one)) == 1:
                found = next((group for group in self.groups.values() if own <= group), own)
            self.owners[one.key], names = found, "; ".join(sorted(map(str, found)))
            if not found:
                fit = f"It fits {len(own) or 'no'} rows of the gradebook."
                problems[one.key] = f"{fit} Say whose it is with --groups."
            elif len(found) > 1:
                sections["Groups, whose members share a mark"].append(f"{one.student}: {names}")
            elif one.platform == "Canvas" and not is_named(next(iter(found)), one.name):
                heading = "Under another name than the gradebook's (for a group, give --groups)"
                sections[heading].append(f"{one.student} is entered for {names} alone")
        claims = Counter(person for found in self.owners.values() for person in found)
        for key, found in self.owners.items():
            if shared := sorted(str(one) for one in found if claims[one] > 1):
                self.owners[key] = set()
                problems[key] = (
                    f"Another submission also belongs to {' and '.join(shared)}. Take one out of "
                    "the download, or say whose each is with --groups."
                )
        for person in self.book.people.values():
            if person not in claims and person.name != "Student, Test":
                heading = "In the gradebook, with no submission matched"
                sections[heading].append(f"{person.name} {person.id}")
        return problems

    def _moodle_group(self, submission: Submission) -> set[Person]:
        """A group's folder has the group's id, which may also be some participant's."""
        namesake, name = self.book.people.get(submission.id), plain(submission.name)
        if submission.platform != "Moodle" or (namesake and plain(namesake.name) == name):
            return set()
        # The Group column's heading is in the site's language.
        return {one for one in self.book.people.values() if name in map(plain, one.aliases[2:])}

    def _individuals(self, submission: Submission) -> set[Person]:
        name, person = submission.name, self.book.people.get(submission.id)
        if submission.platform == "Blackboard":
            return {
                one
                for username, one in self.book.people.items()
                if submission.id.lower().endswith(f"_{username.lower()}")
                and len(username) >= len(name)
            }
        if submission.platform == "Brightspace":  # some sites put a username or number beside it
            return self.find(name, *name.split(" - "), re.sub(r"\S*\d\S*", "", name))
        if not submission.platform:
            return self.find(*(COPY.sub("", part) for part in reversed(name.split("/"))))
        is_canvas = submission.platform == "Canvas"
        return {person} if person and (is_canvas or is_named(person, name)) else set()


def is_named(person: Person, name: str) -> bool:
    """Whether the name on a file is this person's, however the platform ordered its parts."""
    own, words = (
        {plain(one) for one in re.split(r"[\s,_-]+", text)} for text in (person.name, name)
    )
    blind = re.sub(r"\d", "", plain("".join(person.aliases[1:2])))  # Moodle's "Participant"
    shared = [word for word in own & words if len(word) > 1 and not word.isdecimal()]
    return bool(shared) or plain(name) == blind or all(word in plain(name) for word in own)


def question_ids(works: list[Work], roster: Roster | None, summary: Summary) -> None:
    """Leave a total to a person where its id may be somebody else's."""
    typed: defaultdict[str, list[Work]] = defaultdict(list)
    for work in works:
        for one in sorted({one.student_id for one in work.findings.outcomes.values()} - {""}):
            typed[one].append(work)
    named = {
        plain(name): one.submission.key
        for one in works
        for name in (one.submission.id, one.submission.name)
    }
    for student_id, users in typed.items():
        if len(users) > 1:
            students = "; ".join(work.submission.student for work in users)
            summary.sections["Typed the same id"].append(f"{student_id}: {students}")
        for work in users:
            key, why = work.submission.key, ""
            if roster and roster.owners[key]:
                if not set() < roster.find(student_id) <= roster.owners[key]:
                    why = "which the gradebook does not give this student"
            elif named.get(student_id, key) != key:
                why = "which names another submission"
            elif student_id not in named and len(users) > 1:
                why = "which another student typed too"
            elif student_id not in named:
                heading = "Ids that nothing confirms (give --gradebook)"
                summary.sections[heading].append(f"{work.submission.student}: {student_id}")
            if why:
                work.doubt = f"{work.doubt} {DOUBT.format(student_id[:60], why)}".strip()
