"""Exercises for lesson 3: scaling."""

import numpy as np

import knn_course as kc
from knn_course.exercises import ChoiceExercise, WrittenExercise, code_exercise, value_exercise
from knn_course.lessons.inputs import labelled_table, numbers


def is_a_fair_split(result, n, n_test, seed):
    train, test = (sorted(part) for part in result)
    everyone = list(range(n))
    if len(test) != n_test:
        if (len(train), len(test)) == (n_test, n - n_test):
            return "swapped the training and test rows"
        return f"The test part should hold {n_test} positions."
    if set(train) & set(test):
        return "let the training and test rows overlap"
    if sorted(train + test) != everyone:
        return f"Each position from 0 to {n - 1} should appear exactly once."
    order = np.random.default_rng(seed).permutation(n)
    if test in (sorted(order[:n_test]), sorted(order[-n_test:])):
        return True
    # A shuffle can leave a very small part at one end by chance.
    if 3 < n_test < n - 3 and test in (everyone[:n_test], everyone[-n_test:]):
        return "split without shuffling"
    return "did not follow the seed's shuffle"


@code_exercise(
    title="Deal the rows",
    prompt="""
        Write `split_positions(n, n_test, seed)`, which shares the positions 0 to `n - 1` at random
        between two lists or arrays and returns them as `train, test`. The test part has `n_test`
        positions, and the training part has all the others. So that the same seed always gives
        the same split, shuffle with `np.random.default_rng(seed).permutation(n)`, which returns
        the positions in a random order, and take the test part from either end of that.
    """,
    hints=[
        "Shuffle once, then cut the shuffled positions in two, like a pack of cards.",
        "`order[:n_test]` is the first `n_test` items, and `order[n_test:]` is all the rest.",
    ],
    why="""
        One shuffle and one cut put every row in exactly one part. The same positions then pick
        from both `X` and `y`, so that each row keeps its label.
    """,
    examples=[(20, 8, 0), (20, 10, 1), (21, 15, 2), (22, 1, 3), (23, 22, 4), (100, 29, 5)],
    generate=lambda rng: (
        int(rng.integers(30, 50)),
        int(rng.integers(9, 15)),
        int(rng.integers(1000)),
    ),
    accept=is_a_fair_split,
    forbid=["train_test_split"],
    minutes=4,
)
def split_positions(n, n_test, seed):
    """Return the positions of the training rows, and the positions of the test rows."""
    order = np.random.default_rng(seed).permutation(n)
    return order[n_test:], order[:n_test]


@split_positions.mistake(
    "split without shuffling",
    "The test rows are one block from an end of the table, which may hold a single species. "
    "What should happen before the cut?",
)
def _(n, n_test, seed):
    return np.arange(n - n_test), np.arange(n - n_test, n)


@split_positions.mistake(
    "swapped the training and test rows",
    "The two parts have each other's sizes. Which has `n_test` positions, and which comes first?",
)
def _(n, n_test, seed):
    return split_positions(n, n_test, seed)[::-1]


@split_positions.mistake(
    "let the training and test rows overlap",
    "Some rows are in both parts, so the model would be tested on rows that it has seen. Do both "
    "parts come from one shuffle, on opposite sides of one cut?",
)
def _(n, n_test, seed):
    order = np.random.default_rng(seed).permutation(n)
    return order[: n - n_test], order[:n_test]


@split_positions.mistake(
    "did not follow the seed's shuffle",
    "The split is fair, but the test part is not an end of the shuffle that this seed gives. "
    "Do you shuffle just once, with the call in the prompt?",
)
def _(n, n_test, seed):
    return split_positions(n, n_test, seed + 1)


change_of_unit = ChoiceExercise(
    id="change_of_unit",
    title="Which change matters?",
    prompt="""
        An unscaled Euclidean KNN uses bill length in millimetres and body mass in grams. Each
        change below is made to the training rows and the query alike. Which one can change the
        neighbors?
    """,
    options=[
        "Giving the bill lengths in centimetres.",
        (
            "Subtracting 4,000 g from every body mass.",
            "thought that large values dominate",
            "The masses become smaller numbers. Does the difference between two of them change?",
        ),
        (
            "Dividing both of the features by 1,000.",
            "thought that shrinking everything is scaling",
            "Every distance becomes a thousand times smaller. Does their order change?",
        ),
    ],
    hints=[
        "A distance is built from differences. What does each change do to them?",
        "The neighbors stay the same if all the distances stay in the same order.",
    ],
    why="""
        Centimetres shrink the differences of one feature only, which shifts the balance between
        the two. Subtracting a number changes no difference, and dividing everything shrinks all
        distances alike.
    """,
    minutes=2,
)


def birds(rows, first=0):
    import pandas as pd  # here, so that the other exercises need only NumPy

    columns = ["bill", "mass", "flipper", "depth", "age"][: len(rows[0])]
    return pd.DataFrame(rows, columns=columns, index=range(first, first + len(rows)))


def train_and_test(rng):
    """No training column is constant, and the test rows keep their own index."""
    while True:
        n, d = rng.integers(3, 10), rng.integers(1, 6)
        rows = numbers(rng, (n + rng.integers(3, 10), d)) * rng.choice([1, 10, 100], d)
        if np.ptp(rows[:n], axis=0).all():
            return birds(rows[:n].round(1)), birds(rows[n:].round(1), first=n)


def column_with_a_whole_spread(rng):
    while True:
        differences = rng.integers(-9, 10, 5)
        differences[-1] -= differences.sum()
        spread = differences.std()
        if spread in (2, 4, 6) and np.abs(differences).max() < 10:
            break
    mean, z = rng.integers(25, 61), rng.integers(-4 * spread, 4 * spread + 1) / spread
    steps = {"mean": mean, "squares": differences**2, "variance": spread**2, "spread": spread}
    return {"train": mean + differences, "value": round(mean + z * spread), **steps}


@value_exercise(
    title="Standardise by hand",
    prompt="""
        A feature has the training values {{train}}. Standardise the test value {{value}}. For the
        standard deviation, divide by n, the number of training values.
    """,
    hints=[
        "Find the training mean, and each training value's difference from it.",
        "The standard deviation is the root of the mean of the squared differences.",
    ],
    why="""
        The mean is {{mean}}. The squared differences from it are {{squares}}, which average
        {{variance}}, so the standard deviation is {{spread}}. Then
        ({{value}} − {{mean}}) / {{spread}} = {{answer}}.
    """,
    draw=column_with_a_whole_spread,
)
def standardize_on_paper(train, value):
    return (value - np.mean(train)) / np.std(train)


@standardize_on_paper.mistake(
    "divided by the variance", "You divide by the mean of the squares. Which step is missing?"
)
def _(train, value):
    return (value - train.mean()) / train.var()


@standardize_on_paper.mistake(
    "subtracted the wrong way round", "The sign is wrong. Is the value above the mean, or below it?"
)
def _(train, value):
    return -standardize_on_paper(train, value)


@standardize_on_paper.mistake(
    "centred without dividing", "That is still in the feature's own unit. What do you divide by?"
)
def _(train, value):
    return value - train.mean()


@standardize_on_paper.mistake(
    "scaled before splitting",
    "The test value helps to set your mean and standard deviation. Which values may set them?",
)
def _(train, value):
    return standardize_on_paper(np.append(train, value), value)


@standardize_on_paper.mistake(
    "divided by n − 1", "Your standard deviation divides by n − 1. Which is asked for here?"
)
def _(train, value):
    return (value - train.mean()) / train.std(ddof=1)


@code_exercise(
    title="Standardise without peeking",
    prompt="""
        Write `standardize(train, test)`, which returns the **test** rows in standard units: from
        each column subtract its mean, then divide by its standard deviation. Learn both from the
        **training** rows alone. `train` and `test` are DataFrames with the same numeric columns,
        none of them constant. Return a DataFrame or an array, and leave the inputs unchanged.
        The standard deviation may divide by n or by n − 1. `train.mean()` and `train.std()` give
        one value for each column.
    """,
    hints=[
        "You need one mean and one standard deviation for each column. Which rows may they "
        "come from?",
        "`train.mean(axis=0)` gives the mean of each column, and `.std` works in the same way.",
        "Subtracting a row of means from a table subtracts it from every row. So does dividing.",
    ],
    why="""
        The test rows stand for data that you have not seen yet, so nothing may be learnt from
        them. Using the training rows' means and standard deviations also keeps both sets on the
        same ruler, so that distances between them make sense.
    """,
    examples=lambda: [
        (birds([[30, 3000], [40, 4000], [50, 5000]]), birds([[40, 5000], [60, 6000]])),
        (birds([[-0.01], [-0.02], [-0.06]]), birds([[0.01], [-0.03]])),
        (birds([[30, 3000], [34, 4500], [50, 4800]]), birds([[20, 3500]], first=3)),
    ],
    generate=train_and_test,
    forbid=["StandardScaler"],
    points=3,
    minutes=6,
)
def standardize(train, test):
    """Return the test rows, scaled by the training rows' means and standard deviations."""
    means = np.mean(train, axis=0)
    deviations = np.std(train, axis=0)
    return (test - means) / deviations


def scaled(rows, learnt_from, ddof, axis=0):
    learnt_from = np.asarray(learnt_from)
    return (rows - learnt_from.mean(axis=axis)) / learnt_from.std(axis=axis, ddof=ddof)


@standardize.alternative
def _(train, test):
    return scaled(test, train, ddof=1)


for ddof in (0, 1):

    @standardize.mistake(
        "scaled the test set on its own",
        "The test rows are scaled by their own means and standard deviations, so they are on a "
        "different ruler from the training rows. Where should those numbers come from?",
    )
    def _(train, test, ddof=ddof):
        return scaled(test, test, ddof)

    @standardize.mistake(
        "took the spread from the test rows",
        "The means are right, but you divide by the test rows' standard deviations. Which rows set "
        "the ruler?",
    )
    def _(train, test, ddof=ddof):
        return (test - train.mean()) / test.std(ddof=ddof)

    @standardize.mistake(
        "took the mean from the test rows",
        "You subtract the test rows' means. Which rows set the ruler?",
    )
    def _(train, test, ddof=ddof):
        return (test - test.mean()) / train.std(ddof=ddof)

    @standardize.mistake(
        "scaled before splitting",
        "The means and standard deviations come from all the rows together, so the test rows leak "
        "into the training. Which rows may you learn from?",
    )
    def _(train, test, ddof=ddof):
        return scaled(test, np.vstack([train, test]), ddof)

    @standardize.mistake(
        "forgot the axis",
        "One mean and one standard deviation serve the whole table, so the column with the large "
        "numbers still dominates. How do you get one for each column?",
    )
    def _(train, test, ddof=ddof):
        return scaled(test, train, ddof, axis=None)

    @standardize.mistake(
        "returned the training rows",
        "Those are the training rows, scaled. Learn from them, but which rows should come back?",
    )
    def _(train, test, ddof=ddof):
        return scaled(train, train, ddof)

    @standardize.mistake(
        "divided by the variance",
        "You divide by the variance, which is in squared units. Which measure of spread has the "
        "same units as the column?",
    )
    def _(train, test, ddof=ddof):
        return (test - train.mean()) / train.var(ddof=ddof)

    @standardize.mistake(
        "divided before subtracting",
        "That is the result when only the mean is divided. If you wrote `x - m / s`, Python reads"
        " it as `x - (m / s)`.",
    )
    def _(train, test, ddof=ddof):
        return test - train.mean() / train.std(ddof=ddof)


@standardize.mistake(
    "centred without dividing",
    "The columns are centred but keep their own units, so the distances have not changed at all. "
    "What puts them on one scale?",
)
def _(train, test):
    return test - train.mean()


@standardize.mistake(
    "used min-max scaling",
    "That is min-max scaling, which uses the smallest value and the range. Which two numbers "
    "does standardising use?",
)
def _(train, test):
    return (test - train.min()) / (train.max() - train.min())


def column_with_a_round_range(rng):
    low, width = rng.integers(3, 40), rng.choice([10, 20, 25, 50])
    inside = rng.choice(np.arange(1, width), 3, replace=False)
    beyond = rng.integers(1, width // 2)
    values = low + np.array([inside[2], rng.choice([-beyond, width + beyond])])
    if values.min() < 1:
        return None
    train = rng.permutation(low + np.array([0, *inside[:2], width]))
    return {"train": train, "values": values, "low": low, "width": width}


@value_exercise(
    title="Min-max by hand",
    prompt="""
        A feature has the training values {{train}}. Apply min-max scaling to the test values
        {{values}}. Give a list.
    """,
    hints=[
        "Which training value becomes 0, and which becomes 1?",
        "Subtract the training minimum, then divide by the training range.",
    ],
    why="""
        The training minimum is {{low}} and the range is {{width}}. Subtracting the one and dividing
        by the other gives {{answer}}. A test value can land outside 0 to 1.
    """,
    draw=column_with_a_round_range,
    minutes=2,
)
def normalize_on_paper(train, values):
    return (values - np.min(train)) / (np.max(train) - np.min(train))


@normalize_on_paper.mistake(
    "divided by the maximum", "You divide by the maximum. How long is the ruler?"
)
def _(train, values):
    return (values - train.min()) / train.max()


@normalize_on_paper.mistake(
    "scaled before splitting", "A test value sets one end of your ruler. Which values may set it?"
)
def _(train, values):
    return normalize_on_paper(np.append(train, values), values)


@normalize_on_paper.mistake(
    "clipped the test rows", "One value is cut off at the ruler's end. What does the formula give?"
)
def _(train, values):
    return normalize_on_paper(train, values).clip(0, 1)


@code_exercise(
    title="From 0 to 1",
    prompt="""
        Write `normalize(train, test)`, which returns the **test** rows after min-max scaling, with
        each column's minimum and maximum learnt from the **training** rows alone. `train` and
        `test` are DataFrames with the same numeric columns, none of them constant. Return a
        DataFrame or an array, and leave the inputs unchanged. Apply the formula as it stands, even
        to a value beyond the training range.
    """,
    hints=[
        "It has the same form as `standardize`: subtract one row of values, divide by another.",
        "Subtract `train.min()`, then divide by the range: the maximum minus the minimum.",
    ],
    why="""
        The training rows set the two ends of the ruler. A test row beyond them lands below 0 or
        above 1, which is right: it tells the distance how far outside that row lies.
    """,
    examples=lambda: [
        (birds([[30, 3000], [35, 4500], [50, 5000]]), birds([[40, 3500], [45, 6000]])),
        (birds([[-0.01], [-0.02], [-0.06]]), birds([[0.01], [-0.03]])),
        (birds([[30, 3000], [34, 4500], [50, 4800]]), birds([[20, 3500]], first=3)),
    ],
    generate=train_and_test,
    forbid=["MinMaxScaler"],
    minutes=4,
)
def normalize(train, test):
    """Return the test rows, scaled by the training rows' minimums and maximums."""
    lowest, highest = np.min(train, axis=0), np.max(train, axis=0)
    return (test - lowest) / (highest - lowest)


@normalize.mistake(
    "scaled the test set on its own",
    "The test rows run from exactly 0 to 1 on a ruler of their own. Whose ends should it have?",
)
def _(train, test):
    return normalize(test, test)


@normalize.mistake(
    "scaled before splitting",
    "The test rows help to set the ends of the ruler, which is a leak. Which rows may set them?",
)
def _(train, test):
    return normalize(np.vstack([train, test]), test)


@normalize.mistake(
    "divided by the maximum",
    "The largest training value would not reach 1. Once the minimum is subtracted, how long is "
    "the ruler?",
)
def _(train, test):
    return (test - train.min()) / train.max()


@normalize.mistake(
    "forgot the axis",
    "One minimum and one maximum serve the whole table. How do you get them for each column?",
)
def _(train, test):
    return (test - train.min(axis=None)) / np.ptp(train.to_numpy())


@normalize.mistake(
    "clipped the test rows",
    "Values beyond the training range are cut off at 0 and 1, so a giant looks like the largest "
    "training bird. What does the formula alone give?",
)
def _(train, test):
    return normalize(train, test).clip(0, 1)


@normalize.mistake(
    "divided before subtracting",
    "Only the minimum is divided. Python divides before it subtracts: does the top of your "
    "fraction have brackets?",
)
def _(train, test):
    return test - train.min() / (train.max() - train.min())


@normalize.mistake(
    "left out the brackets",
    "You divide by the maximum, and subtract the minimum afterwards. Python divides before it "
    "subtracts: does the bottom of your fraction have brackets?",
)
def _(train, test):
    return (test - train.min()) / train.max() - train.min()


@normalize.mistake(
    "returned the training rows",
    "Those are the training rows, scaled. Learn from them, but which rows should come back?",
)
def _(train, test):
    return normalize(train, train)


@normalize.mistake(
    "dropped the sign",
    "A test value below the training minimum comes out positive, as if it were above it. What"
    " does the formula alone give?",
)
def _(train, test):
    return np.abs(normalize(train, test))


@normalize.mistake(
    "took the range from the test rows",
    "That divides by the range of the test rows. Which rows set both ends of the ruler?",
)
def _(train, test):
    return (test - train.min()) / (test.max() - test.min())


@normalize.mistake(
    "subtracted the mean",
    "That subtracts the training mean, so the training rows would not run from 0 to 1. Which "
    "value should become 0?",
)
def _(train, test):
    return (test - train.mean()) / (train.max() - train.min())


def penguin_split(seed, k, n=60, n_train=35, features=("bill_length_mm", "body_mass_g")):
    penguins = kc.load_penguins().dropna().sample(n, random_state=seed)
    X, y = penguins[list(features)], penguins["species"]
    return X.iloc[:n_train], X.iloc[n_train:], y.iloc[:n_train], y.iloc[n_train:], k


def some_split(rng):
    X, y = labelled_table(rng, 70)
    return X[:30], X[30:], y[:30], y[30:], int(rng.choice([1, 2, 3, 7]))


@code_exercise(
    title="What is scaling worth?",
    prompt="""
        Write `scaling_gain(X_train, X_test, y_train, y_test, k)`, which returns the test accuracy
        of a `kc.KNNClassifier` with `k` neighbors on standardised features, **minus** that of one
        on the features as they are. The tables are DataFrames in their original units.
    """,
    spare=True,
    hints=[
        "Fit two models on the training rows. They differ in one setting.",
        'Give one of them `scale="standard"`, and call `.score` on the test rows for both.',
    ],
    why="""
        Both models see the same split and the same k, so any difference comes from the scaling.
        Where the features have spreads of a similar size, there is little to mend.
    """,
    examples=lambda: [
        penguin_split(2, 1, n=10, n_train=6),  # small enough to read in a message
        penguin_split(11, 1, n=10, n_train=6),  # here scaling does harm
        penguin_split(0, 3),
        penguin_split(3, 4, features=["bill_depth_mm", "flipper_length_mm", "body_mass_g"]),
    ],
    generate=some_split,
    draws=4,
)
def scaling_gain(X_train, X_test, y_train, y_test, k):
    """Return the test accuracy with standardising, minus the test accuracy without."""
    with_scaling = kc.KNNClassifier(k=k, scale="standard").fit(X_train, y_train)
    without = kc.KNNClassifier(k=k).fit(X_train, y_train)
    return with_scaling.score(X_test, y_test) - without.score(X_test, y_test)


@scaling_gain.mistake(
    "always gave 0",
    "Your gain is always 0, but scaling does change the accuracy on some of these splits. "
    "Print both accuracies: do they ever differ?",
)
def _(X_train, X_test, y_train, y_test, k):
    return 0.0


@scaling_gain.mistake(
    "subtracted the wrong way round",
    "The size is right and the sign is wrong. Which accuracy is subtracted from which?",
)
def _(X_train, X_test, y_train, y_test, k):
    return -scaling_gain(X_train, X_test, y_train, y_test, k)


@scaling_gain.mistake(
    "scored the training rows",
    "The models are scored on rows that they have already seen. Which rows make a fair test?",
)
def _(X_train, X_test, y_train, y_test, k):
    return scaling_gain(X_train, X_train, y_train, y_train, k)


@scaling_gain.mistake("ignored k", "That is the gain with five neighbors. Where does `k` go?")
def _(X_train, X_test, y_train, y_test, k):
    return scaling_gain(X_train, X_test, y_train, y_test, 5)


@scaling_gain.mistake(
    "dropped the sign",
    "Your gain is never negative, but scaling can do harm on some splits. Should the sign be "
    "dropped?",
)
def _(X_train, X_test, y_train, y_test, k):
    return abs(scaling_gain(X_train, X_test, y_train, y_test, k))


@scaling_gain.mistake(
    "forgot to subtract",
    "That is the accuracy with scaling. What should it be compared with?",
)
def _(X_train, X_test, y_train, y_test, k):
    return kc.KNNClassifier(k=k, scale="standard").fit(X_train, y_train).score(X_test, y_test)


def gain_with(scaled_test, X_train, X_test, y_train, y_test, k):
    """The gain when the training rows are standardised, and the test rows are as given."""
    model = kc.KNNClassifier(k=k).fit(kc.StandardScaler().fit_transform(X_train), y_train)
    without = kc.KNNClassifier(k=k).fit(X_train, y_train)
    return model.score(scaled_test, y_test) - without.score(X_test, y_test)


@scaling_gain.mistake(
    "did not scale the query",
    "The model is fitted on scaled rows, but tested on rows in their original units. What must "
    "happen to the test rows too?",
)
def _(X_train, X_test, y_train, y_test, k):
    return gain_with(X_test, X_train, X_test, y_train, y_test, k)


@scaling_gain.mistake(
    "scaled the test set on its own",
    "The test rows have a scaler of their own, so they are on a different ruler. Which scaler "
    "should transform them?",
)
def _(X_train, X_test, y_train, y_test, k):
    own_ruler = kc.StandardScaler().fit_transform(X_test)
    return gain_with(own_ruler, X_train, X_test, y_train, y_test, k)


@scaling_gain.mistake(
    "used min-max scaling", "That is the gain from min-max scaling. Which scaling is asked for?"
)
def _(X_train, X_test, y_train, y_test, k):
    model = kc.KNNClassifier(k=k, scale="minmax").fit(X_train, y_train)
    without = kc.KNNClassifier(k=k).fit(X_train, y_train)
    return model.score(X_test, y_test) - without.score(X_test, y_test)


@scaling_gain.mistake(
    "scaled before splitting",
    "That is the gain when the scale is learnt from the training and test rows together. "
    "Which rows may it be learnt from?",
)
def _(X_train, X_test, y_train, y_test, k):
    both = np.vstack([X_train, X_test])
    model = kc.KNNClassifier(k=k).fit(scaled(X_train, both, ddof=0), y_train)
    without = kc.KNNClassifier(k=k).fit(X_train, y_train)
    return model.score(scaled(X_test, both, ddof=0), y_test) - without.score(X_test, y_test)


order_of_steps = ChoiceExercise(
    id="order_of_steps",
    title="One new penguin",
    prompt="""
        You fitted a scaler on the training rows, and a KNN model on the scaled result. Months
        later, one new penguin is measured. What do you do with its row before `predict`?
    """,
    options=[
        (
            "Nothing, because scaling is a part of training.",
            "did not scale the query",
            "The stored masses lie around 0. How far is 4,000 from every one of them?",
        ),
        (
            "Fit a new scaler on that row, and transform it.",
            "scaled the test set on its own",
            "One row is its own mean. What is left of any penguin once you subtract that?",
        ),
        (
            "Add it to the training rows, refit the scaler, and transform it.",
            "moved the ruler for a query",
            "The ruler would shift, but the rows stored in the model are still on the old one.",
        ),
        "Transform it with the scaler that you already have.",
    ],
    hints=[
        "The model will measure from this row to its stored rows. What units are those in?",
        "A distance makes sense only when both rows are on the same ruler.",
    ],
    why="The scaler is part of the model: it learns once, and then treats every row the same way.",
    minutes=2,
)


def points_and_covariance(rng):
    size = rng.integers(2, 7)
    mixing = rng.integers(-2, 3, (size, size))
    a, b = numbers(rng, (2, size))
    return a, b, mixing @ mixing.T + np.eye(size)


@code_exercise(
    title="Stretch: a distance that knows the cloud",
    prompt=r"""
        Write `mahalanobis(a, b, covariance)`. `a` and `b` are NumPy arrays of d numbers, and
        `covariance` is a d by d array, $C$. With the differences $v = a - b$, return

        $$\sqrt{v \cdot (C^{-1} v)}$$

        $C^{-1}$ is the matrix inverse, `np.linalg.inv(covariance)`, which plays the part of
        dividing by the variances. The operator `@` multiplies a matrix by an array, and between
        two arrays it gives the dot product.
    """,
    spare=True,
    hints=[
        "Work from the inside out: the differences, the inverse times them, a dot product, a root.",
        "`inverse @ v` is an array of d numbers, and `v @` that array is a single number.",
    ],
    why="""
        For unrelated features, the inverse divides each squared difference by that feature's
        variance, which is standardising. If they rise together, it also discounts steps along the
        cloud. The covariance is learnt from data, so it too comes from the training rows only.
    """,
    examples=[
        ([6.0, 0.0], [0.0, 4.0], np.array([[4.0, 0.0], [0.0, 1.0]])),
        ([1.0, 0.0], [0.0, 1.0], np.array([[2.0, 1.0], [1.0, 2.0]])),
        ([3], [-1], [[4]]),
        ([1, 2], [1, 2], [[2, 1], [1, 2]]),
        ([0.1, 0.0], [0.0, 0.2], [[0.02, -0.01], [-0.01, 0.03]]),
    ],
    generate=points_and_covariance,
    points=3,
    minutes=8,
    forbid=["mahalanobis", "pairwise_distances"],
)
def mahalanobis(a, b, covariance):
    """Return the Mahalanobis distance between a and b, given the features' covariance matrix."""
    differences = a - b
    return np.sqrt(differences @ np.linalg.inv(covariance) @ differences)


@mahalanobis.mistake(
    "forgot the inverse",
    "You multiply by the covariance, so a widely spread feature counts for even more. "
    "What plays the part of dividing?",
)
def _(a, b, covariance):
    return np.sqrt((a - b) @ covariance @ (a - b))


@mahalanobis.mistake(
    "forgot the square root", "That is the distance squared. Which last step is missing?"
)
def _(a, b, covariance):
    return mahalanobis(a, b, covariance) ** 2


@mahalanobis.mistake(
    "used only the variances",
    "That is the standardised Euclidean distance, which uses only the diagonal. How can the rest "
    "of the matrix take part?",
)
def _(a, b, covariance):
    return np.sqrt(np.sum((a - b) ** 2 / np.diag(covariance)))


@mahalanobis.mistake(
    "multiplied element by element",
    "That is a table, as multiplying element by element with `*` would give. Which operator "
    "multiplies a matrix by an array?",
)
def _(a, b, covariance):
    return np.sqrt((a - b) * np.linalg.inv(covariance) * (a - b))


@mahalanobis.mistake(
    "inverted element by element",
    "You take 1 over each entry, which is not the inverse of a matrix. Which function gives that?",
)
def _(a, b, covariance):
    return np.sqrt((a - b) @ (1 / covariance) @ (a - b))


@mahalanobis.mistake(
    "used the inverse twice",
    "That is the length of the inverse times the differences, in which the inverse counts "
    "twice. What stands on the other side of the dot product?",
)
def _(a, b, covariance):
    return np.linalg.norm(np.linalg.inv(covariance) @ (a - b))


@value_exercise(
    title="Mend the analysis",
    prompt="""
        This code predicts a car's gearbox from three features. It trains on every second car,
        `[::2]`, and tests on the rest, `[1::2]`. Mend its one fault. How many of the 16 test cars
        are then right?

        ```python
        cars = kc.load_mtcars()
        figures, gearbox = cars[["hp", "wt", "qsec"]], cars["am"]
        even = kc.StandardScaler().fit_transform(figures[::2])
        odd = kc.StandardScaler().fit_transform(figures[1::2])
        voter = kc.KNNClassifier(k=3).fit(even, gearbox[::2])
        print(np.sum(voter.predict(odd) == gearbox[1::2]))
        ```
    """,
    hints=[
        "How many scalers are fitted, and on which cars?",
        "Fit one scaler on the training cars, and `transform` both halves with it.",
    ],
    why="""
        The test cars had a scaler of their own. On the training cars' ruler, {{answer}} are right.
        The faulty score looked reasonable, so only reading the code could reveal it.
    """,
    minutes=4,
)
def mend_the_scaling():
    cars = kc.load_mtcars()
    figures, gearbox = cars[["hp", "wt", "qsec"]], cars["am"]
    voter = kc.KNNClassifier(k=3, scale="standard").fit(figures[::2], gearbox[::2])
    return np.sum(voter.predict(figures[1::2]) == gearbox[1::2])


def cars_right(scale_train, scale_test):
    """Each half is standardised on its own, or not at all."""
    cars = kc.load_mtcars()
    figures, gearbox = cars[["hp", "wt", "qsec"]].to_numpy(), cars["am"].to_numpy()
    even, odd = figures[::2], figures[1::2]
    voter = kc.KNNClassifier(k=3).fit(scaled(even, even, 0) if scale_train else even, gearbox[::2])
    return np.sum(voter.predict(scaled(odd, odd, 0) if scale_test else odd) == gearbox[1::2])


@mend_the_scaling.mistake(
    "scaled the test set on its own",
    "That is what the faulty code prints. Which cars does each scaler learn from?",
)
def _():
    return cars_right(scale_train=True, scale_test=True)


@mend_the_scaling.mistake(
    "did not scale the query", "That is the count with unscaled test cars. Which scaler is theirs?"
)
def _():
    return cars_right(scale_train=True, scale_test=False)


@mend_the_scaling.mistake(
    "did not scale", "That is the count with no scaling at all. Do the features share a unit?"
)
def _():
    return cars_right(scale_train=False, scale_test=False)


why_scale = WrittenExercise(
    id="why_scale",
    title="Why scale at all?",
    prompt="""
        A friend measures penguins' bills in millimetres and their mass in grams, and runs KNN on
        the raw numbers. In two or three sentences, say what goes wrong and why, how to mend it,
        and which rows the mending may learn from.
    """,
    model_answer="""
        Masses differ by hundreds of grams and bills by a few millimetres, so mass makes up nearly
        all of every distance and the bill is ignored. That comes from the units, not from mass
        being the better clue. Standardise both features, with means and standard deviations
        learnt from the training rows only.
    """,
    rubric=[
        "Mass dominates the distance, because its differences are far larger numbers.",
        "This comes from the units, not from how useful the feature is.",
        "The cure is to scale the features, learning the scale from the training rows only.",
    ],
    hints=[
        "Two penguins differ by 5 mm and by 500 g. How much does each add to the squared distance?",
        "Would the neighbors be the same if the mass were in kilograms?",
    ],
    why="A distance adds up numbers without knowing their units, so the units set their weights.",
    points=3,
    minutes=4,
)


@value_exercise(
    title="Three kinds of wine",
    prompt="""
        `load_wine(return_X_y=True)`, from `sklearn.datasets`, returns 13 measurements of 178 wines,
        and their kinds. In scikit-learn, make a stratified split with 30% test rows and
        `random_state=0`. With five neighbors, list the test accuracy without standardising, and
        then with it.
    """,
    hints=[
        "`wines, kinds = load_wine(return_X_y=True)`, and then `stratify=kinds` in the split.",
        "Score a plain `KNeighborsClassifier()`, and a pipeline that begins with a scaler.",
    ],
    why="""
        The accuracies are {{answer}}. One measurement, proline, has a standard deviation of over
        300, and none of the others reaches 15. Unscaled, it all but chooses the neighbors.
    """,
    minutes=6,
)
def scale_the_wines():
    from sklearn.datasets import load_wine
    from sklearn.model_selection import train_test_split
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    wines, kinds = load_wine(return_X_y=True)
    split = train_test_split(wines, kinds, test_size=0.3, random_state=0, stratify=kinds)
    train, test, train_kinds, test_kinds = split
    models = [KNeighborsClassifier(), make_pipeline(StandardScaler(), KNeighborsClassifier())]
    return [one.fit(train, train_kinds).score(test, test_kinds) for one in models]


def wine_accuracies(stratify=True, on_training_rows=False):
    from sklearn.datasets import load_wine
    from sklearn.model_selection import train_test_split

    X, y = load_wine(return_X_y=True)
    split = train_test_split(X, y, test_size=0.3, random_state=0, stratify=y if stratify else None)
    training, test = split[::2], split[1::2]
    models = [kc.KNNClassifier(scale=scale).fit(*training) for scale in (None, "standard")]
    return [model.score(*(training if on_training_rows else test)) for model in models]


@scale_the_wines.mistake(
    "did not stratify", "Those come from a split that is not stratified. What does `stratify` take?"
)
def _():
    return wine_accuracies(stratify=False)


@scale_the_wines.mistake(
    "used the other library's split",
    "Those come from `kc.train_test_split`, which shuffles differently. Whose split is wanted?",
)
def _():
    from sklearn.datasets import load_wine

    split = kc.train_test_split(*load_wine(return_X_y=True), seed=0, stratify=True)
    models = [kc.KNNClassifier(scale=scale).fit(*split[::2]) for scale in (None, "standard")]
    return [model.score(*split[1::2]) for model in models]


@scale_the_wines.mistake(
    "scored the training rows", "Those are scores on the training rows. Which rows test a model?"
)
def _():
    return wine_accuracies(on_training_rows=True)
