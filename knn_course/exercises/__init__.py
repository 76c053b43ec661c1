"""Exercises that name the mistake: how they are declared, checked and shown."""

from knn_course.exercises.checking import exercise, progress
from knn_course.exercises.definitions import (
    ChoiceExercise,
    ValueExercise,
    WrittenExercise,
    code_exercise,
    value_exercise,
)

__all__ = [
    "ChoiceExercise",
    "ValueExercise",
    "WrittenExercise",
    "code_exercise",
    "exercise",
    "progress",
    "value_exercise",
]
