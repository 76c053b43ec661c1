"""Exercises for lesson 7: validation, folds and the choice of k."""

from collections import Counter
from functools import cache

import numpy as np

import knn_course as kc
from knn_course.exercises import ChoiceExercise, WrittenExercise, code_exercise, value_exercise
from knn_course.lessons.inputs import classes

perfect_training_score = ChoiceExercise(
    id="perfect_training_score",
    title="A perfect score",
    prompt="""
        A friend fits k = 1 to 500 patients, no two with the same measurements, and gets an accuracy
        of 1.0 on those same patients. What does that tell you about new patients?
    """,
    options=[
        (
            "Nearly all of them will be classified correctly.",
            "trusted training accuracy at k = 1",
            "Suppose that the labels had been decided by tossing a coin. What would your friend's "
            "score have been then?",
        ),
        "Nothing about how it will do on them.",
        (
            "It will do no better on them than guessing.",
            "took a perfect training score as proof of failure",
            "It may do badly or very well. If the classes lay far apart, k = 1 would be right on "
            "new patients too. Can this score tell the two cases apart?",
        ),
    ],
    hints=[
        "Which training row is nearest to a training row?",
        "Could your friend have got any score other than 1.0?",
    ],
    why="""
        Each patient is their own nearest neighbor, so the score is 1.0 whatever the labels are. A
        test that cannot be failed says nothing. Only unseen rows can.
    """,
    minutes=2,
)


most_flexible_k = ChoiceExercise(
    id="most_flexible_k",
    title="Which model is the most complex?",
    prompt="""
        A model is called *complex* if it can bend to follow many different patterns. On 200
        training rows, which KNN model is the most complex?
    """,
    options=[
        (
            "k = 200, because every prediction draws on the most rows.",
            "larger k is more complex",
            "With k = 200, the same rows vote on every query. How many different answers can that "
            "model give?",
        ),
        (
            "k = 10, because a middling k is often the most accurate.",
            "confused complex with accurate",
            "Accurate is not the same as complex. Which map has the most bends and islands?",
        ),
        "k = 1, because each row rules a patch of its own.",
        (
            "None of them, because they all store the same 200 rows.",
            "confused complexity with memory",
            "They do store the same rows, yet their maps differ. Which boundary can bend the most?",
        ),
    ],
    hints=[
        "Count the separate regions in each of the three maps.",
        "Change the label of one training row. At which k is the map sure to change?",
    ],
    why="""
        At k = 1 the boundary can wind around every single row. Each extra neighbor averages some
        of that freedom away, until at k = 200 the model gives one answer everywhere.
    """,
    minutes=2,
)


def some_rows(rng, n):
    """Enough decimals that no two distances tie, so that the order of the rows cannot matter."""
    return rng.uniform(-9, 9, (n, rng.integers(2, 5))).round(4), rng.choice(classes(rng, most=3), n)


def column(*values):
    return np.array(values, dtype=float)[:, None]


choosing_on_the_test_set = ChoiceExercise(
    id="choosing_on_the_test_set",
    title="The best of fifty",
    prompt="""
        You try k = 1 to 50 on your test rows. The best is k = 17, with an accuracy of 0.91. What
        should you expect from that model on new rows from the same source?
    """,
    options=[
        "Probably somewhat less than 0.91.",
        (
            "About 0.91, as likely above as below.",
            "choosing k on the test set",
            "The test rows were kept from `fit`, but they did decide which k won. Is the winner of "
            "fifty tries more likely to have been lucky or unlucky on them?",
        ),
        (
            "Probably somewhat more than 0.91.",
            "counted the gain from tuning twice",
            "The 0.91 is already the score of the tuned k, on the rows that suit it best. Will "
            "other rows suit it as well?",
        ),
    ],
    hints=[
        "Each of the fifty scores is part quality and part luck.",
        "Which of those two parts carries over to new rows?",
    ],
    why="""
        Taking the highest of many scores selects good luck along with a good k, and the luck does
        not carry over. Rows that helped to make a choice can no longer judge it.
    """,
    minutes=2,
)


@code_exercise(
    title="Errors on validation rows",
    prompt="""
        Write `validation_errors(X, y, n_valid, ks)`. `X` and `y` are NumPy arrays of rows that are
        already shuffled. Set the *last* `n_valid` rows aside for validation. For each k in the
        array `ks`, fit a `kc.KNNClassifier(k=k)` on the other rows and find its error on the
        validation rows, as a share from 0 to 1. Return the errors as a list, in the order of `ks`.
    """,
    hints=[
        "Split once, before the loop. Then add one number to a list for each k.",
        "With `cut = len(X) - n_valid`, the two parts are `X[:cut]` and `X[cut:]`. Cut `y` too.",
        "`fit` takes the first part and `score` the second. The error is 1 minus the accuracy.",
    ],
    why="""
        The validation rows are never passed to `fit`, so none of them can be its own neighbor.
        Every k faces the same rows, which makes the comparison fair.
    """,
    examples=[
        (column(1, 2, 4, 8, 9, 0, 3.4, 5.6, 10), list("AABBBAAAB"), 4, [1, 3]),
        (column(1, 2, 4, 8, 9.5, 2.2, 3.5, 7), list("ABABBAAB"), 3, [3, 1]),
        ([[1], [2], [6], [5]], [0, 0, 1, 1], 1, [3, 1, 3]),
        (column(1, 5, 2, 6, 9), list("ABBBA"), 3, [1]),
        ([[1], [5], [2]], [0, 1, 1], 2, [1, 1]),
    ],
    generate=lambda rng: (
        *some_rows(rng, 45),
        int(rng.integers(10, 21)),
        rng.permutation([1, 2, 5, 9]),
    ),
    draws=3,
    spare=True,
)
def validation_errors(X, y, n_valid, ks):
    """Return a list with the error on the last n_valid rows for each k."""
    cut = len(X) - n_valid
    errors = []
    for k in ks:
        model = kc.KNNClassifier(k=k).fit(X[:cut], y[:cut])
        errors.append(1 - model.score(X[cut:], y[cut:]))
    return errors


def errors_on(X, y, ks, fitted, scored):
    models = [kc.KNNClassifier(k=k).fit(X[fitted], y[fitted]) for k in ks]
    return [1 - model.score(X[scored], y[scored]) for model in models]


@validation_errors.mistake(
    "gave the accuracy for the error",
    "Those are the shares that the models get right. What share does each get wrong?",
)
def _(X, y, n_valid, ks):
    return 1 - np.array(validation_errors(X, y, n_valid, ks))


@validation_errors.mistake(
    "scored the training rows",
    "Those are errors on the training rows, where k = 1 cannot lose. Which rows should be scored?",
)
def _(X, y, n_valid, ks):
    return errors_on(X, y, ks, fitted=slice(-n_valid), scored=slice(-n_valid))


@validation_errors.mistake(
    "fitted on the validation rows too",
    "The models have learnt the very rows that they are scored on. Which rows belong in `fit`?",
)
def _(X, y, n_valid, ks):
    return errors_on(X, y, ks, fitted=slice(None), scored=slice(-n_valid, None))


@validation_errors.mistake(
    "cut the rows in the wrong place",
    "The models learn from the first `n_valid` rows and are scored on all the rest. Where must the "
    "cut be, to leave `n_valid` rows after it?",
)
def _(X, y, n_valid, ks):
    return validation_errors(X, y, len(X) - n_valid, ks)


@validation_errors.mistake(
    "set aside the first rows",
    "The *first* `n_valid` rows are your validation rows. Which end should they come from?",
)
def _(X, y, n_valid, ks):
    return errors_on(X, y, ks, fitted=slice(n_valid, None), scored=slice(n_valid))


@validation_errors.mistake(
    "fitted on too few rows",
    "The models learn from only the first `n_valid` rows. How many are left for them, once the "
    "validation rows are set aside?",
)
def _(X, y, n_valid, ks):
    return errors_on(X, y, ks, fitted=slice(n_valid), scored=slice(-n_valid, None))


@validation_errors.mistake(
    "ignored k",
    "Those are the errors with five neighbors, the default, whatever k is. Does each k reach "
    "`kc.KNNClassifier`?",
)
def _(X, y, n_valid, ks):
    return validation_errors(X, y, n_valid, [5] * len(ks))


@validation_errors.mistake(
    "gave counts for shares",
    "Those are the numbers of validation rows that are wrong. Out of how many?",
)
def _(X, y, n_valid, ks):
    return n_valid * np.array(validation_errors(X, y, n_valid, ks))


def nearest_others(x, group):
    """For each row, the position of the nearest row in another group."""
    return np.where(group[:, None] == group, np.inf, np.abs(x[:, None] - x)).argmin(axis=1)


def three_small_folds(rng):
    x, labels = rng.permutation(np.arange(1, 31))[:6], rng.permutation(list("AAAABBBB"))[:6]
    if any(len(set(np.abs(x - value))) < 6 for value in x):
        return None
    nearest = nearest_others(x, np.arange(6) // 2)
    rows = [f"{value} ({label})" for value, label in zip(x, labels, strict=True)]
    return {
        "folds": " ".join(f"Fold {i + 1}: {rows[2 * i]} and {rows[2 * i + 1]}." for i in range(3)),
        "pairs": ", ".join(f"{row} → {rows[i]}" for row, i in zip(rows, nearest, strict=True)),
        "x": x,
        "labels": labels,
        "right": labels[nearest] == labels,
    }


@value_exercise(
    title="Three folds by hand",
    prompt="""
        Six rows have one feature and a class, A or B. {{folds}} Cross-validate k = 1. What are the
        three folds' accuracies, as a list?
    """,
    hints=[
        "Cover up fold 1. Which of the other four rows is nearest to each of its two?",
        "A row is right if that neighbor has its class. Each fold scores 0, 0.5 or 1.",
    ],
    why="""
        Each row takes the class of the nearest row outside its own fold: {{pairs}}. The share of
        matching classes in each fold is {{answer}}.
    """,
    draw=three_small_folds,
)
def folds_by_hand(right):
    return right.reshape(3, 2).mean(axis=1)


@folds_by_hand.mistake(
    "left the fold among the training rows",
    "Those are the scores if each row is its own neighbor. Which rows may vote on a fold?",
)
def _():
    return [1.0, 1.0, 1.0]


@folds_by_hand.mistake(
    "left out only the row itself",
    "Those are the scores if a row's partner in the fold may vote. How much is set aside?",
)
def _(x, labels):
    return (labels[nearest_others(x, np.arange(6))] == labels).reshape(3, 2).mean(axis=1)


@folds_by_hand.mistake(
    "gave the error for the accuracy", "Those are the shares that are wrong. Which are wanted?"
)
def _(right):
    return 1 - right.reshape(3, 2).mean(axis=1)


def are_fair_folds(result, n, folds):
    parts = [list(part) for part in result]
    used = sorted(position for part in parts for position in part)
    sizes = [len(part) for part in parts]
    if len(parts) != folds:
        return f"There should be {folds} folds, and there are {len(parts)}."
    if used == list(range(1, n + 1)):
        return "counted positions from 1"
    if folds > 1 and all(part == list(range(n)) for part in parts):
        return "put every position in every fold"
    if len(set(used)) < len(used):
        return "made folds that overlap"
    if set(used) < set(range(n)):
        return "dropped the leftover rows"
    if used != list(range(n)):
        return False
    return max(sizes) - min(sizes) <= 1 or "made folds of unequal size"


@code_exercise(
    title="Dealing the folds",
    prompt="""
        Write `deal_folds(n, folds)`, which shares the positions 0 to `n - 1` among `folds` folds.
        Return a list with one list (or array) of positions for each fold. Every position must be in
        exactly one fold, and the sizes may differ by one at most. For `n = 5` and `folds = 2`, one
        right answer is `[[0, 2, 4], [1, 3]]`. Any order will do, and you need not shuffle.
    """,
    hints=[
        "Deal the positions like cards: one to each fold in turn, until none is left.",
        "With three folds, fold 0 gets 0, 3, 6, ... and fold 1 gets 1, 4, 7, ...",
        "`range(start, n, step)` counts from `start` in steps, and stops before `n`.",
    ],
    why="""
        Dealing in turn uses every position once, and no fold can get two ahead of another. It also
        spreads out a table that is sorted by class, which cutting it into blocks would not.
    """,
    examples=[(6, 3), (5, 2), (11, 4), (3, 3), (2, 2), (7, 6), (23, 10)],
    generate=lambda rng: (int(rng.integers(12, 40)), int(rng.integers(2, 8))),
    accept=are_fair_folds,
)
def deal_folds(n, folds):
    """Return a list of folds, each a list of row positions."""
    return [list(range(fold, n, folds)) for fold in range(folds)]


@deal_folds.alternative
def _(n, folds):
    return np.array_split(np.random.default_rng(0).permutation(n), folds)


@deal_folds.mistake(
    "dropped the leftover rows",
    "Some positions are in no fold, so those rows would never be scored. Where do the leftovers go "
    "when the rows do not divide evenly?",
)
def _(n, folds):
    return deal_folds(n - n % folds, folds)


@deal_folds.mistake(
    "made folds of unequal size",
    "Every position is used once, but the sizes differ by more than one. Can the leftover rows go "
    "to different folds?",
)
def _(n, folds):
    return np.split(np.arange(n), n // folds * np.arange(1, folds))


@deal_folds.mistake(
    "made folds that overlap",
    "A position appears more than once, so that row would count twice. How can you hand out each "
    "position only once?",
)
def _(n, folds):
    return [list(range(fold, n)) for fold in range(folds)]


@deal_folds.mistake(
    "counted positions from 1",
    "These positions run from 1 to n. What is the position of the first row in Python?",
)
def _(n, folds):
    return [np.array(fold) + 1 for fold in deal_folds(n, folds)]


@deal_folds.mistake(
    "put every position in every fold",
    "Every fold holds every position. Are they all one list? `[[]] * folds` would repeat the "
    "same list, and `[[] for _ in range(folds)]` makes separate ones.",
)
def _(n, folds):
    return [list(range(n))] * folds


def rows_and_folds(rng):
    # Folds of equal size would be handed over as one array, and the prompt promises lists.
    folds = [part.tolist() for part in np.array_split(rng.permutation(29), rng.integers(2, 7))]
    return *some_rows(rng, 29), int(rng.choice([2, 3, 7])), folds


@code_exercise(
    title="Cross-validation",
    prompt="""
        Write `fold_accuracies(X, y, k, folds)`. `X` and `y` are NumPy arrays. This time `folds` is
        already dealt: it is a list of lists of positions, such as `[[0, 2, 4], [1, 3]]`. For each
        fold, fit a `kc.KNNClassifier(k=k)` on all the *other* rows and find its accuracy on the
        fold. Return the accuracies as a list, in the order of the folds.

        `X[fold]` picks the rows at those positions, and `np.delete(X, fold, axis=0)` makes a copy
        of `X` without them. Both work on `y` too.
    """,
    hints=[
        "Each turn of the loop is one small train/test split, with a model of its own.",
        "The training rows are `np.delete(X, fold, axis=0)`, and their labels are "
        "`np.delete(y, fold)`.",
        "Append `model.score(X[fold], y[fold])` to a list, and return the list after the loop.",
    ],
    why="""
        Every row is scored exactly once, by a model that has not seen it. The mean of the list is
        the cross-validated accuracy.
    """,
    examples=[
        (column(1, 2, 4, 7, 11, 16), list("AABABB"), 1, [[0, 3], [1, 4, 5], [2]]),
        (column(1, 2, 4, 7, 11, 16, 22), list("AAABBBB"), 1, [[0, 1, 2], [3, 5], [4, 6]]),
        ([[1], [2], [4], [8], [16]], [0, 0, 1, 1, 1], 1, [[4, 0, 2], [3, 1]]),
    ],
    generate=rows_and_folds,
    draws=4,
    forbid=["cross_validate", "grid_search"],
)
def fold_accuracies(X, y, k, folds):
    """Return a list with the accuracy on each fold, learning from the other rows."""
    accuracies = []
    for fold in folds:
        model = kc.KNNClassifier(k=k).fit(np.delete(X, fold, axis=0), np.delete(y, fold))
        accuracies.append(model.score(X[fold], y[fold]))
    return accuracies


@fold_accuracies.mistake(
    "left the fold among the training rows",
    "Each fold is scored by a model that has already seen it, so every row can vote for itself. "
    "Which rows must be taken out before `fit`?",
)
def _(X, y, k, folds):
    return [kc.KNNClassifier(k=k).fit(X, y).score(X[fold], y[fold]) for fold in folds]


@fold_accuracies.mistake(
    "trained on the fold and scored the rest",
    "The two parts have changed places: the model learns from one fold and is scored on all the "
    "others. Which part should be the large one?",
)
def _(X, y, k, folds):
    others = [np.delete(np.arange(len(y)), fold) for fold in folds]
    return fold_accuracies(X, y, k, others)


@fold_accuracies.mistake(
    "gave only the first fold's accuracy",
    "That is the first fold's accuracy alone. Is your `return` inside the loop?",
)
def _(X, y, k, folds):
    return fold_accuracies(X, y, k, folds[:1])


@fold_accuracies.mistake(
    "averaged the folds",
    "That is the mean over the folds, which is the next step. Can you return each fold's own "
    "accuracy?",
)
def _(X, y, k, folds):
    return np.mean(fold_accuracies(X, y, k, folds))


@fold_accuracies.mistake(
    "gave the error for the accuracy",
    "Those are the shares that the models get wrong. Which score is asked for this time?",
)
def _(X, y, k, folds):
    return 1 - np.array(fold_accuracies(X, y, k, folds))


@fold_accuracies.mistake(
    "ignored k",
    "Those are the accuracies for one fixed number of neighbors, whatever k is. Does `k` "
    "reach your model?",
)
def _(X, y, k, folds):
    return fold_accuracies(X, y, 1, folds)


@fold_accuracies.mistake(
    "ignored k",
    "Those are the accuracies for one fixed number of neighbors, whatever k is. Does `k` "
    "reach your model?",
)
def _(X, y, k, folds):
    return fold_accuracies(X, y, 5, folds)


def errors_by_k(rng):
    size = rng.integers(3, 10)
    return rng.permutation(np.arange(1, 60))[:size], rng.integers(10, 14, size) / 100


@code_exercise(
    title="The best k",
    prompt="""
        Write `best_k(ks, errors)`, which returns the k with the lowest error. The two NumPy arrays
        have the same length, and `ks` may be in any order. If several share the lowest error,
        return the *largest* of those k, which gives the smoothest model. For `ks = [1, 5, 9]` and
        `errors = [0.3, 0.2, 0.2]` the answer is 9.
    """,
    hints=[
        "First find the lowest error. Then find every k that has it.",
        "`errors == np.min(errors)` is an array of True and False. Inside `ks[...]`, it keeps the "
        "values where it is True.",
    ],
    why="""
        `np.argmin` would stop at the first of several equal errors. Keeping all of them lets you
        choose by a rule of your own. `kc.grid_search` takes the first in its table, so list the
        largest k first if you want this rule there.
    """,
    examples=[
        ([1, 5, 9], [0.3, 0.1, 0.2]),
        ([1, 5, 9], [0.3, 0.2, 0.2]),
        ([15, 3, 7], [0.1, 0.1, 0.4]),
        ([4], [1.0]),
        ([1, 3, 5], [0.0, 0.0, 0.5]),
        ([3, 7], [0.101, 0.104]),
        ([5, 9, 2], [0.2, 0.2, 0.2]),
    ],
    generate=errors_by_k,
    draws=10,
    spare=True,
)
def best_k(ks, errors):
    """Return the k with the lowest error, or the largest such k."""
    return np.max(ks[errors == np.min(errors)])


@best_k.mistake(
    "returned the position for k",
    "That is where the lowest error stands in the array. Which k stands at that position?",
)
def _(ks, errors):
    return np.argmin(errors)


@best_k.mistake("returned the error for k", "That is the lowest error. Which k achieved it?")
def _(ks, errors):
    return np.min(errors)


@best_k.mistake(
    "took the highest error",
    "That k makes the most mistakes. An accuracy should be high, but what about an error?",
)
def _(ks, errors):
    return best_k(ks, -errors)


@best_k.mistake(
    "took the first of equal errors",
    "That is the first k with the lowest error, and a larger one does as well. How can you collect "
    "all that are level?",
)
def _(ks, errors):
    return ks[np.argmin(errors)]


@best_k.mistake(
    "assumed that the ks are sorted",
    "That is the last k with the lowest error. Is the last one always the largest?",
)
def _(ks, errors):
    return ks[errors == np.min(errors)][-1]


@best_k.mistake(
    "took the smallest of the tied ks",
    "That is the smallest k with the lowest error. Which of them gives the smoothest model?",
)
def _(ks, errors):
    return np.min(ks[errors == np.min(errors)])


@best_k.mistake(
    "took the largest k",
    "That is the largest k, whatever its error. When should the size of k decide?",
)
def _(ks, errors):
    return np.max(ks)


def close_votes(rng):
    names = classes(rng)
    return (rng.permutation(np.repeat(names, [3, *rng.integers(2, 4, len(names) - 1)])),)


@code_exercise(
    title="Stretch: let the nearest break the tie",
    prompt="""
        Write `vote_with_tie_break(labels)`. `labels` is an array of the neighbors' classes, nearest
        first. Return the class with the most votes. If several classes share the most, return the
        one *among them* that has the nearest neighbor. For `["C", "B", "A", "A", "B"]` the answer
        is `"B"`.
    """,
    hints=[
        "First find the largest number of votes that any class has.",
        "Then walk through the labels from the nearest. At which one can you stop?",
        "`list(labels).count(label)` is the number of votes for one label.",
    ],
    why="""
        The labels are in order of distance, so the first one that belongs to a leading class
        settles it. With no tie there is one leading class, and the same loop finds it.
    """,
    examples=[
        (list("BA"),),
        (list("BAA"),),
        (list("CBAAB"),),
        (list("ABBA"),),
        (list("ABAB"),),
        ([0],),
        ([1, 0, 0],),
        (list("BCA"),),
        (list("ABBBAC"),),
        (list("DACBBCA"),),
        ([2, -1, -1, 10, 10],),
        ([10, 9],),
    ],
    generate=close_votes,
    draws=10,
    forbid=["KNNClassifier"],
)
def vote_with_tie_break(labels):
    """Return the commonest label. Among equals, return the one that appears first."""
    labels = list(labels)
    most = max(labels.count(label) for label in labels)
    for label in labels:
        if labels.count(label) == most:
            return label


@vote_with_tie_break.mistake(
    "broke the tie alphabetically",
    "That is the tied class that sorts first. Sorting the labels, as `np.unique` does, loses "
    "their order of distance. Where can you still find that order?",
)
def _(labels):
    return Counter(sorted(labels)).most_common(1)[0][0]


@vote_with_tie_break.mistake(
    "gave the tie to a class that was not in it",
    "That is the nearest neighbor's class, but it has fewer votes than the leaders. Which classes "
    "are still in the running?",
)
def _(labels):
    ranked = Counter(labels).most_common(2)
    return labels[0] if ranked[0][1] == ranked[-1][1] else ranked[0][0]


@vote_with_tie_break.mistake(
    "gave the tie to the furthest neighbor",
    "That tied class has the furthest neighbor. If you have a loop, does it go on after it "
    "has found a leader?",
)
def _(labels):
    return vote_with_tie_break(labels[::-1])


@vote_with_tie_break.mistake(
    "gave the tie to the first class to reach the top count",
    "That class is the first to *collect* its votes, but another with as many has a nearer "
    "neighbor. Can you finish counting before you choose?",
)
def _(labels):
    so_far = [np.sum(labels[: i + 1] == label) for i, label in enumerate(labels)]
    return labels[np.argmax(so_far)]


@vote_with_tie_break.mistake(
    "let only the nearest neighbor vote",
    "That is the nearest neighbor's class, even when it is outvoted. When should nearness decide?",
)
def _(labels):
    return labels[0]


def a_short_curve(rng):
    """Six means around a peak, none of them exactly one standard error below it."""
    ks = np.sort(rng.permutation(np.arange(1, 100, 2))[:6])
    top, margin = rng.integers(75, 96), rng.integers(2, 5)
    near = rng.integers(1, margin, size=2)
    low, lower = margin + np.sort(rng.permutation(6)[:2]) + 1
    drops = [near[0], 0, near[1], low, lower]
    drops.insert(*[(0, lower), (2, 1), (5, lower + 2)][rng.integers(3)])
    means = (top - np.array(drops)) / 100
    return {
        "ks": ks,
        "means": means,
        "top": top / 100,
        "margin": margin / 100,
        "line": (top - margin) / 100,
        "good": ks[np.array(drops) < margin],
    }


@value_exercise(
    title="Good enough",
    prompt="""
        For k = {{ks}}, the cross-validated accuracies are {{means}}. The best has a standard error
        of {{margin}}. Which k does the one-standard-error rule choose?
    """,
    hints=[
        "Subtract the standard error from the best accuracy.",
        "Of the k that reach that level, which gives the smoothest model?",
    ],
    why="""
        The line is at {{top}} − {{margin}} = {{line}}. It is reached by k = {{good}}, and the
        largest of these is {{answer}}.
    """,
    draw=a_short_curve,
    minutes=2,
)
def good_enough_k_by_hand(good):
    return max(good)


KEPT_THE_PEAK = ("kept the peak", "That k has the highest mean. Which others are good enough?")
TOOK_THE_SMALLEST = (
    "took the smallest k that is good enough",
    "That is the smallest k that is good enough. Which gives the smoothest model?",
)


@good_enough_k_by_hand.mistake(*KEPT_THE_PEAK)
def _(ks, means):
    return ks[np.argmax(means)]


@good_enough_k_by_hand.mistake(*TOOK_THE_SMALLEST)
def _(good):
    return min(good)


@good_enough_k_by_hand.mistake(
    "took the largest k", "That is the largest k of all. Does its accuracy reach the line?"
)
def _(ks):
    return max(ks)


@cache
def good_tumour_ks(scale="standard", divisor=10**0.5):
    """The mean accuracy of each k that is within std / divisor of the peak."""
    from sklearn.datasets import load_breast_cancer  # here, so that most exercises need only NumPy

    X, y = load_breast_cancer(return_X_y=True)
    search = kc.grid_search(kc.KNNClassifier(scale=scale), X, y, k=range(1, 50, 2))
    table = search.table.set_index("k")
    peak = table.loc[search.best["k"]]
    return table["mean"][table["mean"] >= peak["mean"] - peak["std"] / divisor]


@value_exercise(
    title="Your own grid search",
    prompt="""
        Load `load_breast_cancer(return_X_y=True)`, from `sklearn.datasets`. On all its rows, run
        one `kc.grid_search` of a standardised model, over the odd k from 1 to 49, with the default
        folds and seed. Which k does the one-standard-error rule choose?
    """,
    hints=[
        'Pass `kc.KNNClassifier(scale="standard")`, `X`, `y` and `k=range(1, 50, 2)`.',
        "In the result's `.table`, find the highest `mean`. Divide that row's `std` by √10.",
    ],
    why="""
        The peak is 0.968 at k = 9, with a standard error of 0.005. Every odd k from 3 to {{answer}}
        comes within that of the peak, and the rule takes the largest.
    """,
    minutes=8,
)
def tumour_grid_search():
    return good_tumour_ks().index.max()


@tumour_grid_search.mistake(*KEPT_THE_PEAK)
def _():
    return good_tumour_ks().idxmax()


@tumour_grid_search.mistake(*TOOK_THE_SMALLEST)
def _():
    return good_tumour_ks().index.min()


@tumour_grid_search.mistake("did not scale", "That is the choice without scaling. Can you add it?")
def _():
    return good_tumour_ks(scale=None).index.max()


@tumour_grid_search.mistake(
    "took the standard deviation for the standard error",
    "That k is within one standard *deviation* of the peak. What should you divide it by?",
)
def _():
    return good_tumour_ks(divisor=1).index.max()


search_again = WrittenExercise(
    id="search_again",
    title="One more search",
    prompt="""
        A colleague runs a grid search, gets 0.92 in cross-validation and then 0.88 on 100 test
        rows. They propose to repeat the search with other grids until the test accuracy reaches
        0.92 too, and to report that. In three or four sentences, say why the two numbers may
        differ, what is wrong with the plan, and what they should report.
    """,
    model_answer="""
        The 0.92 is the best of many cross-validated scores, so it includes some luck, and the
        difference is only four test rows, which chance could explain. Searching until the test
        score rises would choose the settings on the test rows. The final number would then be too
        hopeful, and no unseen rows would be left to show it. They should report 0.88, with the
        number of test rows and how the settings were chosen.
    """,
    rubric=[
        "The best of many scores is optimistic, or a score on 100 rows varies by chance.",
        "The plan uses the test rows to choose, so their score would no longer be a fair one.",
        "They should report the first test score, 0.88.",
    ],
    hints=[
        "How many rows make the difference between 0.88 and 0.92?",
        "If the test score decides when to stop searching, what job are the test rows doing?",
    ],
    why="A test score is fair only as long as no decision has depended on it.",
    minutes=5,
)


@cache
def wine_scores(scaled=True, stratified=True):
    """The best cross-validated accuracy, and that model's test accuracy."""
    from sklearn.datasets import load_wine
    from sklearn.model_selection import GridSearchCV, train_test_split
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y = load_wine(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.3, random_state=0, stratify=y if stratified else None
    )
    pipeline = make_pipeline(StandardScaler() if scaled else None, KNeighborsClassifier())
    search = GridSearchCV(pipeline, {"kneighborsclassifier__n_neighbors": [1, 5, 15, 45]})
    return search.fit(X_train, y_train).best_score_, search.score(X_test, y_test)


@value_exercise(
    title="The number to report",
    prompt="""
        Use scikit-learn alone, on its `load_wine` table. Keep 30% for testing, stratified, with
        `random_state=0`. Let `GridSearchCV`, with its default folds, choose k from 1, 5, 15 and 45
        for a standardised model. What accuracy should you report?
    """,
    hints=[
        "`train_test_split` is in `sklearn.model_selection`. Give it `test_size` and `stratify=y`.",
        "Fit the search on the training rows. Which rows had no part in the choice?",
    ],
    why="""
        The search's `best_score_` helped to choose k, so it cannot judge it. The test rows had no
        part in that, and `search.score(X_test, y_test)` is {{answer}}.
    """,
    decimals=3,
    minutes=8,
)
def wine_grid_search():
    return wine_scores()[1]


@wine_grid_search.mistake(
    "reported the score that chose k",
    "That is the best cross-validated score. Which rows had no part in choosing k?",
)
def _():
    return wine_scores()[0]


@wine_grid_search.mistake("did not scale", "That is the score without scaling. Can you add it?")
def _():
    return wine_scores(scaled=False)[1]


@wine_grid_search.mistake(
    "did not stratify", "That is the score on a split that is not stratified. What does it need?"
)
def _():
    return wine_scores(stratified=False)[1]
