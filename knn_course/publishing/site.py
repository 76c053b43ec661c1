"""Build the website: the lessons and the manual, laid out by Sphinx."""

import asyncio
import contextlib
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from knn_course._support import markup, paths
from knn_course.exercises import catalogue
from knn_course.publishing import colab, pages, runtime, slides

HERE = Path(__file__).parent
RECORD = ".knn-site"  # the files that the last build wrote
# With anything in the navbar, its hidden buttons take the place of those that open a phone's menus.
THEME = {"navbar_persistent": [], "footer_content_items": [], "use_download_button": False}


def build_site(out: Path, url: str | None = None, notebooks: Path = paths.NOTEBOOKS) -> list[str]:
    """Write the site for a folder of notebooks. Returns why some exercises need their notebook."""
    if url:
        colab.install_cell(url)  # refuses a bad address before the long wait
    if out.exists() and any(out.iterdir()) and not (out / RECORD).exists():
        raise ValueError(f"{out} holds files that are not a site's. Choose a new or empty folder.")
    out, notebooks = out.resolve(), notebooks.resolve()
    lessons = {file: nbformat.read(file, 4) for file in paths.course_files(notebooks, ".ipynb")}
    if not lessons:
        raise ValueError(f"{notebooks} holds no notebook named like 01_name.ipynb.")
    listed = paths.contents(notebooks).get("files", [])  # by an instructor's own course
    names = [name for name in [*listed, paths.CONTENTS] if listed and not name.endswith(".ipynb")]
    own = [notebooks / name for name in names]
    catalogue.use_course(notebooks)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(notebooks):
        source, site = Path(scratch, "source"), Path(scratch, "site")
        runtime.add_python(site / "_static" / "python", own)
        shutil.copytree(HERE / "static", site / "_static", dirs_exist_ok=True)
        for folder in (source / "notebooks", source / "data", site / "notebooks", site / "frames"):
            folder.mkdir(parents=True)
        if url:
            runtime.add_wheel(site)
        trials = [one for lesson in lessons.values() for one in pages.trials(lesson.cells)]
        replies = runtime.ask_pyodide(site / "_static", trials)
        tried = {one["id"]: reply["status"] for one, reply in zip(trials, replies, strict=True)}
        asyncio.run(pages.add_frames(list(lessons.values()), site / "frames"))
        working = {name for name, status in tried.items() if status == "correct"}
        for file in [*own, *lessons]:
            shutil.copy(file, site / "notebooks")
            shutil.copy(file, source / "notebooks")
        for file, lesson in lessons.items():
            page = {"file": file.name, "url": url, "own": names}
            lesson.cells = pages.page_cells(lesson.cells, working, page)
            nbformat.write(lesson, source / "notebooks" / file.name)
            if url:
                colab.write_copy(file, site / "colab" / file.name, url, names)
        decks = slides.write_decks(notebooks, site / "slides")
        _lay_out(source, site, [file.stem for file in lessons], decks)
        _deliver(site, out)
    return [f"{name}: {status}" for name, status in tried.items() if name not in working]


def _lay_out(source: Path, site: Path, lessons: list[str], decks: dict[str, str]) -> None:
    """The pages keep their places in the repository, so that their links hold."""
    shutil.copytree(paths.DOCS, source / "docs")
    shutil.copy(paths.DATA / "README.md", source / "data")
    runtime.add_metadata(source.parent)
    shutil.copytree(next(source.parent.glob("*.dist-info/licenses")), source, dirs_exist_ok=True)
    manual = sorted(file.stem for file in paths.DOCS.glob("*.md"))
    front = pages.TEMPLATES.get_template("index.md")
    index = front.render(lessons=lessons, manual=manual, decks=decks)
    (source / "index.md").write_text(index, encoding="utf-8")
    settings = {
        "project": "k-nearest neighbors",
        "extensions": ["myst_nb", __name__],
        "nb_execution_mode": "off",
        "myst_enable_extensions": ["dollarmath"],
        "myst_heading_anchors": 4,
        "suppress_warnings": ["myst.header", "misc.highlighting_failure"],
        "html_theme": "sphinx_book_theme",
        "html_title": "k-nearest neighbors",
        "html_theme_options": THEME,
        "html_context": {"default_mode": "auto"},
        "html_math_renderer": "mathml",
        "html_copy_source": False,
    }
    trees = source.parent / "trees"
    Sphinx(source, None, site, trees, "html", settings, status=None, warning=sys.stderr).build()
    (site / "_static/scripts/fontawesome.js").write_text("")  # 1.5 MB of icons that a font has too


def _deliver(site: Path, out: Path) -> None:
    """Replace the files of the last build, and leave any others, such as a CNAME."""
    before = (out / RECORD).read_text("utf-8").splitlines() if (out / RECORD).exists() else []
    for file in out.rglob("*"):
        if file.relative_to(out).as_posix() in before:
            file.unlink()
    (site / ".nojekyll").touch()  # or GitHub Pages would drop _static
    made = [file.relative_to(site).as_posix() for file in site.rglob("*") if file.is_file()]
    (site / RECORD).write_text("\n".join(made), "utf-8")
    shutil.copytree(site, out, dirs_exist_ok=True)


def setup(app: Sphinx) -> None:
    """Sphinx calls this, as for any extension."""

    def formula(writer: Any, node: nodes.Element) -> None:
        display = "block" if isinstance(node, nodes.math_block) else "inline"
        writer.body.append(markup.to_mathml(node.astext(), display))
        raise nodes.SkipNode

    app.add_html_math_renderer("mathml", (formula, None), (formula, None))
    app.add_css_file("course.css")
    app.add_js_file("course.js", type="module")
