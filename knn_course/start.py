"""Give a student a copy of the lessons, without ever touching a file that is already there."""

import contextlib
import json
import os
import shutil
import sys
import sysconfig
from itertools import islice
from pathlib import Path

from ._support import paths
from ._support.files import fingerprint, place_if_absent, write

RECORD = ".knn-course.json"  # which version of each lesson was copied into the folder
RECORD_FORMAT = 1
ADDED, KEPT = "added", "kept"
OUTDATED, UNKNOWN = "has a newer version", "differs from the course's copy, which may be newer"


def bundled_lessons() -> list[Path]:
    """The lessons and reviews, in order."""
    return paths.course_files(paths.NOTEBOOKS, ".ipynb")


def copy_lessons(folder: Path, course: Path | None, lectures: bool) -> dict[str, str]:
    """Add the files that the folder lacks. A tailored course gets none of the bundled ones.

    Returns each file's state: ADDED, KEPT, OUTDATED or UNKNOWN.
    """
    if course and not paths.contents(course):
        raise ValueError(f"{course} is not a course. Give the folder that holds {paths.CONTENTS}.")
    course = course or (folder if paths.contents(folder) else paths.NOTEBOOKS)
    tailored = paths.contents(course)
    lessons = [course / name for name in tailored.get("files", ())] or bundled_lessons()
    if lectures and tailored:
        raise ValueError("A tailored course has the lectures it lists. Leave out --lectures.")
    lessons += paths.lecture_files(course, ".ipynb") if lectures else []
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(
            f"The lessons cannot be copied to {folder}: {error.strerror}. Choose another folder."
        ) from None
    if folder.samefile(course):
        return {lesson.name: KEPT for lesson in lessons if lesson.exists()}
    if tailored:
        write(folder / paths.CONTENTS, (course / paths.CONTENTS).read_bytes())
    try:
        recorded = dict(json.loads((folder / RECORD).read_bytes())["lessons"])
    except (OSError, ValueError, KeyError, TypeError):
        recorded = {}  # The lessons' versions are then reported as unknown.
    versions, states = dict(recorded), {}
    for lesson in lessons:
        name, content, copy = lesson.name, lesson.read_bytes(), folder / lesson.name
        version, states[name] = version_of(name, content), KEPT
        if not os.path.lexists(copy):
            with contextlib.suppress(FileExistsError):  # it has been saved in this very instant
                write(copy, content, place_if_absent)
                states[name] = ADDED
        if copy.is_file() and copy.read_bytes() == content:
            versions[name] = version
        elif versions.get(name) != version:
            states[name] = OUTDATED if name in versions else UNKNOWN
    if versions != recorded:
        record = json.dumps({"format": RECORD_FORMAT, "lessons": versions}, indent=1)
        write(folder / RECORD, record)
    return states


def split_options(words: tuple[str, ...]) -> tuple[list[str], tuple[str, ...]]:
    """The folders among some words, and JupyterLab's options with their values."""
    if not any(word.startswith("-") for word in words):
        return list(words), ()
    from jupyter_server import serverapp
    from jupyterlab.labapp import LabApp

    flags = {*LabApp.flags, *serverapp.flags, "h", "help", "help-all"}
    aliases = {*LabApp.aliases, *serverapp.aliases}
    folders, options, remaining = [], [], iter(words)
    for word in remaining:
        name = word.lstrip("-")
        if name == word:
            folders.append(word)
        elif "=" in name or name in flags:
            options.append(word)
        elif "." in name or name in aliases:
            options += [word, *islice(remaining, 1)]
        else:
            raise ValueError(f"Neither this command nor JupyterLab has an option {word}.")
    return folders, tuple(options)


def open_jupyterlab(folder: Path, options: tuple[str, ...]) -> None:
    """Run JupyterLab in the folder, showing the first lesson, until the student stops it."""
    from jupyterlab.labapp import LabApp

    # Its terminals and kernels then find `knn-course`, though no environment was activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    first = paths.course_files(folder, ".ipynb")[0].name
    place = [f"--ServerApp.root_dir={folder.resolve()}", f"--LabApp.default_url=/lab/tree/{first}"]
    if os.name != "nt" and not sys.stdout.isatty() and "terminado" not in " ".join(options):
        # Jupyter would start a login shell, which sets PATH afresh.
        shell = {"shell_command": [os.environ.get("SHELL") or shutil.which("bash") or "sh"]}
        place.append(f"--ServerApp.terminado_settings={shell!r}")
    if not any(os.path.lexists(word.rpartition("=")[2]) for word in options):
        os.chdir(folder)  # where a terminal opens. An option that names a file would lose it.
    LabApp.launch_instance([*place, *options])


def version_of(name: str, content: bytes) -> str:
    """A fingerprint of a file. A notebook's outputs alone do not make a new version."""
    if not name.endswith(".ipynb"):
        return fingerprint(content, 16)
    sources = ["".join(cell["source"]) for cell in json.loads(content)["cells"]]
    return fingerprint(json.dumps(sources), 16)
