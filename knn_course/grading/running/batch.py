"""Mark a class side by side. Each notebook's result is saved at once, so a run can resume."""

import os
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import psutil

from knn_course._support.progress_bar import with_progress
from knn_course.exercises.wording import code, listing
from knn_course.grading import records
from knn_course.grading.running.files import File
from knn_course.grading.running.lessons import student_part
from knn_course.grading.running.notebooks import Notebook
from knn_course.grading.running.questions import Findings, Outcome, Question, ungradable
from knn_course.grading.running.sandbox import PACKAGE, Confinement, library_folders
from knn_course.grading.running.submissions import Submission
from knn_course.grading.setting.assignment import Assignment

MAX_NOTEBOOKS = 5  # with the same exercise, from one student
DATA = {".csv", ".tsv"}  # files that go with a notebook, and cannot be meant to replace it


class NotGradable(Exception):
    """The text finishes a sentence that starts with the file's name."""


class OtherWork(NotGradable):
    """The file is not a notebook of this homework."""


@dataclass
class Work:
    """A submission, the file that counts, and what it came to."""

    submission: Submission
    file: File
    findings: Findings
    doubt: str = ""  # why another file may be the one that was meant
    counted: list[File] = field(default_factory=list)  # `file` and those that count with it
    left_out: list[str] = field(default_factory=list)  # why each other file could not be read


class Batch:
    def __init__(self, assignment: Assignment, confinement: Confinement, saved: Path) -> None:
        self.assignment, self.saved = assignment, saved
        self.runner = assignment.runner(confinement)
        # A saved result stands only while everything that led to it is the same.
        sources = [*sorted(PACKAGE.rglob("*.py")), *assignment.private_files, *assignment.data]
        self.checks = records.digest(
            *(path.read_bytes() for path in sources),
            [(one.id, one.key and replace(one.key, accept=None)) for one in assignment.questions],
            [sorted(path.name for path in folder.glob("*-info")) for folder in library_folders()],
            assignment.limits,
            [sorted(one.partial) for one in assignment.questions],
            (assignment.per_student, assignment.own_table, [one.name for one in assignment.data]),
            sorted(assignment.handed_out),
            (bool(confinement.sandbox), confinement.user),
        )

    def is_other_work(self, file: File) -> bool:
        """A damaged notebook may be this homework."""
        try:
            return not self._held(file)
        except NotGradable as problem:
            return isinstance(problem, OtherWork)

    def mark_all(self, submissions: list[Submission], jobs: int | None = None) -> list[Work]:
        room = psutil.virtual_memory().available // int(self.assignment.limits.memory_mb * 10**6)
        pool = ThreadPoolExecutor(jobs or max(1, min(os.cpu_count() or 1, room)))
        try:
            futures = [pool.submit(self.mark, submission) for submission in submissions]
            for future in with_progress(as_completed(futures), len(futures), "Grading"):
                future.result()
            return [future.result() for future in futures]
        finally:
            self.runner.cancel.set()
            pool.shutdown(cancel_futures=True)

    def mark(self, submission: Submission) -> Work:
        """For each exercise, the newest upload that holds it and is not blank counts.

        If a file cannot be read, a person decides.
        """
        questions, has_lessons = self.assignment.questions, any(f.lesson for f in submission.files)

        def rank(file: File) -> tuple[bool, int]:
            return has_lessons and file.is_handout, file.order  # homework outranks practice

        newest_first = sorted(submission.files, key=rank, reverse=True)
        holders: dict[str, list[Work]] = {one.id: [] for one in questions}
        works: list[Work] = []
        failures: list[tuple[File, NotGradable]] = []
        for file in newest_first:
            still_open = [
                name
                for name, found in holders.items()
                if all(rank(one.file) == rank(file) for one in _attempts(found))
            ]
            if not still_open:
                break
            try:
                held = self._held(file, has_lessons)
                if not (names := [one.id for one in held if one.id in still_open]):
                    continue
                if any(len(holders[name]) == MAX_NOTEBOOKS for name in names):
                    raise NotGradable(f"was not run: the limit is {MAX_NOTEBOOKS} notebooks each")
                works.append(Work(submission, file, self._mark_file(file, held)))
                for name in names:
                    holders[name].append(works[-1])
            except NotGradable as problem:
                failures.append((file, problem))
        if has_lessons and works:  # the rest of a course's folder is not meant as an answer
            failures = [(file, why) for file, why in failures if not _goes_with_lessons(file, why)]
        problems = [f"{code(file.path.name)} {why}." for file, why in failures[:MAX_NOTEBOOKS]]
        # A blank copy beside a PDF or a damaged file is not the student's work.
        if not _attempts(works) and problems:
            fingerprint = records.digest([(file.path.name, file.size) for file in newest_first])
            findings = ungradable(questions, " ".join(problems), fingerprint)
            return Work(submission, newest_first[0], findings)
        counted = {name: _attempts(found) or found[:1] for name, found in holders.items()}
        work = _together(_attempts(works) or works[:1], counted, questions)
        name = code(work.file.path.name)
        others = [file for file in newest_first if file.is_notebook and file not in work.counted]
        if any(file.order != work.file.order for file in others):
            names = [code(file.path.name) for file in work.counted]
            marked = (
                "notebooks that were marked are" if names[1:] else "notebook that was marked is"
            )
            work.findings.notes.append(f"The {marked} {listing(names, 'and')}.")
        work.findings.notes += problems
        work.left_out = problems
        for file, why in failures:
            is_newer = file.order > work.file.order and file.path.suffix.lower() not in DATA
            if is_newer or not isinstance(why, OtherWork):
                work.doubt = (
                    f"{code(file.path.name)} {why}, and may be meant to replace {name}. In the "
                    "total's row, type ok to keep the marks of that notebook, or type a total."
                )
                break
        return work

    def _held(self, file: File, has_lessons: bool = False) -> list[Question]:
        """The questions that a file answers, judged by its cells: names and metadata get lost."""
        if not file.is_notebook:
            raise OtherWork("is not a notebook")
        notebook, held, name = file.notebook, self.assignment.questions, self.assignment.name
        if notebook.problem:
            raise NotGradable(notebook.problem)
        present = [one for one in held if notebook.defining(one.name)]
        is_another = notebook.homework.get("name", name) != name and len(present) < len(held)
        if file.lesson:  # it may define our other names too, for its own use
            held = [one for one in held if one.id in file.lesson or _is_checked_in(notebook, one)]
        elif has_lessons and not file.is_handout:
            held = present
        if is_another or not (held and present):
            raise OtherWork("does not hold this homework's exercises")
        return held

    def _mark_file(self, file: File, questions: list[Question]) -> Findings:
        notebook = file.notebook
        if file.lesson:
            notebook = student_part(notebook, {one.name for one in questions})
        # A lesson that nobody has touched is run once for the class.
        whose = [one.id for one in questions], "" if file.lesson else file.path
        path = self.saved / f"{records.digest(self.checks, whose, notebook.cells)}.json"
        try:
            record = records.read_record(path)
            outcomes = {name: Outcome(**one) for name, one in record["outcomes"].items()}
            return Findings(outcomes, record["notes"])
        except (OSError, ValueError):
            pass  # it has not been run yet
        try:
            findings = replace(self.runner, questions=questions).run(notebook)
        except (CancelledError, ChildProcessError):
            raise
        except Exception as error:  # whatever it was, the rest of the class is still graded
            raise NotGradable(f"made the grader fail with {type(error).__name__}") from error
        records.write_record(path, asdict(findings))
        return findings


def _is_checked_in(lesson: Notebook, question: Question) -> bool:
    """For a spare exercise, or one whose prompt was deleted."""
    check = f'exercise("{question.id}").check('
    return any(cell.is_code and check in cell.source for cell in lesson.cells)


def _attempts(works: list[Work]) -> list[Work]:
    return [work for work in works if work.findings.attempted]


def _goes_with_lessons(file: File, why: NotGradable) -> bool:
    is_usual = file.is_notebook or file.path.suffix.lower() in {*DATA, ".json", ".py"}
    return is_usual and isinstance(why, OtherWork)


def _together(works: list[Work], counted: dict[str, list[Work]], questions: list[Question]) -> Work:
    """One student's notebooks as one piece of work, under the name of the newest."""
    notes = [
        f"{code(work.file.path.name)}: {note}" if works[1:] else note
        for work in works
        for note in work.findings.notes
    ]
    findings = Findings({one.id: _agreed(one, counted[one.id]) for one in questions}, notes)
    return replace(works[0], findings=findings, counted=[work.file for work in works])


def _agreed(question: Question, attempts: list[Work]) -> Outcome:
    """One outcome from several notebooks, when nothing says which is the newest."""
    if not attempts:
        status: Any = "unattempted" if question.credit_for_attempts else "ungraded"
        return Outcome(status, "It is in none of the notebooks that were handed in.")
    outcomes = [work.findings.outcomes[question.id] for work in attempts]
    tried = [outcome for outcome in outcomes if outcome.status != "unattempted"] or outcomes
    answers = list(dict.fromkeys(outcome.answer for outcome in tried))
    # The same mark is enough. Where a person gives it, they must see every answer.
    marks = {question.mark_for(outcome) for outcome in tried}
    is_unread = None in marks and any(outcome.status == "answered" for outcome in tried)
    if len(marks) == 1 and not (is_unread and answers[1:]):
        return tried[0]
    names = listing([code(work.file.path.name) for work in attempts], "and")
    return Outcome(
        "ungraded",
        f"{names} answer it differently.",
        detail=", ".join(outcome.status for outcome in outcomes),
        answer="\n\n".join(answers),
        fingerprint=records.digest(sorted(outcome.fingerprint for outcome in tried)),
    )
