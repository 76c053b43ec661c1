"""K-nearest neighbors: find the neighbors, weigh them, then vote or average."""

from collections.abc import Iterator
from typing import NamedTuple, Never, Self

import numpy as np

from . import scores
from ._support import inputs, targets
from ._support.estimator import Estimator, our_spelling, refuse_keywords
from ._support.explanation import Explanation
from ._support.types import ColumnLike, MetricChoice, Predictions, RowLike, TableLike, WeightsChoice
from .distances import choose_metric
from .scaling import SCALERS
from .search import Index, copy_rows, plain

Neighbors = tuple[np.ndarray, np.ndarray]  # distances and positions, with a line for each query


def weigh(distances: np.ndarray, rule: WeightsChoice) -> np.ndarray | None:
    """A weight for each neighbor of each query, or None where all count alike."""
    targets.check_weights(rule)
    if rule == "uniform":
        return None
    with np.errstate(divide="ignore", over="ignore"):
        weights = targets.own_weights(rule, distances) if callable(rule) else 1 / distances
    # An exact match has infinite weight. The exact matches share the vote and the rest get none.
    exact = np.isinf(weights)
    return np.where(exact.any(axis=1, keepdims=True), exact, weights) if exact.any() else weights


class Vote(NamedTuple):
    """A line for each query: each class's votes, whether it leads, and the winner's number."""

    counts: np.ndarray
    leading: np.ndarray
    winners: np.ndarray


def vote(
    classes: np.ndarray, weights: np.ndarray | None, n_classes: int, tie_break: str = "first"
) -> Vote:
    """Count the votes of each query's neighbors, whose classes are numbered from 0."""
    queries = np.arange(len(classes))
    ballot_boxes = classes + n_classes * queries[:, None]  # a box for each query and class
    ballots = None if weights is None else weights.ravel()
    counts = np.bincount(ballot_boxes.ravel(), ballots, minlength=len(classes) * n_classes)
    counts = counts.reshape(-1, n_classes)
    most = counts[queries, counts.argmax(axis=1), None]
    leading = counts >= most * (1 - 1e-14)  # Rounding must not decide 1/2 against 1/3 + 1/6.
    if tie_break == "first":
        return Vote(counts, leading, leading.argmax(axis=1))
    nearest_leader = leading[queries[:, None], classes].argmax(axis=1)
    return Vote(counts, leading, classes[queries, nearest_leader])


class NeighborModel(Estimator):
    """What the classifier and the regressor have in common: everything but the last step."""

    targets_: np.ndarray  # for each training row: its value, or its position in `classes_`

    @our_spelling
    def __init__(
        self,
        k: int = 5,
        metric: MetricChoice = "euclidean",
        p: float | None = None,
        weights: WeightsChoice = "uniform",
        scale: str | None = None,
        algorithm: str = "auto",
    ) -> None:
        self.k = k
        self.metric = metric
        self.p = p
        self.weights = weights
        self.scale = scale
        self.algorithm = algorithm

    def fit(self, X: TableLike, y: ColumnLike) -> Self:
        """Remember the training rows X, on their scale, and their targets y."""
        targets.check_shape(y)
        table, metric = inputs.as_table(X), choose_metric(self.metric, self.p)
        rows = copy_rows(table, metric)  # Later edits to X must not change the model.
        column = inputs.as_column(y, "y")
        inputs.check_paired(X, y, ("X", "y"))
        inputs.check_k(self.k, len(rows))
        inputs.check_choice("scale", self.scale, (None, *SCALERS))
        targets.check_weights(self.weights)

        scaler = None
        if self.scale and metric.kind != "hamming":  # No scaling changes which values are equal.
            scaler = SCALERS[self.scale]().fit(rows)
            rows = scaler.rescale(rows)
        index = Index(metric.prepare(rows, table.row_name), metric, self.algorithm)
        self._learn_targets(column, y)
        self.index_, self.scaler_, self.row_names_ = index, scaler, table.index
        self._remember_columns(table)
        return self

    def kneighbors(
        self, X: TableLike | None = None, k: int | None = None, **others: Never
    ) -> Neighbors:
        """The distances and positions of each row's k nearest training rows, nearest first.

        Without X, each training row gets its neighbors among the other training rows.
        """
        refuse_keywords(others, "kneighbors")
        self._check_fitted()
        k = self.k if k is None else k
        if X is None:
            inputs.check_k(k, len(self.targets_) - 1, "without the row itself the training set")
            return self.index_.nearest_others(k)
        distances, positions = zip(*self._neighbors_in_batches(X, k), strict=True)
        return np.concatenate(distances), np.concatenate(positions)

    def _neighbors_in_batches(self, X: TableLike, k: int) -> Iterator[Neighbors]:
        """Many queries go in batches, so that memory does not grow with their number."""
        queries, index = self._as_queries(X), self.index_
        inputs.check_k(k, len(index.rows))
        if len(queries) <= index.few_queries:
            yield inputs.checked_neighbors(*plain.nearest(queries, index.rows, index.metric, k))
        else:  # The index finds the very same neighbors, with less work.
            yield from index.batches(queries, k, len(getattr(self, "classes_", ())))

    def _as_queries(self, X: TableLike) -> np.ndarray:
        """Rows with the training rows' columns and scale."""
        self._check_fitted()
        table = inputs.as_table(X).like(self.columns_, self.n_features_in_, type(self).__name__)
        rows = self.index_.metric.read(table)
        rows = self.scaler_.rescale(rows) if self.scaler_ else rows
        return self.index_.metric.prepare(rows, table.row_name)

    def _lay_open(self, row: RowLike) -> tuple[Explanation, np.ndarray, np.ndarray | None]:
        """What classes and numbers share of an explanation, with its targets and weights."""
        query, index = self._as_queries(inputs.as_row(row, "row")), self.index_
        # One neighbor more than k shows whether the last place was tied.
        distances, positions = index.nearest(query, min(self.k + 1, len(index.rows)))
        near = positions[:, : self.k]
        weights = weigh(distances[:, : self.k], self.weights)
        shares = index.metric.shares(query, index.rows[near[0]])
        names = self.row_names_, self.columns_
        found = Explanation.of(distances[0], positions[0], self.k, weights, shares, *names)
        return found, self.targets_[near], weights

    def _learn_targets(self, column: np.ndarray, y: ColumnLike) -> None:
        raise NotImplementedError


class KNNClassifier(NeighborModel):
    """Predicts the class that wins the vote among the k nearest training rows.

    >>> model = KNNClassifier(k=3).fit([[1], [2], [4], [9]], ["cat", "cat", "dog", "dog"])
    >>> model.predict([[0], [8]]).tolist()
    ['cat', 'dog']
    >>> model.predict_proba([[0]]).round(2)
    array([[0.67, 0.33]])
    """

    _estimator_type = "classifier"

    @our_spelling
    def __init__(
        self,
        k: int = 5,
        metric: MetricChoice = "euclidean",
        p: float | None = None,
        weights: WeightsChoice = "uniform",
        scale: str | None = None,
        algorithm: str = "auto",
        tie_break: str = "first",
    ) -> None:
        super().__init__(k, metric, p, weights, scale, algorithm)
        self.tie_break = tie_break

    def predict(self, X: TableLike) -> Predictions:
        """The class of each row of X: find its neighbors, weigh them, and let them vote."""
        winners = []
        for distances, positions in self._neighbors_in_batches(X, self.k):
            weights = weigh(distances, self.weights)
            winners.append(self._vote(positions, weights).winners)
        return targets.as_labels(np.concatenate(winners), self.classes_, self.categories_)

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """Each class's share of the vote, with a column for each of `classes_`."""
        shares = []
        for distances, positions in self._neighbors_in_batches(X, self.k):
            counts = self._vote(positions, weigh(distances, self.weights)).counts
            shares.append(counts / counts.sum(axis=1, keepdims=True))
        return np.concatenate(shares)

    def predict_from_neighbors(
        self, distances: np.ndarray, positions: np.ndarray, weights: WeightsChoice | None = None
    ) -> Predictions:
        """The last steps alone, with the model's own `weights` unless others are given."""
        self._check_fitted()
        winners = self._vote(positions, weigh(distances, weights or self.weights)).winners
        return targets.as_labels(winners, self.classes_, self.categories_)

    def score(self, X: TableLike, y: ColumnLike) -> float:
        """The accuracy on the rows X, whose true classes are y."""
        inputs.check_paired(X, y, ("X", "y"))
        return scores.accuracy(y, self.predict(X))

    def explain(self, row: RowLike) -> Explanation:
        """One prediction, with the neighbors behind it and any tie."""
        found, classes, weights = self._lay_open(row)
        result = vote(classes, weights, len(self.classes_), self.tie_break)
        return found.with_vote(self.classes_, classes, *result, self.tie_break)

    def _vote(self, positions: np.ndarray, weights: np.ndarray | None) -> Vote:
        return vote(self.targets_.take(positions), weights, len(self.classes_), self.tie_break)

    def _learn_targets(self, column: np.ndarray, y: ColumnLike) -> None:
        inputs.check_choice("tie_break", self.tie_break, ("first", "nearest"))
        self.classes_, self.targets_ = targets.number_classes(column)
        self.categories_ = targets.categories_of(y)


class KNNRegressor(NeighborModel):
    """Predicts the mean target of the k nearest training rows.

    >>> KNNRegressor(k=2).fit([[1], [2], [9]], [10, 20, 90]).predict([[0]])
    array([15.])
    """

    _estimator_type = "regressor"

    def predict(self, X: TableLike) -> np.ndarray:
        """A number for each row of X: find its neighbors, weigh them, and take their average."""
        averages = []
        for distances, positions in self._neighbors_in_batches(X, self.k):
            weights = weigh(distances, self.weights)
            averages.append(np.average(self.targets_[positions], axis=1, weights=weights))
        return np.concatenate(averages)

    def predict_from_neighbors(
        self, distances: np.ndarray, positions: np.ndarray, weights: WeightsChoice | None = None
    ) -> np.ndarray:
        """The last steps alone, with the model's own `weights` unless others are given."""
        self._check_fitted()
        weighed = weigh(distances, weights or self.weights)
        return np.average(self.targets_[positions], axis=1, weights=weighed)

    def score(self, X: TableLike, y: ColumnLike) -> float:
        """R² on the rows X, whose true values are y."""
        inputs.check_paired(X, y, ("X", "y"))
        return scores.r2(y, self.predict(X))

    def explain(self, row: RowLike) -> Explanation:
        """One prediction, with the neighbors behind it and any tie."""
        found, values, weights = self._lay_open(row)
        return found.with_average(values[0], np.average(values, axis=1, weights=weights).item())

    def _learn_targets(self, column: np.ndarray, y: ColumnLike) -> None:
        self.targets_ = inputs.as_numbers(y, "y", " To predict classes, use KNNClassifier.").copy()


KNN = KNNClassifier | KNNRegressor
