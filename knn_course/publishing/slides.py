"""Lay out each notebook that has `slideshow` metadata as a deck, from its stored outputs."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from knn_course._support.markup import MathML, to_html
from knn_course.publishing.pages import TEMPLATES

FOLD = re.compile(r".*</summary>|</details>.*", re.DOTALL)  # it hides the notes in a notebook


def write_decks(notebooks: Path, out: Path) -> dict[str, str]:
    """Write each deck beside a copy of its notebook. Returns the titles, by file stem."""
    titles = {}
    for file in sorted(notebooks.glob("*.ipynb")):
        cells = nbformat.read(file, as_version=4).cells
        if cells and _slide_type(cells[0]) == "slide":
            title = titles[file.stem] = cells[0].source.partition("\n")[0].lstrip("# ")
            deck = TEMPLATES.get_template("slides.html")
            page = deck.render(title=title, slides=_slides(cells), notebook=file.name)
            out.mkdir(exist_ok=True)
            (out / f"{file.stem}.html").write_text(page, encoding="utf-8")
            (out / file.name).write_bytes(file.read_bytes())
    return titles


def _slides(cells: list[NotebookNode]) -> list[dict[str, list]]:
    renderer = MathML(escape=False)
    slides: list[dict[str, list]] = []
    for cell in cells:
        kind = _slide_type(cell)
        if kind in ("slide", "subslide"):
            slides.append({"parts": [], "notes": []})
        if kind == "notes":
            slides[-1]["notes"].append(to_html(FOLD.sub("", cell.source), renderer))
        elif kind != "skip" and cell.cell_type == "markdown":
            slides[-1]["parts"].append({"text/html": to_html(cell.source, renderer)})
        elif kind != "skip":
            for output in cell.get("outputs", []):
                data = output.get("data", {"text/plain": output.get("text", "")})
                slides[-1]["parts"].append({**data, "alt": cell.metadata.get("alt", "")})
    return slides


def _slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "-")
