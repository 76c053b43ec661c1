"""The rules in assignment.toml that give marks for a wrong answer, and take some for a late one."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from knn_course.exercises.definitions import Exercise
from knn_course.grading.running.questions import number

# What the checks can name in any exercise of a kind, when it is all that is wrong.
SLIPS = {
    "code": ["changed the input", "gave floats for positions", "rounded the result"],
    "value": ["rounded too far", "gave a percentage for a share"],
}
LATE_EXAMPLE = """
[late]  # the percentage is of the student's mark, for each day begun
# percent_per_day = 10
# at_most = 50
# due = 2030-09-20 23:59:00  # for Brightspace and Blackboard, by the clock of their file names
# extensions."Jo Doe (4711)" = 2  # days, for a student as grades.csv names them
# days."Al Lee (4712)" = 1  # how late, where the download cannot tell"""


@dataclass
class LateRule:
    percent_per_day: float = 0
    at_most: float = 100
    due: datetime | None = None
    extensions: dict[str, float] = field(default_factory=dict)
    days: dict[str, float] = field(default_factory=dict)

    def days_after_due(self, time: int) -> int | None:
        """How late a time in digits is, if that can be told."""
        if not (self.due and time):
            return None
        return days_begun(self.due, datetime.strptime(str(time)[:12], "%Y%m%d%H%M"))

    def percent(self, days: float) -> float:
        return min(days * self.percent_per_day, self.at_most, 100)


def days_begun(due: datetime, time: datetime) -> int:
    """To the minute, which is all that Brightspace has."""
    return max(0, math.ceil((time.replace(second=0, microsecond=0) - due) / timedelta(days=1)))


def after_penalty(mark: float, percent: float) -> float:
    return round(mark * (1 - percent / 100), 4)


def penalty_in_words(percent: float, days: float | None) -> str:
    """Without days, for a penalty that does not depend on them."""
    delay = "" if days is None else "1 day " if days == 1 else f"{number(days)} days "
    return f"{delay}late, which takes {number(percent)}% off"


def mistake_labels(exercise: Exercise) -> list[str]:
    known = [*getattr(exercise, "mistakes", []), *getattr(exercise, "choices", {}).values()]
    labels = [one.label for one in known if one.label]
    return list(dict.fromkeys([*labels, *SLIPS.get(exercise.kind, [])]))
