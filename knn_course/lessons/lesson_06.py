"""Exercises for lesson 6: scores for several classes, and comparing metrics over many splits."""

import numpy as np

import knn_course as kc
from knn_course.exercises import ChoiceExercise, WrittenExercise, code_exercise, value_exercise
from knn_course.lessons.inputs import classes


def matrix_and_class(rng):
    """The class's row and column have totals that are easy to divide by."""
    while True:
        matrix = rng.integers(0, 6, (3, 3)) + np.diag(rng.integers(1, 13, 3))
        position = rng.integers(3)
        called, actual = matrix[:, position].sum(), matrix[position].sum()
        if {called, actual} <= {4, 5, 8, 10, 12, 15, 16, 20} and called != actual:
            counts = {"tp": matrix[position, position], "called": called, "actual": actual}
            return dict(zip("abc", matrix, strict=True), name="ABC"[position], **counts)


@value_exercise(
    title="One class by hand",
    prompt="""
        A confusion matrix has the rows {{a}}, {{b}} and {{c}}, for the actual classes A, B and C.
        Its columns are the predictions, in the same order. What is `[precision, recall, F1]` for
        class {{name}}?
    """,
    hints=[
        "The class's column holds all that were called so, and its row all that really are.",
        "Divide the diagonal cell by each total. F1 is twice that cell over their sum.",
    ],
    why="""
        Class {{name}} has {{tp}} on the diagonal, {{called}} in its column and {{actual}} in its
        row. Precision is {{tp}} / {{called}}, recall is {{tp}} / {{actual}}, and F1 is
        2 × {{tp}} / ({{called}} + {{actual}}). That makes {{answer}}.
    """,
    draw=matrix_and_class,
)
def class_scores_by_hand(tp, called, actual):
    return [tp / called, tp / actual, 2 * tp / (called + actual)]


@class_scores_by_hand.mistake(
    "swapped precision and recall",
    "The first two have changed places. Is precision about the row, or the column?",
)
def _(tp, called, actual):
    return [tp / actual, tp / called, 2 * tp / (called + actual)]


@class_scores_by_hand.mistake(
    "took the plain mean for F1",
    "Your F1 is the ordinary mean of precision and recall. What is its formula?",
)
def _(tp, called, actual):
    return [tp / called, tp / actual, (tp / called + tp / actual) / 2]


@class_scores_by_hand.mistake(
    "forgot the 2 in F1", "Your F1 is half of what it should be. Which factor is missing?"
)
def _(tp, called, actual):
    return [tp / called, tp / actual, tp / (called + actual)]


MATRIX = [[4, 1, 0], [2, 3, 1], [0, 0, 1]]


def some_matrix(rng):
    size = rng.integers(2, 7)
    return rng.integers(0, 5, (size, size)) + np.diag(rng.integers(1, 20, size))


def matrix_and_position(rng):
    matrix = some_matrix(rng)
    return matrix, int(rng.integers(len(matrix)))


@code_exercise(
    title="One class against the rest",
    prompt="""
        Write `one_against_rest(matrix, position)`. `matrix` is a confusion matrix of any size, as
        a NumPy array with the actual classes in rows and the predicted classes in columns. Take
        the class at `position` (from 0) as positive, and return its counts `(tp, fp, fn)`. For
        `[[4, 1, 0], [2, 3, 1], [0, 0, 1]]` and position 1, the answer is `(3, 1, 3)`.

        `matrix[1, 2]` is one cell, `matrix[1, :]` is a row, and `matrix[:, 1]` is a column.
    """,
    hints=[
        "The true positives are one cell, on the diagonal.",
        "The class's column holds every row that was *predicted* as that class, rightly or not.",
        "`matrix[:, position].sum() - tp` is one of the two errors. The row gives the other.",
    ],
    why="""
        A class's row and column cross at its true positives. The rest of the column was wrongly
        given this class, and the rest of the row was wrongly denied it.
    """,
    examples=[
        (MATRIX, 1),
        (MATRIX, 0),
        (MATRIX, 2),
        ([[5, 2], [0, 1]], 0),
        ([[0, 3], [2, 0]], 1),
        ([[4]], 0),
        ([[2, 1], [2, 1]], 1),
        (np.arange(36).reshape(6, 6), 5),
    ],
    generate=matrix_and_position,
    draws=10,
    minutes=4,
)
def one_against_rest(matrix, position):
    """Return (tp, fp, fn) for the class at this position."""
    tp = matrix[position, position]
    return tp, matrix[:, position].sum() - tp, matrix[position, :].sum() - tp


@one_against_rest.mistake(
    "swapped false positives and false negatives",
    "The two kinds of error have changed places. A false positive was *predicted* as this "
    "class: does that put it in the class's row, or in its column?",
)
def _(matrix, position):
    return one_against_rest(matrix.T, position)


@one_against_rest.mistake(
    "counted the diagonal as errors",
    "Your errors are the totals of a whole column and a whole row. Which cell of each is no error?",
)
def _(matrix, position):
    return matrix[position, position], matrix[:, position].sum(), matrix[position].sum()


@one_against_rest.mistake(
    "took the whole diagonal as true positives",
    "Your true positives are the right predictions of every class. Which are this class's own?",
)
def _(matrix, position):
    return np.trace(matrix), *one_against_rest(matrix, position)[1:]


@one_against_rest.mistake(
    "counted only part of the row and column",
    "Your errors cover only the classes before this one. Where else in its row and column can"
    " errors be?",
)
def _(matrix, position):
    return (
        matrix[position, position],
        matrix[:position, position].sum(),
        matrix[position, :position].sum(),
    )


def small_matrix(rng):
    """A class's row and column add up to 5, 8, 10, 16 or 20, so that its F1 is a short decimal."""
    while True:
        matrix = rng.integers(0, 3, (3, 3)) + np.diag(rng.integers(1, 8, 3))
        totals = matrix.sum(axis=0) + matrix.sum(axis=1)
        if set(totals) <= {5, 8, 10, 16, 20} and len(set(totals)) > 1:
            break
    given = dict(zip("abc", matrix, strict=True))
    sums = [f"{2 * tp} / {total}" for tp, total in zip(np.diag(matrix), totals, strict=True)]
    return given | {"matrix": matrix, "sums": ", ".join(sums), "f1s": class_f1s(matrix)}


@value_exercise(
    title="Macro F1 by hand",
    prompt="""
        What is the macro F1 of this confusion matrix? Its rows, the actual classes, are {{a}},
        {{b}} and {{c}}.
    """,
    hints=[
        "A class's F1 is 2 TP / (2 TP + FP + FN). Find it for each class, then take the mean.",
        "TP is on the diagonal. The rest of its row is FN, and the rest of its column is FP.",
    ],
    why="""
        Each F1 is twice the diagonal cell, over its row's total plus its column's total: {{sums}}.
        That makes {{f1s}}, whose mean is {{answer}}.
    """,
    draw=small_matrix,
    minutes=4,
)
def macro_f1_by_hand(matrix):
    return np.mean(class_f1s(matrix))


@macro_f1_by_hand.mistake(
    "gave the accuracy", "That is the accuracy. What should each class get first?"
)
def _(matrix):
    return np.trace(matrix) / matrix.sum()


@macro_f1_by_hand.mistake(
    "averaged the recalls", "That is the mean recall. Where do the false alarms come in?"
)
def _(matrix):
    return np.mean(np.diag(matrix) / matrix.sum(axis=1))


@macro_f1_by_hand.mistake(
    "averaged the precisions", "That is the mean precision. Where do the misses come in?"
)
def _(matrix):
    return np.mean(np.diag(matrix) / matrix.sum(axis=0))


@code_exercise(
    title="Macro F1",
    prompt="""
        Write `macro_f1(matrix)`, which returns the mean of the classes' F1 scores. `matrix` is a
        confusion matrix of any size, as a NumPy array. Every class has at least one actual row. A
        class with no true positives has an F1 of 0.
    """,
    in_lesson="""
        You may call your `one_against_rest`.
    """,
    hints=[
        "Loop over `range(len(matrix))`, and collect one F1 for each class.",
        "From the counts, F1 is `2 * tp / (2 * tp + fp + fn)`, which is 0 when `tp` is.",
    ],
    why="""
        Each class gets its own F1 first, and the mean comes last, so a small class counts as much
        as a large one. A row's total plus its column's total is `2 * tp + fp + fn`.
    """,
    examples=[
        ([[8, 0], [1, 1]],),
        ([[9, 0], [1, 0]],),
        (MATRIX,),
        ([[0, 2], [3, 0]],),
        ([[0, 2, 0], [1, 3, 0], [0, 0, 2]],),
        ([[4]],),
        ([[2, 1], [2, 1]],),
    ],
    generate=lambda rng: (some_matrix(rng),),
    forbid=["f1_score"],
)
def macro_f1(matrix):
    """Return the mean F1 of the classes of a confusion matrix."""
    scores = []
    for position in range(len(matrix)):
        tp = matrix[position, position]
        scores.append(2 * tp / (matrix[position, :].sum() + matrix[:, position].sum()))
    return np.mean(scores)


def class_f1s(matrix):
    return 2 * np.diag(matrix) / (matrix.sum(axis=0) + matrix.sum(axis=1))


@macro_f1.mistake(
    "pooled the classes' counts",
    "That is the accuracy, which is also what comes of adding up the classes' counts before "
    "working out one F1. What should each class get first?",
)
def _(matrix):
    return np.trace(matrix) / matrix.sum()


@macro_f1.mistake(
    "weighted the classes by size",
    "Larger classes count for more in your mean. How much should each count in a macro average?",
)
def _(matrix):
    return np.average(class_f1s(matrix), weights=matrix.sum(axis=1))


@macro_f1.mistake(
    "averaged before taking F1",
    "That is the F1 of the mean precision and the mean recall. Which comes first, F1 or the mean?",
)
def _(matrix):
    precision, recall = (
        np.mean(np.diag(matrix) / np.maximum(matrix.sum(axis=axis), 1)) for axis in (0, 1)
    )
    return 2 * precision * recall / (precision + recall)


@macro_f1.mistake(
    "skipped a class that was never found",
    "A class with no true positives is left out of your mean, which rewards the model for "
    "missing it. What should that class add?",
)
def _(matrix):
    return class_f1s(matrix)[np.diag(matrix) > 0].mean()


@macro_f1.mistake(
    "divided 0 by 0",
    "For a class with no true positives, precision or F1 comes to 0 out of 0, which gives `nan`, "
    "not a number. What should that class's F1 be?",
)
def _(matrix):
    precision, recall = (np.diag(matrix) / matrix.sum(axis=axis) for axis in (0, 1))
    return np.mean(2 * precision * recall / (precision + recall))


@macro_f1.mistake(
    "added up without dividing",
    "That is the total of the classes' F1 scores. What turns it into a mean?",
)
def _(matrix):
    return class_f1s(matrix).sum()


@macro_f1.mistake(
    "assumed three classes",
    "That is the total of the F1 scores divided by 3. How many classes does this matrix have?",
)
def _(matrix):
    return class_f1s(matrix).sum() / 3


@macro_f1.mistake(
    "forgot the 2 in F1",
    "That is half of the macro F1, so a perfect model would get 0.5. Which factor is missing?",
)
def _(matrix):
    return macro_f1(matrix) / 2


@macro_f1.mistake(
    "averaged the recalls", "That is the mean of the classes' recalls. What else goes into each F1?"
)
def _(matrix):
    return np.mean(np.diag(matrix) / matrix.sum(axis=1))


rare_species = ChoiceExercise(
    id="rare_species",
    title="A rare species",
    prompt="""
        A test set has 49 flowers of each of two species, and 2 of a third. A model gets the 98
        right and never predicts the third species, so its accuracy is 0.98. Roughly what is its
        macro F1?
    """,
    options=[
        (
            "0.97",
            "weighted the classes by size",
            "That would give the rare species 2% of the say. How much does a macro average "
            "give it?",
        ),
        (
            "0.99",
            "skipped a class that was never found",
            "That is the mean for the two common species. What is the F1 of the third?",
        ),
        "0.66",
        (
            "0.00",
            "let one class zero the macro average",
            "The rare species has an F1 of 0, but the classes are combined by an ordinary mean. "
            "What do the other two add?",
        ),
    ],
    hints=["What is the third species' F1?", "The other two are close to 1. Take the mean."],
    why="The F1 scores are about 0.99, 0.99 and 0, and each species counts for a third.",
    minutes=2,
)


def three_label_lists(rng):
    return tuple(rng.choice(classes(rng, most=4), (3, rng.integers(6, 25))))


@code_exercise(
    title="Where two models part",
    prompt="""
        Write `only_one_right(actual, first, second)`. All three are NumPy arrays of labels: the
        truth, and two models' predictions for the same rows. Return a pair: how many rows only
        the first model gets right, and how many only the second gets right.
    """,
    hints=[
        "`first == actual` says, for each row, whether the first model is right.",
        "Count the rows where one is right `&` the other is wrong, then the other way round.",
        "`np.sum((first == actual) & (second != actual))` is the first count. Arrays need `&` in "
        "place of `and`, with brackets around each comparison.",
    ],
    why="""
        Rows that both get right, or both get wrong, cannot separate two models. These two counts
        are all the evidence that a test set holds about which is the more accurate.
    """,
    examples=[
        (["a", "b", "c"], ["a", "b", "a"], ["a", "c", "b"]),
        (["a", "b"], ["a", "a"], ["b", "b"]),
        ([0, 1], [0, 1], [0, 1]),
        ([2], [0], [1]),
        ([0, 0, 1], [1, 1, 0], [0, 0, 1]),
        ([1, 2], [-1, 2], [1, 1]),
    ],
    generate=three_label_lists,
    minutes=4,
)
def only_one_right(actual, first, second):
    """Return how many rows only the first model gets right, and how many only the second."""
    first_right, second_right = first == actual, second == actual
    return np.sum(first_right & ~second_right), np.sum(second_right & ~first_right)


@only_one_right.mistake(
    "counted rows that both get right",
    "Those are all the right answers of each model. Should a row count if both get it right?",
)
def _(actual, first, second):
    return np.sum(first == actual), np.sum(second == actual)


@only_one_right.mistake(
    "assumed that one of two different answers is right",
    "Whenever the models disagree, you credit one of them. With three classes, must one be right?",
)
def _(actual, first, second):
    differ = first != second
    return np.sum(differ & (first == actual)), np.sum(differ & (first != actual))


@only_one_right.mistake(
    "counted errors for successes",
    "The counts have changed places. Are you counting where a model alone is right, or wrong?",
)
def _(actual, first, second):
    return only_one_right(actual, second, first)


@only_one_right.mistake(
    "compared the totals",
    "That is how far one model's total is ahead of the other's. Each can be right where the "
    "other is wrong: can you compare them row by row?",
)
def _(actual, first, second):
    lead = np.sum(first == actual) - np.sum(second == actual)
    return max(0, lead), max(0, -lead)


lucky_seed = ChoiceExercise(
    id="lucky_seed",
    title="A perfect split",
    prompt="""
        You split a table of flowers with 300 different seeds, and score the same KNN method on each
        split. On some, it gets all 45 test flowers right. What is the best estimate of its accuracy
        on new flowers?
    """,
    options=[
        "The mean score of the seeds.",
        (
            "The score of the best seed.",
            "chose the seed by its score",
            "That seed dealt easy flowers to the test set. Can you choose which new flowers come?",
        ),
        (
            "The score of the worst seed.",
            "took the worst split for the estimate",
            "That split was as unlucky as the best was lucky, and more seeds would only push it "
            "lower. Which number would settle down?",
        ),
        (
            "The score of the first seed.",
            "trusted one split",
            "It is an honest estimate, since nobody chose it for its score, but it rests on "
            "45 flowers. Can you use more of what you know?",
        ),
    ],
    hints=["Does a seed change the method, or only the test?", "Which number uses every split?"],
    why="A seed is no setting to tune. Report the mean, and say how far the splits vary.",
    minutes=2,
)


@code_exercise(
    title="Count the wins",
    prompt="""
        Write `outright_wins(table)`. `table` is a NumPy array of accuracies, with a row for each
        split and a column for each metric. Return a list with one count for each column: the
        number of splits where that metric is higher than every other. A tie for first place is a
        win for nobody. For `[[0.9, 0.8], [0.7, 0.7], [0.9, 0.6]]` the answer is `[2, 0]`.
    """,
    hints=[
        "Start with `[0] * table.shape[1]`, a zero for each column. `for row in table:` then "
        "visits the splits.",
        "`np.sum(row == row.max())` is the number of metrics that share first place.",
        "If that is 1, add a win at position `row.argmax()`.",
    ],
    why="""
        `argmax` alone would hand every tie to the first column. On a small test set ties are
        common, so the first metric would look better because of where it stands in the table.
    """,
    examples=[
        ([[0.9, 0.8], [0.7, 0.7], [0.9, 0.6]],),
        ([[0.8, 0.9, 0.9], [0.6, 0.6, 0.7]],),
        ([[0.5, 0.5]],),
        ([[0.0, 1.0, 0.0]],),
        ([[0.0, 0.0], [0.951, 0.953], [0.1, 0.0]],),
        ([[0.6, 0.8], [0.6, 0.8]],),
    ],
    generate=lambda rng: (rng.integers(5, 11, (rng.integers(3, 13), rng.integers(2, 7))) / 10,),
    spare=True,
)
def outright_wins(table):
    """Return, for each column, the number of rows where it alone is highest."""
    wins = [0] * table.shape[1]
    for row in table:
        if np.sum(row == row.max()) == 1:
            wins[row.argmax()] += 1
    return wins


@outright_wins.mistake(
    "gave ties to the first metric",
    "A tie goes to whichever of the leaders stands first, as it would with `argmax` alone. "
    "How can you tell that first place is shared?",
)
def _(table):
    return np.bincount(table.argmax(axis=1), minlength=table.shape[1])


@outright_wins.mistake(
    "counted a tie as a win for each",
    "Every metric that shares first place gets a win. How many leaders may a split have?",
)
def _(table):
    return np.sum(table == table.max(axis=1, keepdims=True), axis=0)


@outright_wins.mistake(
    "skipped splits with any tie",
    "A split is skipped even when the tie is for second place. Which ties matter?",
)
def _(table):
    return outright_wins(table[[len(set(row)) == len(row) for row in table]])


@outright_wins.mistake(
    "took the lowest for the best",
    "Those are the splits where each metric comes last. Is a good accuracy high or low?",
)
def _(table):
    return outright_wins(-table)


@outright_wins.mistake(
    "missed a tie between some of the metrics",
    "A split counts as tied only when *all* the metrics are level. What if two of three share "
    "first place?",
)
def _(table):
    unequal = table[np.ptp(table, axis=1) > 0]
    return np.bincount(unequal.argmax(axis=1), minlength=table.shape[1])


@outright_wins.mistake(
    "left out the last metrics when they never win",
    "Your counts stop at the last metric that has a win. How many counts should there be?",
)
def _(table):
    return np.trim_zeros(outright_wins(table), "b")


@outright_wins.mistake(
    "compared only two metrics",
    "That compares only the first two columns. How can you cover any number of metrics?",
)
def _(table):
    return outright_wins(table[:, :2])


def has_clear_neighbors(metric, seed):
    """Whether no tie in distance, which rounding would decide, can change a vote."""
    birds = kc.load_penguins().dropna()
    X_train, X_test, y_train, _ = kc.train_test_split(
        birds.filter(like="bill"), birds["species"], seed=seed
    )
    scaler = kc.StandardScaler().fit(X_train)
    distances = kc.pairwise_distances(scaler.transform(X_test), scaler.transform(X_train), metric)
    species = np.asarray(y_train)
    for row in distances:
        fifth, sixth = np.sort(row)[4:6]
        tied = species[abs(row - fifth) < 1e-9]
        sure_votes = np.unique(species[row < fifth - 1e-9], return_counts=True)[1]
        if sixth - fifth < 1e-9 and len(set(tied)) > 1 and sure_votes.max(initial=0) < 3:
            return False
    return True


def two_metrics_and_seeds(rng):
    metrics, seeds = [str(rng.choice(["euclidean", "manhattan", "chebyshev"])), "cosine"], []
    while len(seeds) < 2:
        seed = int(rng.integers(1000))
        if all(has_clear_neighbors(metric, seed) for metric in metrics):
            seeds.append(seed)
    return *metrics, seeds


@code_exercise(
    title="Stretch: a rematch on penguins",
    prompt="""
        Does a ranking of metrics carry over to other data? Write
        `penguin_gaps(first, second, seeds)`, which takes the names of two metrics and an array of
        seeds. Use `kc.load_penguins().dropna()`, and predict `species` from `bill_length_mm` and
        `bill_depth_mm`. For each seed, split with `kc.train_test_split(X, y, seed=seed)` and fit a
        model for each metric, with `k=5` and `scale="standard"`. Return a list with one number for
        each seed: the first metric's **macro F1** on the test rows, minus the second's.
    """,
    in_lesson="""
        Once it passes, look at the mean and the signs of
        `penguin_gaps("manhattan", "chebyshev", range(100))`.
    """,
    hints=[
        "Load the data once. Split once for each seed, and let both metrics use that split.",
        "`model.score` gives accuracy. For macro F1, use `kc.f1_score(y_test, predicted)`.",
    ],
    why="""
        Both metrics face the same test rows, so an easy or a hard split affects them alike and
        largely cancels in the difference. Keeping the sign shows which one led. Over 100 seeds,
        Manhattan leads Chebyshev on 42 and trails on 18. Its mean lead is 0.004: small, as on iris.
    """,
    examples=[("cosine", "euclidean", [3]), ("manhattan", "chebyshev", [2, 0, 5])],
    generate=two_metrics_and_seeds,
    draws=2,
    minutes=10,
)
def penguin_gaps(first, second, seeds):
    """Return, for each seed, the first metric's macro F1 minus the second's."""
    penguins = kc.load_penguins().dropna()
    X, y = penguins[["bill_length_mm", "bill_depth_mm"]], penguins["species"]
    differences = []
    for seed in seeds:
        X_train, X_test, y_train, y_test = kc.train_test_split(X, y, seed=seed)
        scores = []
        for metric in (first, second):
            model = kc.KNNClassifier(k=5, metric=metric, scale="standard").fit(X_train, y_train)
            scores.append(kc.f1_score(y_test, model.predict(X_test)))
        differences.append(scores[0] - scores[1])
    return differences


def other_differences(metrics, seeds, score="f1_score", scale="standard", **splitting):
    birds = kc.load_penguins().dropna()
    bills = birds.filter(like="bill")

    def tested(metric, X_train, X_test, y_train, y_test):
        model = kc.KNNClassifier(5, metric, scale=scale).fit(X_train, y_train)
        return getattr(kc, score)(y_test, model.predict(X_test))

    splits = [
        kc.train_test_split(bills, birds["species"], seed=seed, **splitting) for seed in seeds
    ]
    return [tested(metrics[0], *split) - tested(metrics[1], *split) for split in splits]


@penguin_gaps.mistake(
    "scored accuracy for macro F1",
    "Those are differences in accuracy, which `model.score` gives. Which score is asked for?",
)
def _(first, second, seeds):
    return other_differences((first, second), seeds, score="accuracy")


@penguin_gaps.mistake(
    "did not scale", "The features are left in millimetres. Which setting standardises them?"
)
def _(first, second, seeds):
    return other_differences((first, second), seeds, scale=None)


@penguin_gaps.mistake(
    "subtracted the wrong way round",
    "The signs are reversed. Which metric should be ahead when a difference is positive?",
)
def _(first, second, seeds):
    return penguin_gaps(second, first, seeds)


@penguin_gaps.mistake(
    "dropped the sign of the difference",
    "Your differences are never negative. Without the sign, could you tell which metric led?",
)
def _(first, second, seeds):
    return np.abs(penguin_gaps(first, second, seeds))


@penguin_gaps.mistake(
    "stratified the split",
    "Your splits are stratified, which is sound, but it deals other rows than the check expects. "
    "Can you split without `stratify=True`?",
)
def _(first, second, seeds):
    return other_differences((first, second), seeds, stratify=True)


@penguin_gaps.mistake(
    "ignored the seed",
    "Every result comes from the split of seed 0. Does each seed reach `kc.train_test_split`?",
)
def _(first, second, seeds):
    return penguin_gaps(first, second, [0]) * len(seeds)


def gain_from_standardising(metric="cosine", seeds=range(20)):
    from sklearn.datasets import load_wine  # here, so that most exercises need only NumPy

    X, y = load_wine(return_X_y=True)
    gains = []
    for seed in seeds:
        X_train, X_test, y_train, y_test = kc.train_test_split(X, y, seed=seed)
        standardised, raw = (
            kc.KNNClassifier(5, metric, scale=scale).fit(X_train, y_train).score(X_test, y_test)
            for scale in ("standard", None)
        )
        gains.append(standardised - raw)
    return np.mean(gains)


@value_exercise(
    title="Cosine on wine",
    prompt="""
        Should cosine always get raw features? Load `load_wine(return_X_y=True)`, from
        `sklearn.datasets`. For seeds 0 to 19, split with `kc.train_test_split(X, y, seed=seed)`,
        and score cosine at k = 5, with `scale="standard"` and without. What is the mean
        difference in test accuracy, standardised minus raw?
    """,
    hints=[
        "Loop over `range(20)`, and fit both models on each split.",
        "Collect the 20 differences in a list, and take `np.mean`.",
    ],
    why="""
        Here standardising *gains* {{answer}}. The irises were all in centimetres, but one of the
        wines' features, proline, runs into the hundreds, so every raw row points almost along its
        axis. Dividing mends that. Test on each table: no ranking carries over.
    """,
    decimals=3,
    minutes=8,
)
def wine_cosine():
    return gain_from_standardising()


@wine_cosine.mistake(
    "subtracted the wrong way round", "That is raw minus standardised. Which comes first?"
)
def _():
    return -gain_from_standardising()


@wine_cosine.mistake("ignored the metric", "That is the Euclidean result. Which metric is wanted?")
def _():
    return gain_from_standardising("euclidean")


@wine_cosine.mistake("trusted one split", "That is seed 0 alone. Does each seed reach the split?")
def _():
    return gain_from_standardising(seeds=[0])


recommend_a_metric = WrittenExercise(
    id="recommend_a_metric",
    title="Advise a botanist",
    prompt="""
        You split 150 irises 300 times, with 45 test flowers each time. At k = 5, standardised, the
        mean accuracy is 0.95 for Euclidean and Manhattan, 0.93 for Chebyshev and 0.86 for cosine.
        On raw centimetres, cosine averages 0.97. A change of split moves a score by about 0.03.

        A botanist asks which metric to use, and how accurate it will be. Answer in three or four
        sentences. Say which differences matter, what hurts cosine, and what limits your evidence.
    """,
    model_answer="""
        Use cosine on the raw centimetres, which averages 0.967 over 300 splits, or Euclidean or
        Manhattan on standardised ones, which average 0.95, less than one flower in 45 behind. Do
        not standardise for cosine: centring moves the origin, and its accuracy falls to 0.86.
        Expect about two errors in 45 flowers, give or take one or two. All this rests on k = 5 and
        the same 150 flowers, which also chose the winner, so check it on some of your own.
    """,
    rubric=[
        "Recommends a metric from the means of many splits, and gives an accuracy of 0.95 to 0.97.",
        "Tells the leaders' small differences from cosine's large loss, which centring causes.",
        "Names a limit: the luck of a split, the same 150 flowers, or the one k.",
    ],
    hints=[
        "Which step of standardising moves the origin?",
        "Express the differences in flowers. What did we never vary?",
    ],
    why="Useful advice says which differences matter, as well as which number is highest.",
    minutes=5,
)


def satellite_matrix():
    patches = kc.load_satellite()
    X, y = patches.drop(columns="classes"), patches["classes"]
    model = kc.KNNClassifier(k=5, scale="standard").fit(X[:4435], y[:4435])
    return kc.confusion_matrix(y[4435:], model.predict(X[4435:])).to_numpy()


@value_exercise(
    title="Six kinds of land",
    prompt="""
        In `kc.load_satellite()`, predict `classes` from the other columns. Fit KNN with k = 5,
        standardised, on the first 4,435 rows. What is the macro F1 on the rest?
    """,
    hints=[
        '`patches.drop(columns="classes")` holds the features, and `[:4435]` the training rows.',
        'Use `kc.f1_score`, or scikit-learn\'s `f1_score` with `average="macro"`.',
    ],
    why="""
        Macro F1 is {{answer}}, below the accuracy of 0.9045. Damp grey soil has an F1 of only
        0.71, and it counts for a sixth here, although it is about a tenth of the test rows.
    """,
    decimals=3,
    minutes=5,
)
def satellite_macro_f1():
    return np.mean(class_f1s(satellite_matrix()))


BY_ROW = (
    "weighted the classes by size",
    "That gives the large classes more say, as accuracy does. Which average treats them alike?",
)


@satellite_macro_f1.mistake(*BY_ROW)
def _():
    matrix = satellite_matrix()
    return np.trace(matrix) / matrix.sum()


@satellite_macro_f1.mistake(*BY_ROW)
def _():
    matrix = satellite_matrix()
    return np.average(class_f1s(matrix), weights=matrix.sum(axis=1))


@satellite_macro_f1.mistake(
    "averaged the recalls", "That is the mean recall. Which score is asked for?"
)
def _():
    matrix = satellite_matrix()
    return np.mean(np.diag(matrix) / matrix.sum(axis=1))
