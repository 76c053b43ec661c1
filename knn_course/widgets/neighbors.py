"""Explorers of what is near: under each metric, unit and tree, and to the centres of k-means."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._support.types import ColumnLike, RowLike, TableLike
from ..distances import cosine_similarity, minkowski
from ..models import KNNClassifier
from ..plots import feature_shares, geometry, marks
from ..plots.look import COLOURS, GREY, INK, axis_label, label, series_styles
from ..plots.maps import Cloud, Neighborhood, limits
from ..plots.trees import draw_walk
from ..scaling import SCALERS
from ..search.kmeans import kmeans
from ..search.tree_walks import TREES, Tree
from . import controls
from .explorer import MOST_ROWS, Explorer, Numbers, Setting, Start, Stroke
from .predictions import cross_validated, score_in_words

CROWD = 60  # rows
LEAF_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256)
POWERS = (0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5, 6, 8, 10, 20, np.inf)
UNITS = (0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000)


class QueryExplorer(Explorer):
    """A map with a query that follows the mouse or two sliders. `draw` is given its `point`."""

    draggable = 1

    def __init__(
        self,
        draw: Callable[..., Numbers],
        cloud: Cloud,
        query: RowLike | None,
        others: dict[str, Any],
        start: Start,
        equal: bool = True,
        **layout: Any,
    ) -> None:
        given = np.empty((0, 2)) if query is None else cloud.locate(query)[None]
        low, high = limits(np.vstack([cloud.rows, given]), equal)
        inset = 0.04 * (high - low)  # The whole star stays on the map.
        ends = zip(cloud.columns, cloud.rows.mean(axis=0), low + inset, high - inset, strict=True)
        fine = partial(controls.number, most=500)  # The star can be dragged as well.
        across, up = (fine(f"Query: {axis_label(name)}", *at) for name, *at in ends)
        sliders = {"across": across, "up": up}
        start = dict(zip(sliders, given.ravel().tolist(), strict=False)) | dict(start)

        def framed(*axes: Axes, across: float, up: float, **settings: Setting) -> Numbers:
            cloud.frame(axes[0], equal, given)
            return draw(*axes, point=np.array([across, up]), **settings)

        hint = "Click or drag to move the star."
        super().__init__(framed, others | sliders, start, hint=hint, **layout)

    def drag(self, stroke: Stroke) -> None:
        self.controls["across"].value, self.controls["up"].value = stroke.at


class NeighborExplorer(QueryExplorer):
    """Among many rows the ball is a speck, so a second panel follows the query at close range."""

    is_held = False  # While the star is dragged in the close-up, the close-up must stand still.

    def __init__(self, cloud: Cloud, query: RowLike | None, start: Start) -> None:
        widths = (1.55, 1) if len(cloud.rows) > CROWD else (1,)
        self.cloud, self.draggable = cloud, len(widths)
        others = {"k": controls.k(len(cloud.rows)), "metric": controls.metric()}
        super().__init__(self._draw, cloud, query, others, start, widths=widths)

    def drag(self, stroke: Stroke) -> None:
        self.is_held = stroke.panel == 1 and not stroke.done
        if stroke.panel == 1:
            stroke.at[:] = stroke.at.clip(*self.axes[1].viewLim.expanded(0.9, 0.9).get_points())
        super().drag(stroke)

    def _draw(self, *axes: Axes, point: np.ndarray, k: int, metric: str) -> Numbers:
        found = Neighborhood(self.cloud, point, k=k, **controls.measure(metric))
        furthest = f"the furthest is {found.distances[-1]:.3g} away"
        heading = f"{controls.METRICS[metric]}, k = {k}: {furthest}"
        if len(axes) == 1:
            found.draw(axes[0], self.cloud)
            label(axes[0], f"{heading}\n{found.verdict()}")
            return vars(found)
        whole, close = axes
        self.cloud.draw(whole)
        marks.ball(whole, found.outline, INK)
        marks.query(whole, point)
        label(whole, heading)
        if not self.is_held:
            reach = np.ptp(found.close_up(self.cloud, metric != "cosine"), axis=0).max() / 2
            xlim, ylim = point[:, None] + np.array([-1, 1]) * (reach or 1)
            close.set(xlim=xlim, ylim=ylim, xticks=[], yticks=[], aspect="equal")
        close.spines[:].set(visible=True, color=GREY)
        found.draw(close, self.cloud)
        label(close, found.verdict().replace(" → ", "\n→ "), "Close-up")
        return vars(found)


def neighbor_explorer(
    X: TableLike, y: ColumnLike, query: RowLike | None = None, **start: Setting
) -> Explorer:
    """Move a query among rows of two features, and see its neighbors, their ball and their vote."""
    return NeighborExplorer(Cloud.of(X, y), query, start)


def unit_ball_explorer(**start: Setting) -> Explorer:
    """See the unit ball change with p, and that cosine follows an arrow's angle, not its length."""

    def draw(left: Axes, right: Axes, p: float, angle: int, length: float) -> Numbers:
        a, b = [1, 0], length * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        distance, similarity = minkowski([0, 0], b, p), cosine_similarity(a, b)
        outline = marks.ball_outline(np.zeros(2), 1, "minkowski", p)
        geometry.cosine_angle(a, b, ax=right).grid(False)
        for ax in left, right:
            geometry.cross(ax, 1.65)
        marks.ball(left, outline, COLOURS[2], "distance 1 from the origin")
        geometry.arrow(left, b, "b", 1)
        label(left, f"{geometry.power_name(p)}\nb is {distance:.2f} from the origin")
        return {"b": b, "outline": outline, "distance": distance, "similarity": similarity}

    powers = [(f"{p:g}".replace("inf", "∞"), p) for p in POWERS]
    made = {
        "p": controls.steps("Minkowski power, p", 2, powers),
        "angle": controls.whole("Angle of b (degrees)", 45, 0, 360),
        "length": controls.number("Length of b (Euclidean)", 1, 0.2, 1.5),
    }
    return Explorer(draw, made, start, widths=(1, 1))


def scaling_explorer(
    X: TableLike, y: ColumnLike, query: RowLike | None = None, **start: Setting
) -> Explorer:
    """Change the unit of one of two features and watch the neighbors change, then scale both."""
    cloud = Cloud.of(X, y)

    def draw(ax: Axes, bars: Axes, point: Any, feature: Any, unit: float, **how: Any) -> Numbers:
        # The map keeps the original units, so that the ball changes shape and the rows stay put.
        factors = np.where([name == feature for name in cloud.columns], unit, 1)
        seen = replace(cloud, rows=cloud.rows * factors)
        found = Neighborhood(seen, point * factors, **how)
        found.point, found.outline = point, found.outline / factors
        scaled = SCALERS[how["scale"]]().fit_transform(seen.rows) if how["scale"] else seen.rows
        shares = scaled.var(axis=0) / (scaled.var(axis=0).sum() or 1)
        accuracy = cross_validated(KNNClassifier(**how), seen.rows, seen.labels)

        found.draw(ax, cloud)
        heading = f"{feature} × {unit:g}, cross-validated accuracy: {score_in_words(accuracy)}"
        label(ax, f"{heading}\n{found.verdict()}")
        feature_shares(pd.Series(shares, cloud.columns), ax=bars)
        label(bars, "", "Share of all squared distances (%)")
        return vars(found) | {"shares": shares, "cross_validated": accuracy}

    widest_first = [cloud.columns[i] for i in np.argsort(-cloud.rows.std(axis=0))]
    others = {
        "feature": controls.choice("Feature", [(str(name), name) for name in widest_first]),
        "unit": controls.steps("Multiply it by", 1, [(f"{unit:g}", unit) for unit in UNITS]),
        "scale": controls.scale(),
        "k": controls.k(len(cloud.rows)),
    }
    return QueryExplorer(draw, cloud, query, others, start, equal=False, heights=(5, 1))


def tree_explorer(X: TableLike, query: RowLike | None = None, **start: Setting) -> Explorer:
    """Move a query through a KD-tree or a ball tree, and see which regions it can skip."""
    cloud = Cloud.of(X)
    if len(cloud.rows) > MOST_ROWS:
        raise ValueError(
            f"X has {len(cloud.rows):,} rows, and this explorer can show {MOST_ROWS:,}. "
            f"Give it a sample, such as X.sample({MOST_ROWS}, random_state=0)."
        )
    build = lru_cache(1)(partial(Tree, cloud.rows))

    def draw(ax: Axes, point: np.ndarray, tree: str, k: int, leaf_size: int) -> Numbers:
        walk = build(tree, leaf_size).walk(point, k)
        draw_walk(ax, cloud.rows, walk)
        total = f"{walk.distances_computed:,} distances (brute force: {len(cloud.rows):,})"
        parts = f"{len(walk.measured):,} to rows and {walk.region_distances:,} to regions"
        label(ax, f"{TREES[tree]}: {total}\n{parts}")
        return vars(walk) | {"distances_computed": walk.distances_computed}

    others = {
        "tree": controls.choice("Tree", [(name, kind) for kind, name in TREES.items()]),
        "k": controls.k(len(cloud.rows), 100, 3),
        "leaf_size": controls.steps("Most rows in a leaf", 8, [(str(n), n) for n in LEAF_SIZES]),
    }
    return QueryExplorer(draw, cloud, query, others, start)


def kmeans_explorer(X: TableLike, **start: Setting) -> Explorer:
    """Watch k-means move its centres on two columns, from a start at random rows."""
    cloud = Cloud.of(X)

    def draw(ax: Axes, round: int, clusters: int, seed: int) -> Numbers:
        trail, nearest, spread, settled = kmeans(cloud.rows, clusters, round, seed)
        names = [f"cluster {n}" for n in range(clusters)]
        styles = dict(zip(names, series_styles(names), strict=True))
        cloud.frame(ax, equal=True)
        marks.points(ax, cloud.rows, np.array(names)[nearest], styles)
        ax.plot(*np.transpose(trail, (2, 0, 1)), ".-", color=INK, lw=1, ms=4, zorder=4)
        ax.plot(*trail[-1].T, "X", color=INK, ms=13, mec="white", label="centres", zorder=5)
        state = f"{'Settled after round' if settled else 'Round'} {len(trail) - 1}"
        label(ax, f"{state}\nSum of squared distances to the centres: {spread:,.1f}")
        return {"centres": trail[-1], "nearest": nearest, "spread": spread, "settled": settled}

    made = {
        "round": controls.whole("Round", 0, 0, 30),
        "clusters": controls.whole("Clusters", 3, 1, min(8, len(cloud.rows))),
        "seed": controls.whole("Seed of the start", 0, 0, 19),
    }
    return Explorer(draw, made, start)
