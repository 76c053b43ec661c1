"""A made-up class to rehearse with: a platform's download, and its gradebook."""

import copy
import random
import re
from functools import cache
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell

from knn_course._support import files
from knn_course.exercises import definitions
from knn_course.exercises.checking import check
from knn_course.exercises.problems import written
from knn_course.exercises.published import STUDENT_ID, run_source
from knn_course.grading.records import zipped
from knn_course.grading.running.questions import number
from knn_course.grading.setting.assignment import Assignment
from knn_course.grading.setting.handout import handout, to_bytes
from knn_course.tables import Cells

FIRST_ID = 340_000
# What each platform puts before a file's name, then its gradebook's headings and a student's row.
PLATFORMS = {
    "canvas": (
        "student{i:03}{late}_{id}_{upload}_",
        "Student,ID,SIS User ID,SIS Login ID,Section,{title} (101)",
        "Student {i:03},{id},,,Practice,",
    ),
    "moodle": (
        "Student {i:03}_{id}_assignsubmission_file/",
        "Identifier,Full name,Grade,Maximum grade,Last modified (grade)",
        "Participant {id},Student {i:03},,{possible},-",
    ),
    "brightspace": (
        "{id}-5678 - Student {i:03} - Sep 20, 2026 935 PM/",
        "Username,Last Name,First Name,{title} Points Grade <Numeric MaxPoints:{possible}>,"
        "End-of-Line Indicator",
        "#student{i:03},{i:03},Student,,#",
    ),
    "blackboard": (
        "{file_title}_student{i:03}_attempt_2026-09-20-21-35-00_",
        "Last Name,First Name,Username,{title} [Total Pts: {possible} Score] |101,"
        "Feedback to Learner",
        "{i:03},Student,student{i:03},,",
    ),
}


def wrong_answers(exercise: definitions.Exercise) -> list[str]:
    """Answer cells that make an exercise's known mistakes."""
    if isinstance(exercise, definitions.ChoiceExercise):
        letters = [letter for letter in exercise.choices if letter != exercise.answer]
        return [f'{exercise.name} = "{letter}"' for letter in letters]
    if isinstance(exercise, definitions.WrittenExercise):
        return [f"{exercise.name} = {text!r}" for text in [*exercise.rubric, "I am not sure."]]
    if isinstance(exercise, definitions.ValueExercise):
        problem = exercise.problem()
        values = [written(value, problem.decimals + 2) for *_, value in problem.mistakes]
        return [f"{exercise.name} = {value}" for value in values]
    assert isinstance(exercise, definitions.CodeExercise)
    sources, call = [], re.compile(rf"(?<![\w.]){exercise.name}\(")
    for mistake in exercise.mistakes:
        helper = f"{exercise.name}_helper("
        source, calls = call.subn(helper, definitions.source_of(mistake.function))
        source = re.sub(r"def \w+", f"def {exercise.name}", source, count=1)
        if calls:
            source = f"{call.sub(helper, exercise.solution_source)}\n\n\n{source}"
        try:
            if check(exercise, run_source(source, exercise.name)).label == mistake.label:
                sources.append(source)
        except (NameError, SyntaxError):  # it leans on something else in its author's file
            continue
    return sources


def student_notebooks(assignment: Assignment, count: int) -> list[Any]:
    """Notebooks of mixed quality, the same ones each time."""
    rng, blank, wrong = random.Random(0), handout(assignment), cache(wrong_answers)
    notebooks = []
    for i in range(1, count + 1):
        notebook, skill = copy.deepcopy(blank), rng.uniform(0.45, 1)
        cells = {cell.id: cell for cell in notebook.cells}
        if assignment.per_student:
            cells[STUDENT_ID].source = f'{STUDENT_ID} = "student{i:03}"'
        for question in assignment.questions:
            exercise: Any = question.posed_to(f"student{i:03}")
            cell, mistakes = cells[f"{exercise.id}-answer"], wrong(exercise)
            if rng.random() < skill:
                cell.source = exercise.solution_source
            elif mistakes and rng.random() < 0.85:
                cell.source = mistakes[int(len(mistakes) * rng.random() ** 2)]
        notebooks.append(notebook)
    return notebooks


def _handed_in(position: int, notebook: Any, name: str) -> tuple[str, bytes]:
    """The first few students each have a mishap."""
    answer = next(cell for cell in notebook.cells if cell.id.endswith("-answer"))
    if position == 2:
        return f"{name}.pdf", b"%PDF-1.4\n"
    if position == 3:
        answer.source += "\n)"
    if position == 4:
        notebook.cells.insert(2, new_code_cell('%matplotlib inline\nname = input("Your name? ")'))
    if position == 5:
        notebook.cells.append(new_code_cell(answer.source))
        return f"{name} (1).ipynb", to_bytes(notebook)
    return f"{name}.ipynb", to_bytes(notebook)


def write_practice_class(
    assignment: Assignment, out: Path, students: int, platform: str
) -> list[Path]:
    """The gradebook also lists one student who handed in nothing."""
    paths = [out / "submissions.zip", out / "gradebook.csv"]
    for path in paths:
        if path.exists():
            raise ValueError(f"{path} is already there. Give another --out.")
    before_name, headings, row = PLATFORMS[platform]
    facts = {"title": assignment.title, "possible": number(assignment.possible)}
    facts["file_title"] = re.sub(r"[^\w ]", "_", assignment.title)

    def fill(pattern: str, i: int) -> str:
        late = "_LATE" if i == 6 else ""
        return pattern.format(i=i, id=FIRST_ID + i, upload=9_000_000 + i, late=late, **facts)

    download = {"index.html": b"<title>Submissions</title>\n"} if platform == "brightspace" else {}
    for i, notebook in enumerate(student_notebooks(assignment, students), start=1):
        name, data = _handed_in(i, notebook, assignment.name)
        download[fill(before_name, i) + name] = data
        if platform == "blackboard":
            download[f"{fill(before_name, i)[:-1]}.txt"] = f"Name: Student {i:03}\n".encode()
    files.write(paths[0], zipped(download))
    lines = [headings, *[row] * (students + 1)]
    rows = [[fill(cell, i) for cell in line.split(",")] for i, line in enumerate(lines)]
    if platform == "canvas":
        rows.insert(1, ["    Points Possible", "", "", "", "", facts["possible"]])
    files.write(paths[1], Cells(rows, ",", "utf-8", "\n").to_bytes())
    return paths
