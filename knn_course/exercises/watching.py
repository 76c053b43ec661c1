"""Follow a call step by step: stop a loop that never ends, and notice a ready-made answer."""

import linecache
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from types import FrameType

from knn_course.exercises.sources import is_students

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


def maker(frame: FrameType) -> str:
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
        if self.forbidden and (library := maker(frame)) and _is_called_by_student(frame):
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
        is_check = caller.f_globals.get("__name__") == "knn_course.exercises.observing"
        if maker(caller) or is_students(caller.f_globals) or is_check:
            return not maker(caller)
    return False


def _names(frame: FrameType) -> set[str]:
    """What a frame may be known as: its function, one that it wraps, or its object's classes."""
    values = frame.f_locals
    if "self" in values:
        return {kind.__name__ for kind in type(values["self"]).__mro__}
    wrapped = (values.get(name) for name in frame.f_code.co_freevars)
    return {frame.f_code.co_name, *(getattr(one, "__name__", "") for one in wrapped)}
