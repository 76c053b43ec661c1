"""What every explorer promises, and the machinery that they share."""

import io
from base64 import b64decode

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from knn_course import widgets
from knn_course.models import KNNClassifier
from knn_course.plots.maps import predict_map
from knn_course.widgets import controls, predictions
from tests.explorers import BILLS, CLASSES, EXPLORERS, POINTS, SPECIES, settings_of


def assert_not_clipped(explorer):
    pixels = np.asarray(Image.open(io.BytesIO(explorer.png())))
    assert pixels.shape == (440, 660, 3)
    assert (pixels[[0, -1]] == 255).all() and (pixels[:, [0, -1]] == 255).all()


def press(button):
    """Button.click() would log a handler's error and carry on."""
    for handler in button._click_handlers.callbacks:
        handler(button)


def stroke(explorer, number, start, at=None, shift=False, panel=0):
    """What the browser reports for a mouse that went from one point of the map to another."""
    ax = explorer.axes[panel]
    start, at = (ax.transData - ax.figure.transFigure).transform([start, at or start]).tolist()
    return {"id": number, "start": start, "at": at, "shift": shift, "done": True}


def test_every_explorer_is_driven():
    offered = {name for name in vars(widgets) if name.endswith(("_explorer", "playground"))}
    assert offered <= set(EXPLORERS)


@pytest.mark.parametrize("name", EXPLORERS)
def test_every_control_goes_to_both_ends_and_back(name):
    figures = plt.get_fignums()
    explorer = EXPLORERS[name]()
    first = explorer.png()
    for key, control in explorer.controls.items():
        start, pictures = control.value, {first}
        for value in settings_of(control):
            control.value = value
            assert not explorer.problem and explorer.numbers
            assert_not_clipped(explorer)
            pictures.add(explorer.png())
        control.value = start
        assert explorer.png() == first, f"{key} left something behind"
        # These show nothing until k is above 1, or a point is added.
        idle = {("playground", "weights"), ("playground", "label")}
        assert len(pictures) > 1 or (name, key) in idle, f"{key} does nothing"
    for end in (0, -1):
        for control in explorer.controls.values():
            control.value = settings_of(control)[end]
        for button in explorer.buttons.values():
            press(button)
        assert not explorer.problem or "all zeros" in explorer.problem
    assert plt.get_fignums() == figures


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("names", [range(12), [f"a $long$ name for class {n}" for n in range(30)]])
@pytest.mark.parametrize("make", [widgets.boundary_explorer, widgets.neighbor_explorer])
def test_many_classes_fit_the_picture(make, names):
    explorer = make(POINTS[:70], np.resize(names, 70))
    assert_not_clipped(explorer)
    (legend,) = explorer.axes[0].figure.legends
    assert len({text.get_text() for text in legend.texts}) >= len(names)
    assert not legend.get_window_extent().overlaps(explorer.axes[0].get_tightbbox())


def test_an_explorer_displays_as_a_widget_and_a_picture():
    explorer = widgets.unit_ball_explorer()
    bundle = explorer._repr_mimebundle_()
    assert b64decode(bundle["image/png"]) == explorer.png()
    assert (
        bundle["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer.widget.model_id
    )
    assert "0x" not in bundle["text/plain"]


def test_a_refusal_is_shown_and_passes():
    explorer = widgets.neighbor_explorer([[0, 0], [1, 2], [3, 1]], ["A", "B", "B"])
    first = explorer.png()
    explorer.set(metric="cosine")
    assert "all zeros" in explorer.problem and explorer.png() != first and not explorer.numbers
    explorer.set(metric="euclidean")
    assert not explorer.problem and explorer.png() == first


def test_a_fault_in_a_callback_is_not_swallowed(monkeypatch):
    explorer = widgets.unit_ball_explorer()
    monkeypatch.setattr(explorer, "draw", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        explorer.controls["angle"].value = 10
    assert explorer.screen.caption.startswith("ZeroDivisionError") and not explorer.numbers


@pytest.mark.parametrize(
    ("start", "error", "message"),
    [
        ({"k": 31}, ValueError, "Choose k from 1 to 30"),
        ({"k": 2.5}, ValueError, "k = 2.5"),
        ({"metric": "taxi"}, ValueError, "'manhattan'"),
        ({"colour": 1}, TypeError, "no control 'colour'"),
    ],
)
def test_a_starting_value_is_never_quietly_replaced(start, error, message):
    with pytest.raises(error, match=message):
        widgets.neighbor_explorer(BILLS, SPECIES, **start)


def test_a_number_between_the_steps_is_kept():
    explorer = widgets.neighbor_explorer(BILLS, SPECIES, [44.123, 17], up=17.456)
    assert explorer.numbers["point"].tolist() == [44.123, 17.456]


def test_the_menu_shows_none_rather_than_nothing():
    menu = controls.scale()
    menu.value = "standard"
    menu.value = None
    assert menu.index == 0 and menu.value is None


def test_a_new_k_needs_no_new_search_of_the_map(monkeypatch):
    explorer = widgets.boundary_explorer(POINTS[:40], CLASSES[:40])
    monkeypatch.setattr(predictions, "predict_map", lambda *_: pytest.fail("searched again"))
    search = KNNClassifier.kneighbors

    def search_rows_only(model, X=None, k=None):
        assert X is None or len(X) <= 40, "searched again"
        return search(model, X, k)

    monkeypatch.setattr(KNNClassifier, "kneighbors", search_rows_only)
    for k in (40, 1, 17, 2):
        explorer.set(k=k)
        assert f"k = {k}," in explorer.screen.caption


@pytest.mark.parametrize("seed", range(12))
def test_the_quick_map_is_the_models_prediction_at_every_point(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(rng.integers(2, 90), 2)) * [1, 10.0 ** (seed % 3)]
    rows = rows.round() if seed % 2 else rows  # Whole numbers tie.
    model = KNNClassifier(
        int(rng.integers(1, min(len(rows), 12) + 1)),
        weights=["uniform", "distance"][seed // 2 % 2],
        scale=[None, "standard", "minmax"][seed // 4],
        **controls.measure(list(controls.METRICS)[seed % 4]),
    ).fit(rows, (rows[:, 0] > 0) + 2 * (rng.random(len(rows)) < 0.15))
    sides = np.linspace(rows.min(axis=0) - 1, rows.max(axis=0) + 1, 200).T
    grid = np.column_stack([side.ravel() for side in np.meshgrid(*sides)])
    np.testing.assert_array_equal(predict_map(model, grid), model.predict(grid))


def type_beside(explorer, name, text):
    typed = {"place": list(explorer.controls).index(name), "text": text}
    for handler in explorer.screen._msg_callbacks.callbacks:
        handler(explorer.screen, typed, [])


@pytest.mark.parametrize(
    ("name", "control", "text", "value"),
    [
        ("unit_ball_explorer", "p", " 2.2 ", 2.2),
        ("unit_ball_explorer", "p", "∞", np.inf),
        ("unit_ball_explorer", "p", "inf", np.inf),
        ("unit_ball_explorer", "angle", "90.0", 90),
        ("tree_explorer", "across", "−1.234", -1.234),
        ("tree_explorer", "leaf_size", "5", 5),
        ("split_explorer", "test_size", "25%", 0.25),
    ],
)
def test_a_typed_number_is_used(name, control, text, value):
    explorer = EXPLORERS[name]()
    type_beside(explorer, control, text)
    assert explorer[control] == value and not explorer.problem


@pytest.mark.parametrize("text", ["", "<b>", "0", "2.5", "1,5", "nan", "inf", "999"])
def test_a_typed_mistake_is_explained_and_changes_nothing(text):
    explorer = widgets.tree_explorer(POINTS[:9])
    type_beside(explorer, "leaf_size", text)
    note = explorer.widget.children[0].children[-1]
    assert explorer["leaf_size"] == 8 and "from 1 to 256" in note.value and "'<b>" not in note.value
    explorer.set(leaf_size=2)
    assert "from 1 to 256" not in note.value


def test_the_outlier_of_lesson_eight_is_a_step_that_a_mouse_can_hit():
    options = dict(EXPLORERS["regression_explorer"]().controls["outlier"].options)
    assert options["30.0"] == 30 and len(options) <= 122


@pytest.mark.parametrize("kind", ["neighbor", "scaling", "tree", "regression"])
def test_the_whole_star_stays_on_the_map(kind):
    explorer = EXPLORERS[f"{kind}_explorer"]()
    sliders = {"across", "up", "query"} & set(explorer.controls)
    for end in ("min", "max"):
        explorer.set(**{name: getattr(explorer.controls[name], end) for name in sliders})
        ax, numbers = explorer.axes[0], explorer.numbers
        star = (
            numbers["point"] if "point" in numbers else (explorer["query"], numbers["prediction"])
        )
        assert ax.bbox.padded(-7).contains(*ax.transData.transform(star))


def test_the_close_up_stands_still_while_the_star_is_dragged_in_it():
    explorer = widgets.neighbor_explorer(BILLS, SPECIES, [45, 17])
    close = explorer.axes[1]
    view, held = close.get_xlim(), stroke(explorer, 1, (45, 17), (45.4, 17.3), panel=1)
    explorer.screen.strokes = [held | {"done": False}]
    assert explorer.numbers["point"].tolist() == [45.4, 17.3] and close.get_xlim() == view
    explorer.screen.strokes = [held]
    assert explorer["across"] == 45.4 == pytest.approx(np.mean(close.get_xlim()))


def test_a_drawing_function_becomes_an_explorer():
    def draw(left, right, size, flip=True, scale=None):
        left.plot([0, size], [0, -size if flip else size], label="line")
        right.set_title(f"Size {size}")
        if scale == "none":
            raise ValueError("No such scale.")
        return {"size": size, "flip": flip}

    choices = {"size": np.linspace(1, 2, 3), "flip": [False, True], "scale": [None, "none"]}
    explorer = widgets.explore(draw, panels=2, **choices)
    first = explorer.png()
    assert explorer.numbers == {"size": 1, "flip": True} and explorer.caption() == "Size 1.0"
    explorer.set(size=1.5, flip=False)
    assert explorer.numbers == {"size": 1.5, "flip": False} and explorer.png() != first
    explorer.set(scale="none")
    assert explorer.problem == "No such scale."
    explorer.set(size=1.0, flip=True, scale=None)
    assert explorer.png() == first
    with pytest.raises(TypeError, match="Give size two or more values"):
        widgets.explore(draw, size=3)


def test_a_drawing_function_gets_only_its_listed_values_and_its_default():
    work = {16: 0.3, 64: 0.1, 256: 0.2}
    explorer = widgets.explore(lambda ax, lists=64: {"work": work[lists]}, lists=[16, 256])
    type_beside(explorer, "lists", "100")
    assert explorer["lists"] == 64 and explorer.numbers == {"work": 0.1}
    assert "Choose from [16, 64, 256]" in explorer.widget.children[0].children[-1].value
    type_beside(explorer, "lists", "256")
    assert explorer.numbers == {"work": 0.2}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("kmeans_explorer", {"clusters": 6}),
        ("split_explorer", {"k": 30, "test_size": 0.5}),
        ("boundary_explorer", {"across": "x2", "up": "x1"}),
    ],
)
def test_the_axes_and_legend_follow_the_controls(name, settings):
    moved, redrawn = EXPLORERS[name](), EXPLORERS[name]()
    redrawn._canvas.axes = []
    for explorer in moved, redrawn:
        explorer.set(**settings)
    assert moved.png() == redrawn.png()


def test_the_query_follows_the_mouse_but_not_off_the_map():
    explorer = widgets.neighbor_explorer(BILLS, SPECIES)
    explorer.screen.strokes = [stroke(explorer, 1, (40, 15), (50, 19))]
    assert explorer.numbers["point"].tolist() == [50, 19]
    explorer.screen.strokes = [stroke(explorer, 2, (29, 19))]  # beside the map
    assert explorer.numbers["point"].tolist() == [50, 19]
    explorer.screen.strokes = [stroke(explorer, 3, (40, 15), (999, 15))]
    assert explorer["across"] == explorer.controls["across"].max


def test_playground_clicks_add_drags_move_and_shift_clicks_remove():
    board = widgets.playground(label="C")
    before = list(board.points)
    strokes = [stroke(board, 1, (1, 1)), stroke(board, 2, (3.1, 5), (6.1, 7))]
    board.screen.strokes = strokes  # Both arrive at once, as they do when the kernel was busy.
    assert board.points == [before[0], (6, 7, "A"), *before[2:], (1, 1, "C")]
    board.screen.strokes = [*strokes, stroke(board, 3, before[0][:2], shift=True)]
    assert board.points == [(6, 7, "A"), *before[2:], (1, 1, "C")]


def test_playground_works_by_keyboard_down_to_an_empty_board():
    board = widgets.playground(k=15)
    first = board.png()
    for _ in range(len(board.points) + 1):
        press(board.buttons["remove"])
    board.set(across=1)
    assert board.points == [] and not board.problem
    press(board.buttons["add"])
    board.set(across=3, up=2)
    assert board.points == [(3, 2, "A")] and set(board.numbers["predicted"]) == {"A"}
    press(board.buttons["reset"])
    assert board.png() == first
