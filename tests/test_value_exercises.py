"""Value exercises: what counts as the answer, and how problems are drawn."""

import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import knn_course as kc
from knn_course.exercises import catalogue, tasks, value_exercise
from knn_course.exercises.cells import exercise_cells
from knn_course.exercises.checking import check

TEXTS = {"title": "Title", "prompt": "Prompt", "hints": ["One", "Two"], "why": "Because"}


def fixed(answer, *wrong, **options):
    exercise = value_exercise(id="fixed", **TEXTS, **options)(lambda: answer)
    for value in wrong:
        exercise.mistake(f"gave {value}", "No.")(lambda value=value: value)
    return exercise


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (
            2 / 3,
            [0.67, 0.667, 0.6666, 2 / 3, "2/3", "67%", "66.7 %", " .67", Fraction(2, 3)]
            + [Decimal("0.67"), np.float32(0.67), np.array([2 / 3]), pd.Series([0.67])],
            [0.66, 0.68, 0.7, 0.671, 67, 1, True, (0, 67), "0,67", "1/0", np.nan, 10**400, print],
        ),
        (29 / 30, [0.97, 0.967], [30 / 31, 0.9701]),
        (0.625, [0.62, 0.63, "5/8"], [0.6, 0.64]),
        (-1.5, ["−1.5", -3 / 2], [1.5]),
        (7, [7, 7.0, "7", np.int64(7)], [7.004, 6, "seven", [7, 7]]),
        ("Gentoo", [" gentoo ", np.array(["Gentoo"])], ["Adelie", 1, ["Gentoo", "Adelie"]]),
        (True, [True, "true", np.True_], [False, 1]),
        ([1, 3], [(1, 3), np.array([1, 3]), "1, 3", "[1,3]"], [[3, 1], [1], {1, 3}, 1, [1, 3, 3]]),
        ({"a", "b"}, [["b", "A"], {"a", "b"}, "b, a"], [["a", "a"], ["a"]]),
        (np.array([[0.5, 1 / 3]]), [[[0.5, 0.33]]], [[0.5, 0.33], [[0.5, 0.3]]]),
    ],
)
def test_what_counts_as_the_answer(answer, right, wrong):
    exercise = fixed(answer)
    assert [one for one in right if check(exercise, one).status != "correct"] == []
    assert [one for one in wrong if check(exercise, one).status != "incorrect"] == []
    assert {check(exercise, one).status for one in (..., None, "")} == {"unattempted"}


def test_a_wrong_value_is_named_only_where_it_is_clear():
    exercise = fixed(2 / 3, 0.72, 1 / 3)
    labels = [check(exercise, one).label for one in (0.72, 0.33, 0.7, 0.3, 66.7, 0.671)]
    assert labels == [
        *("gave 0.72", f"gave {1 / 3}", "rounded too far", "wrong value"),
        *("gave a percentage for a share", "wrong value"),
    ]
    assert check(fixed(0.96, 1.0), 1).message.startswith("If you rounded")


@pytest.mark.parametrize(
    "values", [(0.966, 0.968), (5, 3, 3.0), (0.001,), (np.nan,), ([1, 2], (1, 2))]
)
def test_a_fixed_problem_with_a_tie_is_refused(values):
    with pytest.raises(ValueError, match="'fixed' cannot be checked"):
        fixed(*values).problem()


def test_more_decimals_tell_close_values_apart():
    exercise = fixed(0.966, 0.968, decimals=3)
    assert "3 decimals" in exercise.problem().prompt
    labels = [check(exercise, one).label for one in (0.966, 0.968, 0.97)]
    assert labels == ["", "gave 0.968", "rounded too far"]


def total():
    @value_exercise(
        **TEXTS | {"prompt": r"Add $\frac{{{a}}}{1}$ and {{b}}.", "why": "It is {{answer}}."},
        draw=lambda rng: {"a": rng.integers(0, 9), "b": rng.integers(0, 9)},
    )
    def total(a, b):
        return a + b

    total.mistake("multiplied", "That is the product.")(lambda a, b: a * b)
    total.mistake("forgot b", "That is one of them.")(lambda a: a)
    return total


def numbers_in(prompt):
    return map(int, re.search(r"frac\{(\d)\}\{1\}\$ and (\d)", prompt).groups())


def test_draws_repeat_differ_and_have_no_ties():
    seeds = [*range(60), "s1234567"]
    problems = [total().problem(seed) for seed in seeds]
    assert problems == [total().problem(seed) for seed in seeds]
    assert len({problem.prompt for problem in problems}) > 25
    for problem in problems:
        a, b = numbers_in(problem.prompt)
        assert len({a + b, a * b, a}) == 3
        assert problem.judge(a + b).markdown == f"It is {a + b}."
        assert problem.judge(a * b).label == "multiplied"


def test_another_one_runs_as_offered_and_leaves_the_first_as_it_was(monkeypatch):
    exercise = total()
    monkeypatch.setattr(catalogue, "find", lambda _: exercise)
    monkeypatch.setattr(tasks, "_tasks", {})
    monkeypatch.setattr(tasks, "_unsaved", {})
    prompt, answer, check_cell = (cell.source for cell in exercise_cells(exercise, solved=True))
    space = {"kc": kc}
    exec(answer, space)
    assert space["total_answer"] == sum(numbers_in(prompt))
    offer = re.search("`(kc.*)`", eval(check_cell, space).markdown)[1]
    posed = [repr(eval(offer, space)) for _ in range(2)]
    assert posed[0] != posed[1]
    line = re.search("`(kc.*)`", posed[1])[1]
    assert eval(line, space).status == "unattempted"
    assert eval(line.replace("...", str(sum(numbers_in(posed[1])))), space).status == "correct"
    assert eval(line.replace("...", "-1"), space).status == "incorrect"
    assert tasks._latest("total") == "✓ Correct"
    assert eval(check_cell, space).status == "correct"


def test_digits_that_were_cut_off_are_called_close():
    assert check(fixed(2 / 3), 0.66).label == "rounded too far"
    pair = fixed([2 / 3, 0.125])
    labels = [check(pair, typed).label for typed in ([0.67, 0.1], [0.66, 0.125], [0.66, 0.3])]
    assert labels == ["rounded too far", "rounded too far", "wrong value"]
