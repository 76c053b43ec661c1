"""Explorers of test results: the scores, the mistakes behind them, and how far luck moves them."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from math import floor
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._support.inputs import (
    as_classes,
    as_column,
    as_numbers,
    as_table,
    check_choice,
    check_paired,
)
from .._support.types import ColumnLike, Label, TableLike
from ..datasets import load_digits
from ..models import KNNClassifier
from ..plots import charts, images, results
from ..plots.look import COLOURS, GREY, INK, class_name, label, series_styles
from ..plots.maps import styles_of
from ..preparing.judging import Score, confidence_interval, resample, rounded
from ..scores import accuracy, confusion_matrix, f1_score, mae, precision, r2, recall, rmse
from ..selection import Poll
from ..splits import train_test_split
from . import controls
from .explorer import MOST_ROWS, Explorer, Numbers, Setting

SEEDS = 50
TEST_SIZES = (0.1, 0.2, 0.3, 0.4, 0.5)
MOST_PICTURES, COLUMNS = 18, 6
SIZES = (("¼", 0.25), ("½", 0.5), ("1", 1), ("2", 2), ("4", 4))
NAMES: dict[Any, str] = {accuracy: "Accuracy", f1_score: "Macro F1", precision: "Macro precision"}
NAMES |= {recall: "Macro recall", rmse: "RMSE", mae: "MAE", r2: "R²"}


def _searcher(X: TableLike, y: ColumnLike, queries: TableLike, k: int) -> Callable[..., Poll]:
    """A function that searches once for each metric and scaling, to serve every k up to this."""

    @cache
    def search(metric: str, scale: str | None = None) -> Poll:
        model = KNNClassifier(k, scale=scale, **controls.measure(metric)).fit(X, y)
        return Poll(model.predict_from_neighbors, *model.kneighbors(queries))

    return search


def confusion_explorer(
    X_train: TableLike,
    y_train: ColumnLike,
    X_test: TableLike,
    y_test: ColumnLike,
    positive: Label = None,
    **start: Setting,
) -> Explorer:
    """Change k and the metric, and compare the test scores with always giving one answer."""
    check_paired(X_test, y_test, ("X_test", "y_test"))
    actual = as_column(y_test, "y_test")
    learnt, codes = as_classes(as_column(y_train, "y_train"), "y_train")
    commonest = learnt[np.bincount(codes).argmax()]
    classes = list(styles_of(np.concatenate([learnt, actual])))
    of = "macro" if positive is None else class_name(positive)
    names = ["Accuracy", f"Always {class_name(commonest)}"]
    names += [f"{name} ({of})" for name in ("Precision", "Recall", "F1")]
    made = {"k": controls.k(len(codes)), "metric": controls.metric(), "scale": controls.scale()}
    search = _searcher(X_train, y_train, X_test, made["k"].max)

    def draw(left: Axes, right: Axes, k: int, metric: str, scale: str | None) -> Numbers:
        predicted = search(metric, scale).predict(k)
        matrix = confusion_matrix(actual, predicted)
        matrix = matrix.reindex(index=classes, columns=classes, fill_value=0)
        numbers = {
            "accuracy": accuracy(actual, predicted),
            "baseline": accuracy(actual, [commonest] * len(actual)),
            "precision": precision(actual, predicted, positive),
            "recall": recall(actual, predicted, positive),
            "f1": f1_score(actual, predicted, positive),
        }
        results.confusion_matrix(matrix, title=f"{controls.METRICS[metric]}, k = {k}", ax=left)
        charts.name_rows(right, names, 12)
        right.set(xlim=(0, 1.25), xticks=[0, 0.5, 1], box_aspect=1.3)
        charts.row_bars(right, [*numbers.values()], "{:.2f}", [COLOURS[6], GREY, *[COLOURS[4]] * 3])
        lead = int(np.sign(numbers["accuracy"] - numbers["baseline"]))
        verdict = ("Level with", "Better than", "Worse than")[lead]
        label(right, f"{verdict} the baseline", "Score on the test rows")
        return numbers | {"matrix": matrix}

    return Explorer(draw, made, start, widths=(1, 1))


def threshold_explorer(
    actual: ColumnLike, scores: ColumnLike, positive: Label, **start: Setting
) -> Explorer:
    """Move the threshold, and see the point on the ROC curve beside its confusion matrix."""
    check_paired(actual, scores, ("actual", "scores"))
    labels, values = as_column(actual, "actual"), as_numbers(scores, "scores")
    truth, yes = labels == positive, class_name(positive)
    others = set(labels[~truth].tolist())
    names = {False: class_name(others.pop()) if len(others) == 1 else f"not {yes}", True: yes}

    def draw(left: Axes, right: Axes, threshold: float) -> Numbers:
        results.roc_curve(labels, {"ROC curve": values}, positive, ax=left)
        predicted = values >= threshold
        across, up = predicted[~truth].mean(), predicted[truth].mean()
        matrix = confusion_matrix(truth, predicted).rename(index=names, columns=names)
        correct, precise = accuracy(truth, predicted), precision(truth, predicted, True)

        left.plot(across, up, "o", ms=13, mfc="none", mec=INK, mew=2, label="this threshold")
        label(left, f"True positive rate {up:.2f}\nFalse positive rate {across:.2f}")
        title = f"Threshold {threshold:g}\nAccuracy {correct:.2f}, precision {precise:.2f}"
        results.confusion_matrix(matrix, title=title, ax=right)
        rates = {"false_positive_rate": across, "true_positive_rate": up}
        return rates | {"matrix": matrix, "accuracy": correct, "precision": precise}

    low, high = float(values.min()), float(values.max())
    if low >= 0 and high <= 1:
        low, high = 0, 1
    beyond = high + (high - low or abs(high)) / 100  # where no row is positive
    made = {"threshold": controls.number("Threshold", (low + high) / 2, low, beyond)}
    hint = f"A score at or above the threshold counts as {yes}."
    return Explorer(draw, made, start, widths=(1.2, 1), hint=hint)


def digits_explorer(
    X_train: TableLike | None = None,
    y_train: ColumnLike | None = None,
    X_test: TableLike | None = None,
    y_test: ColumnLike | None = None,
    **start: Setting,
) -> Explorer:
    """Page through test images beside their neighbors. By default, of the bundled digits."""
    if all(part is None for part in (X_train, y_train, X_test, y_test)):
        X = load_digits()
        y = X.pop("digit")
        X_train, X_test, y_train, y_test = train_test_split(X, y, seed=0, stratify=True)
    if X_train is None or y_train is None or X_test is None or y_test is None:
        raise TypeError("Give all of X_train, y_train, X_test and y_test, or none of them.")
    check_paired(X_test, y_test, ("X_test", "y_test"))
    table = as_table(X_train, "X_train")
    train = table.numbers()
    test = as_table(X_test, "X_test").like(table.columns, train.shape[1], "X_train").numbers()
    labels, actual = as_column(y_train, "y_train"), as_column(y_test, "y_test")
    made = {
        "image": controls.whole("Test image", 0, 0, len(test) - 1),
        "k": controls.k(len(train), MOST_PICTURES - 1),
        "metric": controls.metric(),
    }
    search = _searcher(X_train, y_train, X_test, made["k"].max)

    def draw(ax: Axes, image: int, k: int, metric: str) -> Numbers:
        found = search(metric)
        predicted = found.predict(k)
        distances, positions = found.distances[image, :k], found.positions[image, :k]
        mistakes = np.flatnonzero(predicted != actual)
        squares = images.as_squares(np.vstack([test[image], train[positions]]))
        captions = images.neighbor_captions(labels[positions], distances)
        images.pictures(ax, squares, captions, COLUMNS, framed=0, places=MOST_PICTURES)
        verdict = images.prediction_in_words(predicted[image], actual[image])
        label(ax, f"{verdict}\n{len(mistakes)} of the {len(predicted):,} test images are wrong")
        return {"prediction": predicted[image], "positions": positions, "mistakes": mistakes}

    def next_mistake() -> None:
        if mistakes := list(explorer.numbers.get("mistakes", [])):
            later = [image for image in mistakes if image > explorer["image"]]
            explorer.set(image=int((later or mistakes)[0]))

    buttons = {"mistake": controls.button("Next mistake", next_mistake)}
    explorer = Explorer(draw, made, start, buttons=buttons)
    return explorer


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
        search = _searcher(train, y_train, test, made["k"].max)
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
