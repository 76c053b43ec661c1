"""An answer key: a code exercise's inputs, with the right and the known wrong results for each."""

import inspect
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from knn_course.exercises.definitions import CodeExercise, Function
from knn_course.exercises.observing import call
from knn_course.exercises.values import Record, decode, encode
from knn_course.exercises.watching import Watch

PUBLIC_SEED = 0
SPARE_SEEDS = (101, 102, 103, 104)


@dataclass(frozen=True)
class Key:
    """All that judging needs. It holds no solution, and all but `accept` is JSON data."""

    name: str
    parameters: list[str]
    inputs: list[list]
    right: list[list]  # for each input: the solution's result, then each alternative's
    mistakes: list[Record]  # label, message, and "calls": one for each input
    forbid: list[str]
    tolerance: float
    accept: Function | None
    whole_numbers: bool = False
    spare: Record = field(default_factory=dict)  # more inputs and right results, to confirm an edit

    @property
    def request(self) -> Record:
        """What `observe` needs, which gives away no result."""
        return {"inputs": self.inputs, "forbid": self.forbid}


def make_key(exercise: CodeExercise, seed: int = PUBLIC_SEED) -> Key:
    """Work out the results for the public inputs, and then for more that are drawn from `seed`."""
    examples = exercise.examples() if callable(exercise.examples) else exercise.examples
    solved = _solved(exercise, [*examples, *_drawn(exercise, [PUBLIC_SEED, seed])])
    mistakes = []
    for label, message, function in exercise.mistakes:
        calls = [call(function, decode(arguments), Watch()) for arguments in solved["inputs"]]
        mistakes.append({"label": label, "message": message, "calls": calls})
    return Key(
        name=exercise.name,
        parameters=list(inspect.signature(exercise.solution).parameters),
        mistakes=mistakes,
        forbid=list(exercise.forbid),
        tolerance=exercise.tolerance,
        accept=exercise.accept,
        whole_numbers=exercise.whole_numbers,
        **solved,
    )


@cache
def public_key(exercise: CodeExercise) -> Key:
    """The key of a student's own check."""
    spare = _drawn(exercise, SPARE_SEEDS)
    return replace(make_key(exercise), spare=_solved(exercise, spare) if spare else {})


def _drawn(exercise: CodeExercise, seeds: Sequence[int]) -> list[tuple]:
    salt, generate = zlib.crc32(exercise.id.encode()), exercise.generate
    rngs = [np.random.default_rng([seed, salt]) for seed in dict.fromkeys(seeds)]
    return [generate(rng) for rng in rngs for _ in range(exercise.draws)] if generate else []


def _solved(exercise: CodeExercise, cases: list[tuple]) -> Record:
    """The cases and their right results, as plain data."""
    if not all(isinstance(case, tuple) for case in cases):
        raise TypeError(
            f"Each input of exercise {exercise.id!r} must be a tuple of arguments. "
            "Write a single argument as (argument,)."
        )
    inputs = [[_plain(_array_if_regular(value), exercise) for value in case] for case in cases]
    solutions = [exercise.solution, *exercise.alternatives]
    right = [[_plain(solve(*decode(one)), exercise) for solve in solutions] for one in inputs]
    return {"inputs": inputs, "right": right}


def _array_if_regular(value: Any) -> Any:
    """Lists of numbers or of texts become arrays, which suit both loops and NumPy."""
    if isinstance(value, list):
        items = np.array(value, dtype=object).ravel()
        if any(all(isinstance(item, kind) for item in items) for kind in (str, int | float)):
            return np.array(value)
    return value


def _plain(value: Any, exercise: CodeExercise) -> Any:
    plain = encode(value)
    if "'type': 'unreadable'" in repr(plain):
        raise TypeError(
            f"Exercise {exercise.id!r} has an input or result that cannot be compared: "
            f"{decode(plain)!r:.80}. Use numbers, texts, arrays, tables or containers of them."
        )
    return plain
