"""The controls that explorers share, so that each setting looks the same everywhere."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from math import ceil, floor, log10
from typing import Any

import ipywidgets
import numpy as np
from traitlets import validate

from .._support.inputs import is_number, is_whole
from ..plots.maps import metric_name

MINKOWSKI_P = 3
METRICS = {
    name: metric_name(name, MINKOWSKI_P)
    for name in ("euclidean", "manhattan", "minkowski", "chebyshev", "cosine")
}


class Menu(ipywidgets.Dropdown):
    """A dropdown whose first value may be None, which ipywidgets takes for "nothing chosen"."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, 0 if name == "index" and value is None else value)


class NumberSlider(ipywidgets.SelectionSlider):
    """A slider through a list of numbers, which takes the nearest to any value that it is given.

    A FloatSlider answers 1.3 from the kernel with 1.2999999999999998 from the browser. During a
    drag those answers arrive late, and would move the point back.
    """

    options: Any
    steps_only = False  # Otherwise a number between two steps can be typed.
    min = property(lambda self: self.options[0][1])
    max = property(lambda self: self.options[-1][1])
    in_percent = property(lambda self: self.options[0][0].endswith("%"))

    def offer(self, value: float) -> None:
        """Add a step for this very value."""
        if all(value != step for _, step in self.options):
            text = f"{100 * value:g}%" if self.in_percent else f"{value:.10g}"
            self.options = sorted([*self.options, (text, value)], key=lambda pair: pair[1])

    @validate("value")
    def _validate_value(self, proposal: Any) -> float:
        values = [step for _, step in self.options]
        if proposal.value in values:  # Infinity is at no distance from itself that min could use.
            return proposal.value
        return min(values, key=lambda step: abs(step - proposal.value))


def whole(description: str, value: int, low: int, high: int) -> ipywidgets.IntSlider:
    return ipywidgets.IntSlider(value, low, high, description=description)


def steps(description: str, value: float, options: Iterable[tuple[str, float]]) -> NumberSlider:
    """A slider through (text, number) pairs, in rising order."""
    return NumberSlider(options=list(options), value=value, description=description)


def number(description: str, near: float, low: float, high: float, most: int = 120) -> NumberSlider:
    """A slider of round steps, at the one `near` a value. A mouse can hit each of 120."""
    digits = -floor(log10((high - low) / most))
    step = next(n / 10.0**digits for n in (1, 2, 5, 10) if n / 10.0**digits * most >= high - low)
    counts = range(floor(round(low / step, 6)), ceil(round(high / step, 6)) + 1)
    values = [round(float(n * step), digits) for n in counts]
    shown = max(0, -floor(log10(step) + 1e-9))
    return steps(description, near, [(f"{value:.{shown}f}", value) for value in values])


def choice(description: str, options: Iterable[tuple[str, Any]]) -> ipywidgets.Dropdown:
    """A menu of (text, value) pairs, at the first."""
    return Menu(options=list(options), index=0, description=description)


def listed(name: str, values: Sequence[Any], start: Mapping[str, Any]) -> ipywidgets.Widget:
    """A slider through the values if all are numbers, or else a menu of them."""
    description = name if len(name) == 1 else name.replace("_", " ").capitalize()
    if isinstance(values, str) or not hasattr(values, "__len__") or len(values) < 2:
        raise TypeError(f"Give {name} two or more values to choose from, as in {name}=[1, 5, 25].")
    if name in start and start[name] not in list(values):
        values = [start[name], *values]
    if not all(map(is_number, values)):
        return choice(description, [(str(value), value) for value in values])
    numbers = sorted({np.array(value).item() for value in values})
    slider = steps(description, numbers[0], [(f"{n:.10g}", n) for n in numbers])
    slider.steps_only = True  # The function may have an answer for these values alone.
    return slider


def button(description: str, action: Callable[[], None]) -> ipywidgets.Button:
    made = ipywidgets.Button(description=description)
    made.on_click(lambda _: action())
    return made


def k(rows: int, most: int = 30, value: int = 5) -> ipywidgets.IntSlider:
    return whole("Neighbors, k", value, 1, min(rows, most))


def metric(names: Iterable[str] = METRICS) -> ipywidgets.Dropdown:
    return choice("Metric", [(METRICS[name], name) for name in names])


def measure(name: str) -> dict[str, Any]:
    """The `metric` and `p` arguments that an entry of the metric menu stands for."""
    return {"metric": name, "p": MINKOWSKI_P if name == "minkowski" else None}


def weights() -> ipywidgets.Dropdown:
    return choice("Weights", [("Uniform", "uniform"), ("By distance", "distance")])


def scale() -> ipywidgets.Dropdown:
    return choice("Scaling", [("None", None), ("Standardise", "standard"), ("Min-max", "minmax")])


def read(slider: Any, text: str) -> float | str:
    """The number that was typed beside a slider, or the text itself if it is none."""
    with suppress(ValueError):
        value = float(text.strip().removesuffix("%").replace("−", "-"))
        if getattr(slider, "in_percent", False) and (value >= 1 or "%" in text):
            return value / 100
        return int(value) if value.is_integer() else value
    return dict(getattr(slider, "options", ())).get(text.strip(), text)


def write(controls: Mapping[str, Any], values: Mapping[str, Any]) -> None:
    """Set controls by name. Left to itself, a slider would quietly take the nearest value."""
    for name, value in values.items():
        if name not in controls:
            raise TypeError(f"This explorer has no control {name!r}. It has {list(controls)}.")
        control = controls[name]
        offered = [each for _, each in getattr(control, "options", ())]
        if hasattr(control, "min"):
            counts = all(isinstance(each, int) for each in offered)
            fits = is_whole if counts else is_number
            if not (fits(value) and control.min <= value <= control.max):
                raise ValueError(
                    f"{name} = {value!r} is not on the slider. Choose {name} from {control.min} "
                    f"to {control.max}{', in whole numbers' * counts}."
                )
        if getattr(control, "steps_only", not hasattr(control, "min")) and value not in offered:
            raise ValueError(f"{name} = {value!r} is not on offer. Choose from {offered}.")
        if isinstance(control, NumberSlider):
            control.offer(value)
        control.value = value
