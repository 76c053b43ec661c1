"""One problem of a value exercise, and whether a typed number, label or list answers it."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from knn_course.exercises.display import Result
from knn_course.exercises.values import Plain, simplified
from knn_course.exercises.wording import code

NUMBER = re.compile(r"[-+]?(\d+/[1-9]\d*|(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?)")


@dataclass(frozen=True)
class Problem:
    """A question with its values filled in. The texts are Markdown."""

    prompt: str
    working: str
    answer: Plain
    mistakes: list[tuple[str, str, Plain]]  # label, message and the value that it leads to
    decimals: int

    @property
    def written_answer(self) -> str:
        return written(self.answer, self.decimals + 2)

    def judge(self, typed: object) -> Result:
        """The result for a student's answer. Only that of a right one gives the answer away."""
        value = read_value(typed, form_of(self.answer))
        if isinstance(value, Result):
            return value
        if _matches(value, self.answer, self.decimals):
            return Result("correct", self.working)
        rounded = self._is_rounded_too_far(value)
        advice = f"If you rounded, keep at least {self.decimals} decimals."
        for label, message, mistaken in self.mistakes:
            if _matches(value, mistaken, self.decimals):
                return Result("incorrect", f"{advice} If not: " * rounded + message, label)
        if _is_cut_short(value, self.answer, self.decimals):
            message = f"That is close. {advice} Round to the nearest, and only at the end."
            return Result("incorrect", message, "rounded too far")
        is_share = isinstance(self.answer, float) and 0 < self.answer <= 1
        if is_share and _matches(f"{value}%", self.answer, self.decimals):
            message = 'That looks like a percentage. Give a share, or add the sign, as in `"25%"`.'
            return Result("incorrect", message, "gave a percentage for a share")
        message = "That is not the answer. Go through your steps again, one at a time."
        return Result("incorrect", message, "wrong value")

    def _is_rounded_too_far(self, value: Plain) -> bool:
        coarser = (_rounded(self.answer, fewer) for fewer in range(1, self.decimals))
        return any(_matches(value, rounded, decimals=8) for rounded in coarser)

    def flaw(self, strict: bool) -> str:
        """Why a student's answer could be taken for another one, if it could."""
        if isinstance(self.answer, float) and not math.isfinite(self.answer):
            return f"its answer is {self.answer}"
        if isinstance(self.answer, float) and 0 < abs(self.answer) < 10**-self.decimals:
            return f"its answer is lost at {self.decimals} decimals"
        known = [("the answer", self.answer)]
        for label, _, value in self.mistakes:
            if strict and self._is_rounded_too_far(_rounded(value, self.decimals)):
                return f"the mistake {label!r} gives a rounding of the answer"
            for other_label, other in known:
                if other_label != label and _confusable(value, other, self.decimals):
                    return f"the mistake {label!r} gives nearly the same value as {other_label!r}"
            known.append((label, value))
        return ""


def form_of(answer: Plain) -> str:
    """What sort of answer is wanted, which gives away nothing else."""
    if isinstance(answer, list | set):
        return "list"
    return "label" if isinstance(answer, str | bool) else "number"


def read_value(typed: object, form: str) -> Plain | Result:
    """The value of an answer in this form, or else a result that asks for one."""
    if typed is None or typed is Ellipsis or (isinstance(typed, str) and not typed.strip(" .")):
        return Result("unattempted", f"Give a {form}, run that cell, then run this check again.")
    value = simplified(typed)
    if form == "list" and isinstance(value, str | int | float):
        value = [item.strip(" '\"") for item in str(value).strip(" []()").split(",")]
    while form != "list" and isinstance(value, list) and len(value) == 1:
        value = value[0]
    readable, example = {
        "number": (_number(value) is not None, "0.25"),
        "label": (isinstance(value, str | int | float), '"Gentoo"'),
        "list": (isinstance(value, list | set), "[1, 2]"),
    }[form]
    if readable:
        return value
    return Result("incorrect", f"Give one {form}, written like {code(example)}.", f"not a {form}")


def _number(value: Any) -> float | None:
    """The number in 0.25, "0.25", "1/4" or "25%"."""
    text = str(value).replace("−", "-").replace(" ", "").lower()
    digits = text.removesuffix("%")
    if len(digits) > 100 or not NUMBER.fullmatch(digits):
        return None
    return float(Fraction(digits) / (1 if digits == text else 100))


def _matches(value: Any, target: Any, decimals: int) -> bool:
    if isinstance(target, list | set):
        if not isinstance(value, list | set) or len(value) != len(target):
            return False
        if isinstance(target, set):
            return all(any(_matches(one, item, decimals) for one in value) for item in target)
        pairs = zip(value, target, strict=True)
        return isinstance(value, list) and all(_matches(*pair, decimals) for pair in pairs)
    if isinstance(target, str | bool):
        return str(value).casefold().split() == str(target).casefold().split()
    number = _number(value)
    if number is None or not isinstance(target, int | float):
        return False
    # A number is taken at its word: 0.97 may stand for 0.9667, but 0.9700001 and 0.968 may not.
    is_rounded = math.isclose(number, round(number, decimals), rel_tol=1e-7)
    slack = 10**-decimals * (0.5 if is_rounded else 0.1) * isinstance(target, float)
    return abs(number - target) <= slack + 1e-9


def _rounded(value: Any, decimals: int) -> Any:
    if isinstance(value, list | set):
        return type(value)(_rounded(item, decimals) for item in value)
    return round(value, decimals) if isinstance(value, float) else value


def _is_cut_short(value: Any, target: Any, decimals: int) -> bool:
    """Whether each number is right but for digits that were rounded or chopped off."""
    if isinstance(target, list) and isinstance(value, list) and len(value) == len(target):
        return all(_is_cut_short(*pair, decimals) for pair in zip(value, target, strict=True))
    shorter = [_rounded(target, fewer) for fewer in range(1, decimals)]
    if isinstance(target, float):
        shorter += [math.trunc(target * 10**kept) / 10**kept for kept in (decimals, decimals + 1)]
    return _matches(value, target, decimals) or any(_matches(value, one, 8) for one in shorter)


def _confusable(first: Any, second: Any, decimals: int) -> bool:
    return any(
        _matches(typed, other, decimals)
        for one, other in ((first, second), (second, first))
        for typed in (one, _rounded(one, decimals))
    )


def written(value: Plain, decimals: int) -> str:
    """A value as a student would type it, the same on every run."""
    if isinstance(value, list | set):
        items = [written(item, decimals) for item in value]
        return f"[{', '.join(sorted(items) if isinstance(value, set) else items)}]"
    if isinstance(value, str):
        return f'"{value}"' if value.isprintable() and not {'"', "\\"} & set(value) else repr(value)
    return repr(_rounded(value, decimals)).removesuffix(".0")


def fill(text: str, values: dict[str, Plain], decimals: int) -> str:
    """Put values where the text has `{{name}}`. Formulas keep their single braces."""

    def shown(found: re.Match) -> str:
        if found[1] not in values:
            raise ValueError(f"{found[0]} is none of the values: {', '.join(values)}.")
        value = simplified(values[found[1]])
        return value if isinstance(value, str) else written(value, decimals)

    return re.sub(r"\{\{([A-Za-z_]\w*)\}\}", shown, text)
