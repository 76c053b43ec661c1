"""Data files, a problem for each student, checks with no verdict, and the ready assignments."""

import json
import re
import shutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from knn_course.exercises.published import load_tasks
from knn_course.grading.grade import list_shared_answers
from knn_course.grading.reporting.gradebook import Gradebook
from knn_course.grading.reporting.roster import Roster, question_ids
from knn_course.grading.reporting.scorecards import Scorecard, Summary
from knn_course.grading.running.batch import Work
from knn_course.grading.running.files import File
from knn_course.grading.running.notebooks import read_notebook
from knn_course.grading.running.questions import Findings, Outcome, Question
from knn_course.grading.running.sandbox import Confinement
from knn_course.grading.running.submissions import Submission
from knn_course.grading.setting import gradescope
from knn_course.grading.setting.assignment import Assignment, load_assignment
from knn_course.grading.setting.handout import handout, to_bytes
from knn_course.publishing.notebooks import execute
from tests.homework import edit, make_homework, need_sandbox, read_rows, run, write_rows, write_zip

EXERCISES = """
import pandas as pd

from knn_course.exercises import value_exercise

TEXTS = dict(hints=["A secret hint."], why="The working.")
AT_THE_TOP = pd.read_csv("größe.csv")


@value_exercise(title="Sum", prompt="Add up x.", **TEXTS)
def summed():
    return int(AT_THE_TOP["x"].sum())


@value_exercise(
    title="Scaled",
    prompt="Multiply the largest x by {{factor}}.",
    draw=lambda rng: {"factor": int(rng.integers(1000, 10**6))},
    **TEXTS,
)
def scaled(factor):
    return factor * int(pd.read_csv("größe.csv")["x"].max())
"""
ANALYSIS = """import matplotlib.pyplot as plt
table = pd.read_csv("größe.csv")
table.plot()
plt.show()
open("größe.csv", "w").write("spoilt")"""
GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,hw (9)
"A, Ann",1,S-100,ann7,One,
"B, Bo",2,S-200,bo8,One,
"C, Cy",3,S-300,cy9,One,
"D, Di",4,S-400,di0,One,
"""


def packed(notebook):
    return read_notebook(to_bytes(notebook)).find_code(r'load_tasks\("(.*)"\)')


def factor_of(blank, student_id):
    prompt = repr(load_tasks(packed(blank))["scaled"].for_student(student_id))
    return int(re.fullmatch(r"Multiply the largest x by (\d+)\.", prompt)[1])


def answered(blank, student_id, factor):
    work = nbformat.reads(nbformat.writes(blank), 4)
    cells = {cell.id: cell for cell in work.cells}
    cells["student_id"].source = f"student_id = {student_id!r}"
    cells["summed-answer"].source = 'summed_answer = table["x"].sum()'
    cells["scaled-answer"].source = f'scaled_answer = {factor} * table["x"].max()'
    work.cells.insert(work.cells.index(cells["summed-prompt"]), new_code_cell(ANALYSIS))
    return to_bytes(work)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("made")
    (root / "mine.py").write_text(EXERCISES, encoding="utf-8")
    (root / "größe.csv").write_text("x\n1\n2\n7\n")
    options = ["--private", root / "mine.py", "--data", root / "größe.csv", "--per-student"]
    assert str(root / "hw" / "größe.csv") in run("assign", root / "hw", *options)
    (root / "größe.csv").unlink()
    return root


@pytest.fixture
def analysis(made, tmp_path):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    return tmp_path / "hw", nbformat.read(tmp_path / "hw" / "hw.ipynb", 4)


@pytest.mark.slow
def test_a_class_is_graded_on_its_own_problems(analysis, tmp_path):
    need_sandbox()
    folder, blank = analysis
    anns, out = factor_of(blank, "ann7"), tmp_path / "out"
    bo = next(one for one in ("bo8", "S-200", "2") if factor_of(blank, one) != anns)
    handed_in = {
        "aann_1_11_hw.ipynb": answered(blank, " ANN 7", anns),
        "bbo_2_12_hw.ipynb": answered(blank, bo, anns),
        "ccy_3_13_hw.ipynb": answered(blank, "ann7", anns),
        "ddi_4_14_hw.ipynb": answered(blank, "", anns),
    }
    (tmp_path / "book.csv").write_text(GRADEBOOK)
    command = ["grade", folder, write_zip(tmp_path / "class.zip", handed_in), "--out", out]
    command += ["--gradebook", tmp_path / "book.csv"]
    assert "ann7: aann (1); ccy (3)" in run(*command)
    grades = read_rows(out / "grades.csv")
    assert [row["summed"] + row["scaled"] for row in grades] == ["11", "10", "11", "1"]
    assert [row["ID"] for row in read_rows(out / "gradebook.csv")] == ["1", "2"]
    feedback = next(out.glob("feedback/bbo*")).read_text(encoding="utf-8")
    assert f"largest x by {factor_of(blank, bo)}." in feedback

    marks = read_rows(out / "marks.csv")
    assert all((out / row["notebook_page"]).is_file() for row in marks)
    assert all((out / row["notebook_page"]).as_uri() == row["notebook_link"] for row in marks)
    for row in marks:
        if (row["student"], row["exercise"]) == ("ccy (3)", "total"):
            assert "type ok" in row["note"]
            row["mark"] = "ok"
    write_rows(out / "marks.csv", marks)
    run(*command)
    assert [row["ID"] for row in read_rows(out / "gradebook.csv")] == ["1", "2", "3"]
    assert (folder / "größe.csv").read_text() == "x\n1\n2\n7\n"
    (folder / "größe.csv").write_text("x\n1\n2\n9\n")
    run(*command)
    answers = {(row["student"], row["answer"]) for row in read_rows(out / "marks.csv")}
    assert ("aann (1)", "12") in answers


@pytest.mark.slow
def test_the_handout_holds_prompts_alone_and_check_finds_the_data(analysis, tmp_path):
    folder, blank = analysis
    published = read_notebook(to_bytes(blank)).published["scaled"]
    assert len(set(published.pop("prompts"))) > 190
    assert published.keys() == {"version", "hints", "form", "id", "name", "kind", "title", "points"}
    task = load_tasks(packed(blank))["scaled"]
    assert "Type your id" in task.for_student(" ").check(5).message
    assert task.for_student(12).check(5).label == "not marked"

    work = nbformat.reads(answered(blank, "ann7", 5).decode(), 4)
    work.metadata = {}
    nbformat.write(work, path := tmp_path / "work.ipynb")
    assert "größe.csv came with this homework" in run("check", path, fails=True)
    shutil.copy(folder / "größe.csv", tmp_path)
    assert run("check", path).count("answered, and marked") == 2
    assert (tmp_path / "größe.csv").read_text() == "x\n1\n2\n7\n"


@pytest.mark.slow
def test_an_edit_that_changes_the_problems_costs_no_marks(analysis, tmp_path):
    folder, blank = analysis
    (tmp_path / "ann7.ipynb").write_bytes(answered(blank, "ann7", factor_of(blank, "ann7")))
    edit(tmp_path / "mine.py", "1000, 10**6", "2, 999")
    said = run("grade", folder, tmp_path / "ann7.ipynb", "--out", tmp_path / "out", "--no-sandbox")
    assert "ann7, scaled: The notebook poses another problem" in said


@pytest.mark.slow
def test_gradescope_has_the_data_and_knows_the_student(analysis, tmp_path):
    need_sandbox()
    (folder, blank), root = analysis, tmp_path / "autograder"
    run("gradescope", folder)
    shutil.unpack_archive(folder / "key" / "gradescope.zip", root / "source")
    shutil.rmtree(folder)
    (root / "submission").mkdir()
    (root / "submission/hw.ipynb").write_bytes(answered(blank, "ann7", factor_of(blank, "ann7")))
    for address, scores in [("Ann7@example.com", [1, 1]), ("bo8@example.com", [1, 0])]:
        users = [{"email": address, "name": "A Student", "sid": None}]
        (root / "submission_metadata.json").write_text(json.dumps({"users": users}))
        gradescope.run(root)
        tests = json.loads((root / "results" / "results.json").read_bytes())["tests"]
        assert [one["score"] for one in tests] == scores
        assert ("needs a person" in tests[1]["name"]) == (0 in scores)


@pytest.mark.slow
@pytest.mark.parametrize("verdicts", [True, False])
def test_checks_give_verdicts_and_hints_only_if_asked(verdicts, tmp_path):
    options = ["--per-student", "--no-hints", "--url", "https://example.com/knn"]
    options += ["--verdicts" if verdicts else "--no-verdicts"]
    ids = ["manhattan", "choosing_on_the_test_set", "euclidean_on_paper"]
    said = run("assign", tmp_path / "hw", "--exercises", *ids, *options)
    assert ("can still read these solutions" in said) != verdicts
    key = nbformat.read(tmp_path / "hw" / "key" / "hw.ipynb", 4)
    assert key.cells.pop(1).source.startswith("%pip install -q https://example.com/knn/knn_course-")
    execute(key)
    shown = [cell.outputs[0].data["text/html"] for cell in key.cells if cell.id.endswith("-check")]
    assert [("✓ Correct" in one, "Answered" in one) for one in shown] == [
        (verdicts, not verdicts)
    ] * 3
    report = run("check", tmp_path / "hw" / "key" / "hw.ipynb")
    assert report.count("  correct" if verdicts else "  answered") == 3
    assert ("Every answer can be read" in report) != verdicts and "0 of 0" not in report
    assert run("check", tmp_path / "hw" / "hw.ipynb").count("not attempted") == 3

    tasks = load_tasks(packed(key))
    assert {task.hint().heading for task in tasks.values()} == {"No hints"}
    assert ".hint()" not in nbformat.writes(key)
    assert (tasks["manhattan"].check(lambda a, b: 0).status == "incorrect") == verdicts
    assert tasks["manhattan"].check(3).label == "not a function"
    letters = {tasks[ids[1]].check(letter).message for letter in "abc"}
    assert len(letters) == (3 if verdicts else 1)


@pytest.mark.slow
def test_the_capstone_shows_which_table_it_ran_on(tmp_path):
    run("assign", tmp_path / "capstone", "--example", "capstone")
    (tmp_path / "class").mkdir()
    flowers = Path(__file__).parents[1].joinpath("data", "iris.csv").read_bytes()
    for student, choice in [("own", '"flowers.csv", "Species"'), ("sample", "")]:
        text = (tmp_path / "capstone" / "capstone.ipynb").read_text(encoding="utf-8")
        work = nbformat.reads(text.replace("Write your answer here.", "Churn, F1 0.99."), 4)
        for cell in work.cells:
            cell.source = cell.source.replace("table_chooser()", f"table_chooser({choice})")
        execute(work, {"flowers.csv": flowers})
        nbformat.write(work, tmp_path / "class" / f"{student}.ipynb")
    out = tmp_path / "out"
    run("grade", tmp_path / "capstone", tmp_path / "class", "--out", out, "--no-sandbox")
    assert {row["status"] for row in read_rows(out / "grades.csv")} == {
        "not marked yet: final_report"
    }
    own, sample = read_rows(out / "marks.csv")[:2]
    assert own["answer"] == "Churn, F1 0.99." and "not the penguin sample" in own["rubric"]
    pages = [(out / row["notebook_page"]).read_text(encoding="utf-8") for row in (own, sample)]
    assert "Read flowers.csv: 150 rows" in pages[0] and "Read the example" in pages[1]
    assert "Also noticed" not in next(out.glob("feedback/own*")).read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_worked_analysis_agrees_with_scikit_learn(tmp_path):
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    run("assign", tmp_path / "hw", "--example", "analysis")
    table = pd.read_csv(tmp_path / "hw" / "penguins.csv").drop(columns=["sex", "island"]).dropna()
    y, is_test = table.pop("species"), table.pop("year") == 2009
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
    score = model.fit(table[~is_test], y[~is_test]).score(table[is_test], y[is_test])
    rows, _, accuracy, _ = load_assignment(tmp_path / "hw").questions
    assert rows.exercise.problem().answer == len(table) == 342
    assert accuracy.exercise.problem().answer == pytest.approx(score)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("data = []", 'data = ["gone.csv"]', "gone.csv is missing"),
        ("data = []", 'data = "one.csv"', r"data = \[\]"),
        ("data = []", 'data = ["hw1.ipynb", "key/hw1.ipynb"]', "the same name"),
        ("hints = true", 'hints = "no"', "hints = true"),
        ("per_student = false", "per_student = true", "needs a value exercise with draw="),
        ("own_table = false", "own_table = true", "written exercises alone"),
        ('url = ""', 'url = "example.com"', "not a site's address"),
    ],
)
def test_a_bad_setting_is_named(old, new, message, tmp_path):
    folder = make_homework(tmp_path)
    edit(folder / "assignment.toml", old, new)
    with pytest.raises(ValueError, match=message):
        handout(load_assignment(folder))


def work_of(number, name, **outcome):
    file = File(Path("hw.ipynb"), 0, None)
    findings = Findings({"one": Outcome("answered", **outcome)})
    return Work(Submission("Canvas", str(number), name, [file]), file, findings)


@pytest.mark.parametrize(
    ("typed", "has_gradebook", "held", "unconfirmed"),
    [
        (["s100", "bo8"], True, [False, False], 0),
        (["ann7", "ann7"], True, [False, True], 0),
        (["ann7", "di0"], True, [False, True], 0),  # a classmate who handed in nothing
        (["ann7", "one"], True, [False, True], 0),
        (["1", "1"], False, [False, True], 0),
        (["ann7", "ann7"], False, [True, True], 0),
        (["ann7", "2"], False, [False, False], 1),
    ],
)
def test_an_id_that_may_be_anothers_is_never_silent(
    typed, has_gradebook, held, unconfirmed, tmp_path
):
    works = [work_of(1, "aann", student_id=typed[0]), work_of(2, "bbo", student_id=typed[1])]
    summary, roster = Summary(), None
    if has_gradebook:
        (tmp_path / "book.csv").write_text(GRADEBOOK)
        roster = Roster(
            Gradebook(tmp_path / "book.csv", Assignment(tmp_path, "hw", "hw", {}, [], 0))
        )
        roster.match([work.submission for work in works], summary)
    question_ids(works, roster, summary)
    assert [bool(work.doubt) for work in works] == held
    assert len(summary.sections["Ids that nothing confirms (give --gradebook)"]) == unconfirmed
    assert len(summary.sections["Typed the same id"]) == (typed[0] == typed[1])


def test_only_long_answers_that_are_the_same_are_listed():
    long = "A training row is its own nearest neighbor, so 100% proves nothing." * 2
    texts = [long, long.replace(", ", ",\n").upper(), f"{long} I think.", "Yes.", "Yes."]
    question = Question("one", "one_answer", "written", "One", 1)
    cards = [Scorecard(work_of(i, "s", answer=text), [question]) for i, text in enumerate(texts)]
    summary = Summary(cards)
    list_shared_answers(summary)
    assert list(summary.sections.values()) == [["one: s (0); s (1)"]]


def test_a_data_file_that_was_not_given_is_named(made, tmp_path):
    command = ["assign", tmp_path / "new", "--private", made / "mine.py"]
    said = run(*command, fails=True)
    assert "größe.csv" in said and "with --data" in said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "status", "said"),
    [
        ("from absent import mend\ntable = mend(table)", "ungraded", "No module named 'absent'"),
        ('table["x"] = pd.read_csv("mine.csv")["x"]', "ungraded", "mine.csv"),
        ('del table\ntable = pd.read_csv("/mine/größe.csv")', "ungraded", "needs a file"),
        ("import absent\nabsent.draw(table)", "incorrect", ""),
        ('table["x"] = table["y"]', "incorrect", ""),
    ],
)
def test_a_value_is_not_wrong_for_a_step_that_grading_cannot_run(analysis, step, status, said):
    cells = ['table = pd.read_csv("größe.csv").head(2)', step, 'summed_answer = table["x"].sum()']
    work = read_notebook(to_bytes(new_notebook(cells=[*map(new_code_cell, cells)])))
    outcome = load_assignment(analysis[0]).runner(Confinement()).run(work).outcomes["summed"]
    assert outcome.status == status and said in outcome.message
