"""Explorers of test results: the scores, and the mistakes behind them."""

from collections.abc import Callable
from functools import cache

import numpy as np
from matplotlib.axes import Axes

from .._support.inputs import (
    as_classes,
    as_column,
    as_numbers,
    as_table,
    check_paired,
)
from .._support.types import ColumnLike, Label, TableLike
from ..datasets import load_digits
from ..models import KNNClassifier
from ..plots import charts, images, results
from ..plots.look import COLOURS, GREY, INK, class_name, label
from ..plots.maps import styles_of
from ..scores import accuracy, confusion_matrix, f1_score, precision, recall
from ..selection import Poll
from ..splits import train_test_split
from . import controls
from .explorer import Explorer, Numbers, Setting

MOST_PICTURES, COLUMNS = 18, 6


def searcher(X: TableLike, y: ColumnLike, queries: TableLike, k: int) -> Callable[..., Poll]:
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
    search = searcher(X_train, y_train, X_test, made["k"].max)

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
    search = searcher(X_train, y_train, X_test, made["k"].max)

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
