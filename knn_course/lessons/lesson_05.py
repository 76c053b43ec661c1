"""Exercises for lesson 5: vote shares, ROC and AUC, and mending a faulty analysis."""

from functools import partial
from itertools import product

import numpy as np

import knn_course as kc
from knn_course.exercises import ChoiceExercise, WrittenExercise, code_exercise, value_exercise
from knn_course.lessons.inputs import classes

COUNT = "returned the count for the class"
METRICS = ["euclidean", "cosine"]


def votes_and_class(rng):
    names = classes(rng)
    return rng.choice(names, rng.integers(3, 16)), names[0]


@code_exercise(
    title="A share of the vote",
    prompt="""
        Write `vote_share(labels, positive)`. `labels` is a NumPy array with the classes of one
        query's neighbors. Return the share of them, from 0 to 1, that belong to the class
        `positive`, whether or not it wins the vote. For `["male", "female", "female", "female"]`
        and `"male"`, it is 0.25.
    """,
    hints=[
        "Count the neighbors of the positive class. What do you divide by?",
        "`labels == positive` is an array of True and False, which count as 1 and 0.",
    ],
    why="The mean of some ones and zeros is the share of ones, so one call counts and divides.",
    examples=[
        (["male", "female", "female"], "male"),
        (["male", "male", "female", "male"], "male"),
        (["male", "female", "female"], "female"),
        ([0, 0, 0], 1),
        ([0, 1, 0, 0], 0),
        (["male"], "male"),
        ([2, 1, 0, 2], 2),
        ([-1, 1, 1], 1),
    ],
    generate=votes_and_class,
    minutes=2,
    spare=True,
)
def vote_share(labels, positive):
    """Return the share of the labels that equal positive."""
    return np.mean(labels == positive)


@vote_share.mistake(COUNT, "That is a number of votes. What turns it into a share, from 0 to 1?")
def _(labels, positive):
    return np.sum(labels == positive)


@vote_share.mistake(
    "gave the winner's share",
    "That is the share of whichever class wins, so it is high for a clear vote either way. "
    "Which class should it always be about?",
)
def _(labels, positive):
    return np.unique(labels, return_counts=True)[1].max() / len(labels)


@vote_share.mistake(
    "gave the other class's share",
    "That is the share of the neighbors that are *not* positive. Which ones do you count?",
)
def _(labels, positive):
    return np.mean(labels != positive)


@vote_share.mistake(
    "fixed the positive class",
    'That is the share of "male", whatever class is asked for. Which argument says what to count?',
)
def _(labels, positive):
    return np.mean(labels == "male")


@vote_share.mistake(
    "gave a percentage", "That is a percentage. What is it as a share, from 0 to 1?"
)
def _(labels, positive):
    return 100 * vote_share(labels, positive)


def fifths(rng, size, lowest, highest):
    """Shares of a vote among five neighbors, from high to low."""
    return np.sort(rng.integers(lowest, highest + 1, size))[::-1] / 5


def shares_and_threshold(rng):
    p, n = rng.choice([4, 5, 8, 10], 2, replace=False)
    positives, negatives = fifths(rng, p, 1, 5), fifths(rng, n, 0, 4)
    threshold = rng.integers(2, 5) / 5
    tp, fp = np.sum(positives >= threshold), np.sum(negatives >= threshold)
    if not 0 < fp / n < tp / p or p + n > 14:
        return None
    counts = {"tp": tp, "fp": fp, "p": p, "n": n}
    return {"positives": positives, "negatives": negatives, "threshold": threshold, **counts}


@value_exercise(
    title="Two rates by hand",
    prompt="""
        The positive rows have the vote shares {{positives}}, and the negative rows have
        {{negatives}}. Shares of {{threshold}} or more are called positive. What is
        `[false positive rate, true positive rate]`?
    """,
    hints=[
        "False positives are negative rows that are called positive.",
        "In each list, count the shares that reach the threshold, and divide by its length.",
    ],
    why="""
        At or above {{threshold}} are {{fp}} of the {{n}} negative rows and {{tp}} of the {{p}}
        positive rows. So the rates are [{{fp}} / {{n}}, {{tp}} / {{p}}] = {{answer}}.
    """,
    draw=shares_and_threshold,
)
def roc_point_by_hand(tp, fp, p, n):
    return [fp / n, tp / p]


@roc_point_by_hand.mistake("swapped the two rates", "Those are swapped. Which rate comes first?")
def _(tp, fp, p, n):
    return [tp / p, fp / n]


@roc_point_by_hand.mistake(
    "left out shares at the threshold",
    "That counts only the shares above the threshold. What about one that equals it?",
)
def _(positives, negatives, threshold):
    return [np.mean(negatives > threshold), np.mean(positives > threshold)]


@roc_point_by_hand.mistake(
    "divided by all the rows", "Those are shares of all the rows. Whom is each rate about?"
)
def _(tp, fp, p, n):
    return [fp / (p + n), tp / (p + n)]


RANKINGS = [
    ([0, 1, 1], [0.4, 0.4, 0.8]),
    ([1, 0, 0, 1, 0], [0.9, 0.7, 0.2, 0.6, 0.1]),
    ([1, 0, 0], [0.2, 0.1, 0.3]),
    ([1, 0, 1], [0.1, 0.9, 0.3]),
    ([0, 1, 0, 1], [0.0, 1.0, 1.0, 0.0]),
    ([1, 0], [0.5, 0.5]),
    ([0, 1, 0], [0.331, 0.334, 0.0]),
]


def some_shares(rng):
    actual = rng.permutation(np.repeat([0, 1], rng.integers(2, 10, 2)))
    return actual, (rng.integers(0, 8, len(actual)) + 3 * actual) / 10


@code_exercise(
    title="Two rates at one threshold",
    prompt="""
        Write `rates_at(actual, shares, threshold)`. `actual` is a NumPy array with 1 for each
        positive row and 0 for each negative row, and has some of both. `shares` is an array of
        the rows' vote shares. A row is called positive if its share is at or above `threshold`.
        Return the pair `(false_positive_rate, true_positive_rate)`, worked out yourself.
    """,
    hints=[
        "First decide which rows are called positive. Then look at each actual class in turn.",
        "`shares[actual == 0]` keeps the shares of the negative rows alone.",
        "The false positive rate is the mean of `shares[actual == 0] >= threshold`.",
    ],
    why="""
        Both rates ask the same question, "what share of these rows do we call positive?", first
        of the negative rows and then of the positive ones.
    """,
    examples=[
        (*RANKINGS[0], 0.4),
        (*RANKINGS[1], 0.65),
        (*RANKINGS[1], 0.5),
        (*RANKINGS[2], 1.0),
        (*RANKINGS[4], 0.0),
        (*RANKINGS[4], 1.0),
        (*RANKINGS[6], 0.333),
    ],
    generate=lambda rng: (*some_shares(rng), rng.integers(3, 8) / 10),
    forbid=["roc_curve"],
)
def rates_at(actual, shares, threshold):
    """Return (false positive rate, true positive rate) at this threshold."""
    called_positive = shares >= threshold
    return np.mean(called_positive[actual == 0]), np.mean(called_positive[actual == 1])


@rates_at.mistake(
    "left out shares equal to the threshold",
    "A row whose share equals the threshold is called negative. Which comparison includes it?",
)
def _(actual, shares, threshold):
    return rates_at(actual, shares, threshold + 1e-9)


@rates_at.mistake(
    "swapped the two rates", "The two rates have changed places. Which is wanted first?"
)
def _(actual, shares, threshold):
    return rates_at(actual, shares, threshold)[::-1]


@rates_at.mistake(
    "divided by all the rows",
    "You divide by the number of all rows. Each rate is about one actual class: how many rows "
    "could have been false positives?",
)
def _(actual, shares, threshold):
    return [np.mean((shares >= threshold) & (actual == label)) for label in (0, 1)]


@rates_at.mistake(
    "divided false positives by the positive answers",
    "Your false positive rate divides by the rows that are *called* positive, as precision "
    "does. Which rows is this rate a share of?",
)
def _(actual, shares, threshold):
    called = actual[shares >= threshold]
    return np.mean(called == 0), rates_at(actual, shares, threshold)[1]


@rates_at.mistake(
    "gave counts for rates",
    "Those are the numbers of false and true positives. What is each of them out of?",
)
def _(actual, shares, threshold):
    return [np.sum(shares[actual == label] >= threshold) for label in (0, 1)]


@rates_at.mistake(
    "gave precision for the true positive rate",
    "Both rates divide by the rows that are *called* positive. Which actual class is each one a "
    "share of?",
)
def _(actual, shares, threshold):
    called = actual[shares >= threshold]
    return np.mean(called == 0), np.mean(called == 1)


@rates_at.mistake(
    "gave the true negative rate",
    "Your first rate is the share of the negative rows that are called negative. Which of them "
    "are the false alarms?",
)
def _(actual, shares, threshold):
    false_positive_rate, true_positive_rate = rates_at(actual, shares, threshold)
    return 1 - false_positive_rate, true_positive_rate


@code_exercise(
    title="The points of the curve",
    prompt="""
        Write `roc_points(actual, shares)`. `actual` is a NumPy array with 1 for each positive row
        and 0 for each negative row, and `shares` is an array of the rows' vote shares.
        Return a list of `(false_positive_rate, true_positive_rate)` pairs. Start with `(0, 0)`,
        where nothing is called positive. Then use each *different* share as the threshold, from
        the highest to the lowest. For `[0, 1, 1]` and `[0.4, 0.4, 0.8]` the answer is
        `[(0, 0), (0, 0.5), (1, 1)]`.
    """,
    in_lesson="""
        You may call your `rates_at`.
    """,
    hints=[
        "Start a list with `(0, 0)`, and append one pair for each threshold.",
        "`sorted(set(shares), reverse=True)` gives each share once, highest first.",
    ],
    why="""
        Nothing changes while the threshold moves between two shares, so the shares themselves
        are the only thresholds worth trying. Rows with equal shares cross it together.
    """,
    examples=RANKINGS,
    generate=some_shares,
    forbid=["roc_curve"],
)
def roc_points(actual, shares):
    """Return the ROC curve as a list of (false positive rate, true positive rate)."""
    points = [(0, 0)]
    for threshold in sorted(set(shares), reverse=True):
        called = shares >= threshold
        points.append((np.mean(called[actual == 0]), np.mean(called[actual == 1])))
    return points


@roc_points.mistake(
    "left out the starting point",
    "The curve lacks its first point. Where is it when no row is called positive?",
)
def _(actual, shares):
    return roc_points(actual, shares)[1:]


@roc_points.mistake(
    "went through the thresholds upwards",
    "After the first point, your curve runs backwards. Should the strictest threshold come "
    "first or last?",
)
def _(actual, shares):
    return [(0, 0), *roc_points(actual, shares)[:0:-1]]


@roc_points.mistake(
    "repeated equal thresholds",
    "A share that occurs twice gives the same point twice. How can you use each one only once?",
)
def _(actual, shares):
    return [(0, 0), *(rates_at(actual, shares, cut) for cut in sorted(shares, reverse=True))]


@roc_points.mistake(
    "left out shares equal to the threshold",
    "Your curve never reaches (1, 1). Is a row called positive when its share equals the "
    "threshold?",
)
def _(actual, shares):
    return [(0, 0), *roc_points(actual, shares)[:-1]]


@roc_points.mistake(
    "left the thresholds unsorted",
    "Your points are not in order of threshold. Rows are not sorted by share, and nor is a "
    "`set`. How can you put the highest threshold first?",
)
def _(actual, shares):
    return [(0, 0), *(rates_at(actual, shares, cut) for cut in set(shares))]


@roc_points.mistake(
    "left the thresholds unsorted",
    "Your points are not in order of threshold. Rows are not sorted by share, and nor is a "
    "`set`. How can you put the highest threshold first?",
)
def _(actual, shares):
    return [(0, 0), *(rates_at(actual, shares, cut) for cut in shares)]


@roc_points.mistake(
    "added the last point twice",
    "Your curve ends with (1, 1) twice. Which point does the lowest share give already?",
)
def _(actual, shares):
    return [*roc_points(actual, shares), (1, 1)]


@roc_points.mistake(
    "swapped the two rates",
    "In each pair, the two rates have changed places. Which is wanted first?",
)
def _(actual, shares):
    return [point[::-1] for point in roc_points(actual, shares)]


def shares_in_pairs(rng):
    p, n = rng.integers(2, 5), rng.integers(4, 6)
    positives, negatives = fifths(rng, p, 1, 5), fifths(rng, n, 0, 4)
    wins = np.sum(positives[:, None] > negatives)
    ties = np.sum(positives[:, None] == negatives)
    if not (1 <= ties <= 3 and p * n / 2 <= wins < p * n - ties):
        return None
    counts = {"wins": wins, "ties": ties, "p": p, "n": n, "pairs": p * n}
    return {"positives": positives, "negatives": negatives, **counts}


@value_exercise(
    title="AUC by hand",
    prompt="""
        The positive rows have the vote shares {{positives}}, and the negative rows have
        {{negatives}}. What is the AUC?
    """,
    hints=[
        "Pair every positive row with every negative row. How many pairs are there?",
        "A pair earns 1 if the positive row has the higher share, and 0.5 for a tie.",
    ],
    why="""
        There are {{p}} × {{n}} = {{pairs}} pairs. The positive row wins {{wins}} and ties {{ties}},
        so the AUC is ({{wins}} + {{ties}} / 2) / {{pairs}} = {{answer}}.
    """,
    draw=shares_in_pairs,
)
def auc_by_hand(wins, ties, pairs):
    return (wins + ties / 2) / pairs


@auc_by_hand.mistake(
    "counted a tie as a loss", "That gives a tied pair nothing. What does it earn?"
)
def _(wins, pairs):
    return wins / pairs


@auc_by_hand.mistake("counted a tie as a win", "That gives a tied pair 1. What does it earn?")
def _(wins, ties, pairs):
    return (wins + ties) / pairs


@auc_by_hand.mistake(
    "ranked the wrong way round", "That scores the negative rows' wins. Who should be higher?"
)
def _(wins, ties, pairs):
    return 1 - (wins + ties / 2) / pairs


@code_exercise(
    title="AUC without a curve",
    prompt="""
        Write `auc_from_pairs(actual, shares)`. `actual` is a NumPy array with 1 for each positive
        row and 0 for each negative row, and `shares` is an array of the rows' vote shares. Compare
        every positive row with every negative row. A pair earns 1 if the positive row has the
        higher share, 0.5 if the shares are equal, and otherwise 0. Return the mean over all pairs.
    """,
    hints=[
        "Split the shares in two: `shares[actual == 1]` and `shares[actual == 0]`.",
        "One loop inside another visits every pair. How many pairs are there?",
    ],
    why="""
        Cut the ROC square into a row for each positive and a column for each negative. A cell
        lies under the curve when its positive outranks its negative, and half under it when they
        tie. So the mean over the pairs is the area.
    """,
    examples=RANKINGS,
    generate=some_shares,
    forbid=["roc_auc", "roc_curve"],
)
def auc_from_pairs(actual, shares):
    """Return the chance that a positive row outranks a negative one, with ties as half."""
    earned = []
    for positive in shares[actual == 1]:
        for negative in shares[actual == 0]:
            earned.append((positive > negative) + 0.5 * (positive == negative))
    return np.mean(earned)


@auc_from_pairs.mistake(
    "counted ties as losses", "Pairs with equal shares earn nothing. What should they earn?"
)
def _(actual, shares):
    return auc_from_pairs(actual, shares - 1e-9 * actual)


@auc_from_pairs.mistake(
    "counted ties as wins",
    "Pairs with equal shares earn a whole point, so a model that gave every row the same share "
    "would be perfect. What should a tie earn?",
)
def _(actual, shares):
    return auc_from_pairs(actual, shares + 1e-9 * actual)


@auc_from_pairs.mistake(
    "reversed the direction",
    "That is 1 minus the AUC. Which row of a pair should have the higher share?",
)
def _(actual, shares):
    return auc_from_pairs(actual, -shares)


@auc_from_pairs.mistake(
    "divided by the rows instead of the pairs",
    "You divide the total by the number of rows. How many *pairs* did you compare?",
)
def _(actual, shares):
    return auc_from_pairs(actual, shares) * np.sum(actual) * np.mean(actual == 0)


@auc_from_pairs.mistake(
    "paired the rows off one to one",
    "That is the mean when each positive row meets only one negative row, as it would with "
    "`zip`. How can it meet every one?",
)
def _(actual, shares):
    pairs = zip(shares[actual == 1], shares[actual == 0], strict=False)
    return np.mean([(np.sign(positive - negative) + 1) / 2 for positive, negative in pairs])


@auc_from_pairs.mistake(
    "added up without dividing", "That is the total that the pairs earn. What turns it into a mean?"
)
def _(actual, shares):
    return auc_from_pairs(actual, shares) * np.sum(actual == 1) * np.sum(actual == 0)


@auc_from_pairs.mistake(
    "never went below one half",
    "Where the AUC is below 0.5, you give 1 minus it. What should a backwards ranking score?",
)
def _(actual, shares):
    return max(auc_from_pairs(actual, shares), auc_from_pairs(actual, -shares))


auc_and_threshold = ChoiceExercise(
    id="auc_and_threshold",
    title="What moves the AUC?",
    prompt="""
        A KNN model calls a penguin male if its vote share for male is at least 0.5. To find more
        of the males, you lower that threshold to 0.3. What happens to the model's AUC?
    """,
    options=[
        "It stays the same.",
        (
            "It rises.",
            "confused AUC with recall",
            "Recall does rise: you move to another point of the curve. Does the curve move?",
        ),
        (
            "It falls.",
            "confused AUC with the false positive rate",
            "False positives do rise at this one point. Which thresholds does the area cover?",
        ),
        (
            "It depends on whether accuracy improves.",
            "confused AUC with accuracy",
            "Accuracy belongs to one threshold. Did `auc_from_pairs` need a threshold?",
        ),
    ],
    hints=["What did the explorer's slider move?", "Do any vote shares change?"],
    why="The threshold picks a point on the curve. The curve and its area come from the shares.",
    minutes=2,
)

coin_toss_auc = ChoiceExercise(
    id="coin_toss_auc",
    title="An area of 0.25",
    prompt="Some vote shares for the positive class have an AUC of 0.25. What does that mean?",
    options=[
        (
            "A quarter of the predictions are right.",
            "confused AUC with accuracy",
            "That would be an accuracy. What does AUC compare, when you work it out from pairs?",
        ),
        (
            "The shares are a little better than guessing, which scores 0.",
            "took 0 for the AUC of guessing",
            "Random shares put the positive row first in about half of the pairs. What is "
            "their AUC?",
        ),
        (
            "The model is good, and you should report 0.75.",
            "chose the direction from the test rows",
            "You would be using the test labels to decide what the model meant. Could you do "
            "that for a new row?",
        ),
        "Negative rows tend to get the higher shares.",
    ],
    hints=["Think of the pairs.", "Who wins most of the pairs, if the positive row does not?"],
    why="""
        The ranking is backwards on these rows, which is worse than guessing. That may be bad
        luck on a small test set, or a fault in the code. Either way it needs looking into.
    """,
    minutes=2,
)

audit_notes = WrittenExercise(
    id="audit_notes",
    on_paper=False,
    title="Your audit",
    prompt="""
        Write down the three faults that you suspect in lesson 5's `analyse` and the functions that
        it calls. For each, name the line or function, say what it does, and say what it should do.
        One fault may involve more than one line.
    """,
    model_answer="""
        1. classify returns the number of votes that the winner got, and match_coding hides that by
        turning 2 and 3 into 0 and 1. It should return the winning class.
        2. The AUC is computed from predicted labels, and area_under_roc reverses it when the test
        labels suggest so. It should use the share of class 1, with the direction fixed.
        3. analyse scales all 32 cars before it splits them. The scaler should learn from the
        training rows only.
    """,
    rubric=[
        "`classify` returns the winner's count instead of its class.",
        "The AUC comes from labels instead of shares, and its direction is chosen from the data.",
        "The scaler learns from all rows, test rows included.",
    ],
    hints=[
        "Follow one car through `classify` by hand, with the neighbors `[1, 1, 1]`.",
        "What did we pass to `kc.roc_auc` for the penguins? What is passed here?",
        "Which rows has the scaler seen by the time that the test rows are picked out?",
    ],
    why="None of the three raises an error. Each shows when you ask what a value ought to be.",
    minutes=8,
)


def rows_and_a_query(rng):
    n, d = rng.integers(4, 13), rng.integers(2, 6)
    rows, query = rng.normal(size=(n, d)).round(3), rng.normal(size=d).round(3)
    metric = str(rng.choice([*METRICS, "manhattan", "chebyshev"]))
    distances = np.sort(kc.pairwise_distances([query], rows, metric)[0])
    if np.diff(distances).min() < 1e-9:
        return rows_and_a_query(rng)
    return rows, rng.permutation(np.arange(n) % 2), query, metric


FOUR_ROWS = [[1.0, 1.0], [2.0, 1.0], [1.0, 3.0], [9.0, 8.0]]


@code_exercise(
    title="Mend the classifier",
    prompt="""
        Write `mended_classify(rows, labels, query, metric)`. Copy the body of lesson 5's
        `classify`, and change as little as you can, so that it returns the class that most of the
        three nearest rows have. `rows` is a NumPy array of training rows, `labels` an array of
        their classes (0 or 1), `query` one row, and `metric` a metric's name. Do without
        `kc.KNNClassifier`.
    """,
    hints=[
        "Print `votes` for one query. What do its positions stand for, and what do its values?",
        "For the labels `[1, 0, 1]`, `votes` is `[1, 2]`. You want the *position* of the 2.",
        "`.max()` gives an array's largest value, and `.argmax()` gives its position.",
    ],
    why="""
        `np.bincount` puts the votes for class 0 at position 0, and those for class 1 at position
        1. `max` gives the largest count, and `argmax` its position, which is the class.
    """,
    examples=[
        (FOUR_ROWS, [0, 1, 1, 0], [1.0, 1.0], "euclidean"),
        (FOUR_ROWS, [0, 0, 0, 1], [1.0, 2.0], "euclidean"),
        (FOUR_ROWS, [0, 1, 0, 1], [1.0, 1.0], "cosine"),
        (FOUR_ROWS, [0, 1, 0, 1], [1.0, 1.0], "euclidean"),
        ([[1, 2], [3, 1], [-4, 0]], [1, 1, 1], [1, 1], "manhattan"),
    ],
    generate=rows_and_a_query,
    draws=20,
    forbid=["KNNClassifier"],
    minutes=3,
)
def mended_classify(rows, labels, query, metric):
    """Return the commonest class among the three rows nearest to the query."""
    distances = kc.pairwise_distances([query], rows, metric)[0]
    nearest = np.argsort(distances, kind="stable")[:3]
    votes = np.bincount(labels[nearest])
    return votes.argmax()


def voters(rows, labels, query, metric):
    return labels[np.argsort(kc.pairwise_distances([query], rows, metric)[0], kind="stable")[:3]]


@mended_classify.mistake(
    COUNT, "The classes are 0 and 1, so that cannot be one. What does this number count?"
)
def _(*arguments):
    return np.bincount(voters(*arguments)).max()


@mended_classify.mistake(
    "relabelled the count",
    "You return 1 when the neighbors all agree, and 0 when they do not. Does the size of a "
    "majority tell you who won?",
)
def _(*arguments):
    return np.bincount(voters(*arguments)).max() - 2


@mended_classify.mistake(
    "took the largest label",
    "One neighbor of class 1 is enough to win your vote. Are you comparing labels, or counts?",
)
def _(*arguments):
    return voters(*arguments).max()


@mended_classify.mistake(
    "used a class as a position",
    "That is the label found by using the winning class as a position. What does a position "
    "in `votes` already stand for?",
)
def _(*arguments):
    return voters(*arguments)[mended_classify(*arguments)]


@mended_classify.mistake(
    "used a class as a position",
    "That is the label found by using the winning class as a position. What does a position "
    "in `votes` already stand for?",
)
def _(rows, labels, query, metric):
    return labels[mended_classify(rows, labels, query, metric)]


@mended_classify.mistake(
    "ignored the metric",
    "That is the Euclidean result, whatever the metric. Does `metric` reach the distances?",
)
def _(rows, labels, query, metric):
    return mended_classify(rows, labels, query, "euclidean")


@mended_classify.mistake(
    "let only the nearest neighbor vote",
    "That is the class of the single nearest row. Who else should vote?",
)
def _(rows, labels, query, metric):
    return voters(rows, labels, query, metric)[0]


def split_cars(seed, scaling="training rows"):
    cars = kc.load_mtcars()
    X, y = cars[["mpg", "hp"]].to_numpy(), cars["am"].to_numpy()
    train = kc.r_sample(32, 22, seed)
    test = np.setdiff1d(np.arange(32), train)
    learn_from = {"training rows": (X[train],) * 2, "all rows": (X, X), "own": (X[train], X[test])}
    parts = [X[train], X[test]]
    if scaling:
        scalers = [kc.StandardScaler().fit(rows) for rows in learn_from[scaling]]
        parts = [scaler.transform(part) for scaler, part in zip(scalers, parts, strict=True)]
    return *parts, y[train], y[test]


def a_clear_split(rng):
    """A seed with both classes to test, and no tie for third place that rounding could decide."""
    while True:
        seed, metric = int(rng.integers(1000)), str(rng.choice(METRICS))
        X_train, X_test, _, y_test = split_cars(seed)
        distances = np.sort(kc.pairwise_distances(X_test, X_train, metric))
        if 0 < y_test.sum() < len(y_test) and np.all(distances[:, 3] - distances[:, 2] > 1e-9):
            return seed, metric


@code_exercise(
    title="Stretch: mend the whole analysis",
    prompt="""
        Write `mended_analysis(seed, metric)`: lesson 5's `analyse`, with every fault mended.
        Predict `am` from the standardised `mpg` and `hp` of `kc.load_mtcars()`, with k = 3. The
        training rows are `kc.r_sample(32, 22, seed)`, in that order, and the other cars are the
        test rows, so the lesson's `train`, `test` and `actual` will not do. Return the pair
        `(accuracy, auc)`, with 1 as the positive class. You may use anything in `kc`. If one of the
        faults still changes a result, the check points to it.
    """,
    hints=[
        "Split first, while the features are in their own units. Then scale.",
        '`kc.KNNClassifier(k=3, metric=metric, scale="standard")` scales, searches and votes.',
        "Accuracy needs `predict`. `kc.roc_auc` needs column 1 of `predict_proba`.",
    ],
    why="""
        The model learns its scale inside `fit`, so the test rows cannot leak into it. Accuracy
        is scored on classes and AUC on vote shares, and nothing is relabelled or reversed.
    """,
    # Seed 170 is first because there the direction gets reversed even for vote shares.
    examples=[
        (170, "euclidean"),
        (123, "cosine"),
        (123, "euclidean"),
        (1, "cosine"),
        (979, "euclidean"),  # the first and the last car are test rows
    ],
    generate=a_clear_split,
    draws=3,
    minutes=10,
)
def mended_analysis(seed, metric):
    """Return (accuracy, auc) for the cars, on the split that this seed gives."""
    cars = kc.load_mtcars()
    X, y = cars[["mpg", "hp"]].to_numpy(), cars["am"].to_numpy()
    train = kc.r_sample(32, 22, seed)
    test = np.setdiff1d(np.arange(32), train)
    model = kc.KNNClassifier(k=3, metric=metric, scale="standard").fit(X[train], y[train])
    shares = model.predict_proba(X[test])[:, 1]
    return model.score(X[test], y[test]), kc.roc_auc(y[test], shares, positive=1)


def faulty_analysis(counts, labels, reverses, scaling, seed, metric):
    X_train, X_test, y_train, actual = split_cars(seed, scaling)
    shares = kc.KNNClassifier(3, metric).fit(X_train, y_train).predict_proba(X_test)[:, 1]
    predicted = (shares > 0.5).astype(int)
    if counts:
        predicted = np.unique(np.isin(shares, [0, 1]), return_inverse=True)[1]
    ranking = predicted if labels else shares
    auc = kc.roc_auc(actual, ranking, positive=1)
    if reverses and np.median(ranking[actual == 0]) > np.median(ranking[actual == 1]):
        auc = 1 - auc
    return kc.accuracy(actual, predicted), auc


FAULTS = [
    (
        COUNT,
        "Your predictions still say whether the neighbors agreed, whichever class they chose. "
        "What does your classifier return, before any relabelling?",
    ),
    (
        "drew ROC from labels",
        "Your AUC comes from the predicted classes, which cannot tell a narrow vote from a clear "
        "one. What does a ROC curve need, to rank the rows?",
    ),
    (
        "chose the direction from the test rows",
        "Your AUC is sometimes turned into 1 minus itself. Should the test labels have a say in "
        "what a high share means?",
    ),
    (
        "scaled before splitting",
        "The test cars still help to set the mean and the standard deviation. Which rows should "
        "the scaler learn from?",
    ),
]

# Any mixture of the faults may be left in. The message is about the first of them.
for present in product([False, True], repeat=len(FAULTS)):
    counts, labels, reverses, leaks = present
    if any(present):
        scaling = "all rows" if leaks else "training rows"
        mended_analysis.mistake(*FAULTS[present.index(True)])(
            partial(faulty_analysis, counts, labels, reverses, scaling)
        )

mended_analysis.mistake(
    "scaled the test set on its own",
    "The test cars are scaled by their own mean and standard deviation, so they are on another "
    "scale than the training cars. How many scalers do you need?",
)(partial(faulty_analysis, False, False, False, "own"))

mended_analysis.mistake(
    "did not scale",
    "The features are left in their own units, where horsepower swamps fuel economy. The scaling "
    "should stay: where does it belong?",
)(partial(faulty_analysis, False, False, False, None))


@mended_analysis.mistake(
    "took the shares of the negative class",
    "Your AUC ranks the cars by their share of class 0. Which column of `predict_proba` belongs "
    "to the positive class?",
)
def _(seed, metric):
    accuracy, auc = mended_analysis(seed, metric)
    return accuracy, 1 - auc


@mended_analysis.mistake(
    "ignored the seed",
    "That is the result for the lesson's split, whatever the seed. Where do your `train` and "
    "`test` come from?",
)
def _(seed, metric):
    return mended_analysis(123, metric)


@mended_analysis.mistake(
    "ignored the metric", "That is the Euclidean result. Does `metric` reach your model?"
)
def _(seed, metric):
    return mended_analysis(seed, "euclidean")


@mended_analysis.mistake(
    "scored against another split's labels",
    "That is the result of scoring against the classes of seed 123's test cars, which the "
    "lesson calls `actual`. What are the classes of this split's test cars?",
)
def _(seed, metric):
    X_train, X_test, y_train, _ = split_cars(seed)
    actual = split_cars(123)[3]
    model = kc.KNNClassifier(3, metric).fit(X_train, y_train)
    return model.score(X_test, actual), kc.roc_auc(actual, model.predict_proba(X_test)[:, 1], 1)


def false_alarm_rate(positive=0, scale="standard", threshold=None):
    from sklearn.datasets import load_breast_cancer  # here, so that most exercises need only NumPy

    X, y = load_breast_cancer(return_X_y=True)
    model = kc.KNNClassifier(k=15, scale=scale).fit(X[:400], y[:400])
    shares, is_positive = model.predict_proba(X[400:])[:, positive], y[400:] == positive
    return np.mean(shares[~is_positive] >= (threshold or shares[is_positive].min()))


@value_exercise(
    title="Miss no tumour",
    prompt="""
        1. Load the Wisconsin tumours with `load_breast_cancer(return_X_y=True)`, from
           `sklearn.datasets`. Class 0, malignant, is positive.
        2. Fit KNN with k = 15, standardised, on the first 400 rows, `X[:400]` and `y[:400]`.
        3. Get the other rows' shares for class 0, and their ROC curve.

        What is the lowest false positive rate that finds every malignant tumour?
    """,
    hints=[
        "The shares of class 0 are `predict_proba(X[400:])[:, 0]`.",
        "Print the rates of `roc_curve(y[400:], shares, pos_label=0)`. Where does the true "
        "positive rate first reach 1?",
    ],
    why="""
        The lowest share of any malignant tumour is 0.4. That threshold also catches 10 of the 130
        benign ones, a rate of {{answer}}. Having chosen it on these rows, we would need new rows
        to learn how many tumours it misses.
    """,
    decimals=3,
    minutes=8,
)
def tumour_false_alarms():
    return false_alarm_rate()


@tumour_false_alarms.mistake("did not scale", "That is the rate without scaling. Can you add it?")
def _():
    return false_alarm_rate(scale=None)


@tumour_false_alarms.mistake(
    "kept the majority vote",
    "That is the rate at a threshold of 0.5. Is every malignant tumour found there?",
)
def _():
    return false_alarm_rate(threshold=0.5)


@tumour_false_alarms.mistake(
    "took the wrong class as positive",
    "That is the rate with benign as the positive class. Which column holds class 0?",
)
def _():
    return false_alarm_rate(positive=1)
