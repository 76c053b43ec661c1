"""A solution that has been changed for the worse must fail its check, and so every hidden one."""

import copy
import signal
import warnings
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pandas as pd
import pytest

from knn_course.exercises import catalogue
from knn_course.exercises.edits import edits
from knn_course.exercises.judging import judge
from knn_course.exercises.keys import make_key
from knn_course.exercises.observing import observe
from knn_course.exercises.published import run_source
from knn_course.exercises.values import decode, encode, same
from tests.allowed_inputs import ALLOWED

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a CPU timer")

EXERCISES = [exercise for exercise in catalogue.all_exercises() if exercise.kind == "code"]
each_exercise = pytest.mark.parametrize(
    "exercise", EXERCISES, ids=lambda exercise: f"lesson_{exercise.lesson:02}-{exercise.id}"
)

# Whole ideas that no small edit reaches, as a piece of a solution and what takes its place.
OTHER_IDEAS = [
    ("np.sum(", "(lambda x, **axis: np.sum(np.abs(x) ** 0.5, **axis) ** 2)("),  # Manhattan
    ("np.sum(", "(lambda x, **axis: np.sum(np.abs(x) ** 1.5, **axis) ** (2 / 3))("),  # p = 3
    ("np.sum(", "(lambda x, **axis: np.max(x, **axis))("),  # Chebyshev
    ("np.argsort(", "(lambda x, **_: len(x) - 1 - np.argsort(x[::-1], kind='stable'))("),
    ("np.argmax(", "(lambda x: len(x) - 1 - np.argmax(x[::-1]))("),  # a tie goes to the last
    ("np.mean(train", "np.mean(pd.concat([train, test])"),
    ("np.std(train", "np.std(pd.concat([train, test])"),
    ("np.min(train", "np.min(pd.concat([train, test])"),
    ("np.max(train", "np.max(pd.concat([train, test])"),
    ("KNNClassifier(k=k)", "KNNClassifier(k=k, metric='manhattan')"),
    ("KNNClassifier(k=k)", "KNNClassifier(k=k, scale='standard')"),
    ("KNNClassifier(k=k", "KNNClassifier(weights='distance', k=k"),
    ("KNNClassifier(k=k", "KNNClassifier(k=k - 1 + k % 2"),
]


def two_classes(labels):
    return np.where(np.isin(labels, np.unique(labels)[:2]), labels, np.unique(labels)[0])


# Blind spots: the solution sees its arguments, or gives its result, through one of these.
BLIND_SPOTS = {
    "only two features": lambda x: x[..., :2],
    "only three features": lambda x: x[..., :3],
    "only five rows": lambda x: x[:5],
    "only two classes": two_classes,
    "no negatives": lambda x: abs(x),
    "no decimals": lambda x: x.astype(int),
    "one decimal": lambda x: x.round(1),
    "no zeros": lambda x: x[x != 0] if x.ndim == 1 else x,
    "no repeats": lambda x: x[np.sort(np.unique(x, axis=0, return_index=True)[1])],
    "sorted": lambda x: np.sort(x, axis=0),
    "nothing above 1": lambda x: np.minimum(x, 1),
    "labels as texts": lambda x: x.astype(str) if x.dtype.kind == "i" else x,
}


def through(blind_spot, value):
    if not isinstance(value, np.ndarray | np.generic | pd.DataFrame):
        return value
    try:
        return blind_spot(value)
    except (TypeError, ValueError, IndexError, KeyError, pd.errors.InvalidIndexError):
        return value


def variants(exercise):
    """Each changed solution, with a description of the change."""
    source = exercise.solution_source
    sources = [edit.source for edit in edits(source)]
    sources += [source.replace(old, new) for old, new in OTHER_IDEAS if old in source]
    for edited in sources:
        try:
            yield edited, run_source(edited, exercise.name)
        except SyntaxError:
            continue
    for name, spot in BLIND_SPOTS.items():
        yield (
            f"{name} in the input",
            lambda *case, spot=spot: exercise(*(through(spot, x) for x in case)),
        )
        yield f"{name} in the result", lambda *case, spot=spot: through(spot, exercise(*case))


class Case:
    """One input, and a quick test of a function on it."""

    def __init__(self, exercise, arguments):
        self.exercise, self.arguments = exercise, arguments
        solutions = [exercise.solution, *exercise.alternatives]
        self.right = [self.result(solution) for solution in solutions]

    def result(self, function):
        return decode(encode(function(*copy.deepcopy(self.arguments))))

    def passes(self, function):
        signal.setitimer(signal.ITIMER_VIRTUAL, 1)
        try:
            result = self.result(function)
            if self.exercise.accept:
                verdict = self.exercise.accept(result, *self.arguments)
                return bool(verdict) and not isinstance(verdict, str)
            return any(same(result, right, self.exercise.tolerance) for right in self.right)
        except Exception:
            return False
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@pytest.fixture(autouse=True)
def quiet_and_finite():
    def stop(*_):
        raise TimeoutError

    previous = signal.signal(signal.SIGVTALRM, stop)
    with warnings.catch_warnings(action="ignore"):
        yield
    signal.signal(signal.SIGVTALRM, previous)


def allowed_cases(exercise):
    is_slow = "kc." in exercise.solution_source or "DataFrame" in exercise.prompt
    many, rng = 10 if is_slow else 200, np.random.default_rng(2024)
    if exercise.id in ALLOWED:
        drawn = islice(filter(None, (ALLOWED[exercise.id](rng) for _ in count())), many)
    else:
        drawn = decode(make_key(replace(exercise, draws=many, mistakes=[]), 2024).inputs[-many:])
    return [Case(exercise, arguments) for arguments in drawn]


def wrongly_accepted(exercise):
    """Each variant that passes the public check, with a small input on which it is wrong."""
    key = make_key(exercise)
    public = [Case(exercise, decode(arguments)) for arguments in key.inputs]
    allowed = sorted(allowed_cases(exercise), key=lambda case: len(repr(case.arguments)))
    for change, function in variants(exercise):
        if all(case.passes(function) for case in public):
            wrong = next((case.arguments for case in allowed if not case.passes(function)), None)
            if wrong and judge(key, observe(function, key.request)).status == "correct":
                yield change, wrong


@pytest.mark.slow
@each_exercise
def test_no_changed_solution_is_accepted_while_wrong(exercise):
    missed = [
        f"{change}\n... passes, but is wrong for {arguments!r}"
        for change, arguments in islice(wrongly_accepted(exercise), 5)
    ]
    assert not missed, "Add inputs like these to the exercise's examples:\n\n" + "\n\n".join(missed)


def test_inputs_that_are_too_narrow_are_found():
    examples = [([[1.0, 1.0], [5.0, 5.0]], ["a", "b"], [4.0, 4.0], 1)]
    narrow = replace(catalogue.find("knn_predict"), examples=examples, generate=None, mistakes=[])
    changes = (change for change, _ in wrongly_accepted(narrow))
    assert any("np.max((row - query) ** 2)" in change for change in changes)


@each_exercise
def test_hidden_inputs_include_the_public_ones(exercise):
    bare = replace(exercise, mistakes=[])
    public = [repr(arguments) for arguments in make_key(bare).inputs]
    for seed in (1, 2**100 + 7):
        assert set(public) <= {repr(arguments) for arguments in make_key(bare, seed).inputs}


def test_the_allowed_inputs_and_other_ideas_belong_to_exercises():
    assert set(ALLOWED) <= {exercise.id for exercise in EXERCISES}
    sources = "".join(exercise.solution_source for exercise in EXERCISES)
    assert [old for old, _ in OTHER_IDEAS if old not in sources] == []
