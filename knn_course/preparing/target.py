"""The column to predict, and whether it can be."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .._support.inputs import check_choice

TASKS = ("classification", "regression")
FEWEST_ROWS = 10
MOST_CLASS_CODES = 10  # Whole numbers with more different values are taken for measurements.


def guess_task(target: pd.Series) -> str:
    """Text means classes, and so do a few whole numbers that keep coming back.

    >>> guess_task(pd.Series([0, 1, 1, 0, 1, 1])), guess_task(pd.Series([0.5, 1.5, 0.5]))
    ('classification', 'regression')
    """
    values = target.dropna()
    if not is_numeric_dtype(values):
        return "classification"
    few = values.nunique() <= min(MOST_CLASS_CODES, len(values) / 3)
    return "classification" if few and all_whole(values) else "regression"


def features_and_target(
    table: pd.DataFrame, target: str, task: str
) -> tuple[pd.DataFrame, pd.Series]:
    """X and y, without the rows that lack a target. An infinite value counts as missing.

    >>> from knn_course import load_penguins
    >>> X, y = features_and_target(load_penguins(), "sex", "classification")
    >>> X.shape
    (333, 7)
    """
    check_choice("task", task, TASKS)
    if target not in table.columns:
        raise ValueError(f"There is no column {target!r}. Choose from {list(table.columns)}.")
    X = table.mask(table.isin([np.inf, -np.inf])).dropna(subset=target)
    y = X.pop(target)
    if X.shape[1] == 0:
        raise ValueError(f"{target!r} is the only column. A model needs others to predict it from.")
    if len(y) < FEWEST_ROWS:
        raise ValueError(
            f"Only {len(y)} row(s) have a value of {target!r}. Training, validating and testing "
            f"need at least {FEWEST_ROWS}. Choose another target or a longer table."
        )
    if y.nunique() == 1:
        raise ValueError(f"{target!r} is the same in every row. Choose a target that varies.")
    if task == "regression":
        if not is_numeric_dtype(y):
            raise ValueError(f'{target!r} does not hold numbers. Set task = "classification".')
        return X, y.astype(float)
    if y.nunique() > len(y) / 2:
        advice = 'Set task = "regression".' if is_numeric_dtype(y) else "Choose another target."
        raise ValueError(
            f"{target!r} has {y.nunique()} different values in {len(y)} rows, so most classes "
            f"would have no example to learn from. {advice}"
        )
    return X, y.astype("int64" if y.dtype.kind in "iuf" and all_whole(y) else str)


def all_whole(values: pd.Series) -> bool:
    return is_numeric_dtype(values) and bool((values.astype(float) % 1 == 0).all())
