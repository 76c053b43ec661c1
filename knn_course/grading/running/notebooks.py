"""Read a notebook that was handed in, and find where it defines things. Nothing is run here."""

import re
import warnings
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import nbformat

from knn_course.exercises.cells import METADATA
from knn_course.exercises.published import unpack
from knn_course.exercises.values import Record
from knn_course.grading.running.questions import MAX_TEXT
from knn_course.start import bundled_lessons

MAX_BYTES = 50_000_000
MAX_SOURCE = 1_000_000  # characters in all the cells together, not counting their outputs
HEADING = "### Exercise: "
FOOTER_END = "for a hint.*"
LESSON_FOOTER_END = ".solution()`."

# The ids that publishing gives a lesson's text. No editor makes one of this form for a new cell.
_GIVEN_ID = re.compile(r"[0-9a-f]{10}(-[0-9]+)?|next")
_SECTION = re.compile(r"##? ")  # a heading that ranks above the exercises'
# Patterns, not a parser, since the cells that matter most are those that do not parse.
_DEFINITION = re.compile(
    r"^[ \t]*(?:def|class)[ \t]+(\w+)|^[ \t]*(?:from[ \t]+\S+[ \t]+)?import[ \t](.*)"
    r"|^(\w[\w, ]*+)(?::[^=\n]*+)?=(?!=)",
    re.MULTILINE,
)
_ALTERATION = re.compile(r"(?m)^[ \t]*(\w++)(?:[\[.].* [-+*/]?= |\.fit\(|\..*inplace=True)")


def words(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


def defined_names(source: str) -> set[str]:
    """The names that a piece of code seems to define.

    >>> sorted(defined_names("import math\\nlow, high = 0, 1\\ndef gap(a, b:\\n    c = a"))
    ['gap', 'high', 'low', 'math']
    """
    return words(" ".join(" ".join(groups) for groups in _DEFINITION.findall(source))) - {"as"}


def changed_names(source: str) -> set[str]:
    """Those too, and the variables that it seems to alter in place.

    >>> sorted(changed_names("a.loc[0] = 1\\nb.fit(X)\\nc.dropna(inplace=True)\\nd.plot(x=1)"))
    ['a', 'b', 'c']
    """
    return defined_names(source) | set(_ALTERATION.findall(source))


@dataclass
class Cell:
    number: int  # counted from 1, over cells of every kind
    is_code: bool
    source: str
    is_given: bool = False  # a lesson's own, and not the student's

    @cached_property
    def defines(self) -> set[str]:
        return defined_names(self.source)

    @property
    def is_prompt(self) -> bool:
        return not self.is_code and HEADING in self.source

    @property
    def is_check(self) -> bool:
        return self.is_code and ".check(" in self.source


@dataclass
class Notebook:
    cells: list[Cell]
    homework: dict  # what `assign` left in the metadata, if it is still there
    saved: list[Any] = field(default_factory=list)  # the cells as in the file, with their outputs
    problem: str = ""  # why the file could not be read

    def find_code(self, pattern: str) -> str:
        """What the pattern's group first matches in a code cell."""
        found = re.search(pattern, "\n".join(cell.source for cell in self.cells if cell.is_code))
        return found[1] if found else ""

    @cached_property
    def published(self) -> dict[str, Record]:
        """The checks that a handout carries."""
        packed = self.find_code(r"""load_tasks\(\s*["'](.*?)["']""")
        return unpack(packed) if packed else {}

    @property
    def lesson(self) -> frozenset[str]:
        """The ids of a lesson's exercises. Homework has none, since it offers no solutions."""
        prompts = [cell.source for cell in self.cells if cell.is_prompt]
        offers = " ".join(prompt for prompt in prompts if ".solution()" in prompt)
        return frozenset(re.findall(r'kc\.exercise\("(\w+)"\)', offers))

    def defining(self, name: str) -> list[Cell]:
        """The cells that define a name, including any that were turned into text by accident."""
        found = [cell for cell in self.cells if name in cell.defines and not cell.is_prompt]
        # A lesson may show a solution, folded away.
        return [cell for cell in found if cell.is_code or "<details>" not in cell.source]

    def behind(self, name: str) -> list[str]:
        """The code that defines a name, and all the code that it draws on."""
        sources: set[str] = set()
        definers: dict[str, list[str]] = {}
        for cell in self.cells:
            for defined in cell.defines if cell.is_code else ():
                definers.setdefault(defined, []).append(cell.source)
        wanted = [name]
        while wanted:
            for source in set(definers.pop(wanted.pop(), [])) - sources:
                sources.add(source)
                wanted += words(source)
        return sorted(sources)

    def _under(self, title: str) -> list[Cell]:
        """The cells from the end of an exercise's prompt to the next prompt."""
        found, inside, is_lesson = [], False, False
        for cell in self.cells:
            if cell.is_prompt:
                if inside := f"{HEADING}{title}\n" in cell.source:
                    is_lesson = FOOTER_END not in cell.source
                end = LESSON_FOOTER_END if is_lesson else FOOTER_END
                cell = replace(cell, source=cell.source.partition(end)[2])
            if inside:
                found.append(cell)
        if not is_lesson:
            return found
        if not any(cell.is_given for cell in self.cells):  # its own text could be any below there
            return found[: next((i for i, cell in enumerate(found) if cell.is_check), 0)]
        return [replace(cell, is_given=cell.is_given or _is_copied(cell)) for cell in found]

    def text_under(self, title: str) -> str:
        """All the text below an exercise, whoever typed it, but for a lesson's own."""
        texts = [cell.source for cell in self._under(title) if not (cell.is_code or cell.is_given)]
        return "\n\n".join(texts).strip()[:MAX_TEXT]

    def typed_under(self, title: str, handed_out: frozenset[str]) -> list[Cell]:
        """The student's part of that: not the handout's lines, nor a section after the check."""
        typed, is_past_check, is_elsewhere = [], False, False
        for cell in self._under(title):
            if is_past_check and cell.is_given:  # the lesson has moved on
                break
            is_past_check |= cell.is_check
            own = []
            for line in [] if cell.is_code else cell.source.split("\n"):
                if is_past_check and line.startswith("#"):
                    is_answer = "answer" in line.lower() or title.lower() in line.lower()
                    is_elsewhere = not is_answer and (is_elsewhere or bool(_SECTION.match(line)))
                if not (is_elsewhere or cell.is_given or line.strip() in handed_out):
                    own.append(line)
            if text := "\n".join(own).strip():
                typed.append(replace(cell, source=text))
        return typed

    @property
    def lines_of_text(self) -> frozenset[str]:
        """For a handout: what `typed_under` must not take for a student's words."""
        texts = [cell.source for cell in self.cells if not cell.is_code]
        texts += [text.partition(FOOTER_END)[2] for text in texts]
        return frozenset(line.strip() for text in texts for line in text.split("\n")) - {""}


def read_notebook(data: bytes) -> Notebook:
    """A ValueError finishes a sentence that starts with the file's name."""
    if not data.strip():
        raise ValueError("is empty")
    if len(data) > MAX_BYTES:
        raise ValueError(f"is over the limit of {MAX_BYTES // 10**6} MB")
    try:
        # nbformat.reads would also validate, and a notebook with small faults is still gradable.
        node = nbformat.reader.reads(data)
        if node.nbformat < 4:
            with warnings.catch_warnings(action="ignore"):
                node = nbformat.convert(node, 4)
        cells = [_read_cell(number, cell) for number, cell in enumerate(node.cells, start=1)]
        homework = dict(node.metadata.get(METADATA, {}))
    except Exception:  # a damaged file can fail in any way
        raise ValueError("is damaged, or is not a notebook") from None
    if sum(len(cell.source) + 1 for cell in cells) > MAX_SOURCE:
        raise ValueError(f"has over {MAX_SOURCE:,} characters of code and text")
    return Notebook(cells, homework, node.cells)


def _read_cell(number: int, saved: Any) -> Cell:
    source = saved.get("source", "").replace("\r\n", "\n")
    is_given = bool(_GIVEN_ID.fullmatch(str(saved.get("id"))))
    return Cell(number, saved.cell_type == "code", source, is_given)


@cache
def course_cells() -> set[str]:
    lessons = (read_notebook(path.read_bytes()) for path in bundled_lessons())
    return {cell.source for lesson in lessons for cell in lesson.cells}


@cache
def _course_lines() -> list[set[str]]:
    return [set(source.splitlines()) for source in course_cells()]


def _is_copied(cell: Cell) -> bool:
    """A cell of the course gets a new id when it is split or pasted."""
    lines = set(filter(None, cell.source.splitlines()))
    return any(lines <= given for given in _course_lines())
