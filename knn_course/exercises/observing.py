"""Run a student's function and record what it does, as plain data that a sandbox can send."""

import contextlib
import dis
import inspect
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from knn_course.exercises.ordering import OrderedSet, ordered_sets
from knn_course.exercises.sources import is_students
from knn_course.exercises.values import MAX_VALUES, Plain, Record, decode, encode, is_pandas
from knn_course.exercises.watching import MAKERS, Stopped, Watch, maker

MAX_PRINTED = 1_000_000


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > MAX_PRINTED:
            raise Stopped("endless printing")
        return super().write(text)


def observe(answer: object, request: Record) -> Record:
    """Call `answer` on each input of `request` (see `Key.request`). Both dicts are JSON data."""
    if is_unwritten(answer):
        return {"problem": "unattempted"}
    if not callable(answer):
        return {"problem": "not a function"}
    try:
        with contextlib.suppress(ValueError):  # some built-in functions have no signature
            for arguments in request["inputs"][:1]:
                inspect.signature(answer).bind(*arguments)
    except TypeError:
        return {"problem": "wrong parameters"}
    calls = []
    with warnings.catch_warnings(action="ignore"), ordered_sets(answer):
        for position, plain in enumerate(request["inputs"]):
            seen = call_in_each_order(answer, plain, Watch(request["forbid"]))
            error = seen.get("error")
            if error and error["type"] == "Stopped":
                return {"problem": error["text"], "position": position, "error": error}
            calls.append(seen | _retry(answer, plain) if error else seen)
    return {"calls": calls}


def is_unwritten(answer: object) -> bool:
    """Whether it is nothing, or a function of only a docstring, `...`, `pass` or `return`."""
    if not inspect.isfunction(answer):
        return answer is None or answer is Ellipsis
    return all(
        step.opname in ("RESUME", "NOP", "RETURN_VALUE")
        or ("_CONST" in step.opname and step.argval in (None, Ellipsis))
        for step in dis.get_instructions(answer)
    )


def _retry(function: Callable, plain: list) -> Record:
    """A call that works with other containers. It earns nothing, but it explains an error."""
    for kind in ("array", "list", "pandas"):
        arguments = [_converted(argument, kind) for argument in decode(plain)]
        kinds = [type(argument).__name__ for argument in arguments]
        changed = [i for i, old in enumerate(decode(plain)) if type(old).__name__ != kinds[i]]
        if changed and "error" not in (retry := call(function, arguments, Watch((), 100_000))):
            return {"retry": retry | {"container": [changed[0], kinds[changed[0]]]}}
    return {}


def _converted(value: Any, kind: str) -> Any:
    if is_pandas(value) and kind != "pandas":
        value = value.to_numpy(copy=True)
    if not isinstance(value, np.ndarray) or kind == "array":
        return value
    if kind == "pandas" and (pd := sys.modules.get("pandas")) and value.ndim <= 2:
        return pd.Series(value) if value.ndim == 1 else pd.DataFrame(value)
    return value.tolist()


def call_in_each_order(function: Callable, plain: list, watch: Watch) -> Record:
    """A call, and a second one if the order of a set could have changed the result."""
    OrderedSet.backwards = OrderedSet.was_ordered = False
    first = call(function, decode(plain), watch)
    if "error" in first or not OrderedSet.was_ordered:
        return first
    OrderedSet.backwards = True
    return first | {"reordered": call(function, decode(plain), watch)}


def call(function: Callable, arguments: list[Plain], watch: Watch) -> Record:
    """One call: its value or error, and whether it printed, changed or borrowed anything."""
    before = [repr(encode(argument)) for argument in arguments]  # as text, nan equals nan
    with (
        contextlib.redirect_stdout(_Printed()) as printed,
        contextlib.redirect_stderr(_Printed()),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            with watch:
                result = function(*arguments)
                if isinstance(result, Iterator):  # a generator's code has not run yet
                    result = list(islice(result, MAX_VALUES + 1))
            return {
                "value": encode(result),
                "printed": printed.tell() > 0,
                "changed": [i for i, old in enumerate(before) if repr(encode(arguments[i])) != old],
                "borrowed": sorted(map(list, watch.borrowed)),
            }
        except (Exception, SystemExit, Stopped) as error:
            return {"error": _describe(error)}


def _describe(error: BaseException) -> Record:
    """An error, with the last line of the student's own code that led to it."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [(at.f_code.co_filename, line) for at, line in frames if is_students(at.f_globals)]
    file, number = own[-1] if own else ("", 0)
    return {
        "type": type(error).__name__,
        "text": str(error)[:300],
        "line": linecache.getline(file, number or 0).strip()[:200],
        "number": number,
        "from_course": maker(frames[-1][0]) == MAKERS["knn_course"],
    }
