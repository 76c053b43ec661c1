"""The marker's page of a notebook: readable, with nothing of the student's at work in it."""

import base64
import io
import json
import re
from pathlib import PurePosixPath

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import sync_playwright

from knn_course.grading.reporting.notebook_pages import write_page
from knn_course.grading.reporting.scorecards import Scorecard
from knn_course.grading.running.batch import Work
from knn_course.grading.running.files import File
from knn_course.grading.running.questions import Findings
from knn_course.grading.running.submissions import Submission
from tests import jupyterlab

RUN = "document.title='ran'"
LIVE = (
    f'<script>{RUN}</script><img src="fetched.png" onerror="{RUN}"><a href="fetched.html">link</a>'
    '<meta http-equiv="refresh" content="0;url=fetched.html"><iframe src="fetched.html"></iframe>'
    '<style>body{display:none}</style><link rel="stylesheet" href="fetched.css"><!-- --!><b> -->'
    f"""<form action="fetched"><input autofocus onfocus="{RUN}"></form><![CDATA[<script>]]>"""
    f"""<table><tr><td colspan='2" onclick="{RUN}' style="color:red">cell</td></tr></table>"""
)
SVG = (
    f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30" onload="{RUN}">'
    '<image href="fetched.png"/><circle r="9"/></svg>'
)


def page_of(folder):
    Image.new("RGB", (40, 30)).save(picture := io.BytesIO(), "png")
    png = base64.b64encode(picture.getvalue()).decode()
    table = pd.DataFrame({"mass": [3750, 5400]}, index=["Adelie", "Gentoo"])
    bundles = [
        {"image/png": png},
        {"image/svg+xml": SVG},
        {"text/html": table._repr_html_()},
        *({kind: LIVE} for kind in ("text/html", "text/markdown", "text/plain")),
        {"application/javascript": RUN},
    ]
    outputs = [{"output_type": "display_data", "data": one, "metadata": {}} for one in bundles]
    outputs += [{"output_type": "stream", "name": "stdout", "text": LIVE}]
    outputs += [{"output_type": "error", "ename": "KeyError", "evalue": LIVE}]
    text = (
        f"# Mine\n[a](fetched.html) ![b](fetched.png) ![c](data:image/png;base64,{png})\n\n{LIVE}"
    )
    cells = [
        {"cell_type": "markdown", "source": text},
        {"cell_type": "code", "source": LIVE, "outputs": outputs},
        {"cell_type": "code", "source": "damaged()", "outputs": [{"output_type": "display_data"}]},
        {"cell_type": "markdown", "source": "<div>" * 990},
        {"cell_type": "markdown", "source": "[a](" * 20_000},
        {"cell_type": "raw", "source": "The end."},
    ]
    cells = [cell | {"metadata": {}} for cell in cells]
    data = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})
    file = File(PurePosixPath("<b>hw.ipynb"), 0, lambda: io.BytesIO(data.encode()))
    result = Scorecard(Work(Submission("", "x", "<script>", [file]), file, Findings({})), [])
    result.work.counted = [file]
    write_page(result, folder)
    return folder / "notebooks" / result.page_name


def test_only_text_layout_and_pictures_are_kept(tmp_path):
    body = BeautifulSoup(page_of(tmp_path).read_text(encoding="utf-8"), "html.parser").body
    tags = body.find_all()
    assert not {"script", "style", "a", "meta", "link", "iframe", "form"} & {t.name for t in tags}
    assert {name for tag in tags for name in tag.attrs} == {
        "class",
        "src",
        "alt",
        "style",
        "colspan",
    }
    assert [tag["src"][:11] for tag in body("img")] == ["data:image/"] * 3
    assert ["Gentoo", "5400"] in [row.text.split() for row in body("tr")]
    assert all(words in body.text for words in ("damaged()", "KeyError", "The end."))


@pytest.mark.slow
@pytest.mark.parametrize("has_policy", [True, False])
def test_chromium_draws_it_and_runs_and_fetches_nothing(has_policy, tmp_path):
    jupyterlab.require_chromium()
    path, asked = page_of(tmp_path), []
    if not has_policy:  # each of the two guards is enough
        text, count = re.subn("<meta http-equiv.*", "", path.read_text(encoding="utf-8"))
        assert count == 1
        path.write_text(text, encoding="utf-8")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=jupyterlab.CHROMIUM).new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.goto(path.as_uri(), wait_until="networkidle")
        page.get_by_role("cell", name="cell").first.click()
        assert page.title() == "<script>: notebook"
        assert page.evaluate("[...document.images].map(one => one.naturalWidth)") == [40] * 3
        assert page.get_by_role("cell", name="5400").is_visible()
    assert [url for url in asked if not url.startswith("data:")] == [path.as_uri()]
