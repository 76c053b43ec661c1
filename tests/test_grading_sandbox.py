"""What a student's process can reach. Each guard is also shown to be open without the sandbox."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from knn_course.grading.running import sandbox
from knn_course.grading.running.process import Limits, Stopped, StudentProcess
from knn_course.grading.running.sandbox import Confinement
from tests.homework import make_homework, need_sandbox, notebook, run

PROBE = """
import json, os, socket
def works(action):
    try:
        exec(action)
    except (OSError, ImportError, KeyError):
        return False
    return True
print(json.dumps({{name: works(action) for name, action in {actions!r}.items()}}))
"""


def probe(confinement, folder, actions):
    """Run outside the worker, whose own refusals would hide a gap in the sandbox."""
    folder.mkdir()
    process = confinement.start(PROBE.format(actions=actions), folder, stdout=subprocess.PIPE)
    return json.loads(process.communicate()[0])


def test_files_network_and_solutions_are_out_of_reach(tmp_path, monkeypatch):
    # The key even lies among the installed packages, which the sandbox has to show.
    libraries = tmp_path / "site-packages"
    key, private, other = libraries / "hw" / "key.txt", libraries / "mine.py", tmp_path / "other"
    key.parent.mkdir(parents=True)
    for path in (key, private, other, libraries / "library.py"):
        path.write_text("secret = 1", encoding="utf-8")
    folders = [*sandbox.library_folders(), libraries]
    monkeypatch.setattr(sandbox, "library_folders", lambda: folders)
    monkeypatch.setenv("INSTRUCTOR_TOKEN", "made up")
    with socket.create_server(("127.0.0.1", 0)) as server:
        guarded = {
            "key": f"open({str(key)!r})",
            "private": "from mine import secret",
            "other": f"open({str(other)!r})",
            "write": f"open({str(libraries / 'new')!r}, 'w')",
            "network": f"socket.create_connection({server.getsockname()}, timeout=2)",
            "solutions": "import knn_course.lessons.lesson_02",
        }
        allowed = {
            "library": "from library import secret",
            "scratch": "open('scratch', 'w')",
            "data": "import knn_course; knn_course.load_iris()",
        }
        actions = guarded | allowed | {"environment": "os.environ['INSTRUCTOR_TOKEN']"}
        inside = probe(need_sandbox([key.parent, private]), tmp_path / "a", actions)
        outside = probe(Confinement(), tmp_path / "b", actions)
    assert {name for name in actions if inside[name]} == set(allowed)
    assert {name for name in actions if outside[name]} == {*guarded, *allowed}


def test_the_sandbox_shows_no_whole_checkout_or_home():
    command = need_sandbox().sandbox
    shown = [path for option, path in pairwise(command) if option.endswith("bind")]
    assert str(sandbox.PACKAGE) in shown
    assert not {str(sandbox.PACKAGE.home()), sys.prefix, "/", "/usr"} & set(shown)
    assert str(sandbox.PACKAGE.parent) not in shown or sandbox.PACKAGE.parent.name.endswith(
        "-packages"
    )


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="Only root can change user.")
def test_in_a_container_the_other_user_cannot_read_the_key(monkeypatch):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        for folder, mode in [("source", 0o700), ("runtime", 0o755), ("own", 0o700)]:
            (root / folder).mkdir()
            (root / folder).chmod(mode)
            (root / folder / "file").write_text(folder, encoding="utf-8")
            (root / folder / "file").chmod(0o644)
        reader = root / "reader"  # in place of Python, which that user may be unable to run here
        reader.write_text(f"#!/bin/sh\n/bin/cat {root}/source/file {root}/runtime/file")
        reader.chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(reader))
        process = Confinement(user=sandbox.NOBODY).start("", root / "own", stdout=subprocess.PIPE)
        assert process.communicate()[0] == b"runtime"


def test_an_older_bubblewrap_works_in_the_processs_own_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: SimpleNamespace(stdout=b"usage"))
    assert probe(need_sandbox(), tmp_path / "own", {"write": "open('made', 'w')"})["write"]
    assert (tmp_path / "own" / "made").exists()


@pytest.fixture
def start():
    started = []

    def start(confinement):
        started.append(StudentProcess(confinement, Limits(30, 400), [], threading.Event()))
        return started[-1]

    yield start
    for process in started:
        process.close()


FILL = "for i in range(30):\n    open(f'f{i}', 'wb').write(bytes(10**7))"


def test_the_sandboxs_folder_is_small_and_no_process_can_be_started(start):
    process = start(need_sandbox())
    assert process.ask("run", "import os; os.fork()")["error"] == "PermissionError"
    try:
        assert "No space" in process.ask("run", FILL + "\nimport time; time.sleep(60)")["text"]
    except Stopped as stop:  # an older bubblewrap
        assert "disk" in str(stop)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (FILL + "\nimport time; time.sleep(60)", "too much to disk"),
        # Shared memory escapes the system's limit, as all memory does on macOS and Windows.
        (
            "import mmap, time\nheap = mmap.mmap(-1, 45 * 10**7)\n"
            "np.frombuffer(heap, 'u1')[::4096] = 1\ntime.sleep(60)",
            "400 MB",
        ),
    ],
    ids=["disk", "memory"],
)
def test_limits_hold_without_a_sandbox(start, source, reason):
    process = start(Confinement())
    with pytest.raises(Stopped, match=reason):
        process.ask("run", source)
    assert not psutil.pid_exists(process.popen.pid)


def test_grade_stops_and_explains_where_there_is_no_sandbox(tmp_path, monkeypatch):
    homework = make_homework(tmp_path)
    (tmp_path / "one.ipynb").write_bytes(notebook())
    monkeypatch.setenv("PATH", "")
    command = ["grade", homework, tmp_path / "one.ipynb", "--out", tmp_path / "out"]
    said = run(*command, fails=True)
    assert all(choice in said for choice in ("install bubblewrap", "Gradescope", "--no-sandbox"))
    assert not (tmp_path / "out").exists()
    run(*command, "--no-sandbox")
    assert "one,2,2,1,,5,8" in (tmp_path / "out" / "grades.csv").read_text(encoding="utf-8")
