"""Find exercises: the bundled ones by lesson or id, and an instructor's in their own file."""

import difflib
import importlib
import linecache
from functools import cache
from pathlib import Path
from typing import Any

from knn_course._support.paths import LESSONS, UNNUMBERED, contents
from knn_course.exercises.definitions import Exercise

_own: dict[int | str, Path] = {}  # an instructor's own lessons, with their files of exercises


def lesson_numbers() -> list[int]:
    """The lessons that have a file of exercises."""
    return sorted(int(file.stem[-2:]) for file in LESSONS.glob("lesson_[0-9][0-9].py"))


def parts() -> list[int | str]:
    """The lessons' numbers and the reviews' names, in the order of the course."""
    found: list[int | str] = [*lesson_numbers(), *(f.stem for f in LESSONS.glob("review_?.py"))]
    return sorted(found, key=lambda part: UNNUMBERED[part] if isinstance(part, str) else part)


def use_course(folder: Path) -> list[int | str]:
    """The parts of the course in a folder. From now on, its own exercises are found too."""
    used: list[int | str] = []
    _own.clear()
    for source in contents(folder).get("lessons", {}).values():
        if (LESSONS / f"{source}.md").exists():
            used.append(source if source in UNNUMBERED else int(source[:2]))
        if (own := folder.resolve() / f"{source}_exercises.py").exists():
            _own[source] = own
            used.append(source)
    return used or parts()


def file_stem(part: int | str) -> str:
    """The name of a part's file of exercises, such as "lesson_03" or "review_a"."""
    return part if isinstance(part, str) else f"lesson_{part:02}"


def load_lesson(part: int | str) -> list[Exercise]:
    """The exercises of a lesson or a review, spare ones included, in the order of their file."""
    if part in _own:
        return _load_own(_own[part], _own[part].read_bytes())
    declared = _declared(vars(importlib.import_module(f"knn_course.lessons.{file_stem(part)}")))
    if not isinstance(part, str):  # a review's exercises each name the lesson that they review
        for exercise in declared:
            exercise.lesson = exercise.lesson or part
    return declared


@cache
def _load_own(path: Path, content: bytes) -> list[Exercise]:
    exercises = load_file(path)
    if taken := {one.id for one in exercises} & {one.id for one in all_exercises()}:
        raise ValueError(f"The course already has {', '.join(taken)}. Choose another id")
    return exercises


def in_notebook(part: int | str) -> list[Exercise]:
    """The exercises that a student meets in a lesson or a review."""
    return [exercise for exercise in load_lesson(part) if not exercise.spare]


def all_exercises() -> list[Exercise]:
    """Every bundled exercise, lesson by lesson."""
    return [exercise for part in parts() for exercise in load_lesson(part)]


def find(exercise_id: str) -> Exercise:
    """The course's exercise with this id. A fault in another lesson's file does not matter."""
    known, faults = [], []
    for part in [*parts(), *_own]:  # An instructor's file may need what a browser lacks.
        try:
            exercises = load_lesson(part)
        except Exception as fault:
            faults.append(f" {file_stem(part)}.py could not be loaded: {fault!r}.")
            continue
        for exercise in exercises:
            if exercise.id == exercise_id:
                return exercise
            known.append(exercise.id)
    close = difflib.get_close_matches(str(exercise_id), known, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else "`knn-course exercises` lists them all."
    raise ValueError(f"There is no exercise {exercise_id!r}. {advice}{''.join(faults)}")


def load_file(path: str | Path) -> list[Exercise]:
    """Run an instructor's Python file, and return the exercises that it declares."""
    path = Path(path).resolve()
    linecache.checkcache(str(path))  # stubs come from the source, which may have been edited
    namespace = {"__name__": "private_exercises", "__file__": str(path)}
    exec(compile(path.read_bytes(), path, "exec"), namespace)
    exercises = _declared(namespace)
    if not exercises:
        raise ValueError(
            f"{path.name} declares no exercises. Use @code_exercise or @value_exercise, or assign "
            "a ChoiceExercise or WrittenExercise to a variable."
        )
    return exercises


def _declared(namespace: dict[str, Any]) -> list[Exercise]:
    return list(dict.fromkeys(one for one in namespace.values() if isinstance(one, Exercise)))
