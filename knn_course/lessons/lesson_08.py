"""Exercises for lesson 8: the neighbors' mean, weights, and scores for numbers."""

from functools import cache

import numpy as np

import knn_course as kc
from knn_course.exercises import ChoiceExercise, WrittenExercise, code_exercise, value_exercise
from knn_course.lessons.inputs import (
    classes,
    four_differences,
    has_one_winner,
    numbers,
    rows_and_query,
)


def targets_and_query(rng):
    X, query = rows_and_query(rng)
    return X, numbers(rng, len(X), -10, 35), query, int(rng.integers(1, len(X)))


def distances_to(query, rows):
    return np.linalg.norm(rows - query, axis=1)


@code_exercise(
    title="The neighbors' mean",
    prompt="""
        Write `neighbors_mean(X_train, y_train, query, k)`, which returns the mean target of the `k`
        training rows nearest to `query` by Euclidean distance. `X_train` is a NumPy array with a
        row for each car and any number of features, `y_train` is an array of their targets, and
        `query` is one row. No two rows will be equally far away.
    """,
    hints=[
        "There are three steps: measure the distance to every row, pick the nearest k, average.",
        "`np.argsort(distances)` lists the positions from the nearest row to the furthest.",
        "With the first k of those positions in `nearest`, the targets are `y_train[nearest]`.",
    ],
    why="""
        Everything up to the last line is the same as in a classifier. The features decide who the
        neighbors are, and the targets decide what they say.
    """,
    examples=[
        (np.array([[1.0], [2], [4], [9]]), [30.0, 26, 16, 10], [1.2], 3),
        (np.array([[9.0, 9], [3, 3], [0, 5], [1, 0]]), [10.0, 20, 26, 30], [0.0, 0], 2),
        ([[3, 3], [4, 0]], [10, 15], [0, 0], 1),
        ([[1], [2], [4]], [5, 5, -2], [2], 3),
        ([[1], [2], [4]], [7, 0, 4], [2], 1),
        ([[0.04], [0.01]], [0.5, -0.25], [0.02], 1),
    ],
    generate=targets_and_query,
    draws=12,
    forbid=["KNNRegressor"],
)
def neighbors_mean(X_train, y_train, query, k):
    """Return the mean target of the k training rows nearest to the query."""
    distances = np.sqrt(np.sum((X_train - query) ** 2, axis=1))
    nearest = np.argsort(distances)[:k]
    return np.mean(y_train[nearest])


@neighbors_mean.mistake(
    "averaged the distances",
    "That is how far away the neighbors are, on average. Which of their numbers are we predicting?",
)
def _(X_train, y_train, query, k):
    return neighbors_mean(X_train, distances_to(query, X_train), query, k)


@neighbors_mean.mistake(
    "took the furthest rows",
    "That is the mean of the rows furthest from the query. At which end of the ranking are the "
    "small distances?",
)
def _(X_train, y_train, query, k):
    return np.mean(y_train[np.argsort(distances_to(query, X_train))[-k:]])


@neighbors_mean.mistake(
    "took the first k rows of the table",
    "That is the mean of the first rows in the table, wherever the query is. If you sort the "
    "distances, how do the targets keep up with them?",
)
def _(X_train, y_train, query, k):
    return np.mean(y_train[:k])


@neighbors_mean.mistake(
    "added up without dividing",
    "That is the total of the neighbors' targets. What turns a total into a mean?",
)
def _(X_train, y_train, query, k):
    return k * neighbors_mean(X_train, y_train, query, k)


@neighbors_mean.mistake(
    "averaged the positions",
    "That is the mean of the neighbors' positions. What do you look up at those positions?",
)
def _(X_train, y_train, query, k):
    return neighbors_mean(X_train, np.arange(len(y_train)), query, k)


@neighbors_mean.mistake(
    "averaged the features",
    "That is the mean of the neighbors' features. Which array holds what we are predicting?",
)
def _(X_train, y_train, query, k):
    return neighbors_mean(X_train, X_train, query, k)


@neighbors_mean.mistake(
    "used the Manhattan distance",
    "That is the result with the Manhattan distance. How does the Euclidean distance combine "
    "the differences?",
)
def _(X_train, y_train, query, k):
    return np.mean(y_train[np.argsort(np.abs(X_train - query).sum(axis=1), kind="stable")[:k]])


@neighbors_mean.mistake(
    "skipped the nearest row",
    "That mean leaves out the very nearest row. At which position does Python start counting?",
)
def _(X_train, y_train, query, k):
    return np.mean(y_train[np.argsort(distances_to(query, X_train))[1 : k + 1]])


@neighbors_mean.mistake(
    "averaged every row",
    "That is the mean of all the targets, wherever the query is. Which rows should count?",
)
def _(X_train, y_train, query, k):
    return np.mean(y_train)


@neighbors_mean.mistake(
    "used only the first feature",
    "That is the result when only the first feature decides who is near. How can all of them "
    "count?",
)
def _(X_train, y_train, query, k):
    return neighbors_mean(X_train[:, :1], y_train, query[:1], k)


def some_predictions(rng):
    """The actual values are never all equal."""
    while True:
        actual, errors = numbers(rng, (2, rng.integers(3, 13)))
        if np.ptp(actual):
            return actual, (actual + errors).round(1)


PREDICTIONS = [([10.0, 20], [11.0, 13]), ([10.0, 20, 30], [14.0, 20, 28]), ([1.0, 3], [5.0, 0])]


@code_exercise(
    title="Root mean squared error",
    prompt="""
        Write `root_mean_squared_error(actual, predicted)` for two NumPy arrays of the same length.
        For `actual = [10, 20]` and `predicted = [11, 13]`, the result is 5.
    """,
    hints=[
        "Read the name backwards: error, squared, mean, root.",
        "`(actual - predicted) ** 2` holds the squared residuals. Then `np.mean`, `np.sqrt`.",
    ],
    why="""
        This is the Euclidean distance between the two arrays with a mean in place of the sum, so
        that scoring more rows does not make it larger.
    """,
    examples=[
        *PREDICTIONS,
        ([2.5], [-1.0]),
        ([1, 2], [1, 2]),
        ([0, -3], [2, 4]),
        ([0.1, 0.2], [0.11, 0.13]),
    ],
    generate=some_predictions,
    forbid=["rmse"],
    spare=True,
)
def root_mean_squared_error(actual, predicted):
    """Return the RMSE of the predictions."""
    return np.sqrt(np.mean((actual - predicted) ** 2))


@root_mean_squared_error.mistake(
    "forgot the square root",
    "That is the mean squared error, in squared units. What brings it back to the target's units?",
)
def _(actual, predicted):
    return np.mean((actual - predicted) ** 2)


@root_mean_squared_error.mistake(
    "added up instead of averaging",
    "That total would grow with every row that is scored. What does the M in RMSE stand for?",
)
def _(actual, predicted):
    return np.linalg.norm(actual - predicted)


@root_mean_squared_error.mistake(
    "gave the mean absolute error",
    "That is the MAE, the mean size of the residuals. A root straight after the square only "
    "removes the sign: which step belongs between them?",
)
def _(actual, predicted):
    return np.mean(np.abs(actual - predicted))


@root_mean_squared_error.mistake(
    "averaged before squaring",
    "Residuals above and below 0 cancel before they are squared. Are the brackets around "
    "the right part?",
)
def _(actual, predicted):
    return np.abs(np.mean(actual - predicted))


@root_mean_squared_error.mistake(
    "divided after taking the root",
    "You take the root of the total, and divide afterwards. Does the mean belong inside the root "
    "or outside?",
)
def _(actual, predicted):
    return np.linalg.norm(actual - predicted) / len(actual)


@root_mean_squared_error.mistake(
    "halved instead of taking the root",
    "That is half of the mean squared error, not its root. If you wrote `x ** 1 / 2`, Python "
    "reads it as `(x ** 1) / 2`.",
)
def _(actual, predicted):
    return np.mean((actual - predicted) ** 2) / 2


@root_mean_squared_error.mistake(
    "forgave a constant error",
    "That is the standard deviation of the residuals, which is 0 if every prediction is 100 too "
    "high. How large are the residuals themselves?",
)
def _(actual, predicted):
    return np.std(actual - predicted)


def four_predictions(rng):
    """The squared residuals add up to a square, so that the root is easy."""
    residuals, actual = four_differences(rng), rng.integers(20, 50, 4)
    total = np.sum(residuals**2)
    steps = {"residuals": residuals, "total": total, "mean": total / 4}
    return {"actual": actual, "predicted": actual - residuals, **steps}


@value_exercise(
    title="RMSE by hand",
    prompt="The actual values are {{actual}}, and the predictions {{predicted}}. What is the RMSE?",
    hints=["Write down the four residuals.", "Square them, take the mean, and then the root."],
    why="""
        The residuals are {{residuals}}. Their squares add up to {{total}}, so the mean square is
        {{mean}}, and its root is {{answer}}.
    """,
    draw=four_predictions,
)
def rmse_by_hand(residuals):
    return np.sqrt(np.mean(residuals**2))


@rmse_by_hand.mistake("forgot the square root", "That is the mean square. What is the last step?")
def _(mean):
    return mean


@rmse_by_hand.mistake(
    "gave the mean absolute error", "That is the MAE. What does RMSE do to each residual first?"
)
def _(residuals):
    return np.mean(np.abs(residuals))


@rmse_by_hand.mistake(
    "added up instead of averaging", "That is the root of the total. What does the M stand for?"
)
def _(total):
    return np.sqrt(total)


@rmse_by_hand.mistake(
    "divided after taking the root", "You divide after the root. Which of the two comes first?"
)
def _(total):
    return np.sqrt(total) / 4


@code_exercise(
    title="Better than the mean?",
    prompt="""
        Write `r_squared(actual, predicted)`, which returns R² for two NumPy arrays of the same
        length. The actual values are never all equal. Perfect predictions give 1, and bad ones may
        give a negative number. For `actual = [10, 20, 30]` and `predicted = [14, 20, 28]`, it is
        1 − 20 / 200 = 0.9.
    """,
    hints=[
        "You need two sums of squared residuals: the model's and the baseline's.",
        "The baseline predicts `np.mean(actual)` for every row.",
        "Divide the model's sum by the baseline's, and take the result away from 1.",
    ],
    why="""
        The fraction is the share of the baseline's squared error that the model still makes, so 1
        minus it is the share that the model removes. The units cancel in the division.
    """,
    # Not the first pair: its R² of 0 would make a poor illustration of any mistake.
    examples=[
        *PREDICTIONS[1:],
        ([1, 2, 6], [1, 2, 6]),
        ([1, 2, 6], [4, 4, 4]),
        ([0.01, 0.02, 0.06], [0.02, 0.02, 0.04]),
    ],
    generate=some_predictions,
    forbid=["r2"],
)
def r_squared(actual, predicted):
    """Return the share of the baseline's squared error that the predictions remove."""
    model_error = np.sum((actual - predicted) ** 2)
    baseline_error = np.sum((actual - np.mean(actual)) ** 2)
    return 1 - model_error / baseline_error


@r_squared.mistake(
    "gave the share of error that remains",
    "That is the share of the baseline's error that is left, which is 0 for a perfect model. What "
    "share has been removed?",
)
def _(actual, predicted):
    return 1 - r_squared(actual, predicted)


@r_squared.mistake(
    "swapped actual and predicted",
    "The lower sum measures how much the predictions vary. Whose spread should it measure?",
)
def _(actual, predicted):
    return r_squared(predicted, actual)


@r_squared.mistake(
    "took the mean of the predictions as the baseline",
    "Your baseline answers with the mean of the predictions, so it depends on the model. Which "
    "mean should it use?",
)
def _(actual, predicted):
    return 1 - np.sum((actual - predicted) ** 2) / np.sum((actual - np.mean(predicted)) ** 2)


@r_squared.mistake(
    "squared the correlation",
    "That is the squared correlation, which stays at 1 if every prediction is 100 too high. How "
    "large are the residuals themselves?",
)
def _(actual, predicted):
    return np.corrcoef(actual, predicted)[0, 1] ** 2


@r_squared.mistake(
    "turned the fraction upside down",
    "You divide the baseline's error by the model's. Which of them belongs on top?",
)
def _(actual, predicted):
    return 1 - 1 / (1 - r_squared(actual, predicted))


@r_squared.mistake(
    "measured the baseline against the predictions",
    "The lower sum compares the mean with the predictions. What should the baseline be scored "
    "against?",
)
def _(actual, predicted):
    return 1 - np.sum((actual - predicted) ** 2) / np.sum((predicted - np.mean(actual)) ** 2)


@r_squared.mistake(
    "squared R² again",
    "That is R² squared once more, which hides a negative score. Does the formula end with a "
    "square?",
)
def _(actual, predicted):
    return r_squared(actual, predicted) ** 2


@r_squared.mistake(
    "never went below 0",
    "Your result stops at 0. What should a model get that is worse than the baseline?",
)
def _(actual, predicted):
    return max(0, r_squared(actual, predicted))


@r_squared.mistake(
    "forgave a constant error",
    "That compares variances, so predictions that are all 100 too high would score 1. How "
    "large are the residuals themselves?",
)
def _(actual, predicted):
    return 1 - np.var(actual - predicted) / np.var(actual)


@r_squared.mistake(
    "compared the spreads",
    "That compares how far the predictions and the actual values lie from the mean, and never"
    " compares one with the other. Where are the model's residuals?",
)
def _(actual, predicted):
    return np.sum((predicted - np.mean(actual)) ** 2) / np.sum((actual - np.mean(actual)) ** 2)


@r_squared.mistake(
    "used absolute errors",
    "That compares the sizes of the residuals. What does R² do to each one before adding up?",
)
def _(actual, predicted):
    return 1 - np.sum(np.abs(actual - predicted)) / np.sum(np.abs(actual - np.mean(actual)))


def diabetes():
    from sklearn.datasets import load_diabetes  # here, so that most exercises need only NumPy

    return load_diabetes(return_X_y=True, scaled=False)


def diabetes_score(scale="standard", scored=slice(300, None), k=15):
    X, y = diabetes()
    return kc.KNNRegressor(k, scale=scale).fit(X[:300], y[:300]).score(X[scored], y[scored])


@value_exercise(
    title="A year later",
    prompt="""
        `load_diabetes(return_X_y=True, scaled=False)`, from `sklearn.datasets`, has ten
        measurements of each patient, and how far their illness had advanced a year later. Fit KNN
        with k = 15, standardised, on the first 300 rows. What is R² on the rest?
    """,
    hints=[
        'Fit `kc.KNNRegressor(k=15, scale="standard")` on `X[:300]` and `y[:300]`.',
        "Pass `y[300:]` and the predictions for `X[300:]` to `kc.r2`, in that order.",
    ],
    why="R² is {{answer}}: the model removes about half of the baseline's squared error.",
    decimals=3,
    minutes=5,
)
def diabetes_r_squared():
    return diabetes_score()


@diabetes_r_squared.mistake("did not scale", "That is R² without scaling. Can you add it?")
def _():
    return diabetes_score(scale=None)


@diabetes_r_squared.mistake(
    "scored the training rows", "That is R² on the training rows. Which rows are unseen?"
)
def _():
    return diabetes_score(scored=slice(300))


@diabetes_r_squared.mistake(
    "took the baseline's mean from the training rows",
    "That compares with the training rows' mean. Which values' mean does the formula for R² use?",
)
def _():
    _, y = diabetes()
    squared_error = (1 - diabetes_score()) * np.var(y[300:])
    return 1 - squared_error / np.mean((y[300:] - np.mean(y[:300])) ** 2)


@diabetes_r_squared.mistake("ignored k", "That is R² with five neighbors. How many are wanted?")
def _():
    return diabetes_score(k=5)


@code_exercise(
    title="Weights from distances",
    prompt="""
        Write `distance_weights(distances)`, which takes a NumPy array of the neighbors' distances
        and returns their weights in the same order. The weights are proportional to 1 / distance
        and add up to 1, so `[1, 3]` gives `[0.75, 0.25]`. If any distances are 0, those neighbors
        share all the weight equally, so `[0, 2, 0]` gives `[0.5, 0, 0.5]`.
    """,
    hints=[
        "Work out raw weights first, then divide them by their total.",
        "Deal with zeros before you divide: `np.any(distances == 0)` tells you if there are any.",
        "`distances == 0` is an array of True and False, which count as 1 and 0. It can serve as "
        "the raw weights.",
    ],
    why="""
        As a neighbor comes closer, 1 / distance grows without limit and its share approaches the
        whole. Giving an exact match all the weight continues that, with no division by zero.
    """,
    examples=[
        ([1.0, 3.0],),
        ([4.0, 1.0, 2.0],),
        ([0.0, 2.0],),
        ([0.0, 2.0, 0.0],),
        ([1, 3],),
        ([2, 0, 0, 1, 0],),
        ([0.0, 0.0],),
        ([2.5],),
        ([2.0, 2.0, 0.5],),
        ([0.02, 0.005],),
        ([0.05, 0.0],),
    ],
    generate=lambda rng: (numbers(rng, rng.integers(2, 9), 0, 9),),
)
def distance_weights(distances):
    """Return a weight for each distance. The weights add up to 1."""
    exact = distances == 0
    raw = exact if np.any(exact) else 1 / distances
    return raw / np.sum(raw)


GROWING = (
    "gave weights that grow with distance",
    "The furthest neighbor gets the most weight. What gets smaller as a distance gets larger?",
)


@distance_weights.mistake(*GROWING)
def _(distances):
    return distances / np.sum(distances)


@distance_weights.mistake(*GROWING)
def _(distances):
    return distances / np.sum(distances) if np.all(distances) else distance_weights(distances)


NOT_SHARES = (
    "gave weights that do not add up to 1",
    "Those are raw weights, which would make a mean too large or too small. What can you divide "
    "them by so that they add up to 1?",
)


@distance_weights.mistake(*NOT_SHARES)
def _(distances):
    return 1 / distances


@distance_weights.mistake(*NOT_SHARES)
def _(distances):
    return 1 / distances if np.all(distances) else distance_weights(distances)


@distance_weights.mistake(
    "divided by a distance of zero",
    "A distance of 0 breaks your result: 1 / 0 has no finite value. Can you look for exact "
    "matches before you divide?",
)
def _(distances):
    return (1 / distances) / np.sum(1 / distances)


@distance_weights.mistake(
    "gave every exact match the whole weight",
    "Each exact match gets a weight of 1, so two of them add up to 2. How can they share it?",
)
def _(distances):
    return distance_weights(distances) if np.all(distances) else 1.0 * (distances == 0)


@distance_weights.mistake(
    "gave an exact match an ordinary weight",
    "You avoid dividing by 0, but the other neighbors still get weight. How much should be left "
    "for them when there is an exact match?",
)
def _(distances):
    raw = np.where(distances == 0, 0, 1 / distances)
    return raw / np.sum(raw)


@distance_weights.mistake(
    "gave an exact match an ordinary weight",
    "You avoid dividing by 0, but the other neighbors still get weight. How much should be left "
    "for them when there is an exact match?",
)
def _(distances):
    raw = np.where(distances == 0, 1, 1 / distances)
    return raw / np.sum(raw)


@distance_weights.mistake(
    "divided by the total distance",
    "You divide by the total of the distances. Which total would make the weights add up to 1?",
)
def _(distances):
    return 1 / distances / np.sum(distances) if np.all(distances) else distance_weights(distances)


@distance_weights.mistake(
    "gave the first exact match the whole weight",
    "The first exact match takes all the weight, even when there are several. How can they "
    "share it?",
)
def _(distances):
    first = np.arange(len(distances)) == np.argmin(distances)
    return distance_weights(distances) if np.all(distances) else 1.0 * first


@distance_weights.mistake(
    "used the squared distances",
    "Those weights follow 1 / distance². What should they be proportional to?",
)
def _(distances):
    return distance_weights(distances**2)


weighted_training_error = ChoiceExercise(
    id="weighted_training_error",
    title="A suspiciously good fit",
    prompt="""
        You fit k = 10 with distance weights to 100 houses, no two with the same features, and
        predict the prices of those same houses. The RMSE is 0. Why?
    """,
    options=[
        (
            "Ten neighbors are enough to average all of the noise away.",
            "trusting a training score",
            "An average of ten different prices would seldom hit one of them exactly. How much "
            "weight does each of the ten get here?",
        ),
        (
            "Prices that are too high cancel those that are too low.",
            "thought that errors cancel in RMSE",
            "Residuals are squared before they are averaged, so they cannot cancel. An RMSE of 0 "
            "means that every single prediction is exact.",
        ),
        (
            "Distant houses get the most weight, which evens things out.",
            "gave weights that grow with distance",
            "The weight is 1 / distance, so distant houses get the least. Which house is nearest?",
        ),
        "Each house matches itself and takes all the weight.",
    ],
    hints=[
        "When the query is a training row, how far away is its nearest neighbor?",
        "What weight does a neighbor at that distance get?",
    ],
    why="""
        With distance weights, every k repeats its training rows as k = 1 does. The training score
        is then perfect whatever the model is worth, so judge it on rows that were kept back.
    """,
    minutes=2,
)


def four_voters(rng):
    """Votes that are short decimals, with a round total, and not tied."""
    total = 0
    while total not in (2, 4, 5, 8, 10, 16, 20):
        votes = np.sort(rng.choice([0.25, 0.5, 1, 2, 2.5, 4, 5, 10], 4))[::-1]
        total = votes.sum()
    distances, labels = 1 / votes, rng.choice(["A", "B"], 4)
    for_a = votes[labels == "A"].sum()
    if for_a in (0, total / 2, total):
        return None
    steps = {"votes": votes, "for_a": for_a, "total": total}
    return {"distances": distances, "is_a": labels == "A", "classes": ", ".join(labels), **steps}


@value_exercise(
    title="A weighted vote by hand",
    prompt="""
        Four neighbors have the classes {{classes}}, at the distances {{distances}}. Each casts
        1 / distance votes. What share of the vote goes to A?
    """,
    hints=["Work out each neighbor's votes.", "Add up A's votes, and divide by all the votes."],
    why="""
        The neighbors cast {{votes}} votes. A gets {{for_a}} of the {{total}}, a share of
        {{answer}}.
    """,
    draw=four_voters,
)
def weighted_vote_by_hand(for_a, total):
    return for_a / total


@weighted_vote_by_hand.mistake(
    "ignored the weights", "That is A's share of the neighbors. Where do the distances come in?"
)
def _(is_a):
    return np.mean(is_a)


@weighted_vote_by_hand.mistake(
    "gave weights that grow with distance",
    "That is A's share of the distances. Should a far neighbor count for more, or less?",
)
def _(distances, is_a):
    return distances[is_a].sum() / distances.sum()


@weighted_vote_by_hand.mistake(
    "gave the total for the share", "That is A's total. What turns it into a share?"
)
def _(for_a):
    return for_a


def labelled_distances(rng):
    """The totals are never tied."""
    while True:
        size = rng.integers(4, 13)
        labels, distances = rng.choice(classes(rng), size), numbers(rng, size, 1, 6)
        if has_one_winner([np.sum(1 / distances[labels == label]) for label in set(labels)]):
            return labels, distances


def heaviest(labels, weights):
    return max(sorted(set(labels)), key=lambda label: np.sum(weights[labels == label]))


@code_exercise(
    title="A weighted vote",
    prompt="""
        Write `weighted_vote(labels, distances)` for two NumPy arrays with one entry for each
        neighbor, in any order. Each neighbor gives its class 1 / distance votes. Return the class
        with the largest total. No distance is 0, and the totals are never tied.
    """,
    hints=[
        "Keep a running total for each class, in a dictionary.",
        "`zip(labels, distances)` gives you each label with its distance, and "
        "`totals.get(label, 0)` is the total so far.",
        "`max(totals, key=totals.get)` is the key with the largest value.",
    ],
    why="""
        One close neighbor can outvote several distant ones, but enough distant ones still win.
        Dividing the totals by their sum would not change which is largest, so we can leave it out.
    """,
    examples=[
        (list("ABB"), [1.0, 4.0, 5.0]),
        (list("ABB"), [2.0, 3.0, 4.0]),
        (list("AAB"), [3.0, 4.0, 1.0]),
        (list("AAB"), [1.0, 2.0, 9.0]),
        ([0], [2.0]),
        ([1, 0, 1], [0.5, 0.2, 0.5]),
        (list("ABB"), [0.01, 0.03, 0.04]),
        (list("BAB"), [30.0, 20.0, 30.0]),
        (list("ABBB"), [1.0, 2.9, 2.9, 2.9]),
        (list("ABB"), [1.0, 2.1, 2.1]),
        (list("ABB"), [1.0, 1.2, 1.3]),
        (list("BAAB"), [2.0, 1.0, 9.0, 1.1]),
        ([1, -1], [0.14, 0.11]),
    ],
    generate=labelled_distances,
    draws=16,
    forbid=["KNNClassifier"],
)
def weighted_vote(labels, distances):
    """Return the class with the largest total of 1 / distance."""
    totals = {}
    for label, distance in zip(labels, distances, strict=True):
        totals[label] = totals.get(label, 0) + 1 / distance
    return max(totals, key=totals.get)


@weighted_vote.mistake(
    "gave weights that grow with distance",
    "That class has the largest total *distance*, so far neighbors count the most. What should "
    "each neighbor add to the total?",
)
def _(labels, distances):
    return heaviest(labels, distances)


@weighted_vote.mistake(
    "ignored the weights",
    "That class has the most neighbors, however far away they are. Where do the distances come in?",
)
def _(labels, distances):
    return heaviest(labels, np.ones(len(labels)))


@weighted_vote.mistake(
    "let only the nearest neighbor vote",
    "That class has the single heaviest vote. Do the votes of one class get added together?",
)
def _(labels, distances):
    return labels[np.argmin(distances)]


@weighted_vote.mistake(
    "returned the total for the class", "That is the winning total. Which class has it?"
)
def _(labels, distances):
    return np.sum(1 / distances[labels == weighted_vote(labels, distances)])


@weighted_vote.mistake(
    "counted only the last neighbor of each class",
    "That is the winner when only the last neighbor of each class counts. Do you add to a "
    "class's total, or replace it?",
)
def _(labels, distances):
    last = dict(zip(labels, distances, strict=True))
    return min(last, key=last.get)


@weighted_vote.mistake(
    "took the largest label",
    "That is the class that sorts last, whatever its total. Are you comparing the labels "
    "themselves, or their totals?",
)
def _(labels, distances):
    return max(labels)


@weighted_vote.mistake(
    "took the smallest total distance",
    "That class has the smallest total distance, so each extra neighbor weakens a class. "
    "Which comes first, 1 / distance or the adding up?",
)
def _(labels, distances):
    return heaviest(labels, -distances)


@weighted_vote.mistake(
    "averaged the votes",
    "That class has the largest *mean* vote, so more neighbors do not help it. What should "
    "happen to a class's votes?",
)
def _(labels, distances):
    sizes = np.array([np.sum(labels == label) for label in labels])
    return heaviest(labels, 1 / distances / sizes)


@weighted_vote.mistake(
    "used the squared distances",
    "That is the winner with 1 / distance² votes. How many should each neighbor give?",
)
def _(labels, distances):
    return heaviest(labels, 1 / distances**2)


beyond_the_data = ChoiceExercise(
    id="beyond_the_data",
    title="A larger flat",
    prompt="""
        Five flats of 30, 40, 50, 60 and 70 square metres rent for 300, 400, 500, 600 and 700 a
        month. What does KNN with k = 3 and uniform weights predict for 120 square metres?
    """,
    options=[
        (
            "1,200",
            "expecting extrapolation",
            "That continues the trend, as a straight line would. Can a mean of three of these "
            "rents be higher than all of them?",
        ),
        "600",
        (
            "700",
            "used only the nearest neighbor",
            "That is the answer for k = 1. Which three flats are nearest?",
        ),
        (
            "Nothing, since no flat is near enough.",
            "expected KNN to refuse a far query",
            "KNN has no idea of near enough. Some three flats are always the nearest.",
        ),
    ],
    hints=["Which three flats are nearest to 120 square metres?", "Take the mean of their rents."],
    why="""
        The neighbors are the flats of 50, 60 and 70 square metres, whose mean rent is 600. A flat
        of 1,000 square metres would have the same neighbors and get the same answer.
    """,
    minutes=2,
)

knn_or_line = WrittenExercise(
    id="knn_or_line",
    title="KNN or a straight line?",
    prompt="""
        A café has two years of daily records, with temperatures from 0 to 30 °C. Sales are high on
        cold days (soup) and on hot days (ice cream), and low in between. One day's sales were typed
        in ten times too large. In three or four sentences, say whether you would predict sales from
        temperature with KNN or a straight line, what the typing error does to KNN, and how far you
        would trust KNN for a day of 38 °C.
    """,
    model_answer="""
        I would use KNN, because sales fall and then rise again, which a straight line cannot
        follow. The typing error raises the predictions only at temperatures where that day is a
        neighbor, and by more if k is small, so I would correct it or leave the day out. At 38 °C,
        KNN repeats the mean of the hottest days on record. It cannot continue the rise, so I would
        not trust it there.
    """,
    rubric=[
        "KNN, because a straight line cannot follow a pattern that falls and rises.",
        "The outlier spoils only the predictions near its own temperature, most at small k.",
        "At 38 °C, KNN repeats the hottest days' mean, since it cannot extrapolate.",
    ],
    hints=[
        "Sketch sales against temperature, and try to lay a ruler along your sketch.",
        "For which queries is the mistyped day a neighbor? Who are the neighbors at 38 °C?",
    ],
    why="KNN is local, so it follows any shape, confines an outlier and stops at the edge.",
    minutes=5,
)


@cache
def best_diabetes_score(weights=("uniform", "distance"), scoring="neg_root_mean_squared_error"):
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    pipeline = make_pipeline(StandardScaler(), KNeighborsRegressor())
    grid = {
        "kneighborsregressor__n_neighbors": [5, 15, 45],
        "kneighborsregressor__weights": weights,
    }
    return GridSearchCV(pipeline, grid, scoring=scoring).fit(*diabetes()).best_score_


@value_exercise(
    title="Tune a regressor",
    prompt="""
        On all of scikit-learn's `load_diabetes(return_X_y=True, scaled=False)`, let `GridSearchCV`,
        with its default folds, try a standardised model with k = 5, 15 and 45, and both kinds of
        weights. What is the lowest cross-validated RMSE, as a mean of the folds' RMSEs?
    """,
    hints=[
        "The grid needs `kneighborsregressor__n_neighbors` and `kneighborsregressor__weights`.",
        'Pass `scoring="neg_root_mean_squared_error"`, and look at `best_score_`.',
    ],
    why="""
        `best_score_` is minus the RMSE, so the RMSE is {{answer}}, at k = 15 with distance weights.
        It chose the settings, so a final score would need test rows.
    """,
    minutes=8,
)
def diabetes_grid_search():
    return -best_diabetes_score()


@diabetes_grid_search.mistake(
    "kept scikit-learn's minus sign", "That is scikit-learn's score. Can an RMSE be negative?"
)
def _():
    return best_diabetes_score()


@diabetes_grid_search.mistake(
    "tried only uniform weights", "That is the best with uniform weights. What else can be tried?"
)
def _():
    return -best_diabetes_score(weights=("uniform",))


@diabetes_grid_search.mistake(
    "kept the default score", "That is R², the default. Which argument asks for another score?"
)
def _():
    return best_diabetes_score(scoring=None)
