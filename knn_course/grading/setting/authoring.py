"""Set homework: choose the exercises, prove the notebooks, and write the folder."""

import os
import re
import secrets
from pathlib import Path
from typing import Any

from knn_course._support import files
from knn_course._support.paths import DATA, LESSONS
from knn_course.exercises import catalogue
from knn_course.exercises.definitions import Exercise
from knn_course.exercises.display import to_text
from knn_course.grading import records
from knn_course.grading.running.notebooks import read_notebook
from knn_course.grading.running.sandbox import Confinement, sandbox_or
from knn_course.grading.setting.assignment import SECRET, SETTINGS, Assignment, load_assignment
from knn_course.grading.setting.handout import handout, to_bytes

EXAMPLES: dict[str, dict[str, Any]] = {
    "analysis": {"data": [DATA / "penguins.csv"], "per_student": True},
    "capstone": {"own_table": True},
}


def set_homework(
    folder: Path,
    choices: list[str],
    private_files: list[Path],
    title: str | None = None,
    example: str | None = None,
    **options: Any,
) -> Assignment:
    """Make a new assignment or, given nothing to choose, write its notebooks again."""
    is_new = not (folder / SETTINGS).exists()
    if is_new:
        name = folder.resolve().name
        if example:
            private_files = [*private_files, folder / "key" / "exercises.py"]
            _copy(LESSONS / f"example_{example}.py", private_files[-1])
            options = EXAMPLES[example] | options
        seed = secrets.randbits(128)
        assignment = Assignment(folder, name, title or name, {}, private_files, seed, **options)
        assignment.points = {one.id: one.points for one in choose(choices, assignment.private)}
    elif choices or private_files or title or example or options:
        raise ValueError(
            f"{folder} is already an assignment. To change it, edit {folder / SETTINGS} and run "
            f"`knn-course assign {folder}` alone. For a new one, give another folder."
        )
    else:
        assignment = load_assignment(folder)

    written = []
    if (folder / SECRET).exists():  # also after a first try that was interrupted
        secret = records.read_record(folder / SECRET)
        written, assignment.seed = secret["notebooks"], secret["seed"]
    paths = [assignment.handout_path, folder / "key" / assignment.handout_path.name]
    for path in paths:
        if path.exists() and records.digest(path.read_bytes()) not in written:
            raise ValueError(f"{path} has been edited, and would be lost. Move or rename it first.")
    blank, key = prove(assignment)

    if is_new:
        assignment.data = [_copy(path, folder / path.name) for path in assignment.data]
    written = sorted({*written, records.digest(blank), records.digest(key)})
    record = {"name": assignment.name, "seed": assignment.seed, "notebooks": written}
    records.write_record(folder / SECRET, record)
    for path, content in zip(paths, (blank, key), strict=True):
        files.write(path, content)
    if is_new:
        names = [path.name for path in assignment.data]
        private = [_relative(path.resolve(), folder.resolve()) for path in private_files]
        files.write(folder / SETTINGS, assignment.settings_text(private, names))
    return assignment


def _relative(path: Path, folder: Path) -> str:
    """From the folder, so that the two can be moved together, unless they are on two drives."""
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _copy(source: Path, target: Path) -> Path:
    if target.exists() and target.read_bytes() != source.read_bytes():
        raise ValueError(f"{target} differs from {source}, and would be lost. Move it first.")
    files.write(target, source.read_bytes())
    return target


def choose(choices: list[str], private: dict[str, Exercise]) -> list[Exercise]:
    """Exercises by id, lesson or review. All the private ones are set, unless some are named."""
    chosen: list[Exercise] = []
    words = " ".join(choices).replace(",", " ").split()
    for word in words:
        if lesson := re.fullmatch(r"(?:lesson_?)?([0-9]+)", word):
            numbers = catalogue.lesson_numbers()
            if int(lesson[1]) not in numbers:
                raise ValueError(f"There is no lesson {word}. Choose from 1 to {numbers[-1]}.")
            chosen += catalogue.in_notebook(int(lesson[1]))
        elif word in catalogue.parts():
            chosen += catalogue.in_notebook(word)
        else:
            chosen.append(private.get(word) or catalogue.find(word))
    if not private.keys() & set(words):
        chosen += private.values()
    if not chosen:
        raise ValueError(
            "Choose some exercises with --exercises, by id or lesson number. "
            "`knn-course exercises` lists them."
        )
    return chosen


def prove(assignment: Assignment) -> tuple[bytes, bytes]:
    """The blank notebook and the key, once both have been graded as a student's would be."""
    runner = assignment.runner(sandbox_or(Confinement(), assignment.secrets), reveal=True)
    blank, key = (to_bytes(handout(assignment, solved)) for solved in (False, True))
    of_blank, of_key = (runner.run(read_notebook(data)).outcomes for data in (blank, key))
    for question in assignment.questions:
        outcome = of_key[question.id]
        if outcome.status != ("answered" if question.kind == "written" else "correct"):
            raise ValueError(
                f"The key does not earn the marks for {question.id!r}, so nothing was written. A "
                "solution must run given only np, pd and kc, and give the same result each time. "
                f"Its check says:\n{to_text(outcome.message)}"
            )
        if of_blank[question.id].status != "unattempted":
            raise ValueError(
                f"The blank notebook counts as an attempt at {question.id!r}, so nothing was "
                f"written. Its check says:\n{to_text(of_blank[question.id].message)}"
            )
    return blank, key
