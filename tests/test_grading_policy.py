"""Partial credit, credit for an attempt, late work, and lessons that are handed in together."""

import fnmatch
import io
import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_markdown_cell

from knn_course._support.paths import NOTEBOOKS
from knn_course.exercises import catalogue
from knn_course.exercises.checking import check
from knn_course.grading.running.lessons import student_part
from knn_course.grading.running.notebooks import read_notebook
from knn_course.grading.running.questions import Findings, Outcome
from knn_course.grading.running.runner import Runner
from knn_course.grading.running.sandbox import Confinement
from knn_course.grading.running.submissions import open_submissions
from knn_course.grading.setting import gradescope
from knn_course.grading.setting.assignment import load_assignment
from tests.homework import edit, make_homework, read_rows, run, write_zip
from tests.marking import BLANK, FIVE, course, work  # noqa: F401

F1 = "def f1_from_counts(tp, fp, fn):\n    return "


@pytest.fixture
def room(course):  # noqa: F811
    return course


def rule(room, heading, *lines):
    edit(
        room.homework / "assignment.toml",
        f"\n[{heading}]",
        "\n".join([f"\n[{heading}]", *lines, ""]),
    )


def feedback(room):
    return " ".join(path.read_text("utf-8") for path in room.out.glob("feedback/*"))


@pytest.mark.parametrize(
    ("body", "is_named"),
    [
        ("2 * tp / (2 * tp + fp + fn)", True),
        ("np.divide(2 * tp, 2 * tp + fp + fn)", True),
        ("2 * tp / (2 * tp + fp + fn) if tp else None", True),
        ("2 * tp / (2 * tp + fp + fn) if tp + fp + fn else 1", True),
        ("tp / (tp + fp + fn)", False),
        ("tp / 0", False),
        ("0", False),
    ],
)
def test_failing_only_at_zero_is_named(body, is_named):
    scope = {"np": np}
    exec(F1 + body, scope)
    result = check(catalogue.find("f1_from_counts"), scope["f1_from_counts"])
    assert (result.label == "divided 0 by 0") == is_named


@pytest.mark.slow
def test_partial_credit_is_the_same_everywhere(tmp_path, monkeypatch):
    home, handed_in = tmp_path / "source" / "assignment", tmp_path / "submission"
    run("assign", home, "--exercises", "f1_from_counts")
    line = 'f1_from_counts."divided 0 by 0" = '
    edit(home / "assignment.toml", f"# {line}0", f"{line}1.5")
    run("assign", home)
    own = nbformat.read(home / "assignment.ipynb", 4)
    own.cells[-2].source = F1 + "2 * tp / (2 * tp + fp + fn)"
    handed_in.mkdir()
    nbformat.write(own, handed_in / "ann.ipynb")
    assert "earns 1.5 of 2" in run("check", handed_in / "ann.ipynb")

    (handed_in / "second.ipynb").write_text("{")
    monkeypatch.setattr(gradescope, "find_sandbox", lambda _: Confinement())
    monkeypatch.setattr(gradescope, "sandbox_or", lambda *_: Confinement())
    gradescope.run(tmp_path)
    results = json.loads((tmp_path / "results" / "results.json").read_bytes())
    assert [test["score"] for test in results["tests"]] == [1.5]
    assert "second.ipynb" in results["output"]
    assert "damaged" in results["output"]

    public = catalogue.find("f1_from_counts")
    inputs = load_assignment(home).questions[0].public_key.inputs
    table = {tuple(one): public(*one) for one in inputs if any(one)}
    own.cells[-2].source = F1 + f"{table}.get((tp, fp, fn), 0) if tp + fp + fn else 0 / 0"
    nbformat.write(own, handed_in / "second.ipynb")
    run("grade", home, handed_in, "--out", tmp_path / "out", "--no-sandbox")
    assert [row["total"] for row in read_rows(tmp_path / "out" / "grades.csv")] == ["1.5", "0"]
    assert "1 of 2 divided 0 by 0" in (tmp_path / "out" / "report.html").read_text("utf-8")
    [page] = (tmp_path / "out").glob("feedback/ann*")
    assert "partial credit: divided 0 by 0" in page.read_text("utf-8")


@pytest.mark.slow
def test_gradescope_applies_the_late_rule(tmp_path, monkeypatch):
    home, root = tmp_path / "hw", tmp_path / "autograder"
    run("assign", home, "--exercises", "f1_from_counts")
    edit(home / "assignment.toml", "# percent_per_day = 10\n# ", "percent_per_day = 10\n")
    run("gradescope", home)
    shutil.unpack_archive(home / "key" / "gradescope.zip", root / "source")
    (root / "submission").mkdir()
    shutil.copy(home / "key" / "hw.ipynb", root / "submission")
    monkeypatch.setattr(gradescope, "find_sandbox", lambda _: Confinement())
    monkeypatch.setattr(gradescope, "sandbox_or", lambda *_: Confinement())
    due, extended = ({"due_date": f"2030-09-{day}T23:59:00.000000-07:00"} for day in (20, 22))
    group = [{"assignment": due}, {"assignment": extended}]
    for time, users, total, said in [
        ("21T06:59:30.5+00:00", [{}], 2, None),
        ("21T00:00:00.5-07:00", [{}], 1.8, "1 day late, which takes 10% off"),
        ("23T09:00:00.5-07:00", group[:1], 1.4, "3 days late, which takes 30% off"),
        ("22T09:00:00.5-07:00", group[1:], 2, None),
        ("23T09:00:00.5-07:00", group, 1.8, "1 day late, which takes 10% off"),
        ("30T09:00:00.5-07:00", [{}], 1, "10 days late, which takes 50% off"),
    ]:
        metadata = {"created_at": f"2030-09-{time}", "assignment": due, "users": users}
        (root / "submission_metadata.json").write_text(json.dumps(metadata))
        gradescope.run(root)
        results = json.loads((root / "results" / "results.json").read_bytes())
        assert sum(test["score"] for test in results["tests"]) == pytest.approx(total)
        assert results.get("score", 2) == total
        assert said in results["output"] if said else "late" not in results["output"]
        assert {test["visibility"] for test in results["tests"]} == {"after_published"}


@pytest.mark.parametrize(
    ("heading", "line", "said"),
    [
        ("partial", 'gap."forgot abs" = 1', "Choose from ['forgot the absolute value'"),
        ("partial", 'gaps."error" = 1', "no exercise called 'gaps'"),
        ("partial", "pick.hedged = 2", "at most its 1 points"),
        ("partial", "pick = 1", "names with their numbers"),
        ("late", "per_day = 10", "Choose from ['percent_per_day'"),
        ("late", "at_most = 10", "needs a rate"),
        ("late", "percent_per_day = -1", "Give a number"),
        ("late", "percent_per_day = 1\ndue = 2030-01-01", "write due ="),
        ("late", "percent_per_day = 1\ndue = 2030-01-01 10:00:00Z", "no quotes or zone"),
    ],
)
def test_a_rule_that_cannot_be_followed_is_refused(room, heading, line, said):
    rule(room, heading, line)
    assert said in room.grade({"a.ipynb": FIVE}, fails=True)


def test_an_attempt_is_told_from_a_blank_and_can_earn_the_points(room):
    room.grade({"a.ipynb": work("-0-?"), "b.ipynb": BLANK})
    rows = read_rows(room.out / "grades.csv")
    assert [(row["total"], row["exercises attempted"], row["left blank"]) for row in rows] == [
        ("0", "3", "gap"),
        ("0", "0", "manhattan gap pick essay"),
    ]
    edit(room.homework / "assignment.toml", "attempts = false", "attempts = true")
    room.grade()
    assert room.totals == {"a": "6", "b": "0"}
    question = load_assignment(room.homework).questions[0]
    assert question.mark_for(Outcome("incorrect", label="called the course's solution")) == 0


def test_canvas_says_who_is_late_and_a_person_how_late(room):
    rule(room, "late", "percent_per_day = 10")
    said = room.grade({"ann_1_11_hw1.ipynb": FIVE, "bo_LATE_2_21_hw1.ipynb": FIVE})
    assert room.totals == {"ann (1)": "5", "bo (2)": None}
    assert "Late Policies" in said
    assert 'days."bo (2)" = 1' in said
    assert "needs a person: how late it is" in (room.out / "grades.csv").read_text("utf-8")
    rule(room, "late", 'days."bo (2)" = 1', "days.nobody = 1")
    assert "nobody" in room.grade()
    assert room.totals["bo (2)"] == "4.5"
    room.type_in("bo (2)", "total", mark="plus 1")
    room.grade()
    assert room.totals["bo (2)"] == "5.4"
    assert "1 day late, which takes 10% off the 6 that it earned" in feedback(room)
    room.type_in("bo (2)", "total", mark="8")
    room.grade()
    assert room.totals["bo (2)"] == "8"


def test_a_misspelt_extension_costs_nobody_a_mark(room):
    rule(room, "late", "percent_per_day = 20", "at_most = 20", 'days."Bo 2" = 0')
    said = room.grade({"ann_1_11_hw1.ipynb": FIVE, "bo_LATE_2_21_hw1.ipynb": FIVE})
    assert room.totals == {"ann (1)": "5", "bo (2)": None}
    assert 'write "bo (2)" there' in said
    edit(room.homework / "assignment.toml", "Bo 2", "bo (2)")
    room.grade()
    assert room.totals["bo (2)"] == "5"


def test_a_flat_penalty_needs_no_days(room):
    rule(room, "late", "percent_per_day = 20", "at_most = 20")
    room.grade({"ann_1_11_hw1.ipynb": FIVE, "bo_LATE_2_21_hw1.ipynb": FIVE})
    assert room.totals == {"ann (1)": "5", "bo (2)": "4"}


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("hw1_{who}_attempt_2030-09-{day}-23-59-30_hw1.ipynb", "d"),
        ("1-{n} - {who} - Sep {day}, 2030 1159 PM/hw1.ipynb", "d (1-100)"),
    ],
)
def test_times_in_names_are_compared_with_due(room, name, student):
    lines = ["percent_per_day = 10", "at_most = 50", "due = 2030-09-20 23:59:00"]
    rule(room, "late", *lines, f'extensions."{student}" = 2')
    uploads = [("a", 20, FIVE), ("a", 25, BLANK), ("b", 22, FIVE), ("c", 29, FIVE), ("d", 23, FIVE)]
    room.grade({name.format(who=who, n=ord(who), day=day): data for who, day, data in uploads})
    assert list(room.totals.values()) == ["5", "4", "2.5", "4.5"]


def test_moodle_tells_in_its_worksheet(room):
    rule(room, "late", "percent_per_day = 10")
    ends = [" -  - ", " - 5 mins 3 secs late", " - 2 days 3 hours late - Graded"]
    ends.append(" - 3 days late - Extension granted until: Friday")
    book = "Identifier,Full name,Status,Grade,Maximum grade\n" + "".join(
        f"Participant {i},Jo Doe,Submitted for grading{end},,8\n" for i, end in enumerate(ends, 1)
    )
    download = {f"Jo Doe_{i}_assignsubmission_file/hw1.ipynb": FIVE for i in range(1, 5)}
    assert "nothing says when it came" in room.grade(download)
    room.grade(gradebook=book)
    assert list(room.totals.values()) == ["5", "4.5", "3.5", None]


ONE, TWO, THREE = (path.name for path in sorted(NOTEBOOKS.glob("0[123]*.ipynb")))
LAB = ["kind_of_task", "metrics_on_paper", "change_of_unit"]


def lesson(name, solved=(), **answers):
    own = json.loads((NOTEBOOKS / name).read_bytes())
    answers |= {one: catalogue.find(one).solution_source for one in solved}
    for cell in own["cells"]:
        cell["source"] = answers.get(cell["id"].removesuffix("-answer"), cell["source"])
        cell.pop("outputs", None)
    return json.dumps(own).encode()


def hub(folder, *solved):
    files = {path.name: lesson(path.name, solved) for path in NOTEBOOKS.glob("*.ipynb")}
    files |= {".knn-progress/a.json": b"{}", f".ipynb_checkpoints/{ONE}": b"", "x.csv": b"a"}
    return {folder + name: data for name, data in files.items()}


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


def by_reading(runner, handed_in):
    """Right if it is the solution, blank if it is the stub."""
    outcomes = {}
    for one in runner.questions:
        known = {one.exercise.stub: "unattempted", one.exercise.solution_source: "correct"}
        outcomes[one.id] = Outcome(known.get(handed_in.defining(one.name)[-1].source, "incorrect"))
    return Findings(outcomes)


@pytest.fixture
def lab(room, monkeypatch):
    points = "\n".join(f"{one} = {2**i}" for i, one in enumerate(LAB))
    (room.homework / "assignment.toml").write_text(f'format = 1\ntitle = "Lab"\n[points]\n{points}')
    monkeypatch.setattr(Runner, "run", by_reading)
    return room


@pytest.mark.parametrize(
    "before",
    [
        "ann_1_{n}_",
        "Ann_1_assignsubmission_file/",
        "1-1 - Ann - Sep {n}, 2030 1159 PM/",
        "hw1_ann_attempt_2030-09-{n}-10-00-00_",
    ],
)
def test_lessons_count_together_on_each_platform(lab, before):
    names = [ONE, TWO, THREE, "review_a.ipynb"]
    lab.grade({before.format(n=n) + one: lesson(one, LAB) for n, one in enumerate(names, 11)})
    assert list(lab.totals.values()) == ["7"]
    lab.grade({before.format(n=11) + "hw1.zip": zipped(hub("knn-lessons/", LAB[1]))})
    assert list(lab.totals.values()) == ["2"]


def test_the_newest_upload_of_each_lesson_counts(lab):
    uploads = [lesson(ONE, LAB), lesson(TWO, LAB), lesson(THREE, LAB), lesson(ONE)]
    uploads.append(lesson(TWO, metrics_on_paper="metrics_on_paper_answer = 1"))
    download = {f"ann_1_{n}_hw1.ipynb": data for n, data in enumerate(uploads, 11)}
    lab.grade(download | {"bo_2_21_hw1.ipynb": lesson(TWO, LAB)})
    assert lab.totals == {"ann (1)": "5", "bo (2)": None}
    edit(lab.homework / "assignment.toml", "[points]", "credit_for_attempts = true\n[points]")
    lab.grade()
    assert lab.totals == {"ann (1)": "7", "bo (2)": "2"}


def test_whole_folders_are_one_student_each(lab):
    renamed = {f"di/week_{i}.ipynb": lesson(one, LAB) for i, one in enumerate([ONE, TWO, THREE])}
    download = hub("ann/knn-lessons/", *LAB) | hub("bo/") | renamed | {"di/knn-course.json": b"{}"}
    download |= {"ann/knn-lessons/old.ipynb": lesson(TWO), "ann/notes.txt": b"Hello"}
    lab.grade(download | {"cy.zip": zipped(hub("knn-lessons/", LAB[0]))})
    assert lab.totals == {"ann": "7", "bo": "0", "cy": "1", "di": "7"}


@pytest.mark.parametrize(
    "files",
    [
        {"ann.ipynb": ONE, "bo.ipynb": TWO},
        {"am/ann.ipynb": ONE, "am/bo.ipynb": TWO, "pm/cy.ipynb": ONE, "pm/di.ipynb": TWO},
        {ONE: ONE, TWO: TWO, "01 (1).ipynb": ONE, "02 (1).ipynb": TWO},
    ],
)
def test_different_students_lessons_stay_apart(tmp_path, files):
    source = write_zip(tmp_path / "a.zip", {name: lesson(one) for name, one in files.items()})
    with open_submissions(source, "lab", []) as found:
        assert len(found) == len(files)


def test_text_between_a_lessons_question_and_its_check_is_the_students():
    work = nbformat.read(NOTEBOOKS / THREE, 4)
    check = [cell.id for cell in work.cells].index("why_scale-check")

    def typed():
        found = read_notebook(nbformat.writes(work).encode())
        return [cell.source for cell in found.typed_under("Why scale at all?", frozenset())]

    assert typed() == []
    work.cells.insert(check, new_markdown_cell("Mass decides."))
    assert typed() == ["Mass decides."]
    del work.cells[check + 1]
    assert typed() == ["Mass decides."]
    for number, cell in enumerate(work.cells):  # nothing then tells where the course's text starts
        cell.id = str(number)
    assert typed() == []


def test_no_lessons_own_text_is_an_answer_but_a_new_cell_below_any_check_is():
    lessons = [path.read_bytes() for path in NOTEBOOKS.glob("*.ipynb")]
    with zipfile.ZipFile(Path(__file__).parent / "released" / "0.1.0.zip") as released:
        lessons += map(released.read, fnmatch.filter(released.namelist(), "lessons/*.ipynb"))
    for data in lessons:
        work = json.loads(data)
        for place, cell in reversed(list(enumerate(work["cells"], start=1))):
            if cell["id"].endswith("-check"):
                work["cells"].insert(place, new_markdown_cell("Mine."))
        found = read_notebook(json.dumps(work).encode())
        for prompt in (cell.source for cell in found.cells if cell.is_prompt):
            title = prompt.split("\n")[0].removeprefix("### Exercise: ")
            assert [cell.source for cell in found.typed_under(title, frozenset())] == ["Mine."]
            assert found.text_under(title) == "Mine."


@pytest.mark.slow
def test_a_lab_answer_in_a_text_cell_reaches_the_marker_and_a_note_earns_nothing(tmp_path):
    answer, notes = "Mass decides.", "## Notes\n\nAsk about this."
    (tmp_path / "class").mkdir()
    for student in ("below", "prompt", "section", "far", "blank"):
        work = nbformat.read(NOTEBOOKS / THREE, 4)
        ids = [cell.id for cell in work.cells]
        below = ids.index("why_scale-check") + 1
        pasted = work.cells[below].source.split("\n\n")[0]
        added = {"below": [answer, pasted, notes], "section": [notes], "far": [answer]}
        place = below + (student == "far")
        work.cells[place:place] = map(new_markdown_cell, added.get(student, []))
        if student == "prompt":
            work.cells[ids.index("why_scale-prompt")].source += f"\n\n{answer}"
        nbformat.write(work, tmp_path / "class" / f"{student}.ipynb")
    (make_homework(tmp_path) / "assignment.toml").write_text(
        'format = 1\ntitle = "Lab"\ncredit_for_attempts = true\n[points]\nwhy_scale = 2'
    )
    out = tmp_path / "out"
    run("grade", tmp_path / "hw1", tmp_path / "class", "--out", out, "--no-sandbox")
    rows = [row for row in read_rows(out / "marks.csv") if row["exercise"] == "why_scale"]
    answers = {row["student"]: row["answer"] for row in rows}
    assert "Write your answer here." in answers.pop("blank")
    assert answers == {"below": answer, "prompt": answer, "section": notes, "far": answer}
    grades = {row["student"]: row for row in read_rows(out / "grades.csv")}
    assert [name for name in grades if grades[name]["total"] == "2"] == ["below", "prompt"]
    waiting = [name for name in grades if grades[name]["status"] != "complete"]
    assert waiting == ["far", "section"]


def test_only_the_cells_that_an_answer_needs_are_run():
    def code(source):
        own = read_notebook(lesson(THREE, standardize=source))
        return "\n".join(
            one.source for one in student_part(own, {"standardize"}).cells if one.is_code
        )

    assert "pipeline" not in code("def standardize(X_train, X_test):\n    return X_train")
    assert "pipeline.fit(" in code("def standardize(a, b):\n    return pipeline")


@pytest.mark.slow
def test_a_worked_folder_earns_its_marks_and_a_blank_one_none(tmp_path):
    exercises = [one for part in (1, 12) for one in catalogue.in_notebook(part)]
    points = "\n".join(f"{one.id} = 1" for one in exercises)
    run("assign", tmp_path / "lab", "--exercises", "manhattan")
    settings = f'format = 1\ntitle = "Lab"\n[points]\n{points}'
    (tmp_path / "lab" / "assignment.toml").write_text(settings)
    download = hub("ann/knn-lessons/", *(one.id for one in exercises)) | hub("bo/knn-lessons/")
    source = write_zip(tmp_path / "all.zip", download)
    run("grade", tmp_path / "lab", source, "--out", tmp_path / "out", "--no-sandbox")
    ann, bo = read_rows(tmp_path / "out" / "grades.csv")
    assert [one.id for one in exercises if ann[one.id] != "1" and one.kind != "written"] == []
    assert ann["exercises attempted"] == str(len(exercises))
    assert bo["left blank"].split() == [one.id for one in exercises]


def test_a_gradebook_with_no_maximum_is_pointed_out(room):
    book = 'Student,ID,Section,hw1 (9)\n{}"Lee, Ann",1,A,\n'
    download = {"leeann_1_11_hw1.ipynb": FIVE}
    assert "column is out of 8" in room.grade(download, gradebook=book.format(""))
    assert "no maximum" not in room.grade(gradebook=book.format("Points Possible,,,8\n"))
