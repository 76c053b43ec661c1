"""Choose a table and its target. The choice is saved, so that it outlives a restart."""

import json
import warnings
from collections.abc import Callable
from html import escape
from itertools import count
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any

import anywidget
import ipywidgets
import pandas as pd
import traitlets
from IPython.display import display

from .._support.paths import DATA
from ..preparing.target import FEWEST_ROWS, features_and_target, guess_task
from ..tables import TableWarning, read_table
from ..tables.files import MAX_BYTES
from . import controls
from .explorer import asset, widget_bundle

SAMPLE, SAMPLE_TARGET = DATA / "penguin_survey.csv", "sex"
FOLDER, RECORD = "my_tables", "choice.json"  # beside the notebook, made at the first choice
WHERE_OPTIONS_GO = "Put the option inside table_chooser(), and run that cell again."
NO_KERNEL = "If the controls are missing or do nothing, run the notebook up to here."


class Upload(anywidget.AnyWidget):
    """Sends a file in pieces: Jupyter drops ipywidgets' one message, silently, above 10 MB."""

    _esm = asset("keys.js") + asset("upload.js")

    disabled = traitlets.Bool().tag(sync=True)
    limit = traitlets.Int(MAX_BYTES).tag(sync=True)

    def __init__(
        self, arrived: Callable[[str, bytes], None], pending: Callable[[str], None], disabled: bool
    ) -> None:
        """`arrived` gets a file's name and content. Until then, `pending` is told why not."""
        super().__init__(disabled=disabled)
        self._arrived, self._pending, self._content = arrived, pending, bytearray()
        self.on_msg(lambda _, piece, buffers: self.receive(buffers[0], **piece))

    def receive(self, piece: Any, name: str, size: int, start: int) -> None:
        self._content[start:] = piece
        if size > self.limit:
            self._pending(f"{name} is over the limit of {self.limit:,} bytes. Save a smaller part.")
        elif len(self._content) < size:
            self._pending(f"Only part of {name} has arrived. Wait, or upload it again.")
        else:
            content, self._content = bytes(self._content), bytearray()
            self._arrived(name, content)


class TableChooser:
    """A path box, an upload button and a menu of targets. An empty path means the sample."""

    def __init__(self, path: Any, target: str | None, options: dict[str, Any]) -> None:
        self._folder, self._options, self._fixed_target = Path.cwd() / FOLDER, options, target
        self._held = ""  # why an upload is not there: the earlier table must not pass for it
        saved_path, saved_target = _recall(self._folder / RECORD)
        start = saved_path if path is None else str(path)
        self._wanted = target or (saved_target if start == saved_path else None)
        # What the cell itself names would come back at every run, so it cannot be changed here.
        fixed, hint = path is not None, "Type a path and press Enter"
        self._box = ipywidgets.Text(start, description="File", placeholder=hint, disabled=fixed)
        self._box.continuous_update = False
        self._box.observe(lambda _: self._follow_path(), "value")
        self._menu = controls.choice("Target", [("", None)])
        self._menu.observe(self._follow_target, "value")
        upload = Upload(self._follow_upload, self._report, disabled=fixed)
        sample = controls.button("Use the example", lambda: self._use(""))
        sample.disabled, self._menu.disabled = fixed, target is not None
        self.controls = {"path": self._box, "upload": upload, "target": self._menu}
        self.buttons = {"sample": sample}
        self._status = ipywidgets.HTML().add_class("tex2jax_ignore").add_class("mathjax_ignore")
        rows = [ipywidgets.HBox([self._box, upload, sample]), self._menu, self._status]
        self.widget = ipywidgets.VBox(rows).add_class("knn-chooser")
        self._load()

    def read(self) -> tuple[pd.DataFrame, str]:
        """The table, read afresh, and the name of its target. A faulty choice is an error."""
        table = self._load()
        if self._held or self.problem:
            raise ValueError(self._held or self.problem)
        return table, self._menu.value

    def _load(self) -> pd.DataFrame:
        """Read the file in the box, and set `is_sample`, `name`, `notes` and `problem`."""
        typed = self._box.value.strip().strip("\"'")  # "Copy as path" adds quotes.
        self.is_sample, options = not typed, self._options if typed else {}
        path = Path(typed) if typed.startswith("~") else self._folder.parent / (typed or SAMPLE)
        self.name = path.name if typed else f"the example, {SAMPLE.name}"
        self._given = ", ".join(f"{name}={value!r}" for name, value in options.items())
        with warnings.catch_warnings(record=True, action="always", category=TableWarning) as said:
            try:
                table, self.problem = read_table(path, **options), ""
            except (ValueError, OSError, RuntimeError) as error:
                table, self.problem = pd.DataFrame(), f"{typed} was not read. {error}"
                if "=" in str(error):
                    self.problem += f" {WHERE_OPTIONS_GO}"
                    self.problem += self._given and f" Add to what is there already: {self._given}."
        self.notes = [str(each.message) for each in said if each.category is TableWarning]
        target, columns = self._wanted or (None if typed else SAMPLE_TARGET), list(table.columns)
        self._menu.unobserve(self._follow_target, "value")
        self._menu.options = [("(choose)", None), *((name, name) for name in columns)]
        self._menu.index = columns.index(target) + 1 if target in columns else 0
        self._menu.observe(self._follow_target, "value")
        self.problem = self.problem or self._target_problem(table, self._menu.value)
        self._report(self._held)
        return table

    def _target_problem(self, table: pd.DataFrame, target: str | None) -> str:
        if target is None and self._fixed_target:
            return f"{self.name} has no column {self._wanted!r}. Choose from {list(table)}."
        if target is None:
            return f"Choose the target of {self.name} in the chooser's Target menu."
        try:
            if len(table) >= FEWEST_ROWS:
                features_and_target(table, target, guess_task(table[target]))
        except ValueError as error:
            return str(error)
        return ""

    def _report(self, held: str) -> None:
        self._held = held
        self._status.value = f'<p style="line-height:1.4">{escape(repr(self))}</p>'

    def _follow_path(self) -> None:
        self._held = ""  # Another file may have the same target, but the sample has its own.
        self._follow_target({"new": self._wanted if self._box.value else self._fixed_target})

    def _follow_target(self, change: Any) -> None:
        self._wanted = change["new"]
        self._load()
        record = {"version": 1, "path": self._box.value, "target": self._wanted}
        try:
            self._folder.mkdir(exist_ok=True)
            (self._folder / RECORD).write_text(json.dumps(record), encoding="utf-8")
        except OSError as error:
            self._status.value += escape(
                f"This choice could not be saved ({error}), so running this cell again will undo "
                'it. Write it in the cell: table_chooser("PATH", target="COLUMN").'
            )

    def _use(self, path: str) -> None:
        if self._box.value == path:
            self._follow_path()  # An unchanged value calls no observer.
        self._box.value = path

    def _follow_upload(self, name: str, content: bytes) -> None:
        try:
            self._use(f"{FOLDER}/{_keep(self._folder / PureWindowsPath(name).name, content)}")
        except OSError as error:
            self._report(f"{name} was not saved: {error}. Type its path.")

    def __repr__(self) -> str:
        # An option that was meant for an earlier file, such as skip_rows, must not act unseen.
        name = f"{self.name} (read with {self._given})" if self._given else self.name
        return self._held or self.problem or f"Using {name}, with the target {self._menu.value!r}."

    def _ipython_display_(self) -> None:
        display(widget_bundle(self.widget) | {"text/plain": repr(self)}, raw=True)
        print(NO_KERNEL)  # Outside the widget, which cannot speak without its kernel.


def _keep(wanted: Path, content: bytes) -> str:
    """Save an upload under a name that overwrites nothing."""
    wanted.parent.mkdir(exist_ok=True)
    file, numbers = wanted, count(2)
    while file.name == RECORD or file.is_dir() or file.exists() and file.read_bytes() != content:
        file = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
    if not file.exists():
        file.write_bytes(content)
    return file.name


def _recall(record: Path) -> tuple[str, str | None]:
    if not record.is_file():
        return "", None
    try:
        saved = json.loads(record.read_bytes())
        return saved["path"], saved["target"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{FOLDER}/{RECORD} is damaged. Delete it and choose again.") from None


def table_chooser(
    path: str | PathLike[str] | None = None, target: str | None = None, **options: object
) -> TableChooser:
    """Controls for picking a file and its target. `options` go to `read_table`.

    Uploads and the latest choice are kept in the folder my_tables, beside the notebook.

    >>> table, target = table_chooser(DATA / "iris.csv", target="Species").read()
    >>> table.shape, target
    ((150, 5), 'Species')
    """
    return TableChooser(path, target, options)
