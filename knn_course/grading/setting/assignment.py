"""An assignment's folder: the file that an instructor edits, and the secret kept with the key."""

import contextlib
import json
import math
import shutil
import tomllib
import traceback
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from knn_course.exercises import catalogue
from knn_course.exercises.definitions import Exercise, ValueExercise
from knn_course.exercises.values import Record
from knn_course.grading.records import FORMAT, check_format, digest, read_record
from knn_course.grading.running.notebooks import read_notebook
from knn_course.grading.running.process import Limits
from knn_course.grading.running.questions import Question, number, question_for
from knn_course.grading.running.runner import Runner
from knn_course.grading.running.sandbox import Confinement
from knn_course.grading.setting.policy import LATE_EXAMPLE, LateRule, mistake_labels

SETTINGS = "assignment.toml"
SECRET = Path("key", "secret.json")
RESERVED_IDS = {"student", "total", "possible", "status"}
LEAST_MEMORY_MB = 300
MAX_DATA_MB = 25
POOL = 200  # problems of one exercise. Handouts that are out depend on the number
OPTIONS = {
    "credit_for_attempts": "right or wrong",
    "per_student": "each student's id draws their own numbers",
    "verdicts": "false: a student's check says only whether an answer is readable",
    "hints": "false: the handout has none",
    "own_table": "a capstone: lesson 12's steps, on a table that grading does not have",
    "url": "of the course's site, for a cell that installs it on Colab",
}


@dataclass
class Assignment:
    folder: Path
    name: str
    title: str
    points: dict[str, float]
    private_files: list[Path]
    seed: int
    limits: Limits = Limits()
    partial: dict[str, dict[str, float]] = field(default_factory=dict)  # by exercise and mistake
    credit_for_attempts: bool = False
    late: LateRule = field(default_factory=LateRule)
    data: list[Path] = field(default_factory=list)
    per_student: bool = False
    verdicts: bool = True
    hints: bool = True
    own_table: bool = False
    url: str = ""

    def __post_init__(self) -> None:
        if lost := [path for path in self.data if not path.is_file()]:
            raise ValueError(f"{lost[0]} is missing. Put it back, or change `data` in {SETTINGS}.")
        if len({path.name for path in self.data}) < len(self.data):
            raise ValueError("Two data files have the same name. Rename one.")
        if sum(path.stat().st_size for path in self.data) > MAX_DATA_MB * 10**6:
            raise ValueError(f"The data files come to over {MAX_DATA_MB} MB. Keep fewer rows.")

    @property
    def possible(self) -> float:
        return sum(self.points.values())

    @property
    def secrets(self) -> list[Path]:
        """What a student's code must not read."""
        return [self.folder, *self.private_files]

    @cached_property
    def private(self) -> dict[str, Exercise]:
        return load_private(self.private_files, self.data)

    @cached_property
    def exercises(self) -> list[Exercise]:
        exercises = [self.private.get(one) or catalogue.find(one) for one in self.points]
        for name, count in Counter(exercise.name for exercise in exercises).items():
            if count > 1:
                raise ValueError(f"Two of the exercises are answered by `{name}`. Keep only one.")
        if reserved := RESERVED_IDS & set(self.points):
            raise ValueError(f"{min(reserved)!r} is a column of grades.csv. Use another id.")
        if self.own_table and any(one.kind != "written" for one in exercises):
            raise ValueError("With own_table, only answers are run. Set written exercises alone.")
        return exercises

    @cached_property
    def questions(self) -> list[Question]:
        """The exercises as they stand today, with their hidden inputs."""
        questions = []
        for exercise in self.exercises:
            try:
                with _beside(self.data):
                    question = question_for(exercise, self.points[exercise.id], self.seed)
                    pool = self._pool(exercise)
            except Exception as error:
                problem = f"The solution or the inputs of {exercise.id!r} fail: {_told(error)}"
                raise ValueError(problem) from error
            question = question.with_policy(self.partial, self.credit_for_attempts)
            questions.append(replace(question, handed_out=self.handed_out, pool=pool))
        if self.per_student and not any(one.pool for one in questions):
            raise ValueError("per_student needs a value exercise with draw=, and there is none.")
        return questions

    def _pool(self, exercise: Exercise) -> list[ValueExercise]:
        if not (self.per_student and isinstance(exercise, ValueExercise) and exercise.draw):
            return []
        pool = [replace(exercise, seed=digest(self.seed, i)) for i in range(POOL)]
        for version in pool:
            version.problem()  # now, while the data is at hand
        return pool

    def runner(self, confinement: Confinement, reveal: bool = False) -> Runner:
        settings = (self.questions, confinement, self.limits, reveal)
        return Runner(*settings, data=self.data, own_table=self.own_table)

    @property
    def handout_path(self) -> Path:
        return self.folder / f"{self.name}.ipynb"

    @cached_property
    def handed_out(self) -> frozenset[str]:
        """The handout's lines of text, with whatever the instructor has added."""
        try:
            return read_notebook(self.handout_path.read_bytes()).lines_of_text
        except (OSError, ValueError):  # it has been moved, or is yet to be written
            return frozenset()

    @property
    def memorisable(self) -> list[str]:
        """The code exercises whose hidden inputs are all among the public ones."""
        return [
            one.id
            for one in self.questions
            if one.key
            and one.public_key
            and set(map(repr, one.key.inputs)) <= set(map(repr, one.public_key.inputs))
        ]

    def settings_text(self, private: list[str], data: list[str]) -> str:
        """assignment.toml, for a folder from which its files have these paths."""
        quoted = json.JSONEncoder(ensure_ascii=False).encode
        rate = ["percent_per_day", "at_most"] if self.late.percent_per_day else []
        lines = [
            "# `knn-course grade` reads this file afresh each time.",
            f"format = {FORMAT}",
            f"title = {quoted(self.title)}",
            f"private = {quoted(private)}  # files of your own exercises",
            f"data = {quoted(data)}  # files that go with the handout",
            *(f"{name} = {quoted(getattr(self, name))}  # {why}" for name, why in OPTIONS.items()),
            "\n[points]",
            *(f"{exercise_id} = {number(points)}" for exercise_id, points in self.points.items()),
            "\n[limits]  # for one statement of a notebook, or all the calls of one answer",
            *(f"{name} = {number(limit)}" for name, limit in asdict(self.limits).items()),
            LATE_EXAMPLE,
            *(f"{name} = {getattr(self.late, name)}" for name in rate),
            "\n[partial]  # the points for an answer with a named mistake",
        ]
        for exercise in self.exercises:
            marks = self.partial.get(exercise.id, {})
            for label in mistake_labels(exercise):
                line = f"{exercise.id}.{quoted(label)} = {marks.get(label, 0)}"
                lines.append(line if label in marks else f"# {line}")
        return "\n".join(lines) + "\n"


def _told(error: Exception) -> str:
    advice = f". Give a data file with --data, or later under `data` in {SETTINGS}."
    told = f"{type(error).__name__}: {error}"
    return told + advice if isinstance(error, FileNotFoundError) else told


@contextlib.contextmanager
def _beside(data: list[Path]) -> Iterator[None]:
    """Work in a folder with copies of the data, which exercises then read as students do."""
    with TemporaryDirectory() as folder:
        for path in data:
            shutil.copy(path, folder)
        with contextlib.chdir(folder) if data else contextlib.nullcontext():
            yield


def load_private(paths: list[Path], data: list[Path]) -> dict[str, Exercise]:
    exercises: dict[str, Exercise] = {}
    for path in paths:
        if not path.is_file():
            raise ValueError(
                f"The private exercises are not at {path}. Put the file back, or change `private` "
                f"in {SETTINGS}."
            )
        file = path.resolve()
        try:
            with _beside(data):
                declared = catalogue.load_file(file)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame.lineno for frame in frames if Path(frame.filename) == file]
            where = f" at line {own[-1]}" if own else ""
            raise ValueError(f"{path} fails{where}: {_told(error)}") from error
        for exercise in declared:
            if exercises.setdefault(exercise.id, exercise) is not exercise:
                raise ValueError(f"Two private exercises have the id {exercise.id!r}. Rename one.")
    return exercises


def load_assignment(folder: Path) -> Assignment:
    path = folder / SETTINGS
    if not path.is_file():
        raise ValueError(f"{folder} has no {SETTINGS}. Give a folder made by `knn-course assign`.")
    if not (folder / SECRET).is_file():
        raise ValueError(f"{folder / SECRET}, which holds the seed, is missing. Put it back.")
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(
            f"{path} cannot be read: {error}. Mend it, and save it as UTF-8."
        ) from None
    check_format(settings.pop("format", None), path)
    usual: Record = {name: getattr(Assignment, name) for name in OPTIONS}
    usual |= {"title": "", "private": [], "data": [], "points": {}}
    usual |= {"limits": asdict(Limits()), "late": asdict(LateRule()), "partial": None}
    _check(settings, usual, path, "there is no setting")
    if not (settings.get("title") and settings.get("points")):
        raise ValueError(f'{path} needs title = "..." and some [points].')
    limits = settings["limits"] = Limits(**settings.get("limits", {}))
    if not limits.seconds or limits.memory_mb < LEAST_MEMORY_MB:
        raise ValueError(f"In {path}, allow over 0 seconds and at least {LEAST_MEMORY_MB} MB.")
    if settings.get("late") and "percent_per_day" not in settings["late"]:
        raise ValueError(f"In {path}, [late] needs a rate, such as percent_per_day = 10.")
    late = settings["late"] = LateRule(**settings.get("late", {}))
    if late.due is not None and (not isinstance(late.due, datetime) or late.due.tzinfo):
        raise ValueError(f"In {path}, write due = 2030-09-20 23:59:00, with no quotes or zone.")
    settings["data"] = [folder / str(file) for file in settings.get("data", [])]
    private = settings.pop("private", [])
    settings["private_files"] = [(folder / str(file)).resolve() for file in private]
    secret = read_record(folder / SECRET)
    assignment = Assignment(folder, secret["name"], seed=secret["seed"], **settings)
    _check(assignment.partial, dict.fromkeys(assignment.points), path, "there is no exercise")
    for name, marks in assignment.partial.items():
        [exercise] = [one for one in assignment.exercises if one.id == name]
        _check(marks, dict.fromkeys(mistake_labels(exercise), 0), path, f"{name} has no mistake")
        if max(marks.values(), default=0) > (most := assignment.points[name]):
            raise ValueError(f"In {path}, give the mistakes of {name} at most its {most} points.")
    return assignment


def _check(table: object, usual: Record | None, path: Path, lack: str) -> None:
    """Refuse a name that `usual` lacks, or a value of another type. Without it, want numbers."""
    if not isinstance(table, dict):
        raise ValueError(f"In {path}, {table!r} stands where names with their numbers belong.")
    for name, value in table.items():
        if usual is not None and name not in usual:
            raise ValueError(f"In {path}, {lack} called {name!r}. Choose from {list(usual)}.")
        like = usual[name] if usual else 0
        if isinstance(like, dict):
            _check(value, like or None, path, lack)
        elif type(like) in (int, float):
            if type(value) not in (int, float) or not 0 <= value < math.inf:
                raise ValueError(f"In {path}, {name} is {value!r}. Give a number, like 2 or 1.5.")
        elif like is not None and type(value) is not type(like):
            raise ValueError(f"In {path}, write it in this form: {name} = {json.dumps(like)}")
