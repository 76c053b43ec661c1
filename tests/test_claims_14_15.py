"""Lessons 14 and 15 explain their results. Change the supposed cause, and the effect must go."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.feature_selection import f_classif

import knn_course as kc
from knn_course._support.paths import LESSONS
from knn_course.exercises import catalogue
from knn_course.exercises.cells import exercise_of
from knn_course.exercises.checking import check
from knn_course.lessons import lesson_15
from knn_course.publishing.notebooks import read_lesson

runs_a_lesson = pytest.mark.slow


class Lesson:
    """The variables that a lesson's own cells leave behind."""

    def __init__(self, number):
        (source,) = LESSONS.glob(f"{number}_*.md")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(plt, "show", lambda: plt.close("all"))
            for cell in read_lesson(source):
                if cell.cell_type == "code" and not exercise_of(cell):
                    exec(cell.source, vars(self))


@pytest.fixture(scope="module")
def features():
    return Lesson(14)


@pytest.fixture(scope="module")
def search():
    return Lesson(15)


@runs_a_lesson
def test_separation_ranks_columns_as_the_f_statistic_does(features):
    ours = features.separation(features.X_noisy, features.y)
    assert list(ours.argsort()) == list(f_classif(features.X_noisy, features.y)[0].argsort())
    assert ours[:4].min() > 0.5 > 0.35 > ours[4:].max()


@runs_a_lesson
def test_choosing_causes_the_flattery_and_more_rows_only_shrink_it(features):
    def flattery(**settings):
        scores = features.widgets.explore(features.flattery, birds=[60, 300], columns=[20, 2000])
        scores.set(**settings)
        return scores.numbers["selected once"] - scores.numbers["in each fold"]

    assert flattery(columns=20) == 0
    assert flattery(columns=2000) > 0.3 > flattery(columns=2000, birds=300) > 0.1


@runs_a_lesson
def test_all_components_keep_every_distance(features):
    turned = features.scaled @ features.components.T
    before, after = (kc.pairwise_distances(rows, rows) for rows in (features.scaled, turned))
    np.testing.assert_allclose(before, after, atol=1e-9)


@runs_a_lesson
def test_two_components_suffice_for_a_target_that_lies_along_them(features):
    along = features.scaled @ features.components[1] > 0
    assert features.validate(features.pca, features.X, along, 2) > 0.95
    assert features.validate(features.pca, features.X, features.y, 2) < 0.8


@runs_a_lesson
def test_nca_fits_even_shuffled_labels_given_enough_weights(features):
    labels = np.random.default_rng(0).permutation(features.y)

    def training_accuracy(rows):
        new = features.nca(rows, labels, rows, 2)
        return kc.KNNClassifier(k=5).fit(new, labels).score(new, labels)

    assert training_accuracy(features.rows) > 0.95
    assert training_accuracy(features.scaled) < 0.8


@runs_a_lesson
def test_males_are_missed_because_they_are_rare(features):
    X, y, found = features.X, features.y, 0
    for train, test in features.folds.split(X, y):
        model = kc.KNNClassifier(k=9, scale="standard").fit(X[train[::2]], y[train[::2]])
        found += np.sum((model.predict(X[test]) == "male") & (y[test] == "male"))
    assert found / features.is_male.sum() > 0.8
    assert np.mean(features.male_votes[features.is_male] > 0.5) < 0.5


@runs_a_lesson
def test_no_threshold_serves_all_six_subgroups(features):
    every_threshold = (np.arange(9) + 0.5) / 9
    assert max(features.by_subgroup(each).min(axis=None) for each in every_threshold) < 0.9


def test_class_weights_are_a_threshold_at_the_training_share():
    labels, vote = np.array([1] * 27 + [0] * 132), catalogue.find("balanced_vote").solution
    for males in range(10):
        assert vote(np.array([1] * males + [0] * (9 - males)), labels) == (males / 9 > 27 / 159)


@runs_a_lesson
def test_tfidf_gains_by_favouring_the_rare_words(search):
    def accuracy(weights):
        tables = (counts.multiply(weights) for counts in (search.train_counts, search.test_counts))
        return search.is_right(search.most_similar(*tables)).mean()

    shuffled = np.random.default_rng(0).permutation(search.weights)
    assert accuracy(search.weights) > 0.78 > 0.7 > accuracy(shuffled)


@runs_a_lesson
def test_euclidean_and_cosine_agree_only_on_rows_of_norm_one(search):
    assert np.array_equal(search.model.kneighbors(search.X_test)[1], search.by_meaning)
    stretched = search.X_train * np.linspace(0.5, 1.5, 4500)[:, None]
    model = kc.KNNClassifier(k=5).fit(stretched, search.train["intent"])
    assert np.mean(model.kneighbors(search.X_test)[1] == search.by_meaning) < 0.75


@runs_a_lesson
def test_the_students_index_has_the_recall_and_work_that_the_lesson_states(search):
    lists = lesson_15.cluster_lists(search.X_train, search.centres)
    found, measured = 0, 0
    for query, true in zip(search.X_test, search.by_meaning, strict=True):
        candidates = np.array(lesson_15.candidate_rows(query, search.centres, lists, 2))
        nearest = lesson_15.nearest_candidates(search.X_train, query, candidates, 5)
        found += len(set(nearest) & set(true))
        measured += len(lists) + len(candidates)
    assert (found / 900 / 5, measured / 900 / 4500) == pytest.approx(search.curves[64][2])


@runs_a_lesson
def test_the_explorer_shows_what_its_questions_ask_about(search):
    explorer = search.widgets.explore(search.trade, probes=search.steps, lists=[16, 64, 256])
    explorer.set(probes=6)
    assert search.curves[64][4][0] < 0.99 < explorer.numbers["recall"]
    assert round(explorer.numbers["work"], 2) == 0.12
    few, many = search.curves[64][1][1], search.curves[256][1][1]
    assert many > few and many - 256 / 4500 < few - 64 / 4500
    every = np.array([point for curve in search.curves.values() for point in curve.values()])
    assert np.all(every.min(axis=0) > [0.75, 0.02]) and every.max() < 1.1


@runs_a_lesson
def test_a_saved_model_holds_every_training_row_and_no_test_row(search):
    saved = pickle.dumps(search.model)
    assert search.X_train.tobytes() in saved
    assert not any(row.tobytes() in saved for row in search.X_test[::30])


def test_the_recalls_in_the_satellite_working():
    recalls = [np.mean(lesson_15.satellite_probes() <= probes) for probes in (1, 2, 3)]
    assert np.round(recalls, 2).tolist() == [0.82, 0.95, 0.98]


def lists_as_arrays(X, centres):
    cluster = kc.pairwise_distances(X, centres).argmin(axis=1)
    return [np.flatnonzero(cluster == number) for number in range(len(centres))]


def candidates_by_adding(query, centres, lists, probes):
    found = []
    for number in np.argsort(((centres - query) ** 2).sum(axis=1))[:probes]:
        found += lists[number]
    return sorted(found)


def candidates_by_joining(query, centres, lists, probes):
    nearest = np.argsort(((centres - query) ** 2).sum(axis=1))[:probes]
    return np.sort(np.concatenate([lists[number] for number in nearest])).astype(int)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("cluster_lists", lists_as_arrays),
        ("candidate_rows", candidates_by_adding),
        ("candidate_rows", candidates_by_joining),
    ],
)
def test_other_ways_to_write_the_index_pass(name, answer):
    result = check(catalogue.find(name), answer)
    assert result.status == "correct", result.message
