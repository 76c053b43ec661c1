"""Exercises that name the mistake: how they are declared, checked and shown."""

from knn_course.exercises.definitions import (
    ChoiceExercise,
    ValueExercise,
    WrittenExercise,
    code_exercise,
    value_exercise,
)
from knn_course.exercises.tasks import exercise, progress

__all__ = [
    "ChoiceExercise",
    "ValueExercise",
    "WrittenExercise",
    "code_exercise",
    "exercise",
    "progress",
    "value_exercise",
]
