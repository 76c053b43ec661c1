"""Run a notebook and judge its answers. `assign`, `check` and `grade` all come through here.

The answer that counts is the last one that the student wrote, as Run All leaves it. Hidden inputs
are sent last of all, so whatever the student's process says before then may be shown to them.
"""

import contextlib
import threading
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from knn_course.exercises.published import STUDENT_ID
from knn_course.grading.running.answers import CodeAnswer, TypedAnswer, WrittenAnswer
from knn_course.grading.running.notebooks import Notebook
from knn_course.grading.running.process import Limits, StudentProcess
from knn_course.grading.running.questions import Findings, Question
from knn_course.grading.running.sandbox import Confinement
from knn_course.grading.running.session import Session

MAX_NOTES = 10
SPARE_STEPS = 10
ANSWERS = {"code": CodeAnswer, "written": WrittenAnswer}


@dataclass
class Runner:
    """With `reveal`, messages may quote even the hidden inputs."""

    questions: list[Question]
    confinement: Confinement
    limits: Limits = Limits()
    reveal: bool = False
    cancel: threading.Event = field(default_factory=threading.Event)
    clock: float | None = None  # seconds for a whole notebook, where a platform sets them
    data: list[Path] = field(default_factory=list)
    own_table: bool = False  # the analysis needs a file that is not here, so only answers are run

    def run(self, notebook: Notebook) -> Findings:
        names = [[one.id, one.name, one.kind] for one in self.questions]
        clock = self.clock or self.limits.seconds * (3 * len(names) + SPARE_STEPS)
        traced = names + [[STUDENT_ID, STUDENT_ID, "value"]] * any(q.pool for q in self.questions)
        settings = (self.confinement, self.limits, traced, self.cancel, self.data)
        start, cells = partial(StudentProcess, *settings), notebook.cells
        if self.own_table:
            cells = [cell for cell in cells if any(name in cell.defines for _, name, _ in names)]
        with contextlib.closing(Session(start, clock, 1 / max(4, len(names) + 1))) as session:
            session.run_all(replace(notebook, cells=cells))
            answers = [
                ANSWERS.get(one.kind, TypedAnswer)(one, notebook, session) for one in self.questions
            ]
            functions = [one for one in answers if isinstance(one, CodeAnswer)]
            for function in functions:
                function.judge_in_secret(self.reveal)
            for function in functions:  # last, so that it can cost no mark
                function.locate()
        outcomes = {one.question.id: one.conclude() for one in answers}
        return Findings(outcomes, session.notes[:MAX_NOTES])
