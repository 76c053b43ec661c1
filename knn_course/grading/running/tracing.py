"""In the student's process: follow an answer's name, and keep the last thing that they wrote."""

import contextlib
import inspect
from collections.abc import Iterator
from functools import partial
from types import CodeType

from knn_course.exercises.checking import read_text
from knn_course.exercises.observing import is_unwritten
from knn_course.exercises.values import Plain, Record, encode
from knn_course.grading.running.questions import MAX_TEXT

UNDEFINED = object()
BLANK, VARIABLE, IMPORTED, OWN = range(4)


def _standing(value: object) -> int:
    """How far a value is from being a function that the student wrote."""
    if is_unwritten(value):
        return BLANK
    if not callable(value):
        return VARIABLE
    is_own = getattr(value, "__module__", "") == "__main__" or isinstance(value, partial)
    return OWN if is_own else IMPORTED


def _needs(function: object, space: Record) -> Record:
    """The notebook's variables that a function may read, itself or through its helpers."""
    found: Record = {}
    waiting = [function]
    while waiting:
        one = waiting.pop()
        if isinstance(one, CodeType):
            new = {name: space.get(name, UNDEFINED) for name in one.co_names if name not in found}
            found |= new
            waiting += [*one.co_consts, *new.values()]
        elif callable(one) and _standing(one) == OWN:
            waiting.append(getattr(inspect.unwrap(getattr(one, "func", one)), "__code__", None))
    return found


class FunctionTrace:
    """`assigned` and `checked` say whether the value has become the answer."""

    def __init__(self, name: str, space: Record) -> None:
        self.name, self.space = name, space
        self.answer: Plain = None
        self.other: Plain = None  # a second function of their own, which the last check was given
        self.is_named = self.is_checked = False
        self.then: Record = {}  # what the answer needs, as it was at its last check or definition

    def assigned(self, value: object) -> bool:
        if is_unwritten(value):
            self.put_back()  # other answers may call what this stub would replace
        if _standing(value) < max(_standing(self.answer), VARIABLE):
            return False
        self.answer, self.other, self.is_named, self.is_checked = value, None, True, False
        self.then = _needs(value, self.space)
        return True

    def checked(self, value: object) -> bool:
        is_new = value is not self.answer and _standing(value) == OWN
        if is_new and self.is_named and _standing(self.answer) == OWN:
            self.other = value
            return False
        if is_new:
            self.answer, self.is_named = value, False
        if value is self.answer:
            self.other, self.is_checked, self.then = None, True, _needs(value, self.space)
        return is_new

    def put_back(self) -> None:
        if self.is_named and _standing(self.answer) == OWN:
            self.space[self.name] = self.answer

    def report(self) -> Record:
        """The views in which to try the answer, the main one first. See `view`."""
        now = {name: self.space.get(name, UNDEFINED) for name in self.then}
        changed = [name for name in now if now[name] is not self.then[name]]
        rewritten = any(_standing(now[name]) == OWN for name in changed)
        if not changed or (rewritten and not self.is_checked):
            views = ["end"]
        else:  # a variable that is reused below the check spoils nothing
            views = ["then", "end"] if self.is_checked and not rewritten else ["end", "then"]
        renamed = self.other or (None if self.is_named else self.answer)
        return {
            "views": views + ["other"] * (self.other is not None),
            "renamed": renamed and str(getattr(renamed, "__name__", "a function")),
            "imported": _standing(self.answer) == IMPORTED and not self.is_checked,
        }

    @contextlib.contextmanager
    def view(self, view: str) -> Iterator[object]:
        """The answer as Run All leaves it, with what it needed "then", or the "other" function."""
        variables = self.then if view == "then" else {}
        kept = {name: self.space.get(name, UNDEFINED) for name in variables}
        self._set(variables)
        try:
            yield self.other if view == "other" else self.answer
        finally:
            self._set(kept)

    def _set(self, variables: Record) -> None:
        self.space.update(variables)
        for name in [name for name, value in variables.items() if value is UNDEFINED]:
            del self.space[name]


class ValueTrace:
    """The same for a letter, a text or a value."""

    def __init__(self, wants_text: bool) -> None:
        self.wants_text = wants_text
        self.answer: object = None
        self.other: object = None  # what the last check was given, if that is something else

    def assigned(self, value: object) -> bool:
        if not self._counts(value):
            return False
        self.answer, self.other = value, None
        return True

    def checked(self, value: object) -> bool:
        if not self._counts(value):
            return False
        self.other = value
        return self.answer is None

    def _counts(self, value: object) -> bool:
        if isinstance(value, str):
            return isinstance(read_text(value), str)
        is_reuse = self.wants_text and isinstance(self.answer, str)
        return not (is_unwritten(value) or is_reuse)

    def report(self) -> Record:
        return {"named": _brief(self.answer), "checked": _brief(self.other)}


def _brief(value: object) -> Plain:
    if isinstance(value, str):
        return value[:MAX_TEXT]
    plain = encode(value)
    return plain if len(repr(plain)) <= MAX_TEXT else encode(object())
