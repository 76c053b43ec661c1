"""Public checks for a private exercise, from data that holds no solution."""

import base64
import json
import re
import zlib
from dataclasses import asdict, replace

import numpy as np

import knn_course
from knn_course._support.files import fingerprint
from knn_course._support.names import plain
from knn_course.exercises import catalogue
from knn_course.exercises.checking import check, read_letter, read_text
from knn_course.exercises.definitions import (
    ChoiceExercise,
    CodeExercise,
    Exercise,
    ValueExercise,
    source_of,
)
from knn_course.exercises.display import Result
from knn_course.exercises.keys import Key, public_key
from knn_course.exercises.locating import check_function
from knn_course.exercises.problems import form_of, read_value
from knn_course.exercises.tasks import Ladder
from knn_course.exercises.values import Plain, Record

VERSION = 2
STUDENT_ID = "student_id"  # the notebook's variable
NO_ID = f"Type your id between the quotes of `{STUDENT_ID}` above, and run both cells."


def read_id(typed: object) -> str:
    """A student's id in the form that is compared, or "" if there is none."""
    return plain(str(typed)) if isinstance(typed, str | int) else ""


def pick(pool: list[Plain], exercise_id: str, student_id: str) -> Plain:
    """A student's own among an exercise's problems. Sharing one does not mean sharing the next."""
    return pool[int(fingerprint(f"{exercise_id} {student_id}", 12), 16) % len(pool)]


def publish(exercise: Exercise, verdicts: bool = True) -> Record:
    """JSON data that students may see. The source of an `accept` function is part of it."""
    data: Record = {"version": VERSION, "hints": list(exercise.hints)}
    if isinstance(exercise, ChoiceExercise):
        data["letters"] = list(exercise.choices)
    if isinstance(exercise, ValueExercise):
        data["form"] = form_of(exercise.problem().answer)
    if isinstance(exercise, CodeExercise):
        data["key"] = asdict(public_key(exercise)) | {"accept": None}
        if not verdicts:
            data["key"].update(inputs=[], right=[], mistakes=[], spare={})
        for mistake in data["key"]["mistakes"]:
            for call in mistake["calls"]:
                if "error" in call:  # its line would quote a near-solution
                    call["error"] = {"type": call["error"]["type"]}
        if exercise.accept and verdicts:
            if not exercise.accept.__name__.isidentifier():
                raise ValueError(f"Write accept= of {exercise.id!r} with def, not as a lambda.")
            data["accept"] = [exercise.accept.__name__, source_of(exercise.accept)]
    return data


def run_source(source: str, name: str) -> Plain:
    """What a trusted piece of source calls `name`, when it is given only np, pd and kc."""
    namespace = {"np": np, "kc": knn_course}
    if re.search(r"\bpd\b", source):
        namespace["pd"] = __import__("pandas")
    exec(source, namespace)
    return namespace[name]


def published_key(data: Record) -> Key:
    """The public key of a published code exercise."""
    accept = run_source(data["accept"][1], data["accept"][0]) if "accept" in data else None
    return Key(**data["key"] | {"accept": accept})


class PublishedTask(Ladder):
    """A student's side of `publish`. With no inputs and no bundled exercise, only form counts."""

    def __init__(self, data: Record, student_id: str = "") -> None:
        if data["version"] > VERSION:
            raise ValueError("This exercise comes from a newer knn-course. Upgrade the package.")
        super().__init__(data["hints"])
        self._data, self._student_id = data, student_id

    def for_student(self, student_id: object) -> "PublishedTask":
        """The problem that an id draws. Showing it shows the prompt."""
        return PublishedTask(self._data, read_id(student_id))

    def _own(self, pool: str) -> Plain:
        return pick(self._data[pool], self._data["id"], self._student_id)

    def __repr__(self) -> str:
        if "prompts" not in self._data:
            return "Call its `.check(answer)`."
        return self._own("prompts") if self._student_id else NO_ID

    _repr_markdown_ = __repr__

    def check(self, answer: object = None) -> Result:
        """Run the public check."""
        return replace(self._result(answer), hints=self._hints)

    def _result(self, answer: object) -> Result:
        data = self._data
        if "prompts" in data and not self._student_id:
            return Result("unattempted", NO_ID)
        if "seeds" in data:
            return check(catalogue.find(data["id"]), answer, seed=self._own("seeds"))
        if "key" in data:
            read: Plain = check_function(published_key(data), answer)
            read = answer if read.status == "correct" and not data["key"]["inputs"] else read
        elif "form" in data:
            read = read_value(answer, data["form"])
        else:
            read = read_letter(answer, data["letters"]) if "letters" in data else read_text(answer)
        if isinstance(read, Result):
            return read
        message = "It will be marked after you hand it in."
        return Result("unattempted", message, "not marked", "✎ Answered, not marked yet")


def pack(published: dict[str, Record]) -> str:
    """Published exercises, by id, as one line of text for a notebook to carry."""
    return base64.b64encode(zlib.compress(json.dumps(published).encode())).decode()


def unpack(text: str) -> dict[str, Record]:
    try:
        return dict(json.loads(zlib.decompress(base64.b64decode(text))))
    except (ValueError, zlib.error):
        raise ValueError(
            "The cell that loads the checks was changed. Copy it from a fresh copy of the homework."
        ) from None


def load_tasks(text: str) -> dict[str, PublishedTask]:
    """The tasks in a packed line, by id."""
    return {exercise_id: PublishedTask(data) for exercise_id, data in unpack(text).items()}
