"""A student's feedback, in the form and under the name by which their platform delivers it.

It is written as Markdown, and whatever a person typed goes in as code.
"""

import re

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from knn_course.exercises.cells import KERNEL, prompt_markdown
from knn_course.exercises.checking import rubric_list
from knn_course.exercises.definitions import WrittenExercise
from knn_course.exercises.wording import code
from knn_course.grading.records import zipped
from knn_course.grading.reporting.pages import lesson_of, render
from knn_course.grading.reporting.scorecards import Item, Scorecard, Summary
from knn_course.grading.running.questions import number


def feedback_files(title: str, summary: Summary, ids: dict[str, list[str]]) -> dict[str, bytes]:
    """The pages and their zip. `ids` has the gradebook's ids of each submission's students."""
    pages, replies = {}, {}
    for result in summary.results:
        parts, path = _parts(title, result), f"feedback/{result.page_name}"
        pages[path] = render("feedback.html", title=title, parts=parts).encode("utf-8", "replace")
        name = _reply_name(result, ids.get(result.key, []))
        if name.endswith(".ipynb"):
            cells = [new_markdown_cell(text, id=f"part-{i}") for i, (_, text) in enumerate(parts)]
            notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
            replies[name] = nbformat.writes(notebook, ensure_ascii=True).encode()
        elif name:
            replies[name] = pages[path]
        else:
            heading = "Feedback that the platform cannot deliver, to send yourself"
            summary.sections[heading].append(f"{result.student}: {path}")
    return pages | {"feedback.zip": zipped(replies)}


def _reply_name(result: Scorecard, ids: list[str]) -> str:
    submission, file = result.work.submission, result.work.file
    if submission.platform == "Canvas":
        # The reply takes the name of the file that it answers, so only a notebook would open.
        notebooks = [one for one in [file, *submission.files] if one.is_notebook]
        notebooks = [one for one in notebooks if not one.is_packed]
        return f"{notebooks[0].prefix}feedback.ipynb" if notebooks else ""
    if submission.platform == "Moodle" and ids != [submission.id]:
        return ""  # some versions take a group's number for a participant's, and some the reverse
    if submission.platform in ("Moodle", "Brightspace"):
        return f"{file.prefix}feedback.html"
    return result.page_name


def as_text(title: str, result: Scorecard) -> str:
    return "\n\n".join(text for _, text in _parts(title, result))


def _parts(title: str, result: Scorecard) -> list[tuple[str, str]]:
    """The total, each exercise, and whatever else was noticed, each with its style on a page."""
    findings = result.work.findings
    found = [("opening", [f"# {title}", *_opening(result)])]
    for item in result.items:
        if not findings.problem or item.mark is not None or item.comment:
            style = "" if item.mark is None else "short" if item.is_short else "full"
            found.append((style, _exercise(item, bool(result.unmarked))))
    if findings.notes:
        found.append(("", ["## Also noticed", *findings.notes]))
    return [(style, "\n\n".join(filter(None, paragraphs))) for style, paragraphs in found]


def _opening(result: Scorecard) -> list[str]:
    whole, problem = result.whole, result.work.findings.problem
    total = f"{number(result.total)} of {number(whole.question.points)}"
    paragraphs = [f"Feedback for {code(result.student)}"]
    if result.total is None:
        paragraphs.append("**Not marked yet.**")
    elif result.is_marked:
        paragraphs.append(f"**{total}**")
    else:
        paragraphs.append(f"**{total} so far.** Some of it is still to be marked.")
    if whole.typed is not None:
        paragraphs.append("Your instructor set this total.")
    elif result.adjusted != result.subtotal:
        subtotal = number(result.subtotal)
        paragraphs.append(f"Your instructor adjusted the sum of {subtotal} by {whole.adjustment}.")
    if result.deduction and result.total is not None:
        before = number(result.adjusted)
        paragraphs.append(f"Your work was {result.deduction} the {before} that it earned.")
    paragraphs.append(_quoted("Your instructor", whole.comment))
    if problem and result.unmarked:
        paragraphs.append(f"Your work could not be graded automatically. {problem}")
    return paragraphs


def _exercise(item: Item, is_waiting: bool) -> list[str]:
    question, outcome = item.question, item.outcome
    exercise = question.posed_to(outcome.student_id)
    mark = f"{number(item.mark)} of {number(question.points)}"
    if item.mark is None:
        mark = "Not marked yet" if is_waiting else "Counted in the total"
    prompt = prompt_markdown(exercise).partition("\n\n")[2] if exercise else ""
    paragraphs = [f"## {question.title} · {mark}", prompt]
    if outcome.status != "unattempted":
        paragraphs.append(_quoted("Your answer", outcome.source))
    paragraphs.append(_verdict(item, is_waiting))
    if item.typed is None:
        paragraphs.append(question.credit_for(outcome))
    if item.is_short and isinstance(exercise, WrittenExercise):
        paragraphs.append(rubric_list(exercise))
    if item.typed is not None and question.kind != "written":
        paragraphs.append("Your instructor set this mark.")
    paragraphs.append(_quoted("Your instructor", item.comment))
    is_wrong = outcome.status == "incorrect" and item.typed is None
    if (item.is_short or is_wrong) and (lesson := lesson_of(question)):
        paragraphs.append(
            f"To go over this, see lesson {int(lesson.name[:2])} ({code(lesson.name)})."
        )
    return paragraphs


def _verdict(item: Item, is_waiting: bool) -> str:
    """What the checks found, unless the mark that a person gave contradicts it."""
    status, message = item.outcome.status, item.outcome.message
    if status == "correct":
        return "" if item.is_short else f"**Correct.** {message}"
    if status == "incorrect" and item.mark == item.automatic:
        return f"**Not right.** {message}"
    if status == "unattempted":
        return "" if item.mark else f"**Not attempted.** {message}"
    if status == "ungraded" and item.mark is None and is_waiting:
        return f"**This could not be graded automatically.** {message}"
    return message if item.is_short and status != "answered" else ""


def _quoted(who: str, text: str) -> str:
    """No run of backticks in the text is long enough to close its fence."""
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"**{who}:**\n\n{fence}\n{text}\n{fence}" if text else ""
