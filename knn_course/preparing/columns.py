"""Which columns a model may use. These are rules of thumb, so each one shows as a concern."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .._support.inputs import check_choice
from ..models import KNNClassifier, KNNRegressor
from ..scores import accuracy, r2
from .target import TASKS, all_whole

Names = Sequence[str]

MANY_LABELS = 30
ROWS_TRIED_ALONE = 1000
ID, DATES, MANY, LEAK = "looks like an id", "dates", "too many labels", "may give the target away"

_ID_NAME = re.compile(r"(?i:^id[\W_]|(^|[\W_])id$)|[a-z]I[dD]$")
_SERIAL_NAME = re.compile(r"(?i)(id|no|nr|num|number|code|key|ref|serial|phone|#)\.?$")
_MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_DATE = rf"\d{{1,4}}(?:[-/.]\d\d?[-/.]|[- ](?:{_MONTH})[a-z]*[- ])\d{{1,4}}(?:$|[ T])"
_DATE += r"|(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d(?:\d\d){0,3})?(?:\.0)?$"  # 20240315


def review_columns(
    X: pd.DataFrame, y: pd.Series, task: str, groups: np.ndarray | None = None
) -> pd.DataFrame:
    """A line about each column of the training rows, with any `concern` about using it.

    `alone` is the share of the baseline's error that KNN removes with that one column.
    Rows with the same number in `groups` do not count as each other's neighbors.

    >>> X = pd.DataFrame({"size": [1, 5, 2, 1, 5, 2], "code": list("aaabbb")})
    >>> review_columns(X, pd.Series(list("xxxyyy")), "classification")[["alone", "concern"]]
          alone                    concern
    size    0.0
    code    1.0  may give the target away
    """
    check_choice("task", task, TASKS)
    groups = np.arange(len(y)) if groups is None else np.asarray(groups)
    lines = []
    for _, column in X.items():
        alone = _score_alone(column, y, task, groups)
        counts = column.isna().sum(), column.nunique()
        lines.append((_kind(column), *counts, round(alone, 2), _concern(column, y, task, alone)))
    return pd.DataFrame(lines, X.columns, ["kind", "missing", "different", "alone", "concern"])


def choose_columns(review: pd.DataFrame, keep: Names = (), leave_out: Names = ()) -> list[str]:
    """The columns that raise no concern, and those in `keep`, without those in `leave_out`.

    >>> review = pd.DataFrame({"concern": ["", "", "constant"]}, index=["a", "b", "c"])
    >>> choose_columns(review, keep=["c"], leave_out=["a"])
    ['b', 'c']
    """
    keep, leave_out = ([each] if isinstance(each, str) else each for each in (keep, leave_out))
    if unknown := [name for name in (*keep, *leave_out) if name not in review.index]:
        raise ValueError(f"There is no feature {unknown[0]!r}. Choose from {list(review.index)}.")
    trusted = review["concern"].eq("") | review.index.isin(keep)
    chosen = [name for name in review.index[trusted] if name not in leave_out]
    if not chosen:
        spare = [name for name in review.index if name not in leave_out][:1]
        raise ValueError(
            "No feature is left. Read the concerns in the review, and take a column out of "
            "leave_out" + (f", or trust one all the same, as in keep = {spare}." if spare else ".")
        )
    return chosen


def concern_at_sight(column: pd.Series) -> str:
    """The concerns that need no target, and so may be raised before the split."""
    values, kind = column.dropna(), _kind(column)
    if len(values) < len(column) / 2:
        return "mostly empty"
    if values.nunique() == 1:
        return "constant"
    if _ID_NAME.search(str(column.name)) or kind == "number" and _is_serial(values):
        return ID
    if kind == "text" and values.nunique() > min(MANY_LABELS, len(values) / 2):
        return MANY
    return DATES if kind == "date" else ""


def could_count_rows(column: pd.Series) -> bool:
    return len(column) >= 20 and column.is_unique and all_whole(column)


def _kind(column: pd.Series) -> str:
    dated = column.dropna().head(100).astype(str).str.match(_DATE)
    if column.dtype.kind in "mM" or len(dated) and dated.all():
        return "date"
    return "number" if is_numeric_dtype(column) else "text"


def _is_serial(values: pd.Series) -> bool:
    """Whole numbers that are too long to measure, or named like serial numbers, or close-packed."""
    if values.dtype.kind in "iu" and values.abs().max() > 2**53:
        return True
    if _SERIAL_NAME.search(str(values.name)) and values.nunique() > max(10, len(values) / 10):
        return all_whole(values)
    return could_count_rows(values) and values.max() - values.min() < 2 * len(values)


def _concern(column: pd.Series, y: pd.Series, task: str, alone: float) -> str:
    if _gaps_follow(column.isna().to_numpy(), y, task):
        return "its missing values " + LEAK
    if concern := concern_at_sight(column):
        return concern
    if could_count_rows(column):
        # A table may be sorted by a measurement too, but that predicts a little, and never all.
        rising = column.sort_index().is_monotonic_increasing
        long = column.min() >= 10**5 and len(str(column.min())) == len(str(column.max()))
        if (rising or long) and (alone < 0.05 or task == "classification" and alone > 0.9):
            return ID
    if not is_numeric_dtype(column):
        return LEAK if alone >= 0.9 else ""
    if task == "classification":
        return LEAK if alone >= 0.98 else ""
    # Ranks find the target in other units, where a long tail hides it from KNN.
    return LEAK if max(alone, column.corr(y, method="spearman") ** 2) >= 0.995 else ""


def _gaps_follow(gaps: np.ndarray, y: pd.Series, task: str) -> bool:
    """Whether the target explains much of where the gaps are, and far more than chance would."""
    if gaps.all() or not gaps.any():
        return False
    bands = y if task == "classification" else (y.rank(method="min") - 1) * 5 // len(y)
    expected = pd.Series(gaps).groupby(bands.to_numpy()).transform("mean")
    by_chance = (bands.nunique() + 12) / len(y)
    return r2(1.0 * gaps, expected) >= max(by_chance, 0.25 if task == "classification" else 0.4)


def _score_alone(column: pd.Series, y: pd.Series, task: str, groups: np.ndarray) -> float:
    """By leave-one-out on the rows that have a value. Distance weights let exact matches decide."""
    filled = np.flatnonzero(column.notna())
    tried = np.random.default_rng(0).permutation(filled)[:ROWS_TRIED_ALONE]
    values, actual, groups = column.iloc[tried], y.iloc[tried], groups[tried]
    if values.nunique() < 2 or actual.nunique() < 2:
        return 0.0
    if is_numeric_dtype(values):
        rows, metric = values.to_numpy(float), "manhattan"
    else:
        rows, metric = pd.factorize(values)[0], "hamming"
    kind = KNNRegressor if task == "regression" else KNNClassifier
    model = kind(1, metric, weights="distance").fit(rows[:, None], actual)
    found = model.kneighbors(k=min(4 + pd.Series(groups).value_counts().max(), len(rows) - 1))
    others = np.argsort(groups[found[1]] == groups[:, None], kind="stable")[:, :5]
    distances, positions = (np.take_along_axis(each, others, axis=1) for each in found)
    predicted = model.predict_from_neighbors(distances, positions)
    if task == "regression":
        return max(0.0, r2(actual, predicted))
    baseline = float(actual.value_counts(normalize=True).max())
    return max(0.0, (accuracy(actual, predicted) - baseline) / (1 - baseline))
