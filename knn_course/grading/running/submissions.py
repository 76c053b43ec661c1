"""Whose each file of a download is, by a platform's names or else by its folder."""

import contextlib
import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath

from knn_course._support.paths import CONTENTS
from knn_course.grading.running.files import LITTER, File, in_folder, in_zip, on_disk, unpacked
from knn_course.start import bundled_lessons

MAX_FILES = 20_000
MAX_TOTAL_BYTES = 10_000_000_000
_CANVAS_END = r"_(?:(?P<order>[1-9][0-9]*)_|(?:text|link)\.html$)"
# In the order in which they are tried, since Canvas's pattern also fits some of the others' names.
PATTERNS = [
    ("Moodle", r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z]+_?"),
    (
        "Brightspace",
        r"(?P<id>[0-9]+-[0-9]+) - (?P<name>.+?) - "
        r"(?P<time>(?:(?! - ).)*\b20[0-9]{2}\b(?:(?! - ).)*[0-9]{2}(?:(?! - ).)*)(?: - |$)",
    ),
    ("Blackboard", r"(?P<id>.+?)_attempt_(?P<order>[0-9]{4}(?:-[0-9]{2}){5})"),
    ("Canvas", r"(?P<late>LATE_)?(?P<anonymous>anon)_(?P<id>[A-Za-z0-9]{5})" + _CANVAS_END),
    ("Canvas", r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>[1-9][0-9]*)" + _CANVAS_END),
]
ANONYMOUS = "anonymous"
COPY = re.compile(r"(?: ?\([0-9]+\)|-Copy[0-9]+| - Copy| copy(?: [0-9]+)?)$")
DATE = re.compile(r"20[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]([0-9]{4}|[0-9]{6})?")


@dataclass
class Submission:
    platform: str  # empty for a file that no platform named
    id: str
    name: str
    files: list[File] = field(default_factory=list)
    late: bool = False

    @property
    def key(self) -> str:
        return f"{self.platform}:{self.id}"

    @property
    def is_anonymous(self) -> bool:
        return (self.platform, self.name) == ("Canvas", ANONYMOUS)

    @property
    def student(self) -> str:
        """A name that no spreadsheet takes for a number or a date."""
        if self.platform not in ("", "Blackboard") and self.id != self.name:
            return f"{self.name or 'student'} ({self.id})"
        return f"id {self.name}" if re.fullmatch(r"[\d\W_eE]*\d[\d\W_]*", self.name) else self.name


@contextlib.contextmanager
def open_submissions(
    source: Path,
    homework: str,
    leave_out: list[Path],
    is_other_work: Callable[[File], bool] = lambda _: False,
) -> Iterator[list[Submission]]:
    """The submissions in order of name. `homework` is the name of the notebook as handed out."""
    with contextlib.ExitStack() as stack:
        if source.is_dir():
            found = in_folder(source.resolve(), [path.resolve() for path in leave_out])
        elif source.suffix.lower() == ".ipynb":
            found = iter([on_disk(source, source.parent)])
        else:
            try:
                archive = stack.enter_context(zipfile.ZipFile(source))
                found = in_zip(lambda: archive)
            except (zipfile.BadZipFile, UnicodeError, NotImplementedError):
                raise ValueError(
                    f"{source} is not a zip, or is damaged. Download it again, or give a folder."
                ) from None
        wanted = (file for file in found if not LITTER.search(str(file.path)))
        files = list(islice(wanted, MAX_FILES + 1))
        if len(files) > MAX_FILES or sum(file.size for file in files) > MAX_TOTAL_BYTES:
            raise ValueError(
                f"{source} is over the limit of {MAX_FILES:,} files or {MAX_TOTAL_BYTES // 10**9} "
                "GB unpacked. Take out what is not homework, or grade it in parts."
            )
        submissions = _group(sorted(files, key=lambda file: file.path), homework, is_other_work)
        if not submissions:
            raise ValueError(f"There are no submissions in {source}.")
        yield sorted(submissions, key=lambda one: (one.student.casefold(), one.id))


def _stem(name: str) -> str:
    return re.sub(r"(?i)(\.ipynb)?\.\w+$", "", name)


def _recognise(files: list[File], homework: str) -> list[Submission]:
    """An upload for each file that a platform named, if it named at least half of them."""
    for platform, pattern in PATTERNS:
        uploads = []
        for file in files:
            parts = [file.path.name] if platform == "Canvas" else file.path.parts
            if match := next(filter(None, (re.match(pattern, part) for part in parts)), None):
                uploads.append(_upload(platform, match, file))
        if 2 * len(uploads) < len(files):
            continue
        if platform == "Blackboard":  # the id starts with the title, which may hold underscores
            title = os.path.commonprefix([one.id for one in uploads])
            for one in uploads:
                one.name = one.id[title.rfind("_") + 1 :]
        if platform != "Canvas" or _could_be_canvas(uploads, homework):
            return uploads
    return []


def _upload(platform: str, match: re.Match[str], file: File) -> Submission:
    found = match.groupdict("")
    name = ANONYMOUS if "anonymous" in found else found.get("name", "")
    order = int(found.get("order", "").replace("-", "") or _minute(found.get("time", "")))
    prefix = match[0] if match.string == file.path.name else f"{match[0]}/"
    file = replace(file, order=order, prefix=prefix)
    return Submission(platform, found["id"] or name, name, [file], bool(found.get("late")))


def _minute(time: str) -> str:
    """Brightspace's time as digits that sort, or 0 in a form that is not known.

    >>> _minute("Sep 20, 2026 105 PM"), _minute("2 October, 2026 1205 AM"), _minute("3 août 2026")
    ('202609201305', '202610020005', '0')
    """
    time = re.sub(r"([0-9]{2} [AP]M)$", r":\1", time.replace(",", ""))
    for day in ("%b %d", "%B %d", "%d %b", "%d %B"):
        with contextlib.suppress(ValueError):
            return f"{datetime.strptime(time, f'{day} %Y %I:%M %p'):%Y%m%d%H%M}"
    return "0"


def _could_be_canvas(uploads: list[Submission], homework: str) -> bool:
    """People also put two numbers in a name, but theirs do not behave as Canvas's ids do."""
    people = {(one.id, one.name) for one in uploads}
    files = [one.files[0] for one in uploads]
    attachments = {file.path.name: file.order for file in files if file.order}
    stems = [_stem(file.path.name.removeprefix(file.prefix)) for file in files]
    own_names = {re.sub(r"-[0-9]+$", "", COPY.sub("", stem)) for stem in stems}
    names = {one.name for one in uploads}
    is_ours = bool(own_names & {homework, *(path.stem for path in bundled_lessons())})
    return (
        len(people) == len(dict(people))
        and len(attachments) == len(set(attachments.values()))
        and not all(DATE.fullmatch(str(file.order)) for file in files)
        and (len(names) > 1 or ANONYMOUS in names or len(own_names) == 1 or is_ours)
    )


def _group(
    files: list[File], homework: str, is_other_work: Callable[[File], bool]
) -> list[Submission]:
    uploads = _recognise(files, homework)
    named = {one.files[0].path for one in uploads}
    others = [one for file in files if file.path not in named for one in unpacked(file)]
    others = [file for file in others if not uploads or file.path.name != "index.html"]
    for upload in uploads:
        upload.files = unpacked(upload.files[0])
    for file, name in zip(others, _owners(others, homework, is_other_work), strict=True):
        uploads.append(Submission("", name, name, [file]))
    students: dict[str, Submission] = {}
    for upload in uploads:
        one = students.setdefault(upload.key, replace(upload, files=[]))
        one.files += upload.files
        one.late |= upload.late
    for one in students.values():
        if one.platform == "Blackboard":  # a receipt matters only for an attempt with no file
            handed_in = [file for file in one.files if file.path.name != f"{file.prefix}.txt"]
            attempts = {file.order for file in handed_in}
            one.files = handed_in + [file for file in one.files if file.order not in attempts]
        if one.platform == "Brightspace" and not all(file.order for file in one.files):
            one.files = [replace(file, order=0) for file in one.files]
    return list(students.values())


def _owners(files: list[File], homework: str, is_other_work: Callable[[File], bool]) -> list[str]:
    """A folder with this homework in it once, or a course, is a student. Else each file is."""
    notebooks: dict[PurePosixPath, list[File]] = {}
    for file in files:
        if file.is_notebook:
            notebooks.setdefault(file.path.parent, []).append(file)
    levels = zip(*(file.path.parent.parts for file in files), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    courses = _course_folders(files, is_other_work)
    personal: dict[PurePosixPath, bool] = {}
    for folder, inside in notebooks.items():
        names = [_stem(file.path.name) for file in inside if not is_other_work(file)]
        if folder in courses:
            personal[folder] = True
        elif len(folder.parts) <= shared:
            personal[folder] = names == [homework] and len(inside) == 1
        elif names:
            # Jupyter's own copies stay with the original. A browser's "hw1 (1)" is anybody's.
            personal[folder] = len({re.sub(r"-Copy[0-9]+$", "", name) for name in names}) == 1
    owners = []
    for file in files:
        homes = (one for one in file.path.parents if one in personal and len(one.parts) > shared)
        folder = next(homes, file.path.parent)
        below = folder.parts[shared:]
        if not personal.get(folder, bool(below)):
            below = (*file.path.parent.parts[shared:], _stem(file.path.name))
        if personal.get(folder) and any(one.lesson for one in notebooks[folder]):
            below = _named(below) or _named(folder.parts)[-1:]
        owners.append("/".join(below) or folder.name or homework)
    return owners


def _named(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part for part in parts if part != "knn-lessons")


def _course_folders(files: list[File], is_other_work: Callable[[File], bool]) -> set[PurePosixPath]:
    """Those that are mostly different lessons, under names that no one student chose."""
    tailored = {file.path.parent for file in files if file.path.name == CONTENTS}
    usual = {path.name for path in bundled_lessons()}
    copies = Counter((file.path.name, file.lesson) for file in files)
    lessons: dict[PurePosixPath, set[frozenset[str]]] = {}
    strays: Counter[PurePosixPath] = Counter()
    for file in (file for file in files if file.is_notebook):
        folder, name = file.path.parent, file.path.name
        is_as_given = name in usual or folder in tailored or copies[name, file.lesson] > 1
        if file.lesson and is_as_given and file.lesson not in lessons.setdefault(folder, set()):
            lessons[folder].add(file.lesson)
        elif not (re.search(r"-Copy[0-9]+\.", name) or is_other_work(file)):
            strays[folder] += 1
    return {folder for folder, own in lessons.items() if len(own) > max(1, 2 * strays[folder])}
