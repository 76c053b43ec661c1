"""Values and errors as Markdown for a beginner. A student's own text always goes in as code."""

import re
from typing import Any

import numpy as np

from knn_course.exercises.values import Plain, Record, is_pandas, is_sequence, rows, shape

MAX_SHOWN = 12
ADVICE = {
    "NameError": "Python does not know that name. Check its spelling, and run the cell that "
    "defines or imports it.",
    "UnboundLocalError": "A variable is used before it has a value. Give it one first.",
    "TypeError": "A value is of the wrong kind for what is done with it. Print the values on that "
    "line: is one a list, a text or None where you meant a number?",
    "AttributeError": "The value before the dot has no such method. Check the spelling, and "
    "whether that value is a list, an array or a DataFrame.",
    "IndexError": "A position is past the end, or an axis does not exist. Positions run from 0 to "
    "the length minus 1.",
    "KeyError": "There is no entry with that label. In a DataFrame or Series, `[...]` looks up "
    "labels and `.iloc[...]` looks up positions.",
    "AxisError": "The array has no such axis. A table has axes 0 and 1; a single row has only 0.",
    "ValueError": "A value does not fit what is done with it. Print the values on that line, and "
    "the `.shape` of any array.",
    "ZeroDivisionError": "Something is divided by zero. What should happen for this input?",
    "RecursionError": "The function keeps calling itself. Did you mean to call another one?",
}
# Where the error's own words point to one slip, that is better advice than its type gives.
ADVICE_BY_WORDS = {
    r"truth value of|bitwise_(and|or)|for [&|]:": "`and`, `or` and `if` take one True or False, "
    "and this is a whole array of them. Combine arrays with `(a > 0) & (b > 0)`, brackets "
    "included, or loop over their elements.",
    r"bitwise_xor|for \^:": "In Python a power is `**`, not `^`.",
    r"unexpected keyword": "That function has no such option. Does it belong to another call on "
    "the line? Check the brackets.",
    r"'(builtin_function_or_)?method'": "A method runs only with brackets after it, as in "
    "`values.mean()`.",
}
GENERAL_ADVICE = "Call your function in a cell of its own to see the whole error."


def code(text: str) -> str:
    """Any text as inline code."""
    text = " ".join(text.split())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def block(text: str) -> str:
    """Any text as a block of code, set apart from what is around it."""
    return "\n\n" + "\n".join(f"    {line}" for line in text.splitlines()) + "\n\n"


def literal(value: Plain) -> str:
    """A value on one line, rounded and cut short.

    >>> literal({"distances": np.array([3.0, 2**0.5])})
    "{'distances': [3, 1.41421]}"
    """
    if isinstance(value, float):
        return f"{value + 0:.6g}"
    if isinstance(value, dict):
        return "{" + _listed([f"{literal(k)}: {literal(v)}" for k, v in value.items()]) + "}"
    if isinstance(value, set):
        return "{" + _listed(sorted(map(literal, value))) + "}"
    if is_sequence(value):
        items = _listed([literal(item) for item in rows(value)[: MAX_SHOWN + 1]])
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    return f"kc.{value.__name__}" if callable(value) else _cut(repr(value), 200)


def _listed(items: list[str]) -> str:
    return _cut(", ".join(items[:MAX_SHOWN] + ["..."] * (len(items) > MAX_SHOWN)), 400)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "..."


def _is_table(value: Any) -> bool:
    is_long = isinstance(value, np.ndarray) and value.ndim == 2 and value.size > MAX_SHOWN
    return is_long or is_pandas(value, "DataFrame")


def _table(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return np.array2string(value, 100, 5, True, ", ", threshold=100)
    return value.to_string(max_rows=8, max_cols=8, max_colwidth=40)


def show(value: Plain, then: str = "") -> str:
    """A value to follow a word, and the punctuation that follows it unless it is a table."""
    return block(_table(value)) if _is_table(value) else f" {code(literal(value))}{then} "


def given(parameters: list[str], arguments: list) -> str:
    """The start of a sentence about one input, up to where "you return" can follow."""
    named = list(zip(parameters, arguments, strict=False))
    if any(map(_is_table, arguments)):
        lines = [
            f"{name} =\n{_table(value)}" if _is_table(value) else f"{name} = {literal(value)}"
            for name, value in named
        ]
        return "For" + block("\n\n".join(lines))
    if len(named) <= 2 and all(len(shape(value)) == 1 for value in arguments):
        parts = [code(literal(value)) for value in arguments]
    else:
        parts = [code(f"{name} = {literal(value)}") for name, value in named]
    return f"For {listing(parts, 'and')} " if parts else "When it is called, "


def listing(parts: list[str], last_joint: str) -> str:
    """Join parts as in "a, b or c"."""
    return f" {last_joint} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def outline(value: Plain) -> str:
    """What sort of thing a value is, without its contents."""
    if isinstance(value, dict | set):
        return f"a {type(value).__name__} of {len(value)}"
    if size := shape(value):
        return f"a sequence of {size[0]}" if len(size) == 1 else " by ".join(map(str, size))
    return "a single value"


def explain(error: Record, reveal: bool) -> str:
    """The rest of a sentence about an error. Its text may quote an input, so it can be left out."""
    advice = ADVICE.get(error["type"], GENERAL_ADVICE)
    if not reveal:
        # Even the name and the line come from the student's process, which has seen the inputs.
        name = code(error["type"]) if error["type"] in ADVICE else "an error"
        return f"your function stops with {name}. {advice}"
    where = f" at this line:{block(error['line'])}" if error["line"] else ". "
    said = code(f"{error['type']}: {error['text']}".removesuffix(": "))
    if error.get("from_course"):  # The package's own messages already give the next step.
        return f"your function stops{where}Python says {said}"
    closer = (hint for words, hint in ADVICE_BY_WORDS.items() if re.search(words, error["text"]))
    stop = "" if error["text"].endswith(".") else "."
    return f"your function stops{where}Python says {said}{stop} {next(closer, advice)}"
