"""The four kinds of exercise, as their authors declare them."""

import ast
import copy
import inspect
import textwrap
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

import knn_course
from knn_course.exercises.problems import Problem, fill, written
from knn_course.exercises.values import Plain, simplified

Function = Callable[..., Any]
MAX_DRAWS = 1000
LETTERS = "abcdefgh"


def source_of(function: Function) -> str:
    """A function's source, without its decorators."""
    source = textwrap.dedent(inspect.getsource(function))
    first_line = ast.parse(source).body[0].lineno
    return "\n".join(source.splitlines()[first_line - 1 :])


def tidy(text: str) -> str:
    """Text without the indentation that it has in a definition."""
    return inspect.cleandoc(text).strip()


@dataclass(kw_only=True, eq=False)
class Exercise:
    """What every kind of exercise has. The texts are Markdown."""

    kind: ClassVar[str]
    blank: ClassVar[str]  # what the student finds in place of the answer
    id: str
    title: str
    prompt: str
    hints: Sequence[str]
    why: str
    in_lesson: str = ""  # more of the prompt, which needs the lesson and is left out of homework
    points: float = 1
    minutes: int = 3
    lesson: int | None = None  # the lesson that teaches it: by default, the number of its file
    spare: bool = False  # left out of its lesson's text, but still checked and assigned by id
    on_paper: bool | None = None  # whether it suits an exam: by default, told from its kind

    def __post_init__(self) -> None:
        if not (self.id.isidentifier() and self.id.isascii() and len(self.id) <= 50):
            raise ValueError(
                f"{self.id!r} cannot be an exercise's id. Use up to 50 letters, digits and "
                "underscores, starting with a letter."
            )
        if isinstance(self.hints, str):
            raise ValueError(f"Exercise {self.id!r} needs a list of hints, or [] for none.")
        self.prompt, self.why = tidy(self.prompt), tidy(self.why)
        self.hints = [tidy(hint) for hint in self.hints]

    @property
    def name(self) -> str:
        """The variable that holds the student's answer in a notebook."""
        return f"{self.id}_answer"

    @property
    def stub(self) -> str:
        """The source of the answer cell as the student finds it."""
        return f"{self.name} = {self.blank}"

    @property
    def solution_source(self) -> str:
        """The source of the answer cell, solved."""
        raise NotImplementedError


class Mistake(NamedTuple):
    """A known wrong version. Several versions may share a label and a message."""

    label: str
    message: str
    function: Function


@dataclass(kw_only=True, eq=False)
class ComputedExercise(Exercise):
    """An exercise whose right and wrong answers are worked out by functions."""

    solution: Function
    mistakes: list[Mistake] = field(default_factory=list)

    @classmethod
    def declare(cls, **details: Plain) -> Callable[[Function], Self]:
        """Make the decorated function the solution of an exercise, by default of the same name."""
        name = details.pop("id", None)
        return lambda solution: cls(id=name or solution.__name__, solution=solution, **details)

    def __call__(self, *arguments: object, **keywords: object) -> Plain:
        """Run the solution, so that a mistake can be written in terms of it."""
        return self.solution(*arguments, **keywords)

    def mistake(self, label: str, message: str) -> Callable[[Function], Function]:
        """Declare the decorated function as a known wrong version."""

        def declare(function: Function) -> Function:
            self.mistakes.append(Mistake(label, tidy(message), function))
            return function

        return declare


@dataclass(kw_only=True, eq=False)
class CodeExercise(ComputedExercise):
    """Write a function. Declare one with `@code_exercise`."""

    kind = "code"
    points: float = 2
    minutes: int = 5
    examples: Sequence[tuple] | Callable[[], Sequence[tuple]] = ()
    generate: Callable[[np.random.Generator], tuple] | None = None
    draws: int = 6
    accept: Callable[..., bool | str] | None = None
    forbid: Sequence[str] = ()
    tolerance: float = 5e-4
    whole_numbers: bool = False
    alternatives: list[Function] = field(default_factory=list)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.examples or (self.generate and self.draws)):
            raise ValueError(f"Exercise {self.id!r} has no inputs. Give examples= or generate=.")
        if self.name in knn_course.__all__:
            self.forbid = sorted({self.name, *self.forbid})

    def alternative(self, function: Function) -> Function:
        """Declare the decorated function's results as right too."""
        self.alternatives.append(function)
        return function

    @property
    def name(self) -> str:
        return self.solution.__name__

    @property
    def stub(self) -> str:
        source = self.solution_source
        function: Any = ast.parse(source).body[0]
        first = function.body[0]
        last_kept = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
        kept = [line for line in source.splitlines()[:last_kept] if line.strip()[:1] != "#"]
        return "\n".join([*kept, "    ...  # your code here"])

    @property
    def solution_source(self) -> str:
        return source_of(self.solution)


@dataclass(kw_only=True, eq=False)
class ValueExercise(ComputedExercise):
    """Work out a number, a label or a short list. Declare one with `@value_exercise`."""

    kind = "value"
    blank = "...  # your answer replaces the dots"
    draw: Callable[[np.random.Generator], dict[str, Plain] | None] | None = None
    decimals: int = 2
    seed: int | str = 0  # of the problem that it poses, unless another is asked for

    def problem(self, seed: int | str = 0) -> Problem:
        """The problem for a seed, such as a student's id. Without `draw` there is only one."""
        return self._problem((seed or self.seed) if self.draw else 0)

    @cache  # noqa: B019 (an exercise lasts as long as the program)
    def _problem(self, seed: int | str) -> Problem:
        rng = np.random.default_rng([zlib.crc32(self.id.encode()), *str(seed).encode()])
        flaw = "draw= returns None"
        for attempt in range(MAX_DRAWS if self.draw else 1):
            given = self.draw(rng) if self.draw else {}
            if given is not None:
                problem = self._worked(given)
                flaw = problem.flaw(strict=self.draw is not None and attempt < MAX_DRAWS / 20)
                if not flaw:
                    return problem
        raise ValueError(
            f"Exercise {self.id!r} cannot be checked: {flaw}. "
            "Change its values or its mistakes, or raise decimals=."
        )

    def _worked(self, given: dict[str, Plain]) -> Problem:
        def value_of(function: Function) -> Plain:
            names = given.keys() & inspect.signature(function).parameters.keys()
            with np.errstate(all="ignore"):
                return simplified(function(**{name: copy.deepcopy(given[name]) for name in names}))

        answer = value_of(self.solution)
        prompt = fill(self.prompt, given, decimals=6)
        if written(answer, self.decimals) != written(answer, 9) or isinstance(answer, float):
            prompt += f"\n\nIf you round, keep at least {self.decimals} decimals."
        working = fill(self.why, given | {"answer": answer}, self.decimals + 2)
        mistakes = [(one.label, one.message, value_of(one.function)) for one in self.mistakes]
        return Problem(prompt, working, answer, mistakes, self.decimals)

    @property
    def solution_source(self) -> str:
        return f"{self.name} = {self.problem().written_answer}"


code_exercise, value_exercise = CodeExercise.declare, ValueExercise.declare


class Option(NamedTuple):
    """A choice. A wrong one has a label for class reports, and its own explanation."""

    text: str
    label: str = ""
    message: str = ""


@dataclass(kw_only=True, eq=False)
class ChoiceExercise(Exercise):
    """Pick a letter. The right option is a text; a wrong one is (text, label, explanation)."""

    kind = "choice"
    blank = '""  # your letter goes between the quotes'
    options: Sequence[str | tuple[str, str, str]]

    def __post_init__(self) -> None:
        super().__post_init__()
        sizes = sorted(1 if isinstance(option, str) else len(option) for option in self.options)
        if not 2 <= len(sizes) <= len(LETTERS) or sizes != [1] + [3] * (len(sizes) - 1):
            raise ValueError(
                f"Exercise {self.id!r} needs 2 to {len(LETTERS)} options: the right one as a "
                "text, and each wrong one as (text, label, explanation)."
            )

    @property
    def choices(self) -> dict[str, Option]:
        """The options by letter."""
        parts = ([option] if isinstance(option, str) else option for option in self.options)
        return {LETTERS[i]: Option(*map(tidy, texts)) for i, texts in enumerate(parts)}

    @property
    def answer(self) -> str:
        """The right letter."""
        return LETTERS[[isinstance(option, str) for option in self.options].index(True)]

    @property
    def solution_source(self) -> str:
        return f'{self.name} = "{self.answer}"'


@dataclass(kw_only=True, eq=False)
class WrittenExercise(Exercise):
    """Answer in words. A person marks it, by the points of the rubric."""

    kind = "written"
    PLACEHOLDER: ClassVar[str] = "Write your answer here."
    blank = f'r"""\n{PLACEHOLDER}\n"""'
    model_answer: str
    rubric: Sequence[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        self.model_answer = tidy(self.model_answer)
        self.rubric = [" ".join(point.split()) for point in self.rubric]

    @property
    def solution_source(self) -> str:
        return f'{self.name} = r"""\n{self.model_answer}\n"""'
