"""Apply the late rule, from what the platform says. The dates of files in a zip say nothing."""

import re

from knn_course.grading.reporting.roster import Roster
from knn_course.grading.reporting.scorecards import Scorecard, Summary
from knn_course.grading.running.questions import number
from knn_course.grading.setting.policy import LateRule, penalty_in_words

TWICE = (
    "The totals include your [late] rule. If the platform deducts for lateness too, as Canvas's "
    "Late Policies do, turn one of the two off before you upload."
)
CLOCK = "`due` was compared with the times in the file names. Check that they are in its time zone."
UNTIMED = "Not penalised, as nothing says when it came (give `due`, --gradebook or [late] days)"
MOODLE_LATE = re.compile(r"(?:(\d+) days? )?(?:\d+ (?:hour|min|sec)s? )*late")


def apply_late_rule(rule: LateRule, roster: Roster | None, summary: Summary) -> None:
    sections, named = summary.sections, rule.days | rule.extensions
    strangers = sorted(named.keys() - {result.student for result in summary.results})
    for result in summary.results:
        result.is_late, reported = _reported(rule, result, roster)
        student, days = result.student, rule.days.get(result.student, reported)
        is_flat = rule.percent(1) == rule.percent(100) and student not in rule.extensions
        if days is None and not result.is_late:
            sections[UNTIMED].append(student)
        elif days is None and not is_flat:
            result.late_query = (
                "It is late, but the platform does not say by how much. Under [late] in "
                f'assignment.toml, add days."{student}" = 1, with the number of days.'
            )
        elif days != 0 and strangers and student not in named:
            result.late_query = (
                f"It is late, and [late] names {strangers[0]!r}, who handed nothing in. If this "
                f'student is meant, write "{student}" there. Otherwise remove that line.'
            )
        elif days := max(0, (1 if days is None else days) - rule.extensions.get(student, 0)):
            result.is_late, result.penalty = True, rule.percent(days)
            if result.penalty and result.whole.typed is None:
                result.deduction = penalty_in_words(result.penalty, None if is_flat else days)
            sections["Late"].append(f"{student}: {number(result.total)}, {result.status}")
        else:
            result.is_late = False
    for name in strangers:
        sections["Under [late], but not a student as grades.csv names them"].append(name)
    summary.headlines += [TWICE, CLOCK] if rule.due else [TWICE]


def _reported(rule: LateRule, result: Scorecard, roster: Roster | None) -> tuple[bool, int | None]:
    """Whether the platform calls the work late, and by how many days, if that can be told."""
    platform = result.work.submission.platform
    if platform == "Canvas":
        return (True, None) if result.is_late else (False, 0)
    if platform != "Moodle":
        return False, rule.days_after_due(result.work.file.order)
    rows = [one.row for one in roster.owners[result.key]] if roster else []
    statuses = {cell for row in rows for cell in row if cell.startswith("Submitted for grading")}
    late = [MOODLE_LATE.search(status) for status in statuses]
    # Moodle may count from the first due date, although it has granted an extension.
    if len(late) != 1 or (late[0] and "Extension" in late[0].string):
        return any(late), None
    return (True, int(late[0][1] or 0) + 1) if late[0] else (False, 0)
