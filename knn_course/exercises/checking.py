"""Check an answer of any kind, from start to finish, in this process."""

import re
from collections.abc import Iterable

from knn_course.exercises.definitions import (
    ChoiceExercise,
    CodeExercise,
    Exercise,
    ValueExercise,
    WrittenExercise,
)
from knn_course.exercises.display import Result
from knn_course.exercises.keys import public_key
from knn_course.exercises.locating import check_function
from knn_course.exercises.wording import listing


def check(
    exercise: Exercise, answer: object, covered: int | None = None, seed: int | str = 0
) -> Result:
    """The result of the public check. Only for a code exercise does any student's code run."""
    if isinstance(exercise, CodeExercise):
        return check_function(public_key(exercise), answer)
    if isinstance(exercise, ValueExercise):
        return exercise.problem(seed).judge(answer)
    if isinstance(exercise, WrittenExercise):
        return _check_written(exercise, answer, covered)
    assert isinstance(exercise, ChoiceExercise)
    letter = read_letter(answer, exercise.choices)
    if isinstance(letter, Result):
        return letter
    if letter == exercise.answer:
        return Result("correct", exercise.why)
    option = exercise.choices[letter]
    return Result("incorrect", option.message, option.label)


def _is_blank(answer: object) -> bool:
    if isinstance(answer, str):
        return not answer.replace(WrittenExercise.PLACEHOLDER, "").strip(" \t\r\n.")
    return answer is None or answer is Ellipsis


def read_letter(answer: object, letters: Iterable[str]) -> str | Result:
    """The letter in an answer such as "B", " b " or "(b)", or else a result that asks for one."""
    letters = list(letters)
    options = listing([f'`"{letter}"`' for letter in letters], "or")
    if _is_blank(answer):
        return Result("unattempted", f"Answer {options}, run that cell, then run this check again.")
    found = isinstance(answer, str) and re.fullmatch(r"\W*(\w)\W*", answer.lower())
    if found and found[1] in letters:
        return found[1]
    return Result("incorrect", f"Give just one letter, in quotes: {options}.", "not a letter")


def read_text(answer: object) -> str | Result:
    """The words of a written answer, or else a result that asks for some."""
    if _is_blank(answer):
        return Result("unattempted", "Write your answer, run its cell, then run this check again.")
    if not isinstance(answer, str):
        return Result("incorrect", "Answer in words, between the triple quotes.", "not text")
    return answer.replace(WrittenExercise.PLACEHOLDER, "").strip()


def rubric_list(exercise: WrittenExercise) -> str:
    """The rubric as Markdown."""
    points = [f"{number}. {point}" for number, point in enumerate(exercise.rubric, start=1)]
    return "A full answer makes these points:\n\n" + "\n".join(points)


def _check_written(exercise: WrittenExercise, answer: object, covered: int | None) -> Result:
    """No program can tell whether prose is right, so only the student's own mark counts."""
    text = read_text(answer)
    if isinstance(text, Result):
        return text
    rubric, total = rubric_list(exercise), len(exercise.rubric)
    if text.split() == exercise.model_answer.split():
        return Result("correct", rubric, custom_heading="✓ This is the model answer")
    if not (isinstance(covered, int) and 0 <= covered <= total):
        message = (
            f"Only a person can judge an answer in words. {rubric}\n\nCount how many yours makes, "
            f"from 0 to {total}, and put that number in place of the 0 in "
            f'`kc.exercise("{exercise.id}").check({exercise.name}, covered=0)`.'
        )
        return Result("unattempted", message, "not marked", "✎ Written, not marked yet")
    heading = f"Self-marked: {covered} of {total}"
    if covered == total:
        return Result("correct", rubric, custom_heading=f"✓ {heading}")
    message = f"{rubric}\n\nAdd what is missing, and mark it again."
    return Result("incorrect", message, "incomplete", f"✎ {heading}")
