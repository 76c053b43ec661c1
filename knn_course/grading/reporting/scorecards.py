"""A student's marks, once what a person typed is laid over the automatic ones."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from knn_course.grading.records import digest
from knn_course.grading.running.batch import Work
from knn_course.grading.running.questions import Outcome, Question
from knn_course.grading.setting.policy import after_penalty

TOTAL = "total"
OK = "ok"  # the adjustment that leaves the sum as it is


@dataclass
class Item:
    """One student's answer to one question, and what a person typed in its row of the sheet."""

    question: Question
    outcome: Outcome
    typed: float | None = None
    adjustment: str = ""  # to the sum, such as "-10%" or "+2"
    comment: str = ""
    recheck: str = ""

    @property
    def automatic(self) -> float | None:
        return self.question.mark_for(self.outcome)

    @property
    def mark(self) -> float | None:
        return self.automatic if self.typed is None else self.typed

    @property
    def is_short(self) -> bool:
        return self.mark is not None and self.mark < self.question.points

    @property
    def is_unread(self) -> bool:
        return self.mark is None and self.outcome.status == "answered"

    @property
    def fingerprint(self) -> str:
        return digest(self.outcome.fingerprint, float(self.question.points))


class Scorecard:
    def __init__(self, work: Work, questions: list[Question], unplaced: str = "") -> None:
        self.work, self.student, self.key = work, work.submission.student, work.submission.key
        self.unplaced = unplaced  # why it has no row in the gradebook
        self.is_late, self.penalty = work.submission.late, 0.0  # a percentage
        self.deduction = ""  # the penalty in words, if it is taken
        self.late_query = ""  # what a person must supply before the penalty is known
        readable = re.sub(r"\W+", "_", self.student).strip("_")[:50]
        self.page_name = f"{readable}_{digest(self.key)[:6]}.html"  # safe on every system
        self.items = [Item(one, work.findings.outcomes[one.id]) for one in questions]
        problem = work.findings.problem or work.doubt
        outcome = Outcome("ungraded" if problem else "answered", problem)
        answers = [item.outcome.fingerprint for item in self.items]
        outcome.fingerprint = digest(answers + ([work.doubt] if work.doubt else []))
        outcome.answer, possible = work.file.path.name, sum(one.points for one in questions)
        # A mark typed for the whole submission replaces the sum, and an adjustment follows it.
        self.whole = Item(Question(TOTAL, TOTAL, TOTAL, TOTAL, possible), outcome)

    @property
    def subtotal(self) -> float | None:
        """The sum of the exercises' marks so far."""
        marks = [item.mark for item in self.items if item.mark is not None]
        return round(sum(marks), 4) if marks else None

    @property
    def total(self) -> float | None:
        """The late penalty comes last, but a typed total is final."""
        if self.whole.typed is not None:
            return self.whole.typed
        return self.adjusted and after_penalty(self.adjusted, self.penalty)

    @property
    def adjusted(self) -> float | None:
        total, adjustment = self.subtotal, self.whole.adjustment
        if total is None or adjustment in ("", OK):
            return total
        change = float(adjustment.rstrip("%")) * (total / 100 if "%" in adjustment else 1)
        return round(min(max(total + change, 0), self.whole.question.points), 4)

    @property
    def unmarked(self) -> list[Item]:
        return [item for item in self.items if item.mark is None and self.whole.typed is None]

    @property
    def for_a_person(self) -> list[tuple[Item, str]]:
        """What could not be graded or has changed since it was marked, and why."""
        stuck = [item for item in self.unmarked if item.outcome.status == "ungraded"]
        if stuck and self.work.findings.problem:
            stuck = [self.whole]
        if self.work.doubt and self.whole.typed is None and not self.whole.adjustment:
            stuck.append(self.whole)
        changed = [(item, item.recheck) for item in [*self.items, self.whole] if item.recheck]
        if self.late_query and self.whole.typed is None:
            changed.append((self.whole, self.late_query))
        return [(item, item.outcome.reason) for item in stuck] + changed

    @property
    def is_marked(self) -> bool:
        return not (self.unmarked or self.for_a_person)

    @property
    def is_final(self) -> bool:
        return self.is_marked and not self.unplaced

    @property
    def status(self) -> str:
        late = {self.late_query: "how late it is"} if self.late_query else {}
        if names := [late.get(why, item.question.id) for item, why in self.for_a_person]:
            is_whole = TOTAL in names and self.whole.outcome.status == "ungraded"
            status = "needs a person: " + ("the whole file" if is_whole else ", ".join(names))
        elif self.unplaced:
            status = "needs a person: whose it is"
        elif self.unmarked:
            status = "not marked yet: " + ", ".join(item.question.id for item in self.unmarked)
        elif self.whole.adjustment not in ("", OK):
            status = f"complete, adjusted by {self.whole.adjustment}"
        else:
            status = "complete" if self.whole.typed is None else "complete, with a typed total"
        return f"{status}; {self.deduction or 'late'}" if self.is_late else status

    @property
    def scores(self) -> dict[str, float | None]:
        return {item.question.id: item.mark for item in self.items} | {TOTAL: self.total}


@dataclass
class Summary:
    """A class, and what its instructor is told."""

    results: list[Scorecard] = field(default_factory=list)
    headlines: list[str] = field(default_factory=list)
    sections: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by heading
