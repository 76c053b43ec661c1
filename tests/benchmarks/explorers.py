"""The processor time that a new picture takes: `python -m tests.benchmarks.explorers`."""

import gc
import os
import platform
import time
from collections import defaultdict
from io import BytesIO
from statistics import median

import matplotlib.pyplot as plt
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.neighbors import KNeighborsClassifier

from knn_course import widgets
from knn_course.plots.marks import GRID
from tests.explorers import CLASSES, EXPLORERS, POINTS, settings_of

NEW_KS = (1, 40, 3, 100, 9, 25, 2, 70, 15)
METRICS = ("manhattan", "chebyshev", "minkowski", "cosine", "euclidean")
ROUNDS = 3


def milliseconds(action, *arguments, **settings):
    started = time.process_time()
    action(*arguments, **settings)
    return 1000 * (time.process_time() - started)


def usual_way(k=5, metric="euclidean"):
    model = KNeighborsClassifier(k, metric=metric, p=3 if metric == "minkowski" else 2)
    model.fit(POINTS, CLASSES)
    figure, ax = plt.subplots(figsize=(6.6, 4.4), dpi=100)
    DecisionBoundaryDisplay.from_estimator(
        model, POINTS, grid_resolution=GRID, response_method="predict", alpha=0.3, ax=ax
    )
    ax.scatter(POINTS["x1"], POINTS["x2"], c=CLASSES == "B")
    figure.savefig(BytesIO(), format="png")
    plt.close(figure)


def compare(change, ours, usual):
    ours, usual = median(ours), median(usual)
    print(f"| {change} | {ours:.0f} | {usual:.0f} | {usual / ours:.1f}x |")


def against_the_usual_way():
    print("| Change | Explorer (ms) | Usual way (ms) | Ratio |\n|---|---|---|---|")
    usual_way()
    ours, usual = defaultdict(list), defaultdict(list)
    for _ in range(ROUNDS):
        explorer = widgets.boundary_explorer(POINTS, CLASSES)
        for k in NEW_KS:
            ours[k].append(milliseconds(explorer.set, k=k))
        for metric in METRICS:
            ours[metric].append(milliseconds(explorer.set, metric=metric))
        explorer.set(scale="standard")
        ours["hasty metric"].append(milliseconds(explorer.set, metric="manhattan"))
        ours["hasty k"].append(milliseconds(explorer.set, k=NEW_KS[-1] + 1))
        for k in NEW_KS:
            usual[k].append(milliseconds(usual_way, k))
        for metric in METRICS:
            usual[metric].append(milliseconds(usual_way, NEW_KS[-1], metric))

    by_ratio = sorted(NEW_KS, key=lambda k: median(usual[k]) / median(ours[k]))
    for rank, k in (("median", by_ratio[len(by_ratio) // 2]), ("worst", by_ratio[0])):
        compare(f"k, not shown before: the {rank} (k = {k})", ours[k], usual[k])
    for metric in METRICS:
        compare(f"Metric, to {metric}", ours[metric], usual[metric])
    compare("Metric, straight after new scaling", ours["hasty metric"], usual["manhattan"])
    compare("A larger k, straight after that", ours["hasty k"], usual["manhattan"])


def every_explorer():
    print("| Explorer | Start (ms) | Median change (ms) | Slowest change (ms) |\n|---|---|---|---|")
    for name, make in EXPLORERS.items():
        gc.collect()  # or this one pays for clearing away the figures of those before
        start = milliseconds(make)
        explorer, changes = make(), []
        for key, control in explorer.controls.items():
            first = control.value
            for value in settings_of(control):
                if value != control.value:
                    changes.append((milliseconds(explorer.set, **{key: value}), f"{key}={value}"))
            control.value = first
        typical, (slowest, change) = median(taken for taken, _ in changes), max(changes)
        print(f"| `{name}` | {start:.0f} | {typical:.0f} | {slowest:.0f} (`{change}`) |")


if __name__ == "__main__":
    plt.switch_backend("agg")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    against_the_usual_way()
    print()
    every_explorer()
