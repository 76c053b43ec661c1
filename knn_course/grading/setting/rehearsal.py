"""Load an exported assignment away from its folder, and see what it needs that was not packed."""

import ast
import re
import subprocess
import sys
import time
from importlib.metadata import packages_distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from knn_course._support import files
from knn_course._support.paths import DATA
from knn_course.grading.running import sandbox
from knn_course.grading.setting.assignment import load_assignment

MAX_MB, MAX_SECONDS = 300, 30  # what the student's process leaves for the grader
SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib")


def missing_import(private: list[Path], requirements: list[str]) -> str:
    """What a private file imports that the autograder does not install, if anything."""
    installed = {re.split(r"[^\w-]", one)[0] for one in requirements}
    there = {*sys.stdlib_module_names, "knn_course"}
    for module, makers in packages_distributions().items():
        if installed & {name.lower().replace("_", "-") for name in makers}:
            there.add(module)
    for path in private:
        for node in ast.walk(ast.parse(path.read_bytes())):
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
                module = (getattr(node, "module", None) or alias.name).split(".")[0]
                if module not in there:
                    return f"{path} imports {module}, which is not installed there."
    return ""


def rehearse(contents: dict[str, bytes]) -> str:
    """What goes wrong, if anything, when the assignment is loaded away from its own folder."""
    with TemporaryDirectory() as folder:
        for name, data in contents.items():
            files.write(Path(folder, name), data)
        program = f"from {__name__} import load_and_watch; load_and_watch()"
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        process = sandbox.Confinement().start(program, Path(folder), **streams)
        said = process.communicate()[1].decode(errors="replace").strip().splitlines()
    problem = (said or ["It crashes."])[-1] if process.returncode else ""
    return re.sub(rf"{re.escape(str(Path(folder).resolve()))}.assignment.\w+.", "", problem)


def load_and_watch() -> None:
    """Run in the folder. The last line of its error output says what is wrong."""
    opened: list[object] = []
    sys.addaudithook(lambda event, details: opened.extend(details[:1] if event == "open" else ()))
    try:
        _ = load_assignment(Path("assignment")).questions
    except ValueError as error:
        sys.exit(" ".join(str(error).split()))
    folders = [".", sys.base_prefix, sandbox.PACKAGE, DATA, *sandbox.library_folders(), *SYSTEM]
    there = [Path(str(folder)).resolve() for folder in folders]
    for path in [Path(one).resolve() for one in opened if isinstance(one, str | Path)]:
        if path.is_file() and not any(map(path.is_relative_to, there)):
            sys.exit(f"An exercise reads {path}.")
    if psutil.Process().memory_info().rss > MAX_MB * 10**6 or time.process_time() > MAX_SECONDS:
        sys.exit(f"Making the inputs takes over {MAX_MB} MB or {MAX_SECONDS} s.")
