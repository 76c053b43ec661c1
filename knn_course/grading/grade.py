"""From a download of submissions to grades, a marks sheet, feedback, a report and a gradebook."""

import textwrap
from collections import defaultdict
from pathlib import Path

from knn_course._support import files
from knn_course.grading.reporting import feedback, notebook_pages, pages
from knn_course.grading.reporting.gradebook import Gradebook
from knn_course.grading.reporting.lateness import apply_late_rule
from knn_course.grading.reporting.marks_copies import read_copies
from knn_course.grading.reporting.marks_sheet import MarksSheet
from knn_course.grading.reporting.output import MARKS, Output
from knn_course.grading.reporting.roster import Roster, question_ids
from knn_course.grading.reporting.scorecards import TOTAL, Scorecard, Summary
from knn_course.grading.reporting.sheets import sheet_bytes
from knn_course.grading.running.batch import Batch
from knn_course.grading.running.questions import number
from knn_course.grading.running.sandbox import Confinement, find_sandbox
from knn_course.grading.running.submissions import COPY, Submission, open_submissions
from knn_course.grading.setting.assignment import Assignment, load_assignment

GRADEBOOK = "gradebook.csv"
LONG = 80  # characters of a written answer, without its spaces
ANONYMOUS = (
    "Canvas hides these students' names, and takes no gradebook until the assignment is posted. "
    "Mark now. Then post it, download the submissions and the gradebook again, and run this "
    "command with the same --out: your marks follow the files."
)
MOODLE_ORDER = "On Moodle, upload the worksheet before feedback.zip, or it skips the marks."
MOODLE_GROUPS = "Give --gradebook to fill feedback.zip: only it tells a group from a student."


def grade(
    folder: Path,
    source: Path,
    out: Path,
    gradebook: Path | None = None,
    column: str | None = None,
    sandbox: bool = True,
    jobs: int | None = None,
    groups: Path | None = None,
) -> Summary:
    # Whatever can stop the run is looked at before the slow part.
    assignment = load_assignment(folder)
    if out.resolve() == source.resolve():
        raise ValueError("The results would be mixed with the submissions. Give another --out.")
    if gradebook and gradebook.resolve() == (out / GRADEBOOK).resolve():
        raise ValueError(f"The filled copy goes to {out / GRADEBOOK}. Keep your export elsewhere.")
    if groups and not gradebook:
        raise ValueError("--groups says which rows of a gradebook to fill. Give --gradebook too.")
    output = Output(out, assignment.seed)
    read_copies(out)
    roster = Roster(Gradebook(gradebook, assignment, column), groups) if gradebook else None
    own = [*assignment.secrets, out, *filter(None, [gradebook, groups])]
    confinement = find_sandbox([*own, source]) if sandbox else Confinement()
    batch = Batch(assignment, confinement, output.state / "notebooks")
    summary = Summary()
    with open_submissions(source, assignment.name, own, batch.is_other_work) as submissions:
        if is_anonymous := any(one.is_anonymous for one in submissions):
            roster = None
        unplaced = roster.match(submissions, summary) if roster else {}
        works = batch.mark_all(submissions, jobs)
        question_ids(works, roster, summary)
        for work in works:
            problem = unplaced.get(work.submission.key, "")
            summary.results.append(Scorecard(work, assignment.questions, problem))
            notebook_pages.write_page(summary.results[-1], out)
    _list_files(submissions, summary)
    list_shared_answers(summary)
    MarksSheet(output, summary).save()  # read again, as somebody may have been marking meanwhile
    if assignment.late.percent_per_day:
        apply_late_rule(assignment.late, roster, summary)

    scores = {one.key: [one.student, one.scores] for one in summary.results}
    changes = _changes(output.record["scores"], scores) if output.record["scores"] else []
    contents = _sheets(assignment, changes, summary)
    _count(summary, out / MARKS)
    participants = output.record.setdefault("participants", {})
    if roster:
        given = output.record["given"]
        contents[GRADEBOOK] = roster.book.fill(out / GRADEBOOK, roster.owners, given, summary)
        participants |= {key: sorted(one.id for one in roster.owners[key]) for key in scores}
    elif changes and GRADEBOOK in output.record["ours"] and (out / GRADEBOOK).exists():
        (out / GRADEBOOK).unlink()
        summary.headlines.append(f"{GRADEBOOK} was out of date. --gradebook makes a new one.")
    if is_anonymous:
        summary.headlines.append(ANONYMOUS)
    elif any(one.platform == "Moodle" for one in submissions):
        summary.headlines.append(MOODLE_ORDER if participants else MOODLE_GROUPS)
    output.write(contents | feedback.feedback_files(assignment.title, summary, participants))
    pages.write_lessons(summary.results, out / "lessons")
    files.write(out / "report.html", pages.class_report(assignment, summary))

    # Last of all, so that a run that is interrupted before here lists the same changes again.
    output.record["scores"] = scores
    output.save()
    return summary


def _list_files(submissions: list[Submission], summary: Summary) -> None:
    platform, names = max(one.platform for one in submissions), {one.name for one in submissions}
    for one in submissions:
        if len(one.files) > 1:
            paths = textwrap.shorten(", ".join(str(file.path) for file in one.files), 300)
            heading = "Several files taken as one student's"
            summary.sections[heading].append(f"{one.student}: {paths}")
        if not one.platform and COPY.sub("", one.name) in names - {one.name}:
            summary.sections["Named like a copy, but taken as another student"].append(one.student)
        if platform and not one.platform:
            summary.sections[f"Not named by {platform}, and taken as students"].append(one.student)


def _changes(before: dict[str, list], now: dict[str, list]) -> list[list[str]]:
    changes = []
    for key, (student, _) in (before | now).items():
        old, new = (run.get(key, [student, {}])[1] for run in (before, now))
        names = sorted(old | new, key=lambda name: name == TOTAL) if old and new else [TOTAL]
        marks = [[student, name, number(old.get(name)), number(new.get(name))] for name in names]
        changes += [row for row in marks if row[2] != row[3]]
    return changes


def _sheets(assignment: Assignment, changes: list[list[str]], summary: Summary) -> dict[str, bytes]:
    grades, people = [["student", *assignment.points, TOTAL, "possible", "status"]], []
    grades[0] += ["exercises attempted", "left blank"]
    for one in summary.results:
        marks = [*one.scores.values(), assignment.possible]
        blank = [item.question.id for item in one.items if item.outcome.status == "unattempted"]
        tried = sum(item.outcome.status not in ("unattempted", "ungraded") for item in one.items)
        grades.append([one.student, *map(number, marks), one.status, str(tried), " ".join(blank)])
        people += [[one.student, item.question.id, why] for item, why in one.for_a_person]
        people += [[one.student, TOTAL, one.unplaced]] if one.unplaced else []
    for who, what, why in people:
        line = f"{who}: {why}" if what == TOTAL else f"{who}, {what}: {why}"
        summary.sections["Needs a person"].append(line)
    for who, what, before, now in changes:
        line = f"{who}, {what}: {before or 'no mark'} -> {now or 'no mark'}"
        summary.sections["Changed since the last run"].append(line)
    return {
        "grades.csv": sheet_bytes(grades),
        "needs_a_person.csv": sheet_bytes([["student", "exercise", "reason"], *people]),
        "changes.csv": sheet_bytes([["student", "exercise", "before", "now"], *changes]),
    }


def _count(summary: Summary, marks: Path) -> None:
    results, say = summary.results, summary.headlines.append
    final = sum(one.is_final for one in results)
    say(f"Submissions: {len(results)}, of which {final} have a final total.")
    if written := sum(item.is_unread for one in results for item in one.unmarked):
        say(f"Written answers to mark: {written}.")
    for items in zip(*(one.items for one in results), strict=True):
        if results[1:] and all(item.outcome.status == "unattempted" for item in items):
            heading = "Answered by nobody (check that the students' notebooks pose it)"
            summary.sections[heading].append(items[0].question.id)
    if not all(one.is_marked for one in results):
        say(f"Type marks in the `mark` column of {marks}, then run this command again.")


def list_shared_answers(summary: Summary) -> None:
    """This is a fact for a person, and costs no mark."""
    writers = defaultdict(list)
    for result in summary.results:
        for item in result.items:
            text = "".join(item.outcome.answer.casefold().split())
            is_prose = item.question.kind == "written" and item.outcome.status == "answered"
            if is_prose and len(text) >= LONG:
                writers[item.question.id, text].append(result.student)
    for (exercise_id, _), students in writers.items():
        if len(students) > 1:
            line = f"{exercise_id}: {'; '.join(students)}"
            summary.sections["Wrote the same long answer, word for word"].append(line)
