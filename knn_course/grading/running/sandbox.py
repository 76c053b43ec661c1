"""How a student's process is kept apart: by bubblewrap, as another user, or hardly at all."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from knn_course._support.paths import DATA, NOTEBOOKS

PACKAGE = Path(__file__).resolve().parents[2]
BASE_PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
DISK_BYTES = 100_000_000
NOBODY = 65534
SYSTEM_LIBRARIES = (
    *("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64"),
    *("/etc/ld.so.cache", "/etc/alternatives", "/usr/share/zoneinfo", "/usr/share/matplotlib"),
)
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "KNN_COURSE_PROGRESS": "0",
    "KNN_COURSE_REMEMBER": "0",
    # One core each, since the submissions run side by side.
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    **dict.fromkeys(["VECLIB_MAXIMUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1"),
}
FOLDER_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "IPYTHONDIR", "MPLCONFIGDIR")
CHOICES = """Students' code is not run without a sandbox unless you say so. You can:
  - on Linux, install bubblewrap (`sudo apt install bubblewrap`) and allow it user namespaces;
  - use Gradescope, with `knn-course gradescope DIR`;
  - pass --no-sandbox. Time and memory are still limited, but a submission could then read or
    change your files, the key among them."""

APPARMOR = """Ubuntu 24.04 restricts the user namespaces that bubblewrap needs. To allow them to it:
    sudo apt install apparmor-profiles
    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict
"""


@cache
def library_folders() -> list[Path]:
    """Where this Python's packages are installed. Other folders on its path may hold anything."""
    named = [Path(entry) for entry in sys.path if Path(entry).name.endswith("-packages")]
    specs = filter(None, map(find_spec, ["numpy", "pandas", "IPython"]))
    found = [Path(str(spec.origin)).parents[1] for spec in specs]
    return list(dict.fromkeys(folder.resolve() for folder in named + found if folder.is_dir()))


@dataclass(frozen=True)
class Confinement:
    """A clean environment and a folder of its own, which work on any system, and perhaps more."""

    sandbox: Sequence[str] = ()  # bubblewrap's command
    user: int | None = None  # for a grader that is root in a container

    @property
    def is_private(self) -> bool:
        """Whether its processes are counted apart from the instructor's."""
        return bool(self.sandbox or self.user)

    def start(self, program: str, folder: Path, **options: Any) -> Any:
        """Start a Python program, with `folder` for its files. The options are Popen's."""
        python, home = (BASE_PYTHON, "/tmp") if self.sandbox else (sys.executable, str(folder))
        environment = ENVIRONMENT | dict.fromkeys(FOLDER_VARIABLES, home)
        if sys.platform == "win32":  # where Windows and conda keep their libraries
            environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
            environment["PATH"] = str(Path(sys.base_prefix, "Library", "bin"))
        for fonts in [] if self.sandbox else _font_lists():
            shutil.copy(fonts, folder)
        if self.user:
            shutil.chown(folder, self.user, self.user)
            options |= {"user": self.user, "group": self.user, "extra_groups": []}
        # Ctrl-C is for the grader alone: a student's process would take it for its own failure.
        apart = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        options |= {"start_new_session": True, "creationflags": apart}
        # Without `site`, no start-up file of the instructor's runs and only these paths are known.
        paths = dict.fromkeys([PACKAGE.parent, *library_folders()])
        bootstrap = f"import sys; sys.path += {list(map(str, paths))!a}\n{program}"
        command = [*self.sandbox, python, "-S", "-P", "-c", bootstrap]
        return subprocess.Popen(command, cwd=folder, env=environment, **options)


@cache
def _font_lists() -> list[Path]:
    """Matplotlib's list of the system's fonts, which can take a minute to make afresh."""
    import matplotlib.font_manager

    return list(Path(matplotlib.get_cachedir()).glob("fontlist-*.json"))


def _bubblewrap(program: str, secrets: Iterable[Path]) -> list[str]:
    """Python and its libraries, read-only, with no network and nothing else of the machine."""
    command = [program, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    command += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    if b"--disable-userns" in subprocess.run([program, "--help"], capture_output=True).stdout:
        command += ["--disable-userns", "--size", str(DISK_BYTES), "--tmpfs", "/tmp"]
    else:  # before version 0.8: the grader watches the size of the folder instead
        command += ["--bind", ".", "/tmp"]

    base = Path(sys.base_prefix)
    own = [base / "lib", base / sys.platlibdir, Path(sysconfig.get_path("stdlib"))]
    shown = [*map(Path, SYSTEM_LIBRARIES), *own, *(path.resolve() for path in own)]
    shown += [Path(BASE_PYTHON), *library_folders(), PACKAGE, DATA]
    shown = _outermost([path for path in shown if path.exists()])
    for path in shown:
        command += ["--ro-bind", str(path), str(path)]

    # Secrets are hidden even if they lie among the libraries.
    copies = [PACKAGE, *(folder / PACKAGE.name for folder in library_folders())]
    hidden = [
        path / secret.resolve().relative_to(path.resolve())
        for secret in [NOTEBOOKS, *(copy / "lessons" for copy in copies), *secrets]
        for path in shown
        if secret.exists() and path.resolve() in secret.resolve().parents
    ]
    for path in _outermost(hidden):
        if path.is_dir():
            command += ["--tmpfs", str(path), "--remount-ro", str(path)]
        else:
            command += ["--ro-bind", os.devnull, str(path)]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]


def _outermost(paths: list[Path]) -> list[Path]:
    return [path for path in dict.fromkeys(paths) if not set(path.parents) & set(paths)]


def find_sandbox(secrets: Iterable[Path] = ()) -> Confinement:
    """A sandbox that has been seen to start, or a ValueError that gives the choices."""
    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if program is None:
        raise ValueError(f"There is no sandbox here: bubblewrap was not found.\n{CHOICES}")
    sandbox = Confinement(_bubblewrap(program, secrets))
    with TemporaryDirectory() as folder:
        trial = sandbox.start("", Path(folder), stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
        complaint = trial.communicate()[1].decode(errors="replace").strip()
    if trial.returncode:
        cure = APPARMOR if "RTM_NEWADDR" in complaint or "uid map" in complaint else ""
        raise ValueError(f"The sandbox does not start here: {complaint}\n{cure}{CHOICES}")
    return sandbox


def sandbox_or(fallback: Confinement, secrets: Iterable[Path] = ()) -> Confinement:
    try:
        return find_sandbox(secrets)
    except ValueError:
        return fallback
