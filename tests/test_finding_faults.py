"""Where a wrong answer goes wrong, and what a check must never say or do."""

import itertools
import json
import linecache
import os
import random
import re
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

import knn_course as kc
from knn_course.exercises import catalogue, code_exercise, tasks, watching
from knn_course.exercises.cells import exercise_cells
from knn_course.exercises.checking import check
from knn_course.exercises.published import PublishedTask, load_tasks, publish

TESTS = Path(__file__).parent
LABELLED = json.loads((TESTS / "answers.json").read_text(encoding="utf-8"))
TEXTS = {"title": "Title", "prompt": "Prompt", "hints": ["One", "Two"], "why": "Because"}
CELLS = itertools.count()


@pytest.fixture(autouse=True)
def fresh_tasks(monkeypatch):
    monkeypatch.setattr(tasks, "_tasks", {})
    monkeypatch.setattr(tasks, "_unsaved", {})


def notebook(*cells):
    """The variables after running cells as IPython does, which keeps each one's source."""
    space = {"__name__": "__main__"}
    for source in (LABELLED["imports"], *cells):
        name = f"<cell {next(CELLS)}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        exec(compile(source, name, "exec"), space)
    return space


def checked(name, *cells):
    return kc.exercise(name).check(notebook(*cells)[name])


def run(program, folder, **environment):
    command = [sys.executable, "-c", f"import knn_course as kc\n{program}"]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | environment
    return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")


SKIPS_THE_LAST = """def euclidean(a, b):
    total = 0
    for i in range(len(a) - 1):
        total += (a[i] - b[i]) ** 2
    return total**0.5
"""


def test_the_place_is_given_without_the_repair():
    result = checked("euclidean", SKIPS_THE_LAST)
    assert result.where == "len(a) - 1"
    assert result.message.endswith(
        "Look at len(a) - 1, in line 3. One small change there makes every case right."
    )


@pytest.mark.parametrize(
    ("source", "where"),
    [
        ("other, manhattan = lambda a, b: a, lambda a, b: abs(a + b).sum()", "a + b"),
        (
            "def gaps(a, b):\n  return a + b\ndef manhattan(a, b):\n  return sum(abs(gaps(a, b)))",
            "a + b",
        ),
        (
            "def logged(f):\n  def inner(*a):\n    print(a)\n    return f(*a)\n  return inner\n"
            "@logged\ndef manhattan(a, b):\n  return abs(a * b).sum()",
            "a * b",
        ),
        (
            "@functools.singledispatch\ndef manhattan(a, b, p=1):\n  return sum(abs(a + b) ** p)",
            "a + b",
        ),
        (
            "def manhattan(a, b):\n"
            "  return abs(a[0] - b[0]) + manhattan(a[1:], b[1:]) if len(a) else 7",
            "abs(a[0] - b[0]) + manhattan(a[1:], b[1:]) if len(a) else 7",
        ),
        (
            "def manhattan(a, b):\n  s = 0\n  for x in a - b:\n    s += abs(x)\n    return s",
            "return s",
        ),
        (
            "def manhattan(a, b):\n  s = []\n  for x in a - b:\n"
            "    if x < 0:\n      s.append(-x)\n    if x:\n      s.append(x)\n  return sum(s)",
            "if x:",
        ),
        ("def manhattan(a, b):\n  return len(a) * np.std(np.exp(a) + b)", None),
    ],
)
def test_functions_of_every_make_are_searched(source, where):
    result = checked("manhattan", source)
    assert (result.status, result.where) == ("incorrect", where), result.message


def test_a_function_in_a_file_is_searched():
    def manhattan(a, b):
        return np.abs(a + b).sum()

    result = kc.exercise("manhattan").check(manhattan)
    assert f"Look at a + b, in line {manhattan.__code__.co_firstlineno + 1}." in result.message


def test_no_place_is_given_from_unknown_or_outdated_source():
    space = {}
    exec(SKIPS_THE_LAST.replace("total", "so_far"), space)
    stale = notebook(SKIPS_THE_LAST.replace("= 0", "= 9"))["euclidean"]
    linecache.cache[stale.__code__.co_filename][2][:] = SKIPS_THE_LAST.splitlines(keepends=True)
    for answer in (space["euclidean"], stale):
        result = kc.exercise("euclidean").check(answer)
        assert (result.status, result.where) == ("incorrect", None)


def test_the_source_of_a_bare_exec_is_found_where_the_caller_holds_it():
    answer, space = {"source": SKIPS_THE_LAST}, {}
    exec(answer["source"], space)
    assert kc.exercise("euclidean").check(space["euclidean"]).where == "len(a) - 1"


def test_an_edit_must_pass_on_more_inputs_than_were_shown():
    draws = iter([3, 4, 5, 6, 2])  # the spare inputs are drawn first
    declare = code_exercise(id="cube", generate=lambda _: (next(draws),), draws=1, **TEXTS)
    result = check(declare(lambda x: x**3), notebook("f = lambda x: 7")["f"])
    assert result.message == "For x = 2 you return 7, but the right answer is 8."


def test_a_published_exercise_gives_the_place_too():
    task = PublishedTask(json.loads(json.dumps(publish(catalogue.find("euclidean")))))
    assert task.check(notebook(SKIPS_THE_LAST)["euclidean"]).where == "len(a) - 1"


KNN = """def knn_predict(X, y, query, k):
    near = np.argsort([euclidean(row, query) for row in X])[:k]
    return statistics.mode(y[near])
"""


@pytest.mark.parametrize(
    ("helper", "label"),
    [
        ("def euclidean(a, b):\n    ...", "called an unwritten helper"),
        ("def euclidean(a, b):\n    return abs(a[0] + b[0])", "called a wrong helper"),
    ],
)
def test_the_helper_at_fault_is_named(helper, label):
    result = checked("knn_predict", helper, KNN)
    assert (result.label, result.where) == (label, "euclidean")


def test_a_helper_that_does_no_harm_is_not_blamed():
    squared = "def euclidean(a, b):\n    return sum((a - b) ** 2)"
    result = checked("knn_predict", squared, KNN.replace("[:k]", "[: k + 2]"))
    assert result.where == "k + 2"


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "x = 10 * 10**10\n  y = 10 ** 10 * 10",
        "x = np.ones(len([300, 300, 300, 300]))\n  y = [0] * (2000 + 2000) * 1",
        "x = np.arange(0, 3, 1)\n  y = list(zip(itertools.count(), a))",
        "i = 0\n  while i < 3:\n    try:\n      i += 1\n    except:\n      pass",
        "s = 'ab'\n  while len(s) < 9:\n    s += s",
    ],
)
def test_edits_neither_hang_nor_fill_the_memory(body):
    answer = notebook(f"def manhattan(a, b):\n  {body}\n  return np.exp(a).std()")["manhattan"]
    kc.exercise("manhattan").check(lambda a, b: 0)
    tracemalloc.start()
    result = kc.exercise("manhattan").check(answer)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.status, result.where) == ("incorrect", None)
    assert peak < 50e6


def test_edits_leave_variables_files_and_the_screen_alone(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("kept.txt").write_text("mine")
    source = """import os
seen, rng = [], np.random.default_rng(0)
def manhattan(a, b):
    global calls
    calls = len(seen)
    seen.append(rng.random() + np.random.random() + random.random())
    print(a)
    if len(a) < 0:
        np.savetxt("kept.txt", a)
    if len(b) < 0:
        os.remove("kept.txt")
    return np.exp(a).std()
"""

    def state_after(use):
        random.seed(0), np.random.seed(0)  # noqa: NPY002
        space = notebook("import random", source)
        use(space["manhattan"])
        draws = space["rng"].random(), np.random.random(), random.random()  # noqa: NPY002
        return space["seen"], space["calls"], draws, "set" in space

    searched = state_after(kc.exercise("manhattan").check)
    assert capfd.readouterr() == ("", "")
    assert searched == state_after(lambda f: [f(np.ones(2), np.ones(2)) for _ in searched[0]])
    assert len(searched[0]) == len(publish(catalogue.find("manhattan"))["key"]["inputs"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("while i < len(a):\n    total = abs(a[i] - b[i])", "while i < len(a):"),
        ("while True:\n    try:\n      i += 1\n    except:\n      pass", "while True:"),
        ("for i in itertools.count(): pass", "for i in itertools.count(): pass"),
    ],
)
def test_an_endless_loop_is_stopped_and_named(body, line, monkeypatch):
    monkeypatch.setattr(watching, "MAX_LINES", 10_000)
    result = checked("manhattan", f"def manhattan(a, b):\n  i = 0\n  {body}")
    assert (result.label, result.where) == ("endless loop", line)
    assert "in line 3" in result.message


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("while True:", "time.sleep(0.05)"),
        ("for _ in itertools.count():", "time.sleep(0.01)"),
        ("for _ in range(10**9):", "rest()"),
        ("for _ in iter(int, 1):", "try: time.sleep(0.01)\n    except: pass"),
        ("return [rest() for _ in itertools.count()]", ""),
    ],
)
def test_a_loop_that_sleeps_is_stopped(line, body, monkeypatch):
    monkeypatch.setattr(watching, "MAX_SECONDS", 0.05)
    monkeypatch.setattr(watching, "MAX_WAIT", 0.1)
    helper = "import time\nfrom time import sleep\ndef rest():\n  sleep(0.01)"
    result = checked("manhattan", helper, f"def manhattan(a, b):\n  {line}\n    {body}")
    assert (result.label, result.where) == ("endless loop", line)


@pytest.mark.parametrize(("step", "wait"), [("time.sleep(0.001)", 10), ("pass", -1)])
def test_a_for_loop_may_sleep_a_little_or_work_for_long(step, wait, monkeypatch):
    monkeypatch.setattr(watching, "MAX_SECONDS", -1)
    monkeypatch.setattr(watching, "MAX_WAIT", wait)
    source = f"def manhattan(a, b):\n  for _ in a:\n    {step}\n  return abs(a - b).sum()"
    assert checked("manhattan", "import time", source).status == "correct"


def test_slow_work_is_stopped_only_in_a_while_loop(monkeypatch):
    monkeypatch.setattr(watching, "MAX_SECONDS", -1)
    slow = "def manhattan(a, b):\n  {}:\n    total = abs(a - b).sum()\n  return total"
    assert checked("manhattan", slow.format("for _ in range(99)")).status == "correct"
    assert checked("manhattan", slow.format("while True")).label == "endless loop"


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        (
            "majority_vote",
            "lambda labels: max(labels, key=labels.count)",
            "This works for a list, but labels is an array",
        ),
        ("manhattan", "lambda a, b: (a - b).abs().sum()", "works for a Series, but a is an array"),
        ("nearest_positions", "lambda d, k: np.zeros(k) + np.argsort(d)[:k]", "whole numbers"),
        ("mistake_positions", "lambda a, p: np.flatnonzero(a != p) * 1.0", "whole numbers"),
        (
            "shared_neighbors",
            "lambda X, y, query, k, metric: len(set(near(X, y, query, k, 'euclidean'))"
            " and set(near(X, y, query, k, metric)))\n"
            "def near(X, y, query, k, metric):\n"
            "  return kc.KNNClassifier(k, metric=metric).fit(X, y).kneighbors([query])[1][0]",
            "Look at set(near(X, y, query, k, 'euclidean')) and set(",
        ),
    ],
)
def test_a_message_says_what_is_so(name, source, words):
    result = checked(name, f"{name} = {source}")
    assert result.status == "incorrect" and words in result.message, result.message


@pytest.mark.parametrize(
    "answer",
    [
        "max(set(x), key=len)",
        "(set(x) - {''}).pop()",
        "max({one for one in x}, key=len)",
        "[*{*x}][0]",
        "[one for one in {'a', 'b'}][0]",
        "pick(x)\nimport math\ndef pick(x):\n  return [*{x[0], x[1]}][math.floor(0.5)]",
    ],
)
def test_the_order_of_a_set_never_decides(answer):
    first = code_exercise(id="first", examples=[(["b", "a"],)], **TEXTS)(lambda x: min(x))
    assert (
        check(first, notebook(f"f = lambda x: {answer}")["f"]).label
        == "relied on the order of a set"
    )
    assert check(first, lambda x: min(set(x)) if isinstance({1}, set) else 0).status == "correct"


def test_a_result_that_a_set_decides_is_never_shown_as_the_only_one():
    examples = [(["b", "a"],), ([3, 2, 1],)]
    first = code_exercise(id="first", examples=examples, **TEXTS)(lambda x: x[0])
    assert check(first, lambda x: [*{*x}][0]).label == "relied on the order of a set"


def test_a_function_with_sets_in_braces_is_left_as_it_was():
    space = notebook("def majority_vote(x):\n  return max({*x}, key=list(x).count)")
    before = dict(space), space["majority_vote"].__code__
    assert kc.exercise("majority_vote").check(space["majority_vote"]).status == "correct"
    assert (space, space["majority_vote"].__code__) == before


@pytest.mark.slow
def test_one_verdict_for_every_hash_seed(tmp_path):
    program = (
        "f = lambda y, test: (test == max(set(y), key=list(y).count)).mean()\n"
        "print(kc.exercise('baseline_accuracy').check(f))"
    )
    (said,) = {run(program, tmp_path, PYTHONHASHSEED=str(seed)) for seed in range(5)}
    assert "Not yet" in said


@pytest.mark.parametrize(
    ("name", "source", "is_borrowed"),
    [
        ("euclidean", "from scipy.spatial.distance import euclidean", True),
        ("euclidean", "euclidean = lambda a, b: np.apply_along_axis(kc.euclidean, 0, a, b)", True),
        (
            "manhattan",
            "def manhattan(a, b):\n  from scipy.spatial.distance import cityblock as c\n"
            "  return c(a, b)",
            True,
        ),
        ("r_squared", "from sklearn.metrics import r2_score as r_squared", True),
        (
            "knn_predict",
            "from sklearn.neighbors import KNeighborsClassifier as Model\n"
            "knn_predict = lambda X, y, query, k: Model(k).fit(X, y).predict([query])[0]",
            True,
        ),
        (
            "knn_predict",
            "from scipy.spatial.distance import cdist\n"
            "knn_predict = lambda X, y, q, k: statistics.mode(y[cdist([q], X)[0].argsort()[:k]])",
            False,
        ),
        ("euclidean", "from scipy.linalg import norm\neuclidean = lambda a, b: norm(a - b)", False),
    ],
)
def test_ready_made_answers_are_refused_and_building_blocks_are_not(name, source, is_borrowed):
    result = checked(name, source)
    assert result.label == ("called the package's version" if is_borrowed else ""), result.message


@pytest.mark.slow
def test_the_labelled_answers():
    told, wrong = 0, [one for one in LABELLED["answers"] if not one["right"]]
    for one in LABELLED["answers"]:
        result = checked(one["exercise"], one["source"])
        assert (result.status == "correct") == one["right"], one["source"] + result.message
        vague = result.label in ("", "wrong result", "wrong shape", "error", "returned nothing")
        told += result.where is not None or not vague
    assert told >= 0.75 * len(wrong)


def test_every_line_that_is_offered_runs_as_shown():
    space = notebook("def euclidean(a, b):\n    return a[0]", KNN)
    texts = [kc.exercise("knn_predict").check(space["knn_predict"]).markdown]
    for exercise in {one.kind: one for one in catalogue.all_exercises()}.values():
        task = kc.exercise(exercise.id)
        space[exercise.name] = "Some words."
        texts += [cell.source for cell in exercise_cells(exercise)] + [task.hint().markdown]
        texts += [task.check(answer).markdown for answer in (None, 5, "Some words.", len)]
    calls = r"`([^`]*\b(?:check|hint|solution|another|progress)\([^`]*)`"
    offered = {line for text in texts for line in re.findall(calls, text)}
    assert len(offered) >= 5
    for line in offered:
        assert repr(eval(line, space))


def test_hints_are_folded_into_the_check():
    task = kc.exercise("euclidean")
    page = task.check(None)._repr_html_()
    assert page.count("<details>") == len(task.definition.hints) and "<details open" not in page
    assert page.endswith("</details>" * len(task.definition.hints) + "</div>")
    assert "<details" not in task.check(lambda a, b: np.linalg.norm(a - b))._repr_html_()


def test_progress_outlives_the_kernel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KNN_COURSE_REMEMBER")
    kc.exercise("odd_k").check(None)
    assert list(tmp_path.iterdir()) == []
    kc.exercise("odd_k").check("b")
    other_kernel = "import math; kc.exercise('euclidean').check(math.dist); print(kc.progress(1))"
    assert "Lesson 1: 2 of" in run(other_kernel, tmp_path)
    kc.exercise("euclidean").check(None)
    assert re.match(r"The course: 2 of \d+ exercises done\n- Lesson 1: 2 of", repr(kc.progress()))
    monkeypatch.setenv("KNN_COURSE_REMEMBER", "0")
    assert "The course: 0 of" in repr(kc.progress())


def test_a_folder_that_cannot_be_written_fails_no_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KNN_COURSE_REMEMBER")
    tasks.FOLDER.write_text("in the way")
    assert kc.exercise("odd_k").check("b").status == "correct"
    assert "Lesson 1: 1 of" in repr(kc.progress(1))


def test_the_engine_runs_with_numpy_alone(tmp_path):
    (tmp_path / "mine.py").write_text(SKIPS_THE_LAST)
    program = """import sys
sys.modules.update(dict.fromkeys(["pandas", "scipy", "sklearn", "matplotlib", "IPython"]))
assert not {"pandas", "scipy"} & {name.split(".")[0] for name in sys.modules if "." in name}
import knn_course.exercises.published, mine
print(kc.exercise("euclidean").check(mine.euclidean)._repr_html_(), kc.exercise("odd_k").check("b"))
print(kc.exercise("knn_predict").check(lambda X, y, query, k: X.iloc[0]))
"""
    said = run(program, tmp_path)
    assert all(words in said for words in ("len(a) - 1", "✓ Correct", "AttributeError"))


def test_a_released_handout_still_checks():
    with zipfile.ZipFile(TESTS / "released" / "0.1.0.zip") as archive:
        text = " ".join(
            archive.read(name).decode() for name in archive.namelist() if name.endswith(".ipynb")
        )
    packed = load_tasks(re.search(r'load_tasks\(\\"(.*?)\\"', text)[1])
    results = [task.check(lambda *_: -1) for task in packed.values()]
    assert {result.status for result in results} == {"incorrect"}
    assert "unreadable result" not in {result.label for result in results}
