"""What a student calls, `kc.exercise(id)` and `kc.progress()`, and the results that they keep."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from knn_course._support.files import write
from knn_course.exercises import catalogue
from knn_course.exercises.cells import prompt_markdown
from knn_course.exercises.checking import check, rubric_list
from knn_course.exercises.definitions import (
    ChoiceExercise,
    Exercise,
    ValueExercise,
    WrittenExercise,
    source_of,
)
from knn_course.exercises.display import HEADINGS, Note, Result
from knn_course.exercises.wording import block

FOLDER = Path(".knn-progress")  # a file for each exercise, so that two kernels lose nothing
_unsaved: dict[str, str] = {}


class Ladder:
    """Hints that are given out one at a time."""

    def __init__(self, hints: Iterable[str]) -> None:
        self._hints = tuple(hints)
        self._hints_given = 0

    def hint(self) -> Note:
        """One more hint each time, below the earlier ones."""
        total = len(self._hints)
        if not total:
            return Note("No hints", "This exercise has none.")
        self._hints_given = min(self._hints_given + 1, total)
        given = enumerate(self._hints[: self._hints_given], start=1)
        parts = [f"({number}) {hint}" for number, hint in given]
        if self._hints_given < total:
            parts.append("Run this again for another hint.")
        return Note(f"Hint {self._hints_given} of {total}", "\n\n".join(parts))


class Task(Ladder):
    """An exercise to answer. `seed` picks the problem, where there are many."""

    def __init__(self, definition: Exercise, seed: int = 0) -> None:
        super().__init__(definition.hints)
        self._is_drawn = isinstance(definition, ValueExercise) and definition.draw is not None
        if seed and not self._is_drawn:
            raise ValueError(f"Exercise {definition.id!r} has only one problem.")
        self.definition = definition
        self.seed = self._latest_seed = seed

    def check(self, answer: object = None, covered: int | None = None) -> Result:
        """Check a function, a value, a letter or a text. `covered` is your own mark for a text."""
        result = check(self.definition, answer, covered, self.seed)
        if result.status == "correct" and self._is_drawn:
            offer = f"\n\nFor another one, run `{self._call}.another()`."
            result = replace(result, markdown=result.markdown + offer)
        if result.status == "correct" or not self.seed:  # more practice costs no progress
            _record(self.definition.id, result)
        return replace(result, hints=self._hints)

    def another(self) -> "Task":
        """The same question with other numbers, and new ones each time."""
        self._latest_seed += 1
        return exercise(self.definition.id, self._latest_seed)

    def solution(self) -> Note:
        """A right answer, and why it works."""
        definition, why = self.definition, self.definition.why
        if isinstance(definition, WrittenExercise):
            answer = f"{definition.model_answer}\n\n{rubric_list(definition)}"
        elif isinstance(definition, ChoiceExercise):
            answer = f"({definition.answer}) {definition.choices[definition.answer].text}"
        elif isinstance(definition, ValueExercise):
            problem = definition.problem(self.seed)
            answer, why = f"The answer is `{problem.written_answer}`.", problem.working
            if not definition.draw:
                answer += f" This works it out:{block(source_of(definition.solution))}"
        else:
            answer = block(definition.solution_source).strip("\n")
        return Note(f"Solution: {definition.title}", f"{answer.rstrip()}\n\nWhy it works: {why}")

    @property
    def _call(self) -> str:
        return f'kc.exercise("{self.definition.id}"{f", seed={self.seed}" if self.seed else ""})'

    def __repr__(self) -> str:
        offer = f"\n\nPut your answer in place of the dots: `{self._call}.check(...)`"
        return prompt_markdown(self.definition, self.seed) + (offer if self.seed else "")

    _repr_markdown_ = __repr__


_tasks: dict[tuple[Exercise, int], Task] = {}  # each remembers the hints that it has given


def exercise(exercise_id: str, seed: int = 0) -> Task:
    """The exercise with this id, to `.check(answer)`, or to ask for a `.hint()` or `.solution()`.

    >>> exercise("manhattan").check(lambda a, b: sum(a - b)).status
    'incorrect'
    """
    catalogue.use_course(Path())
    definition = catalogue.find(exercise_id)
    return _tasks.setdefault((definition, seed), Task(definition, seed))


def progress(lesson: int | str | None = None) -> Note:
    """The latest check of each exercise in a lesson or review, or a line for each of those.

    >>> print(progress(2))
    Lesson 2: ... exercises done
    ...
    """
    taught = catalogue.use_course(Path())
    parts = [*taught, *catalogue.parts()]
    names = {p: p.replace("_", " ").title() if isinstance(p, str) else f"Lesson {p}" for p in parts}
    if lesson is None:
        lines = [f"- {names[part]}: {_tally(catalogue.in_notebook(part))}" for part in taught]
        exercises = [one for part in taught for one in catalogue.in_notebook(part)]
        return Note(f"The course: {_tally(exercises)}", "\n".join(lines))
    if lesson not in parts:
        raise ValueError(
            f"There are no exercises for lesson {lesson!r}. "
            f'Give a number from 1 to {catalogue.lesson_numbers()[-1]}, "review_a" or "review_b".'
        )
    exercises = catalogue.in_notebook(lesson if isinstance(lesson, str) else int(lesson))
    lines = [f"- {_latest(one.id)} · {one.title} (`{one.id}`)" for one in exercises]
    return Note(f"{names[lesson]}: {_tally(exercises)}", "\n".join(lines))


def _tally(exercises: list[Exercise]) -> str:
    done = sum(_latest(one.id).startswith("✓") for one in exercises)
    return f"{done} of {len(exercises)} exercises done"


def _remembers() -> bool:
    return os.environ.get("KNN_COURSE_REMEMBER") != "0"


def _latest(exercise_id: str) -> str:
    """The heading of the latest result, which outlives the kernel in the working folder."""
    if _remembers() and exercise_id not in _unsaved:
        with contextlib.suppress(OSError, ValueError):
            return (FOLDER / f"{exercise_id}.txt").read_text("utf-8") or HEADINGS["unattempted"]
    return _unsaved.get(exercise_id, HEADINGS["unattempted"])


def _record(exercise_id: str, result: Result) -> None:
    """Keep a result. Running a stub, or a text not marked yet, takes no earlier result away."""
    before = _latest(exercise_id)
    is_no_verdict = result.status == "unattempted" and before != HEADINGS["unattempted"]
    if is_no_verdict or result.heading == before:
        return
    _unsaved[exercise_id] = result.heading
    if _remembers():
        with contextlib.suppress(OSError, ValueError):  # the folder may be read-only
            write(FOLDER / f"{exercise_id}.txt", result.heading)
            del _unsaved[exercise_id]
