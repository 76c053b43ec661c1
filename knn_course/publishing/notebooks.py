"""Read a lesson's Markdown source, run it, and store it as the notebook that a student opens."""

import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from knn_course._support.alt_text import WIDGET_VIEW, describe
from knn_course._support.files import fingerprint, write
from knn_course._support.paths import NOTEBOOKS
from knn_course.exercises.cells import KERNEL, MARKER, METADATA, expand, source_fingerprint

IGNORE_OUTPUT = "nbval-ignore-output"
STAMP = "knn_course_generated"  # a fingerprint of the cells, by which later edits show
LANGUAGE = {"name": "python", "pygments_lexer": "ipython3"}
ALT = re.compile(r"\s*<!--\s*alt:((?:(?!-->).)*)-->", re.DOTALL)


def read_lesson(source: Path, solved: bool = False) -> list[NotebookNode]:
    """The cells, not yet run, with an exercise in place of each marker."""
    try:
        import jupytext
    except ModuleNotFoundError:
        raise ValueError("Writing a lesson needs jupytext. Run: pip install jupytext") from None
    cells = jupytext.reads(source.read_text(encoding="utf-8-sig"), fmt="md:myst").cells
    cells = _attach_alt_text(cells)
    seen: Counter[str] = Counter()
    for cell in cells:
        if MARKER.search(cell.source) and not MARKER.fullmatch(cell.source):
            raise ValueError(
                f"Put a line of +++ between this marker and the text beside it.\n\n{cell.source}"
            )
        # An id that follows from the text stays the same from one refresh to the next.
        name = source_fingerprint(cell.source)
        cell.id = f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1
        if "hide-output" in cell.metadata.get("tags", ()):  # until the student runs the cell
            cell.metadata.update(collapsed=True, jupyter={"outputs_hidden": True})
    cells = expand(cells, solved)
    for name, count in Counter(cell.id for cell in cells if METADATA in cell.metadata).items():
        if count > 1:
            raise ValueError(f"{name.removesuffix('-prompt')} has {count} markers. Keep one.")
    return cells


def _attach_alt_text(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Move each alt comment into the metadata of the code cell below it."""
    for cell, below in zip(cells, [*cells[1:], None], strict=True):
        if cell.cell_type == "markdown" and (found := ALT.search(cell.source)):
            if found.end() < len(cell.source) or not below or below.cell_type != "code":
                raise ValueError(f"Put this directly above its figure's code cell: {found[0]}")
            alt = " ".join(found[1].split())
            below.metadata.update(alt=alt, mystnb={"image": {"alt": alt}})
            cell.source = cell.source[: found.start()]
    return [cell for cell in cells if cell.source]


def client_for(notebook: NotebookNode, timeout: int | None = None) -> NotebookClient:
    """What runs a notebook with this very Python, whichever kernels are installed."""
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    kernel.transport_encryption = "auto"  # not an argument, which older versions would warn of
    client = NotebookClient(notebook, km=kernel, timeout=timeout, coalesce_streams=True)
    client.record_timing = client.store_widget_state = False
    return client


def execute(notebook: NotebookNode, beside: Mapping[str, bytes] = {}) -> None:
    """Run every cell in a new folder that holds only the files `beside`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, content in beside.items():
            write(Path(folder, name), content)
        client_for(notebook, timeout=300).execute(cwd=folder, cleanup_kc=True)


def run_lesson(source: Path, beside: Mapping[str, bytes]) -> NotebookNode:
    """A lesson's notebook, with its outputs."""
    notebook = nbformat.v4.new_notebook(cells=read_lesson(source))
    try:
        execute(notebook, beside)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise ValueError(f"A cell of {source.name} failed. {error}") from None
    notebook.metadata = {"kernelspec": KERNEL, "language_info": LANGUAGE, STAMP: _stamp(notebook)}
    for cell in notebook.cells:
        _store_figure(cell)
        _refuse_machine_paths(cell)
    return notebook


def write_notebook(source: Path, target: Path) -> None:
    """Generate a notebook. If anything fails, or someone has edited it, it stays as it was."""
    notebook = run_lesson(source, {})
    nbformat.validate(notebook)
    old = nbformat.read(target, as_version=4) if target.exists() else notebook
    if _stamp(old) not in (old.metadata.get(STAMP), notebook.metadata[STAMP]):
        raise ValueError(
            "It holds edits or typed answers, which a refresh would wipe. Make any edits that "
            f"you want to keep in {source}. Then move or delete {target}, and refresh again."
        )
    write(target, nbformat.writes(notebook) + "\n")


def _stamp(notebook: NotebookNode) -> str:
    return fingerprint(json.dumps([cell.source for cell in notebook.cells if cell.source]), 16)


def _store_figure(cell: NotebookNode) -> None:
    figures = [out for out in cell.get("outputs", []) if "image/png" in out.get("data", {})]
    alt = cell.metadata.get("alt")
    if len(figures) != bool(alt):
        raise ValueError(
            f"This cell shows {len(figures)} figure(s). Give each figure a cell of its own, and "
            f"put <!-- alt: what it shows --> above those cells alone.\n\n{cell.source}"
        )
    if alt:
        describe(figures[0], alt)
    for output in cell.get("outputs", []):
        # Without its kernel a widget shows nothing, and it would hide the still picture.
        if output.get("data", {}).pop(WIDGET_VIEW, None):
            cell.metadata.tags = sorted({*cell.metadata.get("tags", []), IGNORE_OUTPUT})


def _refuse_machine_paths(cell: NotebookNode) -> None:
    folders = [Path.home(), Path(sys.prefix), Path(tempfile.gettempdir()), NOTEBOOKS.parent]
    for output in cell.get("outputs", []):
        text = output.get("text") or output.get("data", {}).get("text/plain", "")
        if any(str(folder) in text for folder in folders if folder.name):
            raise ValueError(
                "This cell's output names a folder of this machine. Remove the cause, which is "
                f"often a warning.\n\n{cell.source}\n\n{text}"
            )
