"""The student's process: it runs statements and reports what functions do, one request a line.

It is given inputs but no results, and nothing that it says is trusted.
"""

import ast
import base64
import builtins
import json
import os
import random
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import knn_course
from knn_course import exercises
from knn_course.exercises import published, tasks
from knn_course.exercises.display import Result
from knn_course.exercises.keys import Key
from knn_course.exercises.locating import check_function
from knn_course.exercises.observing import observe
from knn_course.exercises.values import Record
from knn_course.grading.running.tracing import FunctionTrace, ValueTrace

MAX_LINE = 1000
IDLE_MAGICS = ("pip", "conda", "mamba", "uv", "matplotlib", "timeit", "load_ext", "autoreload")
REFUSED_EVENTS = {
    *("os.fork", "os.forkpty", "os.exec", "os.posix_spawn", "os.spawn", "os.system"),
    *("subprocess.Popen", "_winapi.CreateProcess", "socket.connect", "socket.getaddrinfo"),
}


class SolutionUsed(Exception):
    """The answer reached for the course's own."""


class IdleTask:
    """Stands in for `kc.exercise(...)`. Its check only notes what it is given."""

    def __init__(self, note: Callable[[object], object] = id) -> None:
        self._note = note

    def check(self, answer: object = None, covered: object = None) -> Result:
        self._note(answer)
        return self.hint()

    def hint(self) -> Result:
        return Result("unattempted", "")

    def another(self) -> "IdleTask":
        return IdleTask()

    def for_student(self, _: object) -> "IdleTask":
        return self

    @property
    def solution(self) -> "IdleTask":
        return self

    definition = solution

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise SolutionUsed


def _idle(*_: Any, **__: Any) -> None:
    """What a shell command or an installation does here."""


def _refuse(event: str, _: tuple) -> None:
    # This stops accidents on every system. Only the sandbox stops somebody who is trying.
    if event in REFUSED_EVENTS:
        raise PermissionError("Other programs and the network are not available in grading.")


class Worker:
    """Each public method answers one kind of request."""

    def __init__(self, answers: list[list[str]]) -> None:
        config = Config(HistoryManager={"enabled": False})
        self.shell: Any = InteractiveShell.instance(config=config)
        vars(self.shell).update(system=_idle, getoutput=_idle)
        for magic in IDLE_MAGICS:
            self.shell.register_magic_function(_idle, "line_cell", magic)
        self.space = self.shell.user_ns
        self.space.update(np=np, pd=pd, kc=knn_course, exit=sys.exit, quit=sys.exit)
        self.names = {exercise_id: name for exercise_id, name, _ in answers}
        self.traces: Record = {
            exercise_id: FunctionTrace(name, self.space)
            if kind == "code"
            else ValueTrace(wants_text=kind != "value")
            for exercise_id, name, kind in answers
        }
        self.wrote: set[str] = set()
        self._hide_solutions()

    def _hide_solutions(self) -> None:
        modules: Any = sys.modules
        modules["knn_course.lessons"] = None
        for module in (exercises, tasks):
            vars(module).update(exercise=self._task, progress=_idle)
        vars(published).update(
            load_tasks=lambda text: {one: self._task(one) for one in published.unpack(text)}
        )

    def _task(self, exercise_id: str, seed: object = 0) -> IdleTask:
        def note(answer: object) -> None:
            if not seed and exercise_id in self.traces and self.traces[exercise_id].checked(answer):
                self.wrote.add(exercise_id)

        return IdleTask(note)

    def split(self, source: str) -> Record:
        """A cell as plain Python statements, so that one that fails does not take the rest."""
        source = self.shell.transform_cell(source)
        lines = source.split("\n")
        statements = [[_text(one, lines), _is_quick(one)] for one in ast.parse(source).body]
        return {"statements": statements}

    def run(self, source: str) -> Record:
        """Run a statement, and say which exercises it gave a new answer."""
        before = {one: self.space.get(name) for one, name in self.names.items()}
        self.wrote = set()
        try:
            exec(compile(source, self.shell.compile.cache(source), "exec"), self.space)
        finally:
            for one, name in self.names.items():
                # `from knn_course import *` changes some of the names without being an answer.
                is_new = self.space.get(name) is not before[one] and name in source
                if is_new and self.traces[one].assigned(self.space.get(name)):
                    self.wrote.add(one)
        return {"wrote": sorted(self.wrote)}

    def report(self, exercise_id: str) -> Record:
        self._put_back()
        return dict(self.traces[exercise_id].report())

    def observe(self, exercise_id: str, view: str, request: Record) -> Record:
        self._put_back()
        with self.traces[exercise_id].view(view) as function:
            return {"observed": observe(function, request)}

    def locate(self, exercise_id: str, view: str, public_key: Record) -> Record:
        self._put_back()
        with self.traces[exercise_id].view(view) as function:
            result = check_function(Key(**public_key), function)
        return {"where": result.where, "label": result.label}

    def _put_back(self) -> None:
        for trace in self.traces.values():
            if isinstance(trace, FunctionTrace):
                trace.put_back()


def _text(statement: ast.stmt, lines: list[str]) -> str:
    """A function keeps its layout and line numbers, which messages quote."""
    if not isinstance(statement, ast.FunctionDef):
        return ast.unparse(statement)
    first = (statement.decorator_list[0] if statement.decorator_list else statement).lineno - 1
    return "\n" * min(first, MAX_LINE) + "\n".join(lines[first : statement.end_lineno])


def _is_quick(statement: ast.stmt) -> bool:
    """Whether it defines or checks something, with no call to a function of the notebook's."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
        return True
    calls = [one.func for one in ast.walk(statement) if isinstance(one, ast.Call)]
    if any(isinstance(one, ast.Name) and not hasattr(builtins, one.id) for one in calls):
        return "load_tasks(" in ast.unparse(statement)
    is_check = isinstance(statement, ast.Expr) and ".check(" in ast.unparse(statement)
    return is_check or isinstance(statement, ast.Assign)


def _limit_resources(limits: dict[str, int]) -> None:
    """Where the system can, it refuses at once what the grader would notice a moment later."""
    if sys.platform == "linux":
        import resource

        for name, limit in limits.items():
            kind = getattr(resource, name)
            ceiling = resource.getrlimit(kind)[1]
            limit = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
            resource.setrlimit(kind, (limit, limit))


def _end_with(grader: int) -> None:
    import psutil

    psutil.Process(grader).wait()
    os._exit(1)


def main() -> None:
    # The requests get channels of their own: input() finds nothing, and prints go nowhere.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    settings = json.loads(requests.readline())
    for name, content in settings.pop("data").items():  # copies, to spoil as it likes
        Path(name).write_bytes(base64.b64decode(content))
    worker = Worker(settings["answers"])
    _limit_resources(settings["limits"])
    if settings["grader"]:
        threading.Thread(target=_end_with, args=[settings["grader"]], daemon=True).start()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    sys.addaudithook(_refuse)
    random.seed(0)  # so that a regrade gives the same marks
    np.random.seed(0)  # noqa: NPY002

    reply = "{}"
    while True:
        replies.write(reply.encode() + b"\n")
        replies.flush()
        if not (line := requests.readline()):
            return
        action, *arguments = json.loads(line)
        try:
            with worker.shell.builtin_trap:
                reply = json.dumps(getattr(worker, action)(*arguments))
        except BaseException as error:
            reply = json.dumps({"error": type(error).__name__, "text": str(error)[:300]})
