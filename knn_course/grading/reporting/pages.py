"""Pages that need no script and no network, and the class report among them."""

import math
import statistics
from collections import Counter
from pathlib import Path

import nbformat
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from knn_course._support import files, markup
from knn_course.grading.reporting.scorecards import Item, Scorecard, Summary
from knn_course.grading.running.questions import Question, number
from knn_course.grading.setting.assignment import Assignment
from knn_course.start import bundled_lessons

COMMONEST, BARS = 15, 12
STANDINGS = ("Full marks", "Part marks", "Zero", "Not tried", "Unmarked")
# The checks' general labels, in words that can follow "37 of 120".
DEEDS = {
    "error": "wrote a function that stops with an error",
    "wrong result": "returned a wrong result of some other kind",
    "wrong value": "gave a wrong value of some other kind",
    "wrong shape": "returned a result of the wrong shape",
    "wrong parameters": "changed the function's parameters",
    "not a function": "gave something other than a function",
    "unreadable result": "returned something unreadable",
}


class _Offline(markup.MathML):
    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, url, title) if url.startswith(("http", "#")) else text


def _to_html(markdown: str, escape: bool = True) -> Markup:
    return Markup(markup.to_html(markdown, _Offline(escape)))


def lesson_of(question: Question) -> Path | None:
    """The notebook that teaches an exercise."""
    taught_in = str(question.exercise.lesson if question.exercise else None).zfill(2)
    return next((path for path in bundled_lessons() if path.name[:2] == taught_in), None)


_pages = Environment(
    loader=PackageLoader("knn_course.grading.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_pages.filters.update(number=number, markdown=_to_html, lesson=lesson_of)


def render(template: str, **values: object) -> str:
    return _pages.get_template(template).render(values)


def commonest_mistakes(results: list[Scorecard]) -> list[tuple[Question, str, int]]:
    items = [item for one in results for item in one.items]
    items = [item for item in items if item.typed is None or _standing(item) != "Full marks"]
    wrong = [item for item in items if item.outcome.status == "incorrect"]
    questions = {item.question.id: item.question for item in wrong}
    counts = Counter((item.question.id, item.outcome.label) for item in wrong)
    return [
        (questions[exercise_id], DEEDS.get(label, label), count)
        for (exercise_id, label), count in counts.most_common(COMMONEST)
    ]


def _standing(item: Item) -> str:
    """The one column of the report in which an answer's final mark is counted."""
    if item.mark is None:
        return "Unmarked"
    if not item.mark and item.outcome.status == "unattempted":
        return "Not tried"
    if item.mark >= item.question.points and (item.mark or item.outcome.status != "incorrect"):
        return "Full marks"
    return "Part marks" if item.mark else "Zero"


def class_report(assignment: Assignment, summary: Summary) -> str:
    results, by_question = summary.results, []
    for items in zip(*(result.items for result in results), strict=True):
        marks = [item.mark for item in items if item.mark is not None]
        # Until the written answers are marked, only the blanks have marks.
        is_fair = marks and not any(item.is_unread for item in items)
        mean = round(statistics.mean(marks), 2) if is_fair else None
        by_question.append((items[0].question, mean, Counter(map(_standing, items))))
    totals = [result.total for result in results if result.total is not None]
    step = max(1, math.ceil(assignment.possible / BARS))
    counts = Counter(total // step * step for total in totals)
    return render(
        "report.html",
        assignment=assignment,
        results=results,
        median=statistics.median(totals) if totals else None,
        bars={low: counts[low] for low in range(0, int(assignment.possible) + 1, step)},
        mistakes=commonest_mistakes(results),
        by_question=by_question,
        standings=STANDINGS,
        sections=summary.sections,
    )


def write_lessons(results: list[Scorecard], folder: Path) -> None:
    """Readable copies of the lessons that the report links to."""
    for lesson in filter(None, {lesson_of(one) for one, *_ in commonest_mistakes(results)}):
        cells = nbformat.reader.reads(lesson.read_bytes()).cells
        page = render("lesson.html", name=lesson.name, cells=cells)
        files.write(folder / f"{lesson.stem}.html", page)
