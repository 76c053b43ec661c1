"""What a student's saved notebook earns on the public checks."""

import contextlib
import re
import textwrap
from collections.abc import Callable
from pathlib import Path

from knn_course._support.paths import contents
from knn_course.exercises.display import to_text
from knn_course.grading.running.notebooks import read_notebook
from knn_course.grading.running.questions import number
from knn_course.grading.running.runner import Runner
from knn_course.grading.running.sandbox import Confinement, sandbox_or
from knn_course.grading.setting.handout import public_questions

NO_SANDBOX = (
    "There is no sandbox on this computer, so the notebook's code can reach your files, as it can "
    "in Jupyter. Check only a notebook that you trust.\n"
)
DATA_FILES = r"""(?ms)^DATA_FILES = (\[.*?["'],?\s*\])"""
WORDS = {
    "correct": "correct",
    "incorrect": "not yet",
    "unattempted": "not attempted",
    "answered": "answered, and marked after you hand it in",
    "ungraded": "cannot be graded as it is",
}


def check_notebook(path: Path, warn: Callable[[str], object] = print) -> str:
    """The report to print. The file is only read."""
    try:
        notebook = read_notebook(path.read_bytes())
    except ValueError as problem:
        raise ValueError(f"{path} {problem}. Save it from Jupyter and try again.") from None
    with contextlib.chdir(path.parent):  # where an instructor's own lesson has its exercises
        questions = public_questions(notebook)
    if not questions:
        raise ValueError(f"{path} has no exercises of this course. Is it the right file?")
    names = re.findall(r"""["'](.+?)["']\s*[,\]]""", notebook.find_code(DATA_FILES))
    if notebook.lesson:
        given = contents(path.parent).get("files", [])
        names = [name for name in given if not name.endswith((".ipynb", "_exercises.py"))]
    data = [path.parent / Path(name).name for name in names]
    if missing := [file.name for file in data if not file.is_file()]:
        raise ValueError(f"{missing[0]} came with this homework. Put it beside {path}.")
    confinement = sandbox_or(Confinement())
    if not confinement.is_private:
        warn(NO_SANDBOX)
    own_table = bool(notebook.homework.get("own_table"))
    findings = Runner(questions, confinement, data=data, own_table=own_table).run(notebook)

    lines, earned, possible, later = [], 0.0, 0.0, 0.0
    width = max(len(question.id) for question in questions)
    for question in questions:
        outcome = findings.outcomes[question.id]
        mark = question.mark_for(outcome)
        score = f"{number(mark) or '?'}/{number(question.points)}"
        word = "answered" if mark and outcome.status == "answered" else WORDS[outcome.status]
        lines.append(f"{question.id:{width}}  {score:>5}  {word}")
        if outcome.status in ("incorrect", "ungraded", "answered") and outcome.message:
            lines.append(textwrap.indent(to_text(outcome.message).strip(), "    "))
        if credit := question.credit_for(outcome):
            lines.append(f"    {credit}")
        if outcome.status == "answered" and mark is None:
            later += question.points
        else:
            earned, possible = earned + (mark or 0), possible + question.points
    lines += ["", *map(to_text, findings.notes)] if findings.notes else []
    earns = f"{path.name} earns {number(earned)} of {number(possible)} on the public checks."
    lines += ["", earns if possible or not later else "Every answer can be read."]
    if later:
        worth = number(later) + " more" * bool(possible)
        lines.append(f"Answers worth {worth} are marked after you hand it in.")
    return "\n".join(lines)
