"""Rows as points on a map of two features: classes, neighbors and decision regions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._support.inputs import as_classes, as_column, as_row, as_table, check_paired
from .._support.map_tiles import vote_on_grid
from .._support.types import ColumnLike, Label, MetricChoice, Model, RowLike, TableLike
from ..models import KNNClassifier, vote
from . import marks
from .look import GREY, Style, axis_label, class_name, class_styles, dress, label, legend

MOST_CLASSES = 30
Truth = Callable[[np.ndarray], ColumnLike]  # from rows to their true chance of one class


def styles_of(labels: np.ndarray, ax: Axes | None = None) -> dict[Any, Style]:
    """The look of each class among the labels, in sorted order."""
    classes, _ = as_classes(labels, "y")
    if len(classes) > MOST_CLASSES:
        raise ValueError(
            f"y has {len(classes)} different values, and a figure can tell {MOST_CLASSES} classes "
            "apart. If y is a measurement, group it into classes first, for example with pd.qcut."
        )
    return class_styles(classes.tolist(), ax)


@dataclass
class Cloud:
    """Checked rows of two features, with their labels and the look of each class."""

    rows: np.ndarray
    labels: np.ndarray
    columns: list[Any]
    styles: dict[Any, Style]

    @classmethod
    def of(cls, X: TableLike, y: ColumnLike | None = None, ax: Axes | None = None) -> "Cloud":
        table = as_table(X)
        if table.data.shape[1] != 2:
            raise ValueError(
                f"A map shows two features, but X has {table.data.shape[1]}. "
                'Choose two columns, as in X[["first", "second"]].'
            )
        columns = ["Feature 1", "Feature 2"] if table.columns is None else list(table.columns)
        rows = table.numbers()
        if y is None:
            return cls(rows, np.full(len(rows), "rows"), columns, {"rows": Style(GREY, "o")})
        check_paired(X, y, ("X", "y"))
        labels = as_column(y, "y")
        return cls(rows, labels, columns, styles_of(labels, ax))

    def locate(self, query: RowLike) -> np.ndarray:
        """A query (two numbers, a dict, a Series or a one-row table) as a point."""
        return as_row(query, "query").like(pd.Index(self.columns), 2, "the map").numbers()[0]

    def draw(self, ax: Axes) -> None:
        marks.points(ax, self.rows, self.labels, self.styles)

    def frame(self, ax: Axes, equal: bool | None = None, also: Any = ()) -> None:
        """Label the axes and fix their limits around the rows and the points in `also`."""
        frame(ax, np.vstack([self.rows, np.reshape(also, (-1, 2))]), equal)
        label(ax, None, *map(axis_label, self.columns, self.rows.T))


def limits(rows: np.ndarray, equal: bool) -> tuple[np.ndarray, np.ndarray]:
    """The lower left and upper right corners of a map with room around the rows."""
    low, high = rows.min(axis=0), rows.max(axis=0)
    span = 1.14 * np.where(high > low, high - low, np.maximum(np.abs(high), 1))
    if equal:
        shape = np.clip(span[1] / span[0], 0.6, 1)  # never a sliver
        span = max(span[0], span[1] / shape) * np.array([1, shape])
    return (low + high - span) / 2, (low + high + span) / 2


def frame(ax: Axes, rows: np.ndarray, equal: bool | None = None) -> None:
    """Fix the limits around the rows. By default, scales are equal if the ranges are alike."""
    if equal is None:
        ranges = np.ptp(rows, axis=0)
        equal = bool(ranges.max() < 3 * ranges.min())
    xlim, ylim = np.transpose(limits(rows, equal))
    ax.set(xlim=xlim, ylim=ylim, aspect="equal" if equal else "auto")


class Neighborhood:
    """A query's neighbors in a cloud, the ball through the furthest of them, and their vote."""

    def __init__(self, cloud: Cloud, point: np.ndarray, **settings: Any) -> None:
        model = KNNClassifier(**settings).fit(cloud.rows, cloud.labels)
        # The ball has its usual shape where the model measures, which is after scaling.
        corners = np.array([[0.0, 0.0], [1.0, 1.0]])
        origin, ones = model.scaler_.inverse_transform(corners) if model.scaler_ else corners
        unit = ones - origin
        if model.index_.metric.kind == "cosine" and (point == origin).all():
            raise ValueError(
                "Cosine compares directions, and a query of all zeros has none. Move it."
            )
        distances, positions = model.kneighbors([point])
        self.point, self.distances, self.positions = point, distances[0], positions[0]
        far = 10 * np.abs((np.vstack([cloud.rows, point]) - origin) / unit).max()
        centre = (point - origin) / unit
        outline = marks.ball_outline(centre, distances[0, -1], model.metric, model.p, far)
        self.outline = origin + unit * outline
        counts, leading, winners = vote(model.targets_[positions], None, len(model.classes_))
        self.votes = dict(zip(model.classes_.tolist(), counts[0].tolist(), strict=True))
        self.prediction, self.tied = model.classes_[winners[0]], bool(leading.sum() > 1)

    def draw(self, ax: Axes, cloud: Cloud) -> None:
        cloud.draw(ax)
        marks.ball(ax, self.outline)
        rows = cloud.rows[self.positions]
        links = np.stack([np.broadcast_to(self.point, rows.shape), rows, rows * np.nan], axis=1)
        ax.plot(*links.reshape(-1, 2).T, color=GREY, linewidth=0.9, zorder=2)
        marks.rings(ax, rows)
        marks.query(ax, self.point)

    def close_up(self, cloud: Cloud, with_ball: bool, scale: str | None = None) -> np.ndarray:
        """Corners around the neighbors and ten rows at least, so that a small ball looks small."""
        ten = Neighborhood(cloud, self.point, k=min(10, len(cloud.rows)), scale=scale)
        near = np.vstack(
            [cloud.rows[[*self.positions, *ten.positions]], *[self.outline] * with_ball]
        )
        reach = 1.1 * np.abs(near - self.point).max(axis=0)
        return self.point + [-reach, reach]

    def verdict(self) -> str:
        """The vote in words, such as "2 for B, 1 for A → B"."""
        ranked = sorted(self.votes.items(), key=lambda vote: -vote[1])
        counts = ", ".join(f"{n} for {class_name(name)}" for name, n in ranked[:3] if n)
        counts += ", …" * any(n for _, n in ranked[3:])
        return f"{counts} → {class_name(self.prediction)}{' (a tie)' if self.tied else ''}"


def predict_map(model: KNNClassifier, grid: np.ndarray) -> np.ndarray:
    """`model.predict` on a `marks.grid`, but quicker, for classes that are numbered from 0."""
    if model.metric == "cosine":  # not a true metric
        return np.asarray(model.predict(grid))
    square = grid.reshape(marks.GRID, marks.GRID, 2)
    cell = square[[0, 1], [0, 1]]
    cell = model.scaler_.rescale(cell) if model.scaler_ else cell
    diagonal = float(model.index_.metric.between(*cell))
    steps = model.kneighbors, model.predict_from_neighbors
    classes, power = model.classes_[model.targets_], int(model.weights == "distance")
    return vote_on_grid(square, diagonal, *steps, classes, model.k, power)


def metric_name(metric: MetricChoice, p: float | None = None) -> str:
    if callable(metric):
        return getattr(metric, "__name__", "own metric")
    return f"Minkowski p = {p:g}" if metric == "minkowski" else metric.capitalize()


def scatter(
    X: TableLike,
    y: ColumnLike | None = None,
    query: RowLike | None = None,
    *,
    names: bool = False,
    highlight: Label | list[Label] = None,
    equal: bool | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Two features, with a colour and marker for each class and a star for the query.

    `highlight` names a class, or a list of them, to stand in front while the others fade.
    """
    cloud = Cloud.of(X, y, ax)
    chosen = highlight if isinstance(highlight, list) else [highlight] * (highlight is not None)
    if unknown := [name for name in chosen if name not in cloud.styles]:
        raise ValueError(f"highlight = {unknown[0]!r} is no class. Choose from {[*cloud.styles]}.")
    stars = [] if query is None else [cloud.locate(query)]
    ax = dress(ax)
    cloud.frame(ax, equal, stars)
    marks.points(ax, cloud.rows, cloud.labels, cloud.styles, chosen)
    for star in stars:
        marks.query(ax, star)
    if names:
        marks.names(ax, cloud.rows, pd.DataFrame(X).index)
    if y is not None or stars:
        legend(ax, shared=True)
    return label(ax, title or f"{len(cloud.rows):,} rows{'' if y is None else ', by class'}")


def neighbors(
    X: TableLike,
    y: ColumnLike,
    query: RowLike,
    k: int = 5,
    metric: MetricChoice = "euclidean",
    p: float | None = None,
    *,
    scale: str | None = None,
    names: bool = False,
    zoom: bool = False,
    equal: bool | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A query, links to its k neighbors, and the metric's ball through the furthest of them."""
    cloud = Cloud.of(X, y, ax)
    found = Neighborhood(cloud, cloud.locate(query), k=k, metric=metric, p=p, scale=scale)
    ax = dress(ax)
    equal = scale is None if equal is None else equal
    with_ball = equal and metric != "cosine"
    cloud.frame(ax, equal, np.vstack([found.point, *[found.outline] * with_ball]))
    if zoom:
        frame(ax, found.close_up(cloud, with_ball, scale), equal)
    found.draw(ax, cloud)
    if names:
        marks.names(ax, cloud.rows[found.positions], pd.DataFrame(X).index[found.positions])
    legend(ax, shared=True)
    return label(ax, title or f"{metric_name(metric, p)}, k = {k}\n{found.verdict()}")


def decision_regions(
    model: Model,
    X: TableLike,
    y: ColumnLike,
    truth: Truth | None = None,
    *,
    equal: bool | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """What a fitted classifier predicts everywhere, under the rows of X.

    `truth` is a function that gives rows' true chance of one class, such as `mixture.probability`.
    """
    cloud = Cloud.of(X, y, ax)
    model.predict(X.iloc[:1] if isinstance(X, pd.DataFrame) else cloud.rows[:1])  # Fail first.
    ax = dress(ax)
    cloud.frame(ax, equal)
    grid = marks.grid(ax)
    everywhere = pd.DataFrame(grid, columns=X.columns) if isinstance(X, pd.DataFrame) else grid
    predicted = np.asarray(model.predict(everywhere))
    # The model may know classes that these rows lack.
    cloud.styles = styles_of(np.concatenate([cloud.labels, predicted]), ax)
    marks.regions(ax, predicted, cloud.styles)
    cloud.draw(ax)
    if truth is not None:
        marks.dashed(ax, marks.true_boundary(ax, truth))
    legend(ax, shared=True)
    setting = f", k = {model.k}" if hasattr(model, "k") else ""
    return label(ax, title or f"Predicted class{setting}")
