"""What all explorers share: controls beside a picture that follows them."""

from base64 import b64encode
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import anywidget
import ipywidgets
import numpy as np
import traitlets
from IPython import get_ipython
from IPython.display import display

from .._support.alt_text import WIDGET_VIEW
from .canvas import SIZE, Canvas
from .controls import listed, read, write

Setting: TypeAlias = Hashable  # a control's value: a number, a name or None
Start: TypeAlias = Mapping[str, Setting]
Numbers: TypeAlias = dict[str, Any]  # behind a picture
MOST_ROWS = 2000  # More would hide each other, and slow every frame.


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def widget_bundle(widget: ipywidgets.Widget) -> dict[str, object]:
    """What tells a front end to show the widget. ipywidgets 7 has no method that gives it."""
    return {WIDGET_VIEW: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


class Screen(anywidget.AnyWidget):
    """The browser's end of an explorer: a picture that reports the mouse."""

    _esm = asset("keys.js") + asset("screen.js")
    _css = asset("screen.css")

    size = traitlets.List(traitlets.Int()).tag(sync=True)
    png = traitlets.Bytes().tag(sync=True)
    caption = traitlets.Unicode().tag(sync=True)
    draggable = traitlets.Bool().tag(sync=True)
    strokes = traitlets.List(traitlets.Dict()).tag(sync=True, echo_update=False)


class Stroke(NamedTuple):
    """The mouse, from the press of its button until now, in the units of the panel pressed."""

    start: np.ndarray
    at: np.ndarray
    panel: int
    new: bool
    done: bool
    shift: bool


class Explorer:
    """`draw(*axes, **settings)` makes each picture, and may return the numbers behind it."""

    draggable = 0  # how many panels, from the first, follow the mouse

    def __init__(
        self,
        draw: Callable[..., object],
        controls: dict[str, ipywidgets.ValueWidget],
        start: Start,
        widths: Sequence[float] = (1,),
        heights: Sequence[float] = (1,),
        buttons: dict[str, ipywidgets.Button] | None = None,
        hint: str = "",
        afresh: bool = False,
    ) -> None:
        self.draw, self.controls, self.buttons = draw, controls, buttons or {}
        self._canvas = Canvas(widths, heights, afresh)
        self._holding = False
        self._last_stroke: dict[str, Any] = {"id": 0}
        self._hint, self._note = escape(hint), ipywidgets.HTML(escape(hint))
        self.screen = Screen(size=list(SIZE), draggable=self.draggable > 0).add_class("knn-picture")
        write(controls, start)
        self._redraw()  # Data that cannot be drawn at all raises here, in the cell.

        for control in controls.values():
            control.observe(lambda _: self.refresh(), "value")
        self.screen.observe(self._follow_mouse, "strokes")
        self.screen.on_msg(lambda _, typed, __: self._follow_typing(**typed))
        row = ipywidgets.HBox(list(self.buttons.values()))
        column = ipywidgets.VBox([*controls.values(), row, self._note]).add_class("knn-controls")
        self.widget = ipywidgets.HBox([column, self.screen]).add_class("knn-explorer")

    def drag(self, stroke: Stroke) -> None:
        """Respond to the mouse, if `draggable`. A redraw follows."""

    def caption(self) -> str:
        """The picture in words, for a screen reader: each panel's label, or else its title."""
        texts = [str(ax.get_label() or ax.get_title()) for ax in self.axes]
        return self.problem or ". ".join(line for text in texts for line in text.splitlines())

    def __getitem__(self, name: str) -> Any:
        return self.controls[name].value

    def png(self) -> bytes:
        """The current picture."""
        return self.screen.png

    def set(self, **values: Setting) -> None:
        """Set several controls, and redraw once."""
        with self.one_redraw():
            write(self.controls, values)

    @contextmanager
    def one_redraw(self) -> Iterator[None]:
        held, self._holding = self._holding, True
        try:
            yield
        finally:
            self._holding = held
            self.refresh()

    def refresh(self) -> None:
        if self._holding:
            return
        self._note.value = self._hint
        try:
            self._redraw()
        except ValueError as refusal:  # Such as cosine on a row of zeros.
            self._show({}, str(refusal) or repr(refusal))
        except Exception as fault:  # The old picture must not stay beside the new settings.
            self._show({}, f"{type(fault).__name__}: {fault}")
            raise

    def _redraw(self) -> None:
        self.axes = self._canvas.wipe()
        numbers = self.draw(*self.axes, **{name: self[name] for name in self.controls})
        self._show(dict(numbers) if isinstance(numbers, Mapping) else {})

    def _show(self, numbers: Numbers, problem: str = "") -> None:
        self.numbers, self.problem = numbers, problem
        png = self._canvas.message(problem) if problem else self._canvas.frame()
        with self.screen.hold_sync():
            self.screen.caption, self.screen.png = self.caption(), png

    def _follow_typing(self, place: int, text: str) -> None:
        name = list(self.controls)[place]
        try:
            self.set(**{name: read(self.controls[name], text)})
        except ValueError as refusal:
            self._note.value = f'<b class="knn-refusal" role="alert">{escape(str(refusal))}</b>'

    def _follow_mouse(self, change: Any) -> None:
        with self.one_redraw():
            for stroke in change["new"]:
                last = self._last_stroke
                if stroke["id"] < last["id"] or stroke == last:
                    continue
                self._last_stroke, new = stroke, stroke["id"] > last["id"]
                pixels = np.multiply([stroke["start"], stroke["at"]], SIZE)
                for panel, ax in enumerate(self.axes[: self.draggable]):
                    if ax.bbox.contains(*pixels[0]):
                        start, at = ax.transData.inverted().transform(pixels)
                        self.drag(Stroke(start, at, panel, new, stroke["done"], stroke["shift"]))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return widget_bundle(self.widget) | {
            "text/plain": "<Explorer: run this cell to get the controls>",
            "image/png": b64encode(self.png()).decode(),
        }

    def _ipython_display_(self) -> None:
        bundle = self._repr_mimebundle_()
        display(bundle, raw=True)
        # JupyterLab names the cell that it runs. Tools that run whole notebooks need no stand-in.
        request = getattr(get_ipython(), "parent_header", {})
        if "cellId" in request.get("metadata", {}):
            display({"text/html": _stand_in(bundle["image/png"], self.screen.caption)}, raw=True)


def _stand_in(png: str, caption: str) -> str:
    """HTML that stays hidden unless the output above it is a widget without a kernel.

    JupyterLab prefers a widget to the picture saved with it, even when the widget is gone and it
    can only say "model not found". This puts the picture in the place of that message.
    """
    dead = ".jp-OutputArea-child:not(:has(.knn-explorer, img))"
    return (
        f"<style>{dead}:has(+ * .knn-still) {{ display: none }}"
        f"{dead} + * .knn-still {{ display: block !important }}</style>"
        '<div class="knn-still" style="display: none">'
        f'<img alt="{escape(caption)}" src="data:image/png;base64,{png}">'
        "<p>Run the notebook up to here to get the controls.</p></div>"
    )


def explore(draw: Callable[..., object], panels: int = 1, **values: Sequence[Setting]) -> Explorer:
    """Controls for `draw(ax, **settings)`: a slider for a list of numbers, a menu for any other.

    Each starts at the function's own default. A dict that it returns becomes `.numbers`.
    With `panels=2`, the function is given two Axes.

    >>> def parabola(ax, width=2):
    ...     ax.plot([-width, 0, width], [width**2, 0, width**2])
    ...     return {"height": width**2}
    >>> explore(parabola, width=range(1, 6)).numbers
    {'height': 4}
    """
    named = [each for each in signature(draw).parameters.values() if each.name in values]
    start = {each.name: each.default for each in named if each.default is not each.empty}
    made = {name: listed(name, each, start) for name, each in values.items()}
    return Explorer(draw, made, start, [1] * panels, afresh=True)  # It may change anything.
