"""Find the part of a wrong function that is at fault, by trying changes to a copy of it."""

import contextlib
import random
import warnings
from dataclasses import replace
from itertools import chain, repeat, zip_longest
from types import FunctionType

import numpy as np

from knn_course.exercises import catalogue
from knn_course.exercises.definitions import CodeExercise
from knn_course.exercises.display import Result
from knn_course.exercises.edits import Edit, edits
from knn_course.exercises.guarding import compile_guarded, copy_of
from knn_course.exercises.judging import Trial, judge
from knn_course.exercises.keys import Key, public_key
from knn_course.exercises.observing import call_in_each_order, is_unwritten, observe
from knn_course.exercises.sources import definition, with_helpers
from knn_course.exercises.values import Record
from knn_course.exercises.watching import Watch
from knn_course.exercises.wording import code

VAGUE = ("wrong result", "wrong shape", "error", "returned nothing", "changed the input")
MAX_STEPS = 1_200_000  # the search counts its work, so that it finds the same on every machine
STEPS_PER_CHARACTER = 3  # what compiling an edit costs


def check_function(key: Key, answer: object) -> Result:
    """Observe a function, judge it, and where it is wrong look for the place."""
    observed = observe(answer, key.request)
    result = judge(key, observed)
    if result.status == "correct" or "calls" not in observed or result.label.startswith("called"):
        return result
    with contextlib.ExitStack() as undo, warnings.catch_warnings(action="ignore"):
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        with contextlib.suppress(Exception):  # code that cannot be read or copied gets no place
            search = _Search(key, with_helpers(answer), observed)
            return search.helper_at_fault() or search.part_at_fault() or result
    return result


class _Search:
    def __init__(self, key: Key, functions: list[FunctionType], observed: Record) -> None:
        self.key, self.functions, self.observed, self.steps = key, functions, observed, 0
        self.wider = replace(key, **{to: getattr(key, to) + more for to, more in key.spare.items()})
        wrong = [i for i, call in enumerate(observed["calls"]) if not Trial(key, i, call).passes]
        wrong.sort(key=lambda i: len(repr(key.inputs[i])))
        self.order = list(dict.fromkeys([*wrong, *range(len(self.wider.inputs))]))

    def _try(self, function: FunctionType, position: int, max_steps: int) -> Trial:
        watch, plain = Watch(self.key.forbid, max_steps), self.wider.inputs[position]
        call = call_in_each_order(function, plain, watch)
        self.steps += watch.steps + len(repr(plain))
        return Trial(self.wider, position, call)

    def _is_mended(self, function: FunctionType, max_steps: int) -> bool:
        for position in self.order:
            if not self._try(function, position, max_steps).passes:
                self.order.sort(key=lambda other: other != position)  # it may stop the next too
                return False
        return True

    def helper_at_fault(self) -> Result | None:
        """A helper that is a stub, or that fails its own exercise and is all that is wrong."""
        for stub in filter(is_unwritten, self.functions[1:]):
            return _blame(stub.__name__, "is not written yet.", "called an unwritten helper")
        failing = {}
        for helper in self.functions[1:]:
            with contextlib.suppress(ValueError):  # most helpers are no exercise
                exercise = catalogue.find(helper.__name__)
                if isinstance(exercise, CodeExercise) and exercise.name != self.key.name:
                    key = public_key(exercise)
                    copy = copy_of({one: one.__code__ for one in with_helpers(helper)})
                    if judge(key, observe(copy, key.request)).status != "correct":
                        failing[helper] = exercise.solution
        codes = {one: one.__code__ for one in self.functions}
        for stand_ins in [*({one: right} for one, right in failing.items()), failing]:
            if stand_ins and self._is_mended(copy_of(codes, stand_ins), MAX_STEPS):
                name = next(iter(stand_ins)).__name__
                call = f'kc.exercise("{name}").check({name})'
                fault = f"fails its own exercise. To see why, run `{call}`."
                return _blame(name, fault, "called a wrong helper")
        return None

    def part_at_fault(self) -> Result | None:
        """The result, with a part in which one edit makes the function pass on more inputs too."""
        telling = [mistake for mistake in self.key.mistakes if not self._says_little(mistake)]
        result = judge(replace(self.key, mistakes=telling), self.observed)
        if result.label not in VAGUE or not self.key.spare:
            return None
        sources = {function: definition(function)[0] for function in self.functions}
        codes = {one: compile_guarded(source, one.__code__) for one, source in sources.items()}
        self.steps = 0
        unedited = self._try(copy_of(codes), self.order[0], MAX_STEPS // 4)
        if unedited.passes or unedited.error == "Stopped":  # the copy tells nothing of the original
            return None
        max_steps = 20 * self.steps + (100_000 if unedited.error else 5000)
        each = (zip(edits(source), repeat(function)) for function, source in sources.items())
        for edit, function in filter(None, chain.from_iterable(zip_longest(*each))):
            self.steps += STEPS_PER_CHARACTER * len(edit.source)
            if self.steps > MAX_STEPS:
                break
            with contextlib.suppress(SyntaxError):
                edited = codes | {function: compile_guarded(edit.source, function.__code__)}
                if self._is_mended(copy_of(edited), max_steps):
                    return self._pointing_at(edit, function, result)
        return None

    def _pointing_at(self, edit: Edit, function: FunctionType, result: Result) -> Result:
        place = f"line {definition(function)[1].lineno + edit.line - 1}"
        if function.__name__ not in (self.functions[0].__name__, self.key.name):
            place += f", in {code(function.__name__)}"
        there = "there, and wherever that is repeated," if edit.is_repeated else "there"
        message = (
            f"{result.markdown.rstrip()}\n\nLook at {code(edit.part)}, in {place}. "
            f"One small change {there} makes every case right."
        )
        return replace(result, markdown=message, where=edit.part)

    def _says_little(self, mistake: Record) -> bool:
        """Whether its result is a constant or an argument, as that of many other slips is."""
        values = tuple(call.get("value", object()) for call in mistake["calls"])
        return values in [values[:1] * len(values), *zip(*self.key.inputs, strict=False)]


def _blame(helper: str, fault: str, label: str) -> Result:
    advice = "Mend that first, run its cell, then run this check again."
    message = f"Your function uses {code(helper)}, which {fault} {advice}"
    return Result("incorrect", message, label, where=helper)
