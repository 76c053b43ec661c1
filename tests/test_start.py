import errno
import io
import os
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from knn_course._support import paths
from knn_course.cli import main


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Stands in for the installed lessons, so that a test can release a new version."""
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path)

    def publish(name, text):
        cells = [nbformat.v4.new_markdown_cell(text)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / name)

    publish("01_first.ipynb", "one")
    publish("02_second.ipynb", "two")
    return publish


def start(*words):
    return CliRunner().invoke(main, ["start", "--no-launch", *map(str, words)])


def test_copies_the_real_lessons(tmp_path):
    assert start(tmp_path / "my lessons").exit_code == 0
    copies = {path.name: path.read_bytes() for path in (tmp_path / "my lessons").glob("*.ipynb")}
    assert len(copies) >= 12
    lessons = set(paths.NOTEBOOKS.glob("*.ipynb")) - set(paths.NOTEBOOKS.glob("lecture_*"))
    assert copies == {path.name: path.read_bytes() for path in lessons}


def test_adds_what_is_missing_and_keeps_the_students_work(tmp_path, publish):
    folder = tmp_path / "mine"
    start(folder)
    (folder / "01_first.ipynb").write_bytes(b"my work")
    (folder / "02_second.ipynb").unlink()
    output = start(folder).output
    assert (folder / "01_first.ipynb").read_bytes() == b"my work"
    assert (folder / "02_second.ipynb").exists()
    assert "1 added" in output and "newer" not in output


def refuse_link(*_):
    raise OSError(errno.EPERM, "This drive has no links")


@pytest.mark.parametrize("link", [os.link, refuse_link])
def test_a_notebook_saved_during_the_copy_is_kept(tmp_path, publish, monkeypatch, link):
    folder = tmp_path / "mine"

    def save_first(draft, path):
        if path.name == "01_first.ipynb":
            path.write_bytes(b"my work")
        link(draft, path)

    monkeypatch.setattr(os, "link", save_first)
    assert "1 added, 1 already there" in start(folder).output
    assert (folder / "01_first.ipynb").read_bytes() == b"my work"
    assert (folder / "02_second.ipynb").read_bytes() == (tmp_path / "02_second.ipynb").read_bytes()
    assert not list(folder.glob(".*.tmp"))


@pytest.mark.parametrize("link, mode", [(os.link, "wb"), (refuse_link, "xb")])
def test_an_interruption_leaves_no_half_notebook(tmp_path, publish, monkeypatch, link, mode):
    class Interrupted(io.FileIO):
        def write(self, data):
            super().write(data[:10])
            raise KeyboardInterrupt

    def open_file(path, *given, usual=Path.open, **named):
        is_chosen = mode in (*given, *named.values())
        return Interrupted(path, mode) if is_chosen else usual(path, *given, **named)

    with monkeypatch.context() as patch:
        patch.setattr(os, "link", link)
        patch.setattr(Path, "open", open_file)
        assert "Aborted" in start(tmp_path / "mine").output
    assert list((tmp_path / "mine").iterdir()) == []
    assert "2 added" in start(tmp_path / "mine").output


def test_names_newer_lessons_until_they_are_fetched(tmp_path, publish):
    folder = tmp_path / "mine"
    start(folder)
    publish("01_first.ipynb", "one")  # new cell ids alone
    publish("02_second.ipynb", "two, improved")
    for _ in range(2):
        output = start(folder).output
        assert "02_second.ipynb has a newer version" in output and "01_first" not in output
    (folder / "02_second.ipynb").rename(folder / "old.ipynb")
    assert "02_second" not in start(folder).output
    assert b"improved" in (folder / "02_second.ipynb").read_bytes()


def test_a_damaged_record_loses_nothing(tmp_path, publish):
    folder = tmp_path / "mine"
    start(folder)
    (folder / ".knn-course.json").write_bytes(b"{")
    (folder / "01_first.ipynb").write_bytes(b"my work")
    assert "01_first.ipynb differs" in start(folder).output
    assert (folder / "01_first.ipynb").read_bytes() == b"my work"


def test_starting_inside_the_lessons_makes_no_second_copy(tmp_path, publish, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start()
    monkeypatch.chdir(tmp_path / "knn-lessons")
    assert "0 added" in start().output


def test_a_file_in_the_folders_place_is_named(tmp_path, publish):
    result = start(tmp_path / "01_first.ipynb")
    assert result.exit_code == 1 and "Choose another folder" in result.output


def test_other_options_go_to_jupyterlab(tmp_path, publish, monkeypatch):
    launches = []
    monkeypatch.setattr("knn_course.cli.open_jupyterlab", lambda *given: launches.append(given))
    CliRunner().invoke(main, ["start", str(tmp_path / "mine"), "--allow-root", "--port", "8890"])
    assert launches == [(tmp_path / "mine", ("--allow-root", "--port", "8890"))]


@pytest.mark.parametrize(
    "options", [["--no-browser"], ["--port", "8890"], ["--ServerApp.ip", "127.0.0.1", "-y"]]
)
def test_the_folder_may_follow_the_options(tmp_path, publish, monkeypatch, options):
    launches = []
    monkeypatch.setattr("knn_course.cli.open_jupyterlab", lambda *given: launches.append(given))
    CliRunner().invoke(main, ["start", *options, str(tmp_path / "mine")])
    assert launches == [(tmp_path / "mine", tuple(options))]
    assert (tmp_path / "mine" / "01_first.ipynb").exists()


def test_an_unknown_option_copies_nothing(tmp_path, publish, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "an option --no-browsr" in start("--no-browsr", "mine").output
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]
