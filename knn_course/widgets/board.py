"""The playground: add and drag points, and the boundary follows."""

import numpy as np
from matplotlib.axes import Axes

from ..models import KNNClassifier
from ..plots import marks
from ..plots.look import class_styles, label
from ..plots.maps import predict_map
from . import controls
from .explorer import Explorer, Numbers, Setting, Start, Stroke

WIDTH, HEIGHT = 12, 8  # of the playground
GRASP = 0.3  # A press this near to a point picks it up.
CLASSES = np.array(["A", "B", "C"])
STYLES = class_styles(CLASSES.tolist())
FIRST_POINTS = (
    *((2, 2, "A"), (3, 5, "A"), (4.5, 3, "A"), (2, 6.5, "A"), (5, 6, "A"), (8.5, 2.5, "A")),
    *((7, 4.5, "B"), (9, 6, "B"), (10, 3.5, "B"), (7, 1.5, "B"), (10.5, 1.5, "B"), (8, 7, "B")),
)


class Playground(Explorer):
    draggable = 1

    def __init__(self, start: Start) -> None:
        self.points: list[tuple[float, float, str]] = list(FIRST_POINTS)
        self.grip: np.ndarray | None = None  # from the mouse to the point that it holds
        made = {
            "k": controls.k(15, value=1),
            "metric": controls.metric(name for name in controls.METRICS if name != "cosine"),
            "weights": controls.weights(),
            "label": controls.choice("Class of new points", [(name, name) for name in "ABC"]),
            "point": controls.whole("Selected point", 1, 1, len(self.points)),
            "across": controls.number("Its feature 1", self.points[0][0], 0, WIDTH),
            "up": controls.number("Its feature 2", self.points[0][1], 0, HEIGHT),
        }
        # These observers come first, so that the redraw which follows sees their work.
        made["point"].observe(lambda _: self._select(self["point"]), "value")
        made["across"].observe(lambda _: self._move(0, self["across"]), "value")
        made["up"].observe(lambda _: self._move(1, self["up"]), "value")
        buttons = {
            "add": controls.button("Add", lambda: self.add(WIDTH / 2, HEIGHT / 2)),
            "remove": controls.button("Remove", self.remove),
            "reset": controls.button("Reset", self.reset),
        }
        hint = "Click to add a point, drag to move one, shift-click to remove one."
        super().__init__(self._draw, made, start, buttons=buttons, hint=hint)

    def _draw(self, ax: Axes, k: int, metric: str, weights: str, **_: Setting) -> Numbers:
        ax.set(xlim=(-0.25, WIDTH + 0.25), ylim=(-0.25, HEIGHT + 0.25), aspect="equal")
        label(ax, "Click to add a point", "Feature 1", "Feature 2")
        rows, labels = self._rows(), np.array([name for *_, name in self.points], dtype=str)
        marks.points(ax, rows, labels, STYLES)
        marks.rings(ax, rows[self["point"] - 1 : self["point"]], "selected")
        if not self.points:
            return {"rows": rows}
        k, grid = min(k, len(rows)), marks.grid(ax)
        model = KNNClassifier(k, weights=weights, **controls.measure(metric))
        predicted = CLASSES[predict_map(model.fit(rows, np.searchsorted(CLASSES, labels)), grid)]
        marks.regions(ax, predicted, STYLES)
        label(ax, f"Predicted class with k = {k}, from {len(rows)} point{'s' * (len(rows) > 1)}")
        return {"rows": rows, "labels": labels, "grid": grid, "predicted": predicted}

    def drag(self, stroke: Stroke) -> None:
        if stroke.new:
            self.grip = None
            gaps = np.hypot(*(self._rows() - stroke.start).T)
            if gaps.min(initial=np.inf) <= GRASP:
                self._select(int(gaps.argmin()) + 1)
                if stroke.shift:
                    self.remove()
                else:
                    self.grip = self._rows()[gaps.argmin()] - stroke.start
            elif not stroke.shift:
                self.add(*stroke.start)
                self.grip = np.zeros(2)
        if self.grip is not None:
            self.controls["across"].value, self.controls["up"].value = stroke.at + self.grip

    def add(self, across: float, up: float) -> None:
        across, up = np.clip([across, up], 0, [WIDTH, HEIGHT]).round(1).tolist()
        self.points.append((across, up, self["label"]))
        self._select(len(self.points))

    def remove(self) -> None:
        del self.points[self["point"] - 1 : self["point"]]
        self._select(len(self.points))

    def reset(self) -> None:
        self.points = list(FIRST_POINTS)
        self._select(1)

    def _rows(self) -> np.ndarray:
        return np.array([point[:2] for point in self.points], dtype=float).reshape(-1, 2)

    def _select(self, number: int) -> None:
        with self.one_redraw():
            self.controls["point"].max = max(1, len(self.points))
            if self.points:
                across, up, _ = self.points[number - 1]
                self.set(point=number, across=across, up=up)

    def _move(self, side: int, value: float) -> None:
        if self.points:
            across, up, name = self.points[self["point"] - 1]
            self.points[self["point"] - 1] = (across, value, name) if side else (value, up, name)


def playground(**start: Setting) -> Explorer:
    """Click to add points and drag them about, with the boundary following."""
    return Playground(start)
