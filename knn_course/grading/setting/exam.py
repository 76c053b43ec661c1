"""Versions of a paper exam, each with its key."""

import random
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase

from knn_course._support import files
from knn_course.exercises.definitions import ChoiceExercise, Exercise, ValueExercise
from knn_course.exercises.problems import Problem, written
from knn_course.grading.reporting.pages import render
from knn_course.grading.setting.assignment import load_private
from knn_course.grading.setting.authoring import choose

DRAWS = 30  # among which to look for an answer that no earlier version has


def write_exam(
    out: Path, words: list[str], private: Sequence[Path], versions: int, seed: str, title: str
) -> str:
    """Write the papers and their keys, and say what is in them."""
    chosen = list(dict.fromkeys(choose(words, load_private(list(private), []))))
    left_out = [one.id for one in chosen if not _suits_paper(one)]
    exercises = [one for one in chosen if one.id not in left_out]
    named = " ".join(words).replace(",", " ").split()
    if refused := [name for name in left_out if name in named or not exercises]:
        raise ValueError(
            f"A computer is needed for {', '.join(refused)}. Choose choice questions, written "
            "ones and values that are worked by hand, or give a lesson's number for all of its own."
        )
    seed = seed or str(secrets.randbelow(10**9))
    posed = [_versions(one, random.Random(f"{seed} {one.id}")) for one in exercises]
    pages = {}
    for letter in ascii_uppercase[:versions]:
        questions = list(zip(exercises, map(next, posed), strict=True))
        paper = {"title": title, "letter": letter, "questions": questions, "written": written}
        pages[out / f"{letter}.html"] = render("exam.html", **paper, seed=None)
        pages[out / f"{letter}-key.html"] = render("exam.html", **paper, seed=seed)
    for path in out.glob("[A-Z]*.html"):
        if path.stem[1:] in ("", "-key") and path.read_bytes() != pages.get(path, "").encode():
            raise ValueError(f"{out} holds another exam, which would be lost. Give another folder.")
    for path, page in pages.items():
        files.write(path, page)
    return (
        f"Wrote {versions} version(s) in {out}, each with its key: {len(exercises)} question(s), "
        f"{sum(one.points for one in exercises):g} points, about "
        f"{sum(one.minutes for one in exercises)} minutes.\nFor the same again, add --seed {seed}."
    ) + bool(left_out) * f"\nLeft out, since they need a computer: {', '.join(left_out)}."


def _suits_paper(exercise: Exercise) -> bool:
    usual = not isinstance(exercise, ValueExercise) or exercise.draw is not None
    return exercise.kind != "code" and (usual if exercise.on_paper is None else exercise.on_paper)


def _versions(exercise: Exercise, rng: random.Random) -> Iterator[Exercise | Problem]:
    """The question as each version poses it. While it can, each has an answer of its own."""
    seen: list[Problem] = []
    while isinstance(exercise, ValueExercise):
        prompts = [one.prompt for one in (exercise.problem(), *seen)]  # the lesson's too
        answers = [one.written_answer for one in seen]
        repeats: dict[tuple[bool, int], Problem] = {}
        for drawn in (exercise.problem(rng.getrandbits(64)) for _ in range(DRAWS)):
            repeats[drawn.prompt in prompts, answers.count(drawn.written_answer)] = drawn
            if (False, 0) in repeats:
                break
        seen.append(repeats[min(repeats)])
        yield seen[-1]
    while isinstance(exercise, ChoiceExercise):
        options = rng.sample(exercise.options, len(exercise.options))
        for turn in rng.sample(range(len(options)), len(options)):
            yield replace(exercise, options=options[turn:] + options[:turn])
    while True:
        yield exercise
