"""An instructor drops, reorders, renames and adds lessons, and hands the result to students."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from click.testing import CliRunner

import knn_course as kc
from knn_course._support import paths
from knn_course.cli import main
from knn_course.exercises import catalogue
from knn_course.grading.running.notebooks import read_notebook
from tests.homework import read_rows

LESSON = """# Bees

After [lesson 3](03_scaling.ipynb) and [lesson 5](05_roc_and_auditing.ipynb).

```{code-cell} ipython3
import pandas as pd
import knn_course as kc
print(len(pd.read_csv("bees.csv")))
```

<!-- exercise: mean_wing -->

+++

Wings differ, as in [lesson 5](05_roc_and_auditing.ipynb).
"""
EXERCISES = """import pandas as pd
from knn_course.exercises import value_exercise

@value_exercise(title="Wings", prompt="What is the mean wing?", hints=["Add."], why="It is.")
def mean_wing():
    return pd.read_csv("bees.csv")["wing"].mean()
"""
PLAN = """lessons = ["03_scaling as week 1", "bees.md", "01_birds_of_a_feather"]
files = ["bees.csv"]"""
NAMES = ["week 1.ipynb", "bees.ipynb", "01_birds_of_a_feather.ipynb"]


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


def text_of(path):
    return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)


def plan(folder, text):
    (folder / "course.toml").write_text(text)
    return run("course", folder)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "bees.md").write_text(LESSON)
    (folder / "bees_exercises.py").write_text(EXERCISES)
    (folder / "bees.csv").write_text("wing\n9\n12\n10.5\n")
    (folder / "exam_exercises.py").write_text("# private")
    result = plan(folder, PLAN)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def folder(built, tmp_path):
    yield shutil.copytree(built, tmp_path / "course")
    catalogue.use_course(paths.NOTEBOOKS)


def test_the_first_run_writes_a_plan_for_the_whole_course(tmp_path):
    assert "Edit" in run("course", tmp_path).output
    assert run("course", tmp_path).exit_code == 0
    made = paths.course_files(tmp_path / "notebooks", ".ipynb")
    assert [one.name for one in made] == [
        one.name for one in paths.course_files(paths.NOTEBOOKS, ".ipynb")
    ]
    assert not any("not in this course" in text_of(one) for one in made)


def test_only_what_is_listed_is_handed_out(built):
    names = {path.name for path in (built / "notebooks").iterdir()}
    assert names == {*NAMES, "bees.csv", "bees_exercises.py", paths.CONTENTS}
    assert nbformat.read(built / "notebooks/bees.ipynb", 4).cells[1].outputs[0].text == "3\n"


def test_links_follow_the_plan(built):
    texts = [text_of(built / "notebooks" / name).replace("%20", " ") for name in NAMES]
    for text, after in zip(texts, [NAMES[1:2], NAMES[2:], []], strict=True):
        assert set(re.findall(r"\]\(([^)]*\.ipynb)", text)) <= set(NAMES)
        assert re.findall(r"\*\*Next:\*\* \[.*\]\((.*)\)", text) == after
    assert "[lesson 3](week 1.ipynb) and lesson 5 (not in this course)" in texts[1]


def test_start_brings_back_no_dropped_lesson(folder, tmp_path, monkeypatch):
    student = tmp_path / "student"
    assert run("start", student, "--course", folder / "notebooks", "--no-launch").exit_code == 0
    (student / "bees.ipynb").write_text("my work")
    monkeypatch.chdir(student)
    for words in (["--course", folder / "notebooks"], [student], []):
        assert "0 added" in run("start", "--no-launch", *words).output
    assert sorted(path.name for path in student.rglob("*.ipynb")) == sorted(NAMES)
    assert (student / "bees.ipynb").read_text() == "my work"


@pytest.mark.slow
def test_an_own_lesson_is_checked_and_graded_as_a_lab(folder, tmp_path):
    for student, answer in {"ann": 'pd.read_csv("bees.csv")["wing"].mean()', "bo": "..."}.items():
        own = shutil.copytree(folder / "notebooks", tmp_path / "class" / student) / "bees.ipynb"
        work = nbformat.read(own, 4)
        [cell] = [one for one in work.cells if one.id == "mean_wing-answer"]
        cell.source = f"mean_wing_answer = {answer}"
        nbformat.write(work, own)
    assert "earns 1 of 1" in run("check", tmp_path / "class/ann/bees.ipynb").output

    lab, out = tmp_path / "lab", tmp_path / "out"
    options = ["--private", folder / "bees_exercises.py", "--data", folder / "bees.csv"]
    run("assign", lab, "--exercises", "odd_k", *options)
    said = run("grade", lab, tmp_path / "class", "--out", out, "--no-sandbox").output
    assert "pose it) (1):\n  odd_k" in said
    totals = {row["student"]: row["total"] for row in read_rows(out / "grades.csv")}
    assert totals == {"ann": "1", "bo": "0"}


def test_only_a_new_cell_below_an_own_lessons_check_is_the_students(folder):
    work = nbformat.read(folder / "notebooks" / "bees.ipynb", 4)
    assert work.cells[-1].source.startswith("**Next:**")
    work.cells.append(nbformat.v4.new_markdown_cell("About ten."))
    found = read_notebook(nbformat.writes(work).encode())
    assert found.text_under("Wings") == "About ten."
    assert found.typed_under("Wings", frozenset()) == []  # it is past the lesson's next cell


def test_students_check_the_instructors_exercises(folder, monkeypatch):
    monkeypatch.chdir(folder / "notebooks")
    assert kc.exercise("mean_wing").check(10).status == "incorrect"
    assert kc.exercise("mean_wing").check(10.5).status == "correct"
    assert re.findall(r"- (.*):", str(kc.progress())) == ["Lesson 3", "Bees", "Lesson 1"]
    assert "1 of 1" in str(kc.progress("bees"))


def test_a_new_plan_removes_what_it_drops_but_never_an_edit(folder):
    (folder / "notebooks/bees.csv").write_text("edited")
    assert "bees.csv has been edited" in plan(folder, 'lessons = ["06_iris"]').output
    (folder / "notebooks/bees.csv").unlink()
    assert run("course", folder).exit_code == 0
    assert {one.name for one in (folder / "notebooks").iterdir()} == {
        "06_iris.ipynb",
        paths.CONTENTS,
    }


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('lessons = ["03_scalling"]', "03_scaling,"),
        ('lessons = ["06_iris", "03_scaling as 06_Iris"]', "name of its own"),
        ('lessons = ["06_iris as ../out"]', "plain name"),
        ('lesson = ["06_iris"]', "two lists"),
        ("lessons = [06_iris]", "cannot be read"),
        ("lessons = []", "no lessons"),
        ('lessons = ["06_iris"]\nfiles = ["wasps.csv"]', "wasps.csv is not a file"),
    ],
)
def test_a_bad_plan_changes_nothing(folder, text, reason):
    assert reason in plan(folder, text).output
    assert [one.name for one in paths.course_files(folder / "notebooks", ".ipynb")] == NAMES


def test_an_id_of_the_course_cannot_be_taken(folder):
    (folder / "bees_exercises.py").write_text(EXERCISES.replace("mean_wing", "manhattan"))
    assert "already has manhattan" in run("course", folder).output


def test_a_file_that_needs_pandas_leaves_the_other_exercises_working_on_a_page(folder):
    program = """if True:
        import json
        from knn_course.publishing import browser
        browser.start()
        for name in ("kind_of_task", "mean_wing"):
            request = dict(id=name, action="check", typed="c", progress=["kc.progress()"])
            print(json.loads(browser.respond(json.dumps(request)))["status"])
    """
    said = subprocess.check_output([sys.executable, "-c", program], cwd=folder / "notebooks")
    assert said.decode().splitlines() == ["correct", "needs pandas"]
