"""An exercise as notebook cells: the one source for lessons, solved copies and assignments."""

import re
from typing import Any

from knn_course._support.files import fingerprint
from knn_course.exercises import catalogue
from knn_course.exercises.definitions import ChoiceExercise, Exercise, ValueExercise, tidy

MARKER = re.compile(r"\s*<!--\s*exercise:\s*(\S+?)\s*-->\s*")
METADATA = "knn_course"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def source_fingerprint(source: str) -> str:
    """A short digest of a cell's source."""
    return fingerprint(source.strip(), 10)


def prompt_markdown(exercise: Exercise, seed: int | str = 0) -> str:
    """The heading, the question and any options."""
    posed = exercise.problem(seed) if isinstance(exercise, ValueExercise) else exercise
    parts = [f"### Exercise: {exercise.title}", posed.prompt]
    if isinstance(exercise, ChoiceExercise):
        options = exercise.choices.items()
        parts.append("\n".join(f"- **({letter})** {option.text}" for letter, option in options))
    return "\n\n".join(parts)


def exercise_cells(
    exercise: Exercise, solved: bool = False, task: str | None = None, footer: str | None = None
) -> list[Any]:
    """The prompt, answer and check cells. Their metadata gives the exercise's id and their role.

    An assignment can replace `task`, the expression whose `.check` is called, and `footer`, the
    lesson's own part of the prompt with the line that offers hints and the solution.
    """
    from nbformat.v4 import new_code_cell, new_markdown_cell  # a student's check does not need it

    task = task or f'kc.exercise("{exercise.id}")'
    if footer is None:
        hints = "The check below has hints. " if exercise.hints else ""
        footer = (
            f"{tidy(exercise.in_lesson)}\n\n"
            f"*About {exercise.minutes} min. Stuck? {hints}"
            f"As a last resort, run* `{task}.solution()`."
        ).lstrip()
    cells = {
        "prompt": new_markdown_cell(f"{prompt_markdown(exercise)}\n\n{footer}".strip()),
        "answer": new_code_cell(exercise.solution_source if solved else exercise.stub),
        "check": new_code_cell(f"{task}.check({exercise.name})"),
    }
    for role, cell in cells.items():
        cell.id = f"{exercise.id}-{role}"
        cell.metadata[METADATA] = {"exercise": exercise.id, "role": role}
    # By this, an outdated stub can later be told from an answer that somebody typed.
    cells["answer"].metadata[METADATA]["stub"] = source_fingerprint(exercise.stub)
    return list(cells.values())


def exercise_of(cell: Any) -> str | None:
    """The id of the exercise that a cell belongs to, or that it is a marker for."""
    marker = cell.cell_type == "markdown" and MARKER.fullmatch(cell.source)
    return marker[1] if marker else cell.metadata.get(METADATA, {}).get("exercise")


def expand(cells: list[Any], solved: bool = False) -> list[Any]:
    """A lesson's cells, with an exercise in place of each marker."""
    expanded = []
    for cell in cells:
        marker = cell.cell_type == "markdown" and MARKER.fullmatch(cell.source)
        expanded += exercise_cells(catalogue.find(marker[1]), solved) if marker else [cell]
    return expanded
