"""What the last answer that a student wrote comes to, or why a person has to say."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property

from knn_course.exercises.checking import check, read_letter, read_text
from knn_course.exercises.display import Result
from knn_course.exercises.judging import judge
from knn_course.exercises.keys import Key
from knn_course.exercises.locating import VAGUE
from knn_course.exercises.problems import read_value
from knn_course.exercises.published import STUDENT_ID, pick, read_id
from knn_course.exercises.values import Plain, Record, decode
from knn_course.exercises.wording import code, literal
from knn_course.grading.records import digest
from knn_course.grading.running.notebooks import Cell, Notebook, changed_names, defined_names, words
from knn_course.grading.running.questions import MAX_TEXT, Outcome, Question
from knn_course.grading.running.session import OBSTACLES, Session, Statement, cause


class Answer:
    """It is judged at once on all that is public."""

    def __init__(self, question: Question, notebook: Notebook, session: Session) -> None:
        self.question, self.notebook, self.session = question, notebook, session
        self.statement = session.answers.get(question.id)
        self.report = session.ask("report", question.id)
        if "error" in self.report or "stopped" in self.report:
            self.outcome = Outcome("ungraded", f"{code(question.name)} {cause(self.report)}.")
        else:
            self.outcome = self._first_verdict()

    @cached_property
    def student_id(self) -> str:
        reply = self.session.ask("report", STUDENT_ID) if self.question.pool else {}
        return read_id(reply.get("named"))

    def _first_verdict(self) -> Outcome:
        raise NotImplementedError

    def _content(self) -> list[str]:
        """All that the mark may depend on. Typed marks are tied to it, so it must stay as it is."""
        raise NotImplementedError

    def _is_attempt(self, source: str) -> bool:
        """Whether a statement that failed would have given a new answer."""
        return self.question.name in defined_names(source)

    def _needs(self, failure: Statement) -> bool:
        """Whether the answer might have been right, had a statement that failed run."""
        raise NotImplementedError

    def conclude(self) -> Outcome:
        doubt = self._doubt()
        outcome = Outcome("ungraded", doubt) if doubt else self.outcome
        cells = self.notebook.defining(self.question.name)
        if self.statement and outcome.status != "ungraded":
            cells = [self.statement.cell]
        cells += self.notebook.defining(str(self.report.get("renamed")))[-1:]
        sources = "\n\n".join(dict.fromkeys(cell.source for cell in cells))
        outcome.source = outcome.answer = (outcome.answer or sources)[:MAX_TEXT]
        outcome.student_id = self.student_id
        outcome.fingerprint = digest(self._content() + [self.student_id] * bool(self.student_id))
        return outcome

    def _doubt(self) -> str:
        """A reason to think that the student's real answer was never seen."""
        name, status, last = self.question.name, self.outcome.status, self.statement
        written_at = (last.cell.number, last.position) if last else (0, 0)
        for one in reversed(self.session.failures):
            if (one.cell.number, one.position) >= written_at and self._is_attempt(one.source):
                return self.session.explain(one)
            if status == "incorrect" and self._needs(one):
                return f"It needs a cell that did not run. {self.session.explain(one)}"
        if status in ("incorrect", "unattempted") and self.session.has_skipped:
            return "The notebook as a whole ran for too long, so some of it was left out."
        cells = self.notebook.defining(name)
        if status == "unattempted" and (as_text := [one for one in cells if not one.is_code]):
            return f"Cell {as_text[0].number} is a text cell, so it never ran."
        if status == "unattempted" and not cells:
            return f"No cell defines {code(name)}. Was it renamed or deleted?"
        return ""


class CodeAnswer(Answer):
    calls: Sequence[Record] = ()
    missing_names: frozenset[str] = frozenset()

    def _first_verdict(self) -> Outcome:
        return self._observe(self.report["views"][0], self.question.public_key, reveal=True)

    def judge_in_secret(self, reveal: bool) -> None:
        question, name = self.question, code(self.question.name)
        main, *others = self.report.get("views", [""])
        if self.outcome.status == "correct" and question.key is not question.public_key:
            self.outcome = self._observe(main, question.key, reveal, known=self.calls)
            if self.outcome.status == "incorrect":
                opening = "It passes the check in your notebook, but grading tries more inputs."
                self.outcome.message = f"{opening} {self.outcome.message}"
        elif self.outcome.label in question.partial and question.key is not question.public_key:
            hidden = self._observe(main, question.key, reveal)
            if hidden.label != self.outcome.label:
                self.outcome = hidden  # the mistake that earns points is not its only one
        for view in others:
            is_right = self.outcome.status == "correct"
            if is_right and view != "other":
                continue
            second = self._observe(view, question.key, reveal)
            if (second.status == "correct") == is_right:
                continue
            doubts = {
                "then": f"{name} is right at first, but a later cell changes something it uses.",
                "other": f"The last check is given {code(str(self.report['renamed']))} in place of "
                f"{name}, and only one of the two is right. Which is the answer?",
            }
            self.outcome = Outcome("ungraded", doubts[view]) if view in doubts else second
        if self.outcome.status == "correct" and self.report["imported"]:
            self.outcome = Outcome("ungraded", f"{name} is imported, and not written here.")

    def locate(self) -> None:
        key = self.question.public_key
        if key is None or self.outcome.label not in VAGUE:
            return
        public = asdict(replace(key, accept=None))
        reply = self.session.ask("locate", self.question.id, self.report["views"][0], public)
        part = str(reply.get("where") or "")
        # The process may have seen hidden inputs, so only the notebook's own text is quoted.
        cells = [cell for cell in self.notebook.cells if cell.is_code and part in cell.source]
        if not (part and cells):
            return
        if reply.get("label") == "called an unwritten helper":
            advice = f"It uses {code(part)}, which is not written yet."
        else:
            numbered = (one for cell in cells for one in enumerate(cell.source.splitlines(), 1))
            lines = [number for number, line in numbered if part in line]
            place = f", in line {lines[0]}" if len(lines) == 1 else ""
            advice = f"Look at {code(part)}{place}. A small change makes every public case right."
        self.outcome.message = f"{self.outcome.message.rstrip()}\n\n{advice}"

    def _observe(
        self, view: str, key: Key | None, reveal: bool, known: Sequence[Record] = ()
    ) -> Outcome:
        """`known` are the calls on the key's first inputs, which are not made again."""
        assert key is not None
        rest = replace(key, inputs=key.inputs[len(known) :], right=key.right[len(known) :])
        reply = self.session.ask("observe", self.question.id, view, rest.request)
        if "observed" not in reply:
            return Outcome("ungraded", f"{code(key.name)} {cause(reply)}.")
        result = judge(replace(rest, mistakes=[]) if known else key, reply["observed"], reveal)
        if result.status == "correct" and not key.inputs:
            return Outcome("answered")
        if result.status == "correct":
            self.calls = reply["observed"]["calls"][: len(rest.inputs)]
            message = f"{code(key.name)} gives the right result for every input tried."
            return Outcome("correct", message)
        if known and "calls" in reply["observed"]:  # a mistake is named by all the calls together
            result = judge(key, {"calls": [*known, *reply["observed"]["calls"]]}, reveal)
        if result.label.startswith("endless"):
            return Outcome("ungraded", result.markdown)
        for kind, text in _errors(reply["observed"]) if result.status == "incorrect" else []:
            if kind == "SolutionUsed":
                message = "Your function calls the course's solution. Write your own."
                return Outcome("incorrect", message, "called the course's solution")
            if kind == "MemoryError":
                self.session.close()
            if kind in OBSTACLES:
                message = f"{code(key.name)} {OBSTACLES[kind]}."
                return Outcome("ungraded", message, detail=f"{kind}: {text}")
            if kind == "NameError":
                self.missing_names |= frozenset(re.findall(r"name '(\w+)'", text))
        return Outcome(result.status, result.markdown, result.label)

    def _is_attempt(self, source: str) -> bool:
        """Below a function, an import of its name or a variable of that name is no new answer."""
        name = self.question.name
        if self.statement is None:
            return name in defined_names(source)
        return bool(re.search(rf"(?m)^[ \t]*(def +{name}\b|{name} *= *lambda\b)", source))

    def _needs(self, failure: Statement) -> bool:
        given = (
            self.missing_names if "import *" in failure.source else defined_names(failure.source)
        )
        return bool(self.missing_names & given)

    def _content(self) -> list[str]:
        behind = self.notebook.behind
        return behind(self.question.name) + behind(str(self.report.get("renamed") or ""))


def _errors(observed: Plain) -> list[tuple[str, str]]:
    try:
        failed = [call for call in observed["calls"] if "error" in call and "retry" not in call]
        return [(str(call["error"]["type"]), str(call["error"]["text"])[:300]) for call in failed]
    except (KeyError, TypeError):
        return []


class TypedAnswer(Answer):
    """A letter or a value."""

    @property
    def _offered(self) -> list[Plain]:
        """What its name was last given, then what the last check was, if either was anything."""
        given = (self.report.get(place) for place in ("named", "checked"))
        return [decode(one) for one in given if one is not None]

    @property
    def _prose(self) -> list[Cell]:
        return self.notebook.typed_under(self.question.title, self.question.handed_out)

    def _blank(self, message: str = "") -> Outcome:
        """What a student adds further down in a lesson may be an answer, or just a note."""
        if self.notebook.lesson and (text := self.notebook.text_under(self.question.title)):
            return Outcome("ungraded", "Is this text, further down, the answer?", answer=text)
        return Outcome("unattempted", message)

    def _read(self, typed: Plain) -> Plain | Result:
        if self.question.kind == "choice":
            return read_letter(typed, self.question.letters)
        return read_value(typed, self.question.form)

    def _first_verdict(self) -> Outcome:
        name, verdicts = code(self.question.name), list(map(self._verdict_on, self._offered))
        if not verdicts:
            prose = "\n\n".join(cell.source for cell in self._prose)
            message = f"The answer is in a text cell, and not in {name}."
            return Outcome("ungraded", message, answer=prose) if prose else self._blank()
        last, checked = verdicts[0], verdicts[-1]
        if last.answer == checked.answer or last.status == checked.status != "answered":
            return last
        both = f"{name} is {code(last.answer)}, but the last check is given {code(checked.answer)}"
        return Outcome("ungraded", f"{both}. Which is the answer?")

    def _verdict_on(self, typed: Plain) -> Outcome:
        value, exercise = self._read(typed), self.question.posed_to(self.student_id)
        if isinstance(value, Result):
            message = f"The answer cannot be read. {value.markdown}"
            return Outcome("ungraded", message, answer=literal(typed))
        answer = value if isinstance(value, str) else literal(value)
        if self.question.pool and not self.student_id:
            message = f"There is no id in {code(STUDENT_ID)}, so its problem is not known."
            return Outcome("ungraded", message, answer=answer)
        if exercise is None:
            return Outcome("answered", answer=answer)
        result = check(exercise, value)
        if result.status == "incorrect" and self._saw_another_problem(exercise):
            message = "The notebook poses another problem than the exercise now draws for its id."
            return Outcome("ungraded", message, answer=answer)
        return Outcome(result.status, result.markdown, result.label, answer=answer)

    def _needs(self, failure: Statement) -> bool:
        """A step of an analysis that is left out gives another value, and no error."""
        is_above = self.statement and failure.cell.number <= self.statement.cell.number
        is_import = failure.source.startswith(("import ", "from "))
        if is_import or not (is_above and failure.may_work_elsewhere):
            return False
        used = words(" ".join(self.notebook.behind(self.question.name)))
        return bool(used & changed_names(failure.source))

    def _saw_another_problem(self, exercise: Plain) -> bool:
        """Editing an exercise, even its mistakes, can change what it draws."""
        with contextlib.suppress(ValueError, LookupError, TypeError):  # the notebook does not say
            prompts = self.notebook.published[exercise.id]["prompts"]
            return bool(pick(prompts, exercise.id, self.student_id) != exercise.problem().prompt)
        return False

    @property
    def _readable(self) -> list[str]:
        read = map(self._read, self._offered)
        return list(dict.fromkeys(str(one) for one in read if not isinstance(one, Result)))

    def _content(self) -> list[str]:
        prose = [] if self._offered else self.notebook.text_under(self.question.title).split()
        return self._readable or prose or self.notebook.behind(self.question.name)


class WrittenAnswer(TypedAnswer):
    def _read(self, typed: Plain) -> Plain | Result:
        return read_text(typed)

    def _first_verdict(self) -> Outcome:
        """A person reads it in any case, so they see all that is still offered as the answer."""
        texts, cells = self._readable, self._prose
        if text := "\n\n".join(dict.fromkeys(texts + [cell.source for cell in cells])):
            model = getattr(self.question.exercise, "model_answer", "")
            label = "word for word the model answer" if text.split() == model.split() else ""
            message = "" if texts else f"The text in cell {cells[0].number} is taken as the answer."
            return Outcome("answered", message, label, answer=text)
        if self._offered:
            return Outcome("ungraded", "The answer is not a text between quotes.")
        return self._blank(f"It goes between the quotes of {code(self.question.name)}.")

    def _content(self) -> list[str]:
        texts = [*self._readable, self.notebook.text_under(self.question.title)]
        text = "\n\n".join(dict.fromkeys(texts))[:MAX_TEXT]
        return text.split() or self.notebook.behind(self.question.name)
