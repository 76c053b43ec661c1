"""Run a student's function and record what it does, as plain data that a sandbox can send."""

import contextlib
import dis
import inspect
import io
import linecache
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from types import FrameType
from typing import Any

import numpy as np

from knn_course.exercises.ordering import OrderedSet, ordered_sets
from knn_course.exercises.sources import is_students
from knn_course.exercises.values import MAX_VALUES, Plain, Record, decode, encode, is_pandas

MAX_PRINTED = 1_000_000
MAX_LINES = 2_000_000
MAX_SECONDS = 3  # of this process's own work, so other programs make no difference
MAX_WAIT = 10  # seconds on the clock, for a loop that sleeps
LEEWAY = 1.2  # for a `for` loop, so that a `while` around it is the one to be named
MAKERS = {"knn_course": "the package's", "sklearn": "scikit-learn's", "scipy": "SciPy's"}
# What scikit-learn and SciPy call our functions, where they have other names for them.
EQUIVALENTS = {
    "euclidean": "euclidean_distances paired_euclidean_distances nan_euclidean_distances",
    "manhattan": "cityblock manhattan_distances paired_manhattan_distances",
    "minkowski": "minkowski_distance",
    "cosine_distance": "cosine cosine_distances paired_cosine_distances",
    "hamming": "hamming_loss",
    "pairwise_distances": "cdist pdist distance_matrix paired_distances",
    "KNNClassifier": "KNeighborsClassifier",
    "KNNRegressor": "KNeighborsRegressor",
    "StandardScaler": "scale zscore zmap",
    "MinMaxScaler": "minmax_scale",
    "confusion_matrix": "multilabel_confusion_matrix",
    "accuracy": "accuracy_score",
    "precision": "precision_score precision_recall_fscore_support classification_report",
    "recall": "recall_score precision_recall_fscore_support classification_report",
    "f1_score": "fbeta_score precision_recall_fscore_support classification_report",
    "roc_auc": "roc_auc_score",
    "mae": "mean_absolute_error",
    "rmse": "root_mean_squared_error",
    "r2": "r2_score",
    "cross_validate": "cross_val_score cross_val_predict",
    "grid_search": "GridSearchCV",
}


class Stopped(BaseException):
    """Not an Exception, so that a student's own `except Exception` lets it through."""


def with_equivalents(names: Sequence[str]) -> set[str]:
    """Our names, and the other libraries' for the same things."""
    return {*names, *" ".join(EQUIVALENTS.get(name, "") for name in names).split()}


def _maker(frame: FrameType) -> str:
    """The library with ready-made answers that a frame belongs to, if there is one."""
    module = str(frame.f_globals.get("__name__"))
    is_course = module.startswith(("knn_course.exercises", "knn_course.lessons"))
    return "" if is_course else MAKERS.get(module.partition(".")[0], "")


class Watch:
    """Watches a `with` block. Its limits count work, so a busy machine changes no verdict."""

    def __init__(self, forbid: Sequence[str] = (), max_steps: int | None = None) -> None:
        self.forbidden = with_equivalents(forbid)
        self.max_steps = max_steps  # given only for an edit, which may be stopped anywhere
        self.steps = 0  # the student's lines, and everybody's calls
        self.importing = False

    def __enter__(self) -> None:
        self.borrowed: set[tuple[str, str]] = set()
        self._lines, self._sleeps = 0, False
        self._started, self._worked = time.monotonic(), time.process_time()
        self._outer = sys.gettrace()
        sys.settrace(self._on_call)

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._outer)

    def _on_call(self, frame: FrameType, *_: object) -> Callable | None:
        if self.importing:
            return None
        if frame.f_code.co_name == "_find_and_load":  # a first import is slow, but it ends
            self.importing = True
            return self._on_import
        self.steps += 1
        if is_students(frame.f_globals):
            return self._on_line
        if self.max_steps and self.steps > 2 * self.max_steps:
            raise Stopped
        if self.forbidden and (library := _maker(frame)) and _is_called_by_student(frame):
            self.borrowed.update((library, name) for name in _names(frame) & self.forbidden)
        return None

    def _on_import(self, _: FrameType, event: str, __: object) -> Callable:
        self.importing = event != "return"
        self._started, self._worked = time.monotonic(), time.process_time()
        return self._on_import

    def _on_line(self, frame: FrameType, event: str, _: object) -> Callable:
        self.steps += 1
        self._lines += 1
        if event == "line" and self._must_stop(frame):
            raise Stopped("endless loop")
        return self._on_line

    def _must_stop(self, frame: FrameType) -> bool:
        if self._lines > LEEWAY * MAX_LINES or (self.max_steps and self.steps > self.max_steps):
            return True
        waited = time.monotonic() - self._started  # quicker to read than the processor's time
        is_late = waited > MAX_SECONDS and time.process_time() - self._worked > MAX_SECONDS
        if not (is_late or waited > MAX_WAIT or self._lines > MAX_LINES):
            return False
        # Slow work may be honest, so wait for a `while`, or a `for` that sleeps its time away.
        # No `try` in a loop covers its first line.
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip()
        self._sleeps |= "sleep" in frame.f_code.co_names
        if self._sleeps and waited > LEEWAY * MAX_WAIT and "for" in line.split():
            return True
        return line.startswith("while") or not line


def _is_called_by_student(frame: FrameType) -> bool:
    """What an allowed function calls in its turn is not the student's doing."""
    for caller, _ in traceback.walk_stack(frame.f_back):
        is_check = caller.f_globals.get("__name__") == __name__
        if _maker(caller) or is_students(caller.f_globals) or is_check:
            return not _maker(caller)
    return False


def _names(frame: FrameType) -> set[str]:
    """What a frame may be known as: its function, one that it wraps, or its object's classes."""
    values = frame.f_locals
    if "self" in values:
        return {kind.__name__ for kind in type(values["self"]).__mro__}
    wrapped = (values.get(name) for name in frame.f_code.co_freevars)
    return {frame.f_code.co_name, *(getattr(one, "__name__", "") for one in wrapped)}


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
        "from_course": _maker(frames[-1][0]) == MAKERS["knn_course"],
    }
