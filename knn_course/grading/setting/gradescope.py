"""An assignment as a Gradescope autograder: the zip, and the program that it runs there."""

import contextlib
import json
import os
import sys
from dataclasses import replace
from datetime import datetime
from importlib.metadata import requires
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from knn_course._support import files
from knn_course._support.paths import DATA, NOTEBOOKS
from knn_course.exercises.display import to_text
from knn_course.exercises.published import read_id
from knn_course.grading.records import zipped
from knn_course.grading.running import sandbox
from knn_course.grading.running.batch import Batch
from knn_course.grading.running.questions import Outcome, Question, number, ungradable
from knn_course.grading.running.sandbox import NOBODY, Confinement, find_sandbox, sandbox_or
from knn_course.grading.running.submissions import Submission, open_submissions
from knn_course.grading.setting.assignment import SECRET, SETTINGS, load_assignment
from knn_course.grading.setting.authoring import prove
from knn_course.grading.setting.policy import after_penalty, days_begun, penalty_in_words
from knn_course.grading.setting.rehearsal import missing_import, rehearse

TEMPLATES = Path(__file__).parent / "templates"
SCRIPTS = ("setup.sh", "run_autograder")
# By default a run has 768 MB, half a core and ten minutes, and one that is cut off scores 0.
STUDENT_MB = 450
NOTEBOOK_SECONDS = 420


def export(folder: Path) -> Path:
    """Write the zip beside the key, since it holds the seed and the solutions."""
    assignment = load_assignment(folder)
    if all(one.kind == "written" and not one.credit_for_attempts for one in assignment.questions):
        raise ValueError("Every exercise is a written one, so an autograder has nothing to mark.")
    limits, handout = assignment.limits, assignment.handout_path
    assignment.limits = replace(limits, memory_mb=min(limits.memory_mb, STUDENT_MB))
    private = {f"private_{i}/{one.name}": one for i, one in enumerate(assignment.private_files)}
    tables = {f"data/{one.name}": one for one in assignment.data}
    own = {SECRET.as_posix(): folder / SECRET, handout.name: handout}
    contents = {f"assignment/{SETTINGS}": assignment.settings_text([*private], [*tables]).encode()}
    for name, path in (private | tables | own).items():
        if path.exists():  # the handout may have been moved
            contents[f"assignment/{name}"] = path.read_bytes()
    needs = [one for one in requires("knn-course") or [] if "extra ==" not in one]
    needs = [one for one in needs if not one.startswith(("jupyterlab", "jupyter-server"))]
    if problem := missing_import(assignment.private_files, needs) or rehearse(contents):
        raise ValueError(
            f"This would fail on Gradescope, so nothing was written. {problem}\nOnly the private "
            "files, the assignment's `data` and knn-course's own packages go there. Read data by "
            "its name alone, put any helper into the private file itself, and keep it small."
        )
    prove(assignment)

    contents["requirements.txt"] = "\n".join(needs).encode()
    for script in SCRIPTS:  # as text, for Unix line ends whatever the checkout has
        contents[script] = (TEMPLATES / script).read_text("utf-8").encode()
    for source in (sandbox.PACKAGE, DATA):
        skipped = {NOTEBOOKS, DATA} - {source}
        for path in source.rglob("*"):
            if path.is_file() and path.suffix != ".pyc" and not skipped & set(path.parents):
                name = path.relative_to(source.parent).as_posix()
                contents[f"package/{name}"] = path.read_bytes()
    path = folder / "key" / "gradescope.zip"
    files.write(path, zipped(contents, SCRIPTS))
    return path


def run(root: Path) -> None:
    """Grade the one submission in Gradescope's folders."""
    assignment = load_assignment(root / "source" / "assignment")
    secrets = [root / "source", root / "results"]
    is_root = sys.platform == "linux" and os.geteuid() == 0
    confinement = (
        sandbox_or(Confinement(user=NOBODY), secrets) if is_root else find_sandbox(secrets)
    )
    with TemporaryDirectory() as state, contextlib.ExitStack() as stack:
        batch = Batch(assignment, confinement, Path(state))
        try:
            found = stack.enter_context(open_submissions(root / "submission", assignment.name, []))
        except ValueError as problem:
            findings, left_out = ungradable(assignment.questions, str(problem), ""), []
        else:
            handed_in = [file for one in found for file in one.files]
            notebooks = sum(not batch.is_other_work(file) for file in handed_in)
            batch.runner.clock = NOTEBOOK_SECONDS / max(1, notebooks)
            work = batch.mark(Submission("", "", "", handed_in))
            findings, left_out = work.findings, work.left_out
    path = root / "submission_metadata.json"
    metadata = json.loads(path.read_bytes()) if path.exists() else {}
    _question_the_id(findings.outcomes, metadata.get("users", []))
    if findings.problem:
        output = f"Nothing could be graded. {findings.problem} Hand in {assignment.name}.ipynb."
    else:
        output = "Your notebook was read. Its marks appear when the grades are published."
        output += "".join(f" {problem} It was left out." for problem in left_out)
    tests = [_test(question, findings.outcomes[question.id]) for question in assignment.questions]
    results: dict[str, Any] = {"output": to_text(output), "visibility": "visible", "tests": tests}
    if percent := assignment.late.percent(days := _days_late(metadata)):
        earned = sum(test["score"] for test in tests)
        results["score"] = after_penalty(earned, percent)
        late = f"It is {penalty_in_words(percent, days)}."
        results["output"] += f" {late}"
        row = {"name": "Late", "max_score": 0, "output": late, "visibility": "after_published"}
        tests.append(row | {"score": round(results["score"] - earned, 4)})
    files.write(root / "results" / "results.json", json.dumps(results, indent=1))


def _days_late(metadata: dict[str, Any]) -> int:
    """A student's own due date includes any extension. A group has the latest among its members."""
    general = metadata.get("assignment", {})
    dates = [user.get("assignment") or general for user in metadata.get("users") or [{}]]
    due = [datetime.fromisoformat(one["due_date"]) for one in dates if one.get("due_date")]
    return days_begun(max(due), datetime.fromisoformat(metadata["created_at"])) if due else 0


def _question_the_id(outcomes: dict[str, Outcome], users: list[dict[str, Any]]) -> None:
    """An answer to the problem of an id that Gradescope does not give this student."""
    known = [str(user.get(part) or "") for user in users for part in ("sid", "email", "name")]
    own = {read_id(name) for one in known for name in (one, one.partition("@")[0])}
    for one in outcomes.values():
        if users and one.student_id not in {"", *own} and one.status != "unattempted":
            one.status = "ungraded"
            one.message = f"It is for the id {one.student_id}, which is not yours on Gradescope."


def _test(question: Question, outcome: Outcome) -> dict[str, Any]:
    """Marks that showed at once would let a student try each letter in turn."""
    test: dict[str, Any] = {
        "name": question.title,
        "score": question.mark_for(outcome) or 0,
        "max_score": question.points,
        "output": to_text(outcome.message) if outcome.status != "unattempted" else "Not attempted.",
        "visibility": "after_published",
    }
    if credit := question.credit_for(outcome):
        return test | {"output": f"{test['output']}\n\n{credit}".strip()}
    if question.kind == "written" and not question.credit_for_attempts:
        output = f"Marked by a person, out of {number(question.points)}.\n\n{outcome.source}"
        return test | {"max_score": 0, "output": output}
    if question.mark_for(outcome) is None:
        output = f"This could not be graded automatically. {to_text(outcome.message)}"
        return test | {"name": f"{question.title} (needs a person)", "output": output}
    return test


if __name__ == "__main__":
    run(Path(sys.argv[1]))
