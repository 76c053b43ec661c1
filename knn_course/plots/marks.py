"""The marks that maps of two features are made of. Set the limits first: these never do."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from .._support.types import MetricChoice
from ..distances import choose_metric
from ..search import pairwise_distances
from .look import GREY, INK, Style, class_name, entry, inches_across, plain, tint

GRID = 200  # points along each side of a map of predictions


def points(
    ax: Axes,
    rows: np.ndarray,
    labels: np.ndarray,
    styles: dict[Any, Style],
    chosen: Collection = (),
) -> None:
    """Each row in its class's colour and marker. If classes are `chosen`, the others fade."""
    crowding = ax.viewLim.count_contains(rows) / inches_across(ax) ** 2
    size = 8 if crowding < 2 else 6 if crowding < 12 else 5
    for name, (colour, marker) in styles.items():
        members = rows[labels == name]
        (dots,) = ax.plot(*members.T, marker, color=colour, mec="white", mew=0.5, label=entry(name))
        dots.set_markersize(size * (1.25 if marker in "^v<>PX" else 1))  # These hold less ink.
        dots.set(gid=class_name(name), zorder=2.5 + 1 / (2 + len(members)))  # rarest on top
        if chosen and name not in chosen:
            dots.set(alpha=0.25, zorder=2)


def query(ax: Axes, point: Iterable[float], name: str = "query") -> None:
    """The row that we ask about: always a black star."""
    ax.plot(*point, "*", color=INK, markersize=15, mec="white", mew=0.7, label=name, zorder=5)


def rings(ax: Axes, rows: np.ndarray, name: str = "neighbors") -> None:
    ax.plot(*rows.T, "o", markersize=11, mfc="none", mec=INK, mew=0.9, label=name, zorder=4)


def names(ax: Axes, rows: np.ndarray, texts: Iterable[Any]) -> None:
    """A name beside each row, moved up or down to clear earlier names."""
    size = 72 * np.array([0.68 * inches_across(ax), 2.6])  # of the Axes, roughly, in points
    taken: list[Bbox] = []
    for row, text in zip(rows, map(plain, texts), strict=True):
        across, up = size * ax.transLimits.transform(row)
        width = 4.8 * len(text)
        shift = 9 if across + width < size[0] else -9 - width
        for lift in (7, -7, 18, -18, 29, -29, 40, -40):
            box = Bbox.from_bounds(across + shift, up + lift, width, 10)
            if not box.count_overlaps(taken):
                break
        taken.append(box)
        leader = {"arrowstyle": "-", "color": GREY, "lw": 0.5, "relpos": (shift < 0, 0.5)}
        leader["shrinkA"] = 0
        look: dict[str, Any] = {"fontsize": 8, "color": INK, "va": "center", "arrowprops": leader}
        ax.annotate(text, row, (shift, lift), textcoords="offset points", zorder=6, **look)


def ball_outline(
    centre: np.ndarray, radius: float, metric: MetricChoice, p: float | None = None, far: float = 1
) -> np.ndarray:
    """The edge of all that lies within `radius` of the centre. Cosine's wedge ends at `far`.

    Hamming and a function of your own have no outline to draw.
    """
    kind = choose_metric(metric, p).kind
    if kind == "minkowski":
        around = arc(0, 2 * np.pi, 361)
        return centre + radius * around / pairwise_distances(around, [[0, 0]], metric, p)
    if kind == "cosine":
        heading, spread = np.arctan2(centre[1], centre[0]), np.arccos(1 - radius)
        return np.vstack([[0, 0], far * arc(heading - spread, heading + spread)])
    return np.empty((0, 2))


def ball(ax: Axes, outline: np.ndarray, colour: str = GREY, name: str = "") -> None:
    if len(outline):
        ax.add_artist(Polygon(outline, fc=(colour, 0.1), ec=colour, label=name, zorder=1))


def arc(start: float, end: float, points: int = 90) -> np.ndarray:
    """Points on the unit circle between two angles, in radians."""
    angles = np.linspace(start, end, points)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def grid(ax: Axes) -> np.ndarray:
    """GRID x GRID rows of two features that cover the Axes."""
    return np.column_stack([side.ravel() for side in np.meshgrid(*_sides(ax))])


def regions(ax: Axes, predicted: np.ndarray, styles: dict[Any, Style]) -> None:
    """Shade and outline where each class is predicted, given a prediction for each of `grid`."""
    for name, style in styles.items():
        inside = (predicted == name).reshape(GRID, GRID)
        if inside.any():
            tracer = contour_generator(*_sides(ax), inside, fill_type="ChunkCombinedCode")
            shape: Any = tracer.filled(0.5, 1.5)
            outline = Path(shape[0][0], shape[1][0])
            ax.add_artist(PathPatch(outline, fc=tint(style.colour), ec=GREY, lw=0.8, zorder=0.5))


def true_boundary(ax: Axes, chance: Callable[[Any], Any]) -> np.ndarray:
    """The line across the Axes on which the true chance of a class is one half."""
    chances = np.asarray(chance(grid(ax))).reshape(GRID, GRID)
    pieces: Any = contour_generator(*_sides(ax), chances, line_type="Separate").lines(0.5)
    gap = np.full((1, 2), np.nan)
    return np.vstack([gap, *(part for piece in pieces for part in (piece, gap))])


def dashed(ax: Axes, line: np.ndarray, name: str = "true boundary") -> None:
    ax.plot(*line.T, "--", color=INK, linewidth=1.5, label=name, zorder=4)


def _sides(ax: Axes) -> tuple[np.ndarray, np.ndarray]:
    return np.linspace(*ax.get_xlim(), GRID), np.linspace(*ax.get_ylim(), GRID)
