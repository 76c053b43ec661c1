"""Time `knn-course grade`, with its sandbox, against `nbgrader autograde` on the same answers.

nbgrader is found on PATH and may live in another environment. Its kernel is this Python.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from knn_course.exercises.catalogue import all_exercises
from knn_course.grading.setting.authoring import set_homework
from knn_course.grading.setting.handout import handout
from knn_course.grading.setting.practice import student_notebooks

EXERCISES = 10
COURSE = [sys.executable, "-c", "from knn_course.cli import main; main()"]
# The same inputs and results as ours, worked out beforehand, as an nbgrader test would have them.
HIDDEN_TEST = """### BEGIN HIDDEN TESTS
from knn_course.exercises.values import same
from knn_course.exercises.values import decode, encode
import json
for arguments, right in json.loads({cases!r}):
    result = {name}(*decode(arguments))
    assert any(same(decode(encode(result)), decode(one), {tolerance}) for one in right)
### END HIDDEN TESTS"""


def seconds(command, **options):
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - start


def column(path, who, what):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[who]: float(row[what]) for row in csv.DictReader(file)}


def ours(root, assignment, notebooks, *options):
    folder = Path(tempfile.mkdtemp(dir=root))
    (folder / "in").mkdir()
    for i, notebook in enumerate(notebooks):
        nbformat.write(notebook, folder / "in" / f"student{i}.ipynb")
    paths = [assignment.folder, folder / "in", "--out", folder / "out"]
    taken = seconds([*COURSE, "grade", *paths, *options])
    return taken, column(folder / "out" / "grades.csv", "student", "total")


def for_nbgrader(assignment):
    """The key, with each check replaced by a hidden test."""
    source = handout(assignment, solved=True)
    source.metadata = {"kernelspec": {"name": "course", "display_name": "course"}}
    places = {cell.id: i for i, cell in enumerate(source.cells)}
    for question in assignment.questions:
        key = question.key
        cases = json.dumps(list(zip(key.inputs, key.right, strict=True)))
        test = HIDDEN_TEST.format(cases=cases, name=key.name, tolerance=key.tolerance)
        test = source.cells[places[f"{question.id}-check"]] = new_code_cell(test)
        answer = source.cells[places[f"{question.id}-answer"]]
        for cell, graded in [(answer, False), (test, True)]:
            details = {"grade": graded, "locked": graded, "solution": not graded, "task": False}
            details |= {"grade_id": f"{question.id}-{graded}", "schema_version": 3}
            cell.metadata["nbgrader"] = details | ({"points": question.points} if graded else {})
    return source


def theirs(root, nbgrader, assignment, notebooks):
    course = root / "nbgrader"
    for folder in ("source/hw", "kernels/course"):
        (course / folder).mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel = {"argv": argv, "display_name": "course", "language": "python"}
    (course / "kernels/course/kernel.json").write_text(json.dumps(kernel), encoding="utf-8")
    nbformat.write(for_nbgrader(assignment), course / "source/hw/hw.ipynb")
    options = {"cwd": course, "env": os.environ | {"JUPYTER_PATH": str(course)}}
    seconds([nbgrader, "generate_assignment", "hw"], **options)
    released = nbformat.read(course / "release/hw/hw.ipynb", 4)
    for i, notebook in enumerate(notebooks):
        for cell, answered in zip(released.cells, notebook.cells, strict=True):
            if answered.id.endswith("-answer"):
                cell.source = answered.source
        (course / f"submitted/student{i}/hw").mkdir(parents=True)
        nbformat.write(released, course / f"submitted/student{i}/hw/hw.ipynb")
    taken = seconds([nbgrader, "autograde", "hw"], **options)
    seconds([nbgrader, "export"], **options)
    return taken, column(course / "grades.csv", "student_id", "score")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=120)
    students = parser.parse_args().students
    nbgrader = shutil.which("nbgrader") or sys.exit("Install nbgrader, and put it on PATH.")
    plain = [one.id for one in all_exercises() if one.kind == "code" and not one.accept]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        assignment = set_homework(root / "hw", plain[:EXERCISES], [])
        notebooks = student_notebooks(assignment, students)
        print(f"{EXERCISES} code exercises, {os.cpu_count()} cores")
        print(f"{'':24}{'students':>9}{'seconds':>9}{'each':>7}")

        def report(name, size, taken):
            print(f"{name:24}{size:9}{taken:9.1f}{taken / size:7.2f}", flush=True)

        for size in (max(1, students // 4), max(1, students // 2), students):
            our_time, our_totals = ours(root, assignment, notebooks[:size])
            report("knn-course grade", size, our_time)
        one_job, _ = ours(root, assignment, notebooks, "--jobs", 1)
        report("  with --jobs 1", students, one_job)
        their_time, their_totals = theirs(root, nbgrader, assignment, notebooks)
        report("nbgrader autograde", students, their_time)
    agreed = sum(our_totals[name] == total for name, total in their_totals.items())
    print(f"{their_time / our_time:.1f} times as fast ({their_time / one_job:.1f} with one job).")
    print(f"The two agree on {agreed} of {students} totals.")


if __name__ == "__main__":
    main()
