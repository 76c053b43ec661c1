"""Explorers of how far luck moves a score: over other splits, and over other test sets."""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import floor
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._support.inputs import (
    as_column,
    as_table,
    check_choice,
    check_paired,
)
from .._support.types import ColumnLike, TableLike
from ..plots import charts
from ..plots.look import COLOURS, GREY, INK, label, series_styles
from ..preparing.judging import Score, confidence_interval, resample, rounded
from ..scores import accuracy, f1_score, mae, precision, r2, recall, rmse
from ..splits import train_test_split
from . import controls
from .explorer import MOST_ROWS, Explorer, Numbers, Setting
from .scores import searcher

SEEDS = 50
TEST_SIZES = (0.1, 0.2, 0.3, 0.4, 0.5)
SIZES = (("¼", 0.25), ("½", 0.5), ("1", 1), ("2", 2), ("4", 4))
NAMES: dict[Any, str] = {accuracy: "Accuracy", f1_score: "Macro F1", precision: "Macro precision"}
NAMES |= {recall: "Macro recall", rmse: "RMSE", mae: "MAE", r2: "R²"}


def split_explorer(
    X: TableLike,
    y: ColumnLike,
    metrics: Sequence[str] = ("manhattan", "minkowski", "chebyshev"),
    **start: Setting,
) -> Explorer:
    """Change the seed of the train/test split, and watch the ranking of the metrics change."""
    check_paired(X, y, ("X", "y"))
    rows, labels = as_table(X).numbers(), as_column(y, "y")
    if not 4 <= len(rows) <= MOST_ROWS:
        raise ValueError(
            f"X has {len(rows):,} rows, and this explorer splits 4 to {MOST_ROWS:,}. "
            "For a larger table, pass a sample of its rows."
        )
    for metric in metrics:
        check_choice("metric", metric, tuple(controls.METRICS))
    made = {
        "seed": controls.whole("Seed of the split", 0, 0, SEEDS - 1),
        "k": controls.k(len(rows) // 2),
        "test_size": controls.steps("Test rows", 0.3, [(f"{n:.0%}", n) for n in TEST_SIZES]),
        "scale": controls.scale(),
    }

    @lru_cache(2 * SEEDS)
    def split(seed: int, test_size: float, scale: str | None) -> tuple[list[Any], Any]:
        train, test, y_train, y_test = train_test_split(rows, labels, test_size, seed)
        search = searcher(train, y_train, test, made["k"].max)
        return [search(metric, scale) for metric in metrics], y_test

    @cache
    def accuracies(k: int, **how: Any) -> np.ndarray:
        """A row for each seed and a column for each metric."""
        splits = [split(seed, **how) for seed in range(SEEDS)]
        return np.array([[np.mean(each.predict(k) == y) for each in found] for found, y in splits])

    def draw(top: Axes, bottom: Axes, seed: int, **how: Any) -> Numbers:
        return _rank(top, bottom, accuracies(**how), seed, metrics)

    return Explorer(draw, made, start, heights=(1, 1))


def _rank(top: Axes, bottom: Axes, table: np.ndarray, seed: int, metrics: Sequence[str]) -> Numbers:
    """One seed's accuracies among those of all seeds, above each metric's wins."""
    names, styles = [controls.METRICS[metric] for metric in metrics], series_styles(metrics)
    charts.name_rows(top, names)
    top.set_xlim(min(0.8, floor(5 * table.min()) / 5) - 0.01, 1.01)
    heights = np.arange(len(styles)) + np.linspace(0.3, -0.1, SEEDS)[:, None]
    top.plot(table.ravel(), heights.ravel(), ".", color=GREY, alpha=0.3, mew=0, label="other seeds")
    for place, (style, value) in enumerate(zip(styles, table[seed], strict=True)):
        top.plot(value, place, style.marker, color=style.colour, markersize=12, mec="white")
        top.text(value, place - 0.24, f"{value:.3f}", ha="center", fontsize=9, color=INK)
    leading = table == table.max(axis=1, keepdims=True)
    best = [name for name, leads in zip(names, leading[seed], strict=True) if leads]
    verdict = " and ".join(best) + (" wins" if len(best) == 1 else " tie")
    verdict = "all tie" if 1 < len(best) == len(names) else verdict
    label(top, f"Seed {seed}: {verdict}", "Test accuracy")

    alone = leading.sum(axis=1) == 1
    wins = [*leading[alone].sum(axis=0).tolist(), int((~alone).sum())]
    charts.name_rows(bottom, [*names, "A tie for first"])
    bottom.set_xlim(0, 1.07 * SEEDS)
    charts.row_bars(bottom, wins, "{}", [*(style.colour for style in styles), GREY])
    label(bottom, f"Which metric wins, over all {SEEDS} seeds", "Number of splits")
    return {
        "accuracy": dict(zip(metrics, table[seed].tolist(), strict=True)),
        "wins": dict(zip([*metrics, "tie"], wins, strict=True)),
    }


def uncertainty_explorer(
    actual: ArrayLike,
    predicted: ArrayLike,
    score: Score = accuracy,
    baseline: float | None = None,
    groups: ArrayLike | None = None,
    **start: float,
) -> Explorer:
    """Resample the test rows, as if there were fewer or more of them, and see the score spread."""
    check_paired(actual, predicted, ("actual", "predicted"))
    both = as_column(actual, "actual"), as_column(predicted, "predicted")
    cases = np.arange(len(both[0])) if groups is None else as_column(groups, "groups")
    check_paired(actual, cases, ("actual", "groups"))
    resampled, observed = cache(lambda size: resample(*both, score, cases, size)), score(*both)
    ends = [*resampled(SIZES[0][1]), observed, observed if baseline is None else baseline]
    margin = np.ptp(ends) / 20 or 0.05
    edges = np.linspace(min(ends) - margin, max(ends) + margin, 61)

    def draw(ax: Axes, size: float, level: int) -> Numbers:
        scores, rows = resampled(size), max(1, round(size * len(cases)))
        low, high = confidence_interval(scores, round(size * len(set(cases))), level / 100)
        counts, _ = np.histogram(scores, edges)
        ax.set(xlim=edges[[0, -1]], ylim=(0, 1.05), yticks=[])
        ax.axvspan(low, high, color=COLOURS[0], alpha=0.25, lw=0, label="interval")
        heights = counts / max(counts.max(), 1)
        ax.stairs(heights, edges, fill=True, color=COLOURS[1], label="resamples")
        ax.axvline(observed, color=INK, label="our score")
        if baseline is not None:
            ax.axvline(baseline, color=INK, linestyle="--", label="baseline")
        interval = f"{level}% confidence interval: {rounded(low)} to {rounded(high)}"
        title = f"{len(scores)} imagined test sets of {rows:,} rows\n{interval}"
        label(ax, title, NAMES.get(score, "Score"), "How often (tallest bar at full height)")
        return {"scores": scores, "low": low, "high": high, "rows": rows}

    made = {
        "size": controls.steps("Test rows, times ours", 1, SIZES),
        "level": controls.whole("Confidence (%)", 95, 50, 99),
    }
    return Explorer(draw, made, start)
