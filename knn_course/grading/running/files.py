"""The files of a download, from a zip or a folder. A zip is read, and never unpacked."""

import contextlib
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from knn_course.grading.running.notebooks import MAX_BYTES, Notebook, read_notebook

MAX_PACKED_FILES, MAX_PACKED_BYTES = 200, 200_000_000  # in a student's own zip
LITTER = re.compile(r"(^|/)(\.|~\$|(__MACOSX|__pycache__|Thumbs\.db|desktop\.ini)(/|$))")


@dataclass
class File:
    path: PurePosixPath
    size: int
    opener: Callable[[], IO[bytes]]
    order: int = 0  # later uploads have higher numbers, and 0 is unknown
    prefix: str = ""  # what the platform put before its name, and looks for in a reply
    is_packed: bool = False  # in a zip that the student made

    @property
    def is_notebook(self) -> bool:
        """Browsers and mail programs sometimes add .json or .txt."""
        return bool(re.search(r"\.ipynb(\.json|\.txt)?$", self.path.name, re.IGNORECASE))

    @cached_property
    def notebook(self) -> Notebook:
        try:
            return replace(read_notebook(self.read()), saved=[])  # a class's outputs would not fit
        except ValueError as problem:
            return Notebook([], {}, problem=str(problem))

    @cached_property
    def lesson(self) -> frozenset[str]:
        return self.notebook.lesson if self.is_notebook else frozenset()

    @property
    def is_handout(self) -> bool:
        return not self.lesson and any(cell.is_prompt for cell in self.notebook.cells)

    def read(self) -> bytes:
        """The content, cut off just past the limit whatever size the zip claims."""
        try:
            with self.opener() as stream:
                return stream.read(MAX_BYTES + 1)
        except Exception:  # each method of compression has errors of its own
            raise ValueError("cannot be opened: it is damaged, locked or a link") from None


def _tidy(name: str) -> PurePosixPath:
    name = unicodedata.normalize("NFC", name.encode("utf-8", "replace").decode())
    parts = re.split(r"[/\\]", re.sub(r"[\x00-\x1f]", " ", name))
    return PurePosixPath(*(part for part in parts if part.strip(".")))


def on_disk(path: Path, folder: Path) -> File:
    def opener() -> IO[bytes]:
        if not path.resolve().is_relative_to(folder.resolve()):
            raise PermissionError  # a link could lead to the key
        return path.open("rb")

    return File(_tidy(path.relative_to(folder).as_posix()), path.lstat().st_size, opener)


def in_folder(folder: Path, leave_out: list[Path]) -> Iterator[File]:
    inside = {path for path in leave_out if folder in path.parents}
    for path in folder.rglob("*"):
        if path.is_file() and not inside & {path, *path.parents}:
            yield on_disk(path, folder)


@lru_cache(maxsize=16)  # a whole class's would not fit in memory
def _archive(opener: Callable[[], IO[bytes]]) -> zipfile.ZipFile:
    with opener() as stream:
        return zipfile.ZipFile(io.BytesIO(stream.read(MAX_BYTES)))


def in_zip(archive: Callable[[], zipfile.ZipFile]) -> Iterator[File]:
    def opener(entry: zipfile.ZipInfo) -> IO[bytes]:
        return archive().open(entry)

    for entry in archive().infolist():
        name = entry.filename
        if not entry.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        if (path := _tidy(name)).parts and not entry.is_dir():
            yield File(path, entry.file_size, partial(opener, entry))


def unpacked(file: File) -> list[File]:
    """What a student zipped, as if it were a folder. Otherwise the file as it is."""
    if file.path.suffix.lower() != ".zip":
        return [file]
    try:
        found = in_zip(partial(_archive, file.opener))
        inside = [one for one in found if not LITTER.search(str(one.path))]
    except Exception:  # a damaged zip can fail in any way
        return [file]
    is_small = len(inside) <= MAX_PACKED_FILES and sum(f.size for f in inside) <= MAX_PACKED_BYTES
    if not (is_small and any(one.is_notebook for one in inside)):
        return [file]
    folder = file.path.with_suffix("")
    file = replace(file, is_packed=True)
    return [replace(file, path=folder / f.path, size=f.size, opener=f.opener) for f in inside]
