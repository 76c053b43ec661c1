"""What a student sees: one panel of Markdown, as HTML in a notebook and as text elsewhere."""

import html
import re
from dataclasses import dataclass
from typing import Literal

Status = Literal["correct", "incorrect", "unattempted"]

# Only a border and a faint tint are coloured, so the text follows a light or a dark theme.
COLOURS = {"correct": "#009e73", "incorrect": "#d55e00", "unattempted": "#888888"}
HEADINGS = {"correct": "✓ Correct", "incorrect": "✗ Not yet", "unattempted": "○ Not attempted"}
CODE_STYLE = "color:inherit;background:transparent;white-space:pre-wrap"


def to_html(markdown: str) -> str:
    """Markdown as HTML, with any HTML in it escaped and formulas left for MathJax."""
    from knn_course._support import markup  # only a notebook or a report needs its library

    page = markup.to_html(markdown).replace("<pre>", '<pre style="margin:0.6em 0;padding:0.5em">')
    return page.replace("<code>", f'<code style="{CODE_STYLE}">')


def to_text(markdown: str) -> str:
    """Markdown without the marks around inline code."""
    return re.sub(r"(?m)^( {4}.*)|(`+) ?(.+?) ?\2(?!`)", lambda m: m[1] or m[3], markdown)


@dataclass(frozen=True, repr=False)
class Note:
    """A panel, such as a hint, a solution or a table of progress."""

    heading: str
    markdown: str
    colour: str = "#3d8fd1"
    hints: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"{self.heading}\n{to_text(self.markdown)}"

    def _repr_html_(self) -> str:
        style = f"border-left:4px solid {self.colour};background:{self.colour}1a;padding:0.6em 1em"
        # Each hint holds the next, which is therefore offered only once this one is open.
        folded = "".join(
            f'<details><summary style="cursor:pointer;display:list-item;margin-top:0.4em">'
            f"Hint {number} of {len(self.hints)}</summary>{to_html(hint)}"
            for number, hint in enumerate(self.hints, start=1)
        )
        return (
            f'<div style="{style}"><p><strong>{html.escape(self.heading)}</strong></p>\n'
            f"{to_html(self.markdown)}{folded}{'</details>' * len(self.hints)}</div>"
        )


@dataclass(frozen=True, repr=False)
class Result:
    """The outcome of a check. `label` names what went wrong, the same for all who did it."""

    status: Status
    markdown: str
    label: str = ""
    custom_heading: str = ""
    where: str | None = None  # the part of the student's own code that is wrong
    hints: tuple[str, ...] = ()

    @property
    def heading(self) -> str:
        return self.custom_heading or HEADINGS[self.status]

    @property
    def message(self) -> str:
        """Why, as plain text."""
        return to_text(self.markdown).strip()

    def __repr__(self) -> str:
        return f"{self.heading}. {self.message}"

    def _repr_html_(self) -> str:
        hints = () if self.status == "correct" else self.hints
        return Note(self.heading, self.markdown, COLOURS[self.status], hints)._repr_html_()
