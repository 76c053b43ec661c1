"""Explorers of what a model predicts everywhere: a classifier's boundary, a regressor's curve."""

from collections.abc import Hashable
from functools import lru_cache
from math import ceil
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import offset_copy

from .._support.inputs import as_classes, as_column, as_table, check_paired
from .._support.types import ColumnLike, TableLike
from ..models import KNNClassifier, KNNRegressor, vote
from ..plots import marks, results
from ..plots.look import GREY, INK, SERIES_COLOURS, axis_label, label, plain
from ..plots.maps import Cloud, Truth, predict_map, styles_of
from ..scores import rmse
from ..selection import cross_validate
from . import controls
from .explorer import MOST_ROWS, Explorer, Numbers, Setting

LARGEST_K = 100
SCOREBOARD = {"Neighbors, k": 12, "Training\naccuracy": 66, "Cross-validated\naccuracy": 120}


def boundary_explorer(
    X: TableLike, y: ColumnLike, truth: Truth | None = None, **start: Setting
) -> Explorer:
    """Change k, the metric, the weights, the scaling and the two columns, and see the boundary.

    `truth` is a function that gives rows' true chance of one class, such as `mixture.probability`.
    """
    table, hint = _number_columns(X)
    check_paired(X, y, ("X", "y"))
    labels = as_column(y, "y")
    styles, (classes, codes) = styles_of(labels), as_classes(labels, "y")
    ballots: dict[Hashable, np.ndarray] = {}  # the classes of each grid point's neighbors

    @lru_cache(1)
    def turn_to(ax: Axes, across: Any, up: Any) -> tuple[Cloud, np.ndarray, str, Any]:
        """Frame two columns. Gives their rows, classes, a count in words and the true boundary."""
        rows = table[[across, up]].to_numpy(float, na_value=np.nan)
        kept, used = _usable(rows, across, up)
        cloud, true_line = Cloud(rows[kept], labels[kept], [across, up], styles), None
        cloud.frame(ax)
        ax.set_title("Predicted class", loc="left", color=INK, size=10.5)
        if truth and table.shape[1] == 2 and across != up:
            order = 1 if across == table.columns[0] else -1
            true_line = marks.true_boundary(ax, lambda at: truth(at[:, ::order]))
        return cloud, codes[kept], used, true_line

    def draw(ax: Axes, board: Axes, k: int, across: Any, up: Any, **how: Any) -> Numbers:
        cloud, shown, used, true_line = turn_to(ax, across, up)
        rows, grid, k = cloud.rows, marks.grid(ax), min(k, len(shown))
        key, how = (across, up, *how.values()), how | controls.measure(how["metric"])
        model = KNNClassifier(k, **how).fit(rows, shown)
        # Most hands go to k first, so have every k ready under the first settings.
        if not ballots and start.get("weights") != "distance":
            _, positions = model.kneighbors(grid, min(LARGEST_K, len(rows)))
            ballots[key] = shown.astype("i1")[positions]
        if key in ballots:
            predicted = vote(ballots[key][:, :k], None, len(classes)).winners
        else:
            predicted = predict_map(model, grid)
        trained, validated = model.score(rows, shown), cross_validated(model, rows, shown)

        marks.regions(ax, predicted, dict(enumerate(styles.values())))
        cloud.draw(ax)
        if true_line is not None:
            marks.dashed(ax, true_line)
        _scoreboard(board, used, str(k), score_in_words(trained), score_in_words(validated))
        scores = {"training": trained, "cross_validated": validated}
        return {"grid": grid, "predicted": classes[predicted]} | scores

    columns = [(str(name), name) for name in table.columns]
    made = {
        "k": controls.k(len(table), LARGEST_K),
        "metric": controls.metric(),
        "weights": controls.weights(),
        "scale": controls.scale(),
        "across": controls.choice("Across", columns),
        "up": controls.choice("Up", columns),
    }
    return Explorer(draw, made, {"up": table.columns[1]} | start, widths=(3.6, 1), hint=hint)


def _number_columns(X: TableLike) -> tuple[pd.DataFrame, str]:
    """The columns that can be drawn, and a note that names the others."""
    table = pd.DataFrame(as_table(X).data).infer_objects()
    if not isinstance(X, pd.DataFrame):
        table.columns = pd.Index([f"Feature {n + 1}" for n in range(table.shape[1])])
    numbers = table.select_dtypes(["number", "bool"], exclude=["timedelta", "complex"])
    numbers = numbers.dropna(axis=1, how="all")
    if numbers.shape[1] < 2:
        raise ValueError(
            f"A boundary needs two number columns, and X has {numbers.shape[1]}. "
            "Add one, or turn a text column into one-hot columns with pd.get_dummies."
        )
    others = shorten(", ".join(str(name) for name in table if name not in numbers), 120)
    return numbers, others and f"Not numbers, so not on offer: {others}"


def _usable(rows: np.ndarray, across: Any, up: Any) -> tuple[np.ndarray, str]:
    """The positions of the rows to show, and which they are in words."""
    kept = np.flatnonzero(np.isfinite(rows).all(axis=1))
    if len(kept) == 0:
        raise ValueError(f"No row has both {across!r} and {up!r}. Choose others.")
    if len(kept) > MOST_ROWS:
        kept = np.sort(np.random.default_rng(0).choice(kept, MOST_ROWS, replace=False))
        return kept, f"a random {MOST_ROWS:,} of {len(rows):,} rows"
    if len(kept) < len(rows):
        return kept, f"the {len(kept):,} complete rows of {len(rows):,}"
    return kept, f"{len(kept):,} rows"


def _scoreboard(board: Axes, used: str, k: str, trained: str, validated: str) -> None:
    def write(words: str, depth: float, **look: Any) -> None:
        place = offset_copy(board.transAxes, board.figure.figure, 8, -depth, units="points")
        board.text(0, 1, words, transform=place, in_layout=False, **look)

    board.set_axis_off()
    for (name, depth), value in zip(SCOREBOARD.items(), (k, trained, validated), strict=True):
        write(name, depth, color=INK, zorder=-1)
        write(value, depth + 18, color=INK, size=15 if len(value) < 6 else 10)
    write(plain(f"On {used}", 15, 4), 150, color=GREY, size=9, va="top", zorder=-1)
    scores = f"Training accuracy {trained}, cross-validated accuracy {validated}"
    board.set_label(f"Predicted class, k = {k}, on {used}. {scores}")


def cross_validated(model: KNNClassifier, rows: np.ndarray, labels: np.ndarray) -> float | None:
    """The mean accuracy over ten folds, or one for each row. None if a fold has under k rows."""
    folds = min(10, len(rows))
    if model.k > len(rows) - ceil(len(rows) / folds):
        return None
    return float(cross_validate(model, rows, labels, folds).mean())


def score_in_words(score: float | None) -> str:
    return "too few rows" if score is None else f"{score:.3f}"


def regression_explorer(x: TableLike | ColumnLike, y: ColumnLike, **start: Setting) -> Explorer:
    """Change k and the weights, lift one row into an outlier, and see the curve respond."""
    xs, given, columns = results.one_feature(x, y)
    width, height = (float(np.ptp(side)) or 1 for side in (xs, given))
    span = xs.min() - width / 4, xs.max() + width / 4
    moved = np.argsort(xs, kind="stable")[len(xs) // 2]
    ends = span[0] + 0.07 * width, span[1] - 0.07 * width  # The whole star stays in view.
    made = {
        "k": controls.k(len(xs), LARGEST_K),
        "weights": controls.weights(),
        "outlier": controls.number("Outlier: raise one row by", 0, 0, 1.5 * height),
        "query": controls.number(f"Query: {axis_label(columns[0])}", xs.mean(), *ends),
    }
    top = max(given.max(), given[moved] + made["outlier"].max)
    margin = (top - given.min()) / 16

    def draw(ax: Axes, k: int, weights: str, outlier: float, query: float) -> Numbers:
        ys = given.copy()
        ys[moved] += outlier
        model = KNNRegressor(k, weights=weights).fit(xs[:, None], ys)
        distances, positions = model.kneighbors([[query]])
        prediction = model.predict_from_neighbors(distances, positions)[0]
        error, words = None, "too few rows to leave one out"
        if k < len(ys):
            error = rmse(ys, model.predict_from_neighbors(*model.kneighbors()))
            words = f"leave-one-out RMSE {error:.3g}"

        ax.set(xlim=span, ylim=(given.min() - 3 * margin, top + margin))
        results.regression_curve(model, xs, ys, line=True, span=span, ax=ax)
        along, curve = ax.lines[1].get_data()
        ax.plot(xs[moved], ys[moved], "D", color=SERIES_COLOURS[1], label="outlier", zorder=3)
        marks.rings(ax, np.column_stack([xs, ys])[positions[0]])
        marks.query(ax, (query, prediction))
        label(ax, f"k = {k}, {words}\nAt {query:g}, the prediction is {prediction:.4g}", *columns)
        return {"x": along, "y": ys, "curve": curve, "prediction": prediction, "rmse": error}

    return Explorer(draw, made, start)
