"""What a student and an instructor read, and value exercises from start to finish."""

import json
import re
import zipfile
from types import SimpleNamespace

import mistune
import nbformat
import pytest

from knn_course.exercises.published import unpack
from knn_course.grading.grade import grade
from knn_course.grading.reporting import feedback, pages
from knn_course.grading.running import sandbox
from knn_course.grading.setting.assignment import load_assignment
from tests.homework import PRIVATE, edit, make_homework, notebook, read_rows, run

HOSTILE = "````\n<script>alert(1)</script> ![x](x.png)\n# mine"
VALUE = """
from knn_course.exercises import value_exercise


@value_exercise(title="A sum", prompt="Add 70000 and 1234.5.", hints=["Add."], why="It is a sum.")
def total_of():
    return 70000 + 1234.5


@total_of.mistake("subtracted", "That is the difference.")
def _():
    return 70000 - 1234.5
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("feedback")
    wrong = notebook(
        manhattan="def manhattan(a, b):\n    return sum(a - b)",
        gap="def gap(a, b:",
        essay=f"essay_answer = {HOSTILE!r}",
    )
    (root / "ann_1_11_hw1.ipynb").write_bytes(wrong)
    summary = grade(make_homework(root), root / "ann_1_11_hw1.ipynb", root / "out", sandbox=False)
    return load_assignment(root / "hw1"), summary, root / "out"


def test_feedback_is_a_notebook_in_which_nothing_runs(graded):
    with zipfile.ZipFile(graded[2] / "feedback.zip") as archive:
        book = nbformat.reads(archive.read("ann_1_11_feedback.ipynb"), 4)
    nbformat.validate(book)
    assert {cell.cell_type for cell in book.cells} == {"markdown"}
    shown = "".join(mistune.html(cell.source) for cell in book.cells)
    for page in (shown, next(graded[2].glob("feedback/*")).read_text("utf-8")):
        assert not re.search("<script|<img|<h1>mine", page) and "&lt;script&gt;" in page
        for words in ("move along only one feature", "Maybe.", "return sum(a - b)", "you return"):
            assert words in page


def test_typed_marks_replace_what_contradicts_them(graded, monkeypatch):
    assignment, summary, _ = graded
    [result] = summary.results
    automatic = ["cancel each other", "could not be graded", "Correct"]
    assert all(words in feedback.as_text("hw1", result) for words in automatic)
    for item, mark in zip(result.items, [2, 1, 0, 1.5], strict=True):
        monkeypatch.setattr(item, "typed", mark)
    assert not any(words in feedback.as_text("hw1", result) for words in automatic)
    report = pages.class_report(assignment, summary)
    counted = re.findall(r'data-name="([\w ]+)">1<', report)
    assert counted == ["Full marks", "Part marks", "Zero", "Part marks"]
    assert "forgot the absolute value" not in report


def test_the_homeworks_written_check_keeps_the_rubric_back(tmp_path):
    run("assign", tmp_path / "hw", "--exercises", "why_scale")
    cells, space = nbformat.read(tmp_path / "hw" / "hw.ipynb", 4).cells, {}
    exec(cells[1].source + "\n" + cells[2].source, space)
    said = eval(cells[-1].source, space | {"why_scale_answer": "The units."})
    assert said.message == "It will be marked after you hand it in."


def test_a_private_value_from_assign_to_grade(tmp_path):
    (tmp_path / "mine.py").write_text(VALUE, encoding="utf-8")
    folder = tmp_path / "hw"
    run("assign", folder, "--private", tmp_path / "mine.py")
    text = (folder / "hw.ipynb").read_text(encoding="utf-8")
    text += json.dumps(unpack(nbformat.reads(text, 4).cells[2].source.split('"')[1]))
    assert "71234" not in text and "68765" not in text
    assert "marked after you hand it in" in run("check", folder / "key" / "hw.ipynb")
    run("practice", folder, "--out", tmp_path / "class", "--students", 2)
    (tmp_path / "in").mkdir()
    for name, value in {"a": "np.array([71234.5])", "b": "68765.5", "c": "'lots'"}.items():
        work = notebook("total_of_answer = 71234.5", f"total_of_answer = {value}")
        (tmp_path / "in" / f"{name}.ipynb").write_bytes(work)
    run("grade", folder, tmp_path / "in", "--out", tmp_path / "out", "--no-sandbox")
    assert [row["total_of"] for row in read_rows(tmp_path / "out" / "grades.csv")] == ["1", "0", ""]
    page = next((tmp_path / "out" / "feedback").glob("b*.html")).read_text(encoding="utf-8")
    assert "That is the difference" in page and "68765.5" in page and "Add 70000" in page


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("open(__import__('pathlib').Path(__file__).with_name('rows.csv')).close()", "rows.csv"),
        ("open({rows!r}).close()", "reads .*rows.csv"),
        ("import pytest", "imports pytest"),
    ],
    ids=["beside it", "by its whole path", "a package"],
)
@pytest.mark.slow
def test_an_export_that_would_crash_is_refused(tmp_path, line, named):
    homework, rows = make_homework(tmp_path), tmp_path / "rows.csv"
    rows.write_text("1,2", encoding="utf-8")
    (tmp_path / "mine.py").write_text(PRIVATE + line.format(rows=str(rows)), encoding="utf-8")
    assert re.search(named, run("gradescope", homework, fails=True))
    assert not (homework / "key" / "gradescope.zip").exists()


@pytest.mark.slow
def test_an_export_fits_gradescopes_memory(tmp_path):
    homework = make_homework(tmp_path)
    edit(homework / "assignment.toml", "memory_mb = 600", "memory_mb = 2000")
    run("gradescope", homework)
    with zipfile.ZipFile(homework / "key" / "gradescope.zip") as archive:
        assert b"memory_mb = 450" in archive.read("assignment/assignment.toml")
        assert "assignment/hw1.ipynb" in archive.namelist()


def test_the_sandboxs_error_gives_the_cure_for_ubuntu(monkeypatch):
    said = b"bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted"
    refused = SimpleNamespace(communicate=lambda: (b"", said), returncode=1)
    monkeypatch.setattr(sandbox.sys, "platform", "linux")
    monkeypatch.setattr(sandbox.shutil, "which", lambda _: sandbox.sys.executable)
    monkeypatch.setattr(sandbox.Confinement, "start", lambda *_, **__: refused)
    with pytest.raises(ValueError, match="apparmor-profiles(.|\n)*bwrap-userns-restrict"):
        sandbox.find_sandbox()
