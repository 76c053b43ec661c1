"""Each notebook is what its source generates, and runs with the solutions filled in."""

import nbformat
import pytest

from knn_course._support.paths import LESSONS, NOTEBOOKS, course_files, lecture_files
from knn_course.exercises import catalogue
from knn_course.exercises.cells import METADATA, exercise_of
from knn_course.exercises.display import HEADINGS
from knn_course.publishing.notebooks import IGNORE_OUTPUT, execute, read_lesson

SOURCES = course_files(LESSONS, ".md")
WITH_LECTURES = SOURCES + lecture_files(LESSONS, ".md")
PARTS = {path: int(path.name[:2]) if path.name[0].isdigit() else path.stem for path in SOURCES}
each_lesson = pytest.mark.parametrize(
    "source", SOURCES, ids=lambda path: catalogue.file_stem(PARTS[path])
)


def contents(cell):
    """All that the source decides. Running an explorer adds one tag."""
    tags = set(cell.metadata.get("tags", [])) - {IGNORE_OUTPUT}
    return cell.id, cell.cell_type, cell.source, {**cell.metadata, "tags": tags}


def test_every_notebook_has_a_source():
    assert {path.stem for path in NOTEBOOKS.glob("*.ipynb")} == {s.stem for s in WITH_LECTURES}


@pytest.mark.parametrize(
    "source", WITH_LECTURES, ids=lambda path: catalogue.file_stem(PARTS.get(path, path.stem))
)
def test_the_notebook_is_up_to_date(source):
    stored = nbformat.read(NOTEBOOKS / f"{source.stem}.ipynb", as_version=4).cells
    advice = f"run python -m knn_course.refresh {source.stem}"
    assert list(map(contents, stored)) == list(map(contents, read_lesson(source))), advice


@each_lesson
def test_every_exercise_has_its_marker_in_order_or_is_spare(source):
    defined = [exercise.id for exercise in catalogue.in_notebook(PARTS[source])]
    assert list(dict.fromkeys(filter(None, map(exercise_of, read_lesson(source))))) == defined


@pytest.mark.slow
@each_lesson
def test_the_solved_lesson_runs_with_every_check_correct(source):
    notebook = nbformat.v4.new_notebook(cells=read_lesson(source, solved=True))
    execute(notebook)
    shown = {
        exercise_of(cell): cell.outputs[-1].data["text/plain"]
        for cell in notebook.cells
        if cell.metadata.get(METADATA, {}).get("role") == "check"
    }
    tick = HEADINGS["correct"][0]
    assert shown
    assert {name: text for name, text in shown.items() if not text.startswith(tick)} == {}
