"""The checking engine, tried with answers as students write them."""

import json
import math
import statistics
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knn_course as kc
from knn_course.exercises import ChoiceExercise, catalogue, code_exercise, tasks
from knn_course.exercises.cells import exercise_cells
from knn_course.exercises.checking import check
from knn_course.exercises.judging import judge
from knn_course.exercises.keys import make_key, public_key
from knn_course.exercises.observing import observe
from knn_course.exercises.published import PublishedTask, publish, run_source
from knn_course.exercises.values import decode, encode, same

TEXTS = {"title": "Title", "prompt": "Prompt", "hints": ["One", "Two"], "why": "Because"}


@pytest.fixture(autouse=True)
def fresh_tasks(monkeypatch):
    monkeypatch.setattr(tasks, "_tasks", {})
    monkeypatch.setattr(tasks, "_unsaved", {})


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("euclidean", math.dist),
        ("euclidean", lambda a, b: round(float(np.linalg.norm(a - b)), 3)),
        ("euclidean", lambda p, q: sum((p[i] - q[i]) ** 2 for i in range(len(p))) ** 0.5),
        ("manhattan", lambda a, b: Decimal(str(np.abs(a - b).sum()))),
        ("manhattan", lambda a, b: sum(Fraction(abs(float(gap))) for gap in a - b)),
        ("cosine_distance", lambda a, b: 1 - a @ b / kc.euclidean(a, 0 * a) / math.hypot(*b)),
        ("majority_vote", statistics.mode),
        ("majority_vote", lambda labels: max(set(labels), key=list(labels).count)),
        ("standardize", lambda train, test: (test - train.mean()) / train.std()),
        ("standardize", lambda a, b: ((b - a.mean()) / a.std(ddof=0)).iloc[:, ::-1]),
    ],
)
def test_every_valid_style_passes(name, answer):
    result = kc.exercise(name).check(answer)
    assert result.status == "correct", result.message


def test_a_known_mistake_comes_with_the_smallest_input():
    result = kc.exercise("manhattan").check(
        lambda a, b: sum(x - y for x, y in zip(a, b, strict=True))
    )
    assert result.message == (
        "For [3, 0] and [0, 4] you return -1. "
        "The differences cancel each other: what makes each one count?"
    )


def prints(a, b):
    print(np.abs(a - b).sum())


def prints_for_ever(a, b):
    while True:
        print("still here")


def changes_its_input(a, b):
    a -= b
    return np.abs(a).sum()


def catches_itself(a, b):
    try:
        return kc.manhattan(a, b)
    except Exception:
        return 0


@pytest.mark.parametrize(
    ("name", "answer", "label"),
    [
        ("manhattan", prints, "printed instead of returning"),
        ("manhattan", prints_for_ever, "endless printing"),
        ("manhattan", changes_its_input, "changed the input"),
        ("manhattan", lambda a, b: [np.abs(a - b).sum()], "wrong shape"),
        ("manhattan", lambda a, b: a.sort(), "returned nothing"),
        ("manhattan", lambda a, b: sys.exit(), "error"),
        ("manhattan", lambda a, b: object(), "wrong result"),
        ("manhattan", lambda a, b: 10**5000, "unreadable result"),
        ("manhattan", lambda a: 1, "wrong parameters"),
        ("manhattan", 7.0, "not a function"),
        ("manhattan", kc.manhattan, "called the package's version"),
        ("manhattan", catches_itself, "called the package's version"),
        ("manhattan", lambda a, b, f=kc.minkowski: f(a, b, 1), "called the package's version"),
        (
            "standardize",
            lambda train, test: kc.StandardScaler().fit(train).transform(test),
            "called the package's version",
        ),
        ("euclidean", lambda a, b: math.sqrt(sum(a - b)), "forgot to square"),
        (
            "minkowski",
            lambda a, b, p: sum(float(gap) ** p for gap in a - b) ** (1 / p),
            "forgot the absolute value",
        ),
        (
            "majority_vote",
            lambda labels: max(list(labels).count(label) for label in labels),
            "returned the count for the class",
        ),
        ("majority_vote", lambda labels: pd.Series(labels).mode(), "wrong shape"),
    ],
)
def test_what_went_wrong_is_named(name, answer, label, capsys):
    result = kc.exercise(name).check(answer)
    assert (result.status, result.label) == ("incorrect", label), result.message
    assert capsys.readouterr().out == ""


def test_any_other_answer_gets_the_input_and_both_results():
    result = kc.exercise("manhattan").check(lambda a, b: 42)
    assert result.message == "For [3, 0] and [0, 4] you return 42, but the right answer is 7."


def test_an_error_shows_the_students_own_line():
    def helper(a):
        return np.sum(a, axis=3)

    message = kc.exercise("manhattan").check(lambda a, b: helper(a)).message
    assert "    return np.sum(a, axis=3)\n" in message
    assert "AxisError" in message and "no such axis" in message


def not_implemented(a, b):
    raise NotImplementedError


@pytest.mark.parametrize(
    "answer", [None, ..., lambda a, b: ..., lambda a, b: None, not_implemented]
)
def test_nothing_is_unattempted(answer):
    assert kc.exercise("manhattan").check(answer).status == "unattempted"


@pytest.mark.parametrize(
    "text", ["<script>x</script>", "`<b>$x$`` <b>", "a\n\n<img src=x>", "``` \r<b>"]
)
def test_a_students_text_stays_text(text):
    def raises(a, b):
        raise ValueError(text)

    for answer in (raises, lambda a, b: text, lambda a, b: pd.DataFrame({text: [text]})):
        page = kc.exercise("manhattan").check(answer)._repr_html_()
        assert "&lt;" in page
        assert not any(tag in page for tag in ("<script", "<b>", "<img", 'class="math"'))


def choice():
    return ChoiceExercise(id="pick", options=[("No", "said no", "Think again."), "Yes"], **TEXTS)


@pytest.mark.parametrize(
    ("answers", "status", "label"),
    [
        (["b", "B", " b ", "b)", "(B)", "b."], "correct", ""),
        (["a"], "incorrect", "said no"),
        (["z", "a, b", 2, ["b"], print, np.ones(2)], "incorrect", "not a letter"),
        (["", " ", "...", None, ...], "unattempted", ""),
    ],
)
def test_choices(answers, status, label):
    results = [check(choice(), answer) for answer in answers]
    assert {(result.status, result.label) for result in results} == {(status, label)}


def test_only_the_student_marks_a_written_answer():
    task = kc.exercise("why_scale")
    marks = [None, "all", 99, 0, len(task.definition.rubric)]
    statuses = [task.check("Grams are big.", covered).status for covered in marks]
    assert statuses == ["unattempted"] * 3 + ["incorrect", "correct"]


def test_hints_climb_and_stay_at_the_top():
    hints = catalogue.find("euclidean").hints
    shown = [kc.exercise("euclidean").hint().markdown for _ in range(len(hints) + 1)]
    counts = [sum(hint in markdown for hint in hints) for markdown in shown]
    assert counts == [*range(1, len(hints) + 1), len(hints)]


def test_progress_follows_the_latest_check():
    kc.exercise("euclidean").check(math.dist)
    assert "Lesson 1: 1 of" in repr(kc.progress(1))
    kc.exercise("euclidean").check(lambda a, b: 1)
    assert "Lesson 1: 0 of" in repr(kc.progress(1))
    with pytest.raises(ValueError, match="lesson 99"):
        kc.progress(99)


@pytest.mark.parametrize(
    "answer", [lambda a, b: a[0], lambda a, b: a, lambda a, b: {}[str(a)], lambda a, b: sum(a - b)]
)
def test_graded_feedback_shows_no_number(answer):
    key = make_key(catalogue.find("manhattan"), seed=123)
    result = judge(key, observe(answer, key.request), reveal=False)
    assert result.status == "incorrect"
    assert not any(character.isdigit() for character in result.message)


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(["array", "frame", "function", "x"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "items", "value", "error", "retry"]), inner)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(JSON)
def test_malformed_observations_earn_nothing(junk):
    key = make_key(catalogue.find("manhattan"))
    for observed in (junk, {"problem": junk}, {"calls": junk}, {"calls": [junk] * 20}):
        assert judge(key, observed).status == "incorrect"


def test_values_survive_json():
    table = pd.DataFrame({"x": [1.5, np.nan], "n": [1, 2], "kind": ["a", "b"]}, index=["p", "q"])
    plain = encode((table, table["n"], {1: {"a"}}, np.eye(2), kc.manhattan))
    frame, series, mapping, array, metric = decode(json.loads(json.dumps(plain)))
    pd.testing.assert_frame_equal(frame, table)
    pd.testing.assert_series_equal(series, table["n"])
    assert (mapping, array.tolist(), metric) == ({1: {"a"}}, [[1, 0], [0, 1]], kc.manhattan)


@pytest.mark.parametrize(
    ("result", "expected", "alike"),
    [
        (pd.Series([2, 1], ["b", "a"]), pd.Series([1, 2], ["a", "b"]), True),
        (pd.Series([1, 2], ["b", "a"]), pd.Series([1, 2], ["a", "b"]), False),
        (pd.Series([1, 2], [1, 0]), pd.Series([1, 2]), True),
        ([[1, 2], "a"], (np.array([1, 2]), "a"), True),
        ({"a": 1}, {"a": 1, "b": 2}, False),
        (pd.Series([2, 1], ["b", "a"]), {"a": 1, "b": 2}, True),
        ({"a": 1}, [1], False),
        ([2, 1], {1, 2}, True),
        ("1", 1, False),
        (math.nan, 1.0, False),
        ("ab", ["a", "b"], False),
    ],
)
def test_comparing(result, expected, alike):
    assert same(result, expected, 1e-9) is alike


def test_an_acceptance_test_can_name_a_mistake_or_object():
    def is_a_shuffle(result, n):
        if list(result) == list(range(n)):
            return "did not shuffle"
        return sorted(result) == list(range(n)) or "Each row must appear once."

    @code_exercise(examples=[(9,)], accept=is_a_shuffle, **TEXTS)
    def shuffle(n):
        return np.random.default_rng(0).permutation(n)

    shuffle.mistake("did not shuffle", "They are in order.")(range)
    assert check(shuffle, lambda n: reversed(range(n))).status == "correct"
    assert check(shuffle, lambda n: np.arange(n)).label == "did not shuffle"
    assert check(shuffle, lambda n: [0] * n).message.endswith("Each row must appear once.")


def test_the_documented_declarations_work_as_private_exercises(tmp_path, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "exercises.md").read_text(encoding="utf-8")
    blocks = [part.split("```")[0] for part in page.split("```python\n")[1:]]
    (tmp_path / "mine.py").write_text("\n".join(blocks), encoding="utf-8-sig")
    exercises = catalogue.load_file(tmp_path / "mine.py")
    sent = json.dumps([publish(exercise) for exercise in exercises])
    assert not any(secret in sent for secret in ("np.max(", "19.2", "smoother", "unseen rows"))

    gap, median, precision, smoother, written = map(PublishedTask, json.loads(sent))
    assert gap.check(run_source(exercises[0].solution_source, "largest_gap")).status == "correct"
    assert gap.check(lambda a, b: max(a - b)).label == "forgot the absolute value"
    assert smoother.check("a") == smoother.check("b")
    assert median.check(19.2) == median.check(20)
    assert smoother.check("a").label == written.check("Words.").label == "not marked"
    assert (precision.check("2/3").label, precision.check("x").label) == (
        "not marked",
        "not a number",
    )


def test_a_published_exercise_keeps_its_acceptance_test():
    def is_larger(result, n):
        return result > n

    exercise = code_exercise(id="larger", examples=[(1,)], accept=is_larger, **TEXTS)(math.exp)
    task = PublishedTask(json.loads(json.dumps(publish(exercise))))
    assert [task.check(lambda n, x=x: x).status for x in (5, 0)] == ["correct", "incorrect"]


def test_a_broken_lesson_file_affects_only_its_own_exercises(monkeypatch):
    numbers = catalogue.lesson_numbers()
    monkeypatch.setattr(catalogue, "lesson_numbers", lambda: [0, *numbers])
    assert catalogue.find("manhattan").lesson == 2
    with pytest.raises(ValueError, match="lesson_00.py could not be loaded"):
        catalogue.find("unknown")


def test_looking_an_exercise_up_again_runs_no_file_and_solves_nothing():
    first = catalogue.find("manhattan")
    assert kc.exercise("manhattan").definition is first
    assert public_key(catalogue.find("manhattan")) is public_key(first)


def test_an_instructors_file_runs_again_only_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(catalogue, "_own", {})
    (tmp_path / "knn-course.json").write_text(json.dumps({"lessons": {"01_mine": "mine"}}))
    for answer in (7, 88):
        (tmp_path / "mine_exercises.py").write_text(
            "from knn_course.exercises import value_exercise\n"
            f"mine = value_exercise(id='mine', **{TEXTS})(lambda: {answer})"
        )
        assert kc.exercise("mine") is kc.exercise("mine")
        assert kc.exercise("mine").check(answer).status == "correct"


def test_exercises_load_only_when_asked_for():
    program = (
        "import sys, knn_course as kc; assert 'knn_course.exercises' not in sys.modules;"
        "kc.progress(1); kc.exercise('manhattan').check(None);"
        "assert not {'IPython', 'nbformat', 'mistune'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda a, b: round(np.linalg.norm(a - b), 1), "rounded too far"),
        (lambda a, b: np.sqrt(np.sum((a - b) ^ 2)), "a power is `**`"),
        (lambda a, b: np.sqrt(np.sum((a - b) ** 2), axis=0), "no such option"),
        (lambda a, b: kc.hamming([a, a], b), "must be one row"),
    ],
)
def test_everyday_slips_get_their_own_advice(answer, words):
    result = kc.exercise("euclidean").check(answer)
    assert result.status == "incorrect" and words in result.message
    assert "A value" not in result.message


def test_an_exercise_may_have_no_hints():
    exercise = code_exercise(id="bare", examples=[(1,)], **TEXTS | {"hints": []})(double)
    assert "hint" not in exercise_cells(exercise)[0].source
    for task in (tasks.Task(exercise), PublishedTask(publish(exercise))):
        assert "Hint" not in task.check(None)._repr_html_()
        assert task.hint().heading == "No hints"


def double(x):
    return 2 * x
