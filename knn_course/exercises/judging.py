"""Judge what a function was seen to do against a key. No student's code runs here."""

import contextlib
import copy
from itertools import product

import numpy as np

from knn_course.exercises.display import Result
from knn_course.exercises.keys import Key
from knn_course.exercises.values import Plain, Record, decode, same, simplified
from knn_course.exercises.watching import MAKERS, with_equivalents
from knn_course.exercises.wording import block, explain, given, outline, show

# What can go wrong in every exercise, by its label.
MESSAGES = {
    "not a function": "The check needs the function itself, so that it can call it: give it "
    "`{name}`, with no brackets after the name. If you did, the name now holds something else: "
    "run the cell that defines your function again.",
    "wrong parameters": "The check calls `{signature}`, but your function takes other parameters. "
    "Put its `def` line back as it was.",
    "endless printing": "Your function kept printing, so the check stopped it. Look for a loop "
    "whose condition never becomes false.",
    "endless loop": "Is it an endless loop? Look at what changes from one pass to the next.",
    "unreadable result": "What your function returns cannot be read. Return what the exercise "
    "asks for.",
    "called the package's version": "Your function calls {library} `{name}`. This one is for you "
    "to write yourself: work out the result with loops or NumPy, and compare the two in another "
    "cell.",
    "changed the input": "The result is right, but your function changes its input `{name}`, and "
    "so the caller's data. Build a new value instead (`x = x - y`, not `x -= y`; `sorted(x)`, not "
    "`x.sort()`), or work on a copy.",
    "needed another container": "This works for {works}, but `{name}` is {real}, as the exercise "
    "says.",
    "relied on the order of a set": "That depends on the order of a `set`, which changes each time "
    "Python starts, so it is right only by luck. Which order does the exercise ask for?",
    "gave floats for positions": "Positions must be whole numbers, such as `2`. Yours are floats, "
    "such as `2.0`, which cannot pick out a row. Where do they get their decimal point?",
    "rounded the result": "That is right, but rounded too far. Return it as it is, and round only "
    "to print.",
    "printed instead of returning": "Your function prints, but returns nothing. `print` only shows "
    "a value on the screen: hand it back with `return`.",
    "returned nothing": "Does every path through your function end in a `return` with a value?",
}
DIVISIONS = ("divided 0 by 0", "divided by a distance of zero")
AT_ZERO = "It goes wrong only where the formula divides by zero. What does the exercise ask there?"
CONTAINERS = {"ndarray": "an array"} | {one: f"a {one}" for one in ("list", "Series", "DataFrame")}


def _incorrect(label: str, opening: str = "", **names: str) -> Result:
    return Result("incorrect", opening + MESSAGES[label].format(**names), label)


class Trial:
    """One call of a function, and whether it was right."""

    def __init__(self, key: Key, position: int, call: Record) -> None:
        self.key, self.position, self.call = key, position, call
        self.error = call["error"]["type"] if "error" in call else None
        self.value = None if "error" in call else decode(call["value"])
        verdict = "error" not in call and self._verdict(self.value)
        self.objection = verdict if isinstance(verdict, str) else ""  # from the exercise's `accept`
        self.right, self.is_lucky = verdict is True, False
        if "reordered" in call:
            other = Trial(key, position, call["reordered"])
            self.is_lucky = other.right != self.right
            if self.right:  # the worse of the two counts
                vars(self).update(vars(other), is_lucky=self.is_lucky)

    def _verdict(self, value: Plain) -> bool | str:
        key = self.key
        if key.whole_numbers and repr(_whole(value)) != repr(simplified(value)):
            return False
        if key.accept is None:
            return any(same(value, decode(one), key.tolerance) for one in key.right[self.position])
        with contextlib.suppress(Exception):  # `accept` need not foresee every type and shape
            verdict = key.accept(copy.deepcopy(value), *decode(key.inputs[self.position]))
            return verdict if isinstance(verdict, str) else bool(verdict)
        return False

    @property
    def passes(self) -> bool:
        """Whether there is nothing at all against it."""
        return self.right and not (self.call["changed"] or self.call["borrowed"])

    @property
    def broke(self) -> bool:
        """Whether the arithmetic failed, which NumPy and plain Python show in different ways."""
        signs = ("nan", "inf", "complex")
        return "error" in self.call or any(sign in repr(self.call["value"]) for sign in signs)

    def slip(self) -> str:
        """The label of the one thing that keeps it from being right, if there is only one."""
        if "retry" in self.call and Trial(self.key, self.position, self.call["retry"]).right:
            return "needed another container"
        if self.is_lucky:
            return "relied on the order of a set"
        if not self.error and self._verdict(_whole(self.value)) is True:
            return "gave floats for positions"
        with contextlib.suppress(TypeError, ValueError):  # not numbers
            exact = np.asarray(decode(self.key.right[self.position][0]), dtype=float)
            fits = [same(self.value, exact.round(n).tolist(), 1e-9) for n in (1, 2, 12)]
            return "rounded the result" if any(fits) and not fits[-1] else ""
        return ""

    def story(self, then: str = ".") -> str:
        """The input, and what the function did with it."""
        opening = given(self.key.parameters, decode(self.key.inputs[self.position]))
        if self.error:
            return f"{opening}{explain(self.call['error'], reveal=True)}\n\n"
        return f"{opening}you return{show(self.value, then)}"


def _whole(value: Plain) -> Plain:
    """As lists, with each number like 2.0 made an int."""
    if isinstance(value := simplified(value), list):
        return [_whole(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def judge(key: Key, observed: Plain, reveal: bool = True) -> Result:
    """The result for what `observe` recorded. With `reveal=False` it shows no input or output."""
    try:
        if "problem" in observed:
            return _not_run(key, observed, reveal)
        trials = [Trial(key, i, observed["calls"][i]) for i in range(len(key.inputs))]
        return _judge_trials(key, trials, reveal)
    except Exception:  # observations come from the student's process, and may hold anything
        return _incorrect("unreadable result")


def _not_run(key: Key, observed: Record, reveal: bool) -> Result:
    problem, signature = observed["problem"], f"{key.name}({', '.join(key.parameters)})"
    if problem == "unattempted":
        message = f"Write the body of `{signature}`, run its cell, then run this check again."
        return Result("unattempted", message)
    if problem != "endless loop":
        return _incorrect(problem, name=key.name, signature=signature)
    if not reveal:
        return _incorrect(problem, "For some inputs your function keeps running. ")
    line, number = observed["error"]["line"], int(observed["error"]["number"] or 0)
    opening = (
        f"{given(key.parameters, decode(key.inputs[observed['position']]))}your function kept "
        f"running, so the check stopped it in line {number}{f':{block(line)}' if line else '. '}"
    )
    return Result("incorrect", opening + MESSAGES[problem], problem, where=line or None)


def _judge_trials(key: Key, trials: list[Trial], reveal: bool) -> Result:
    if {trial.error for trial in trials} == {"NotImplementedError"}:
        return _not_run(key, {"problem": "unattempted"}, reveal)
    borrowed = {tuple(one) for trial in trials for one in trial.call.get("borrowed", ())}
    forbidden = product(MAKERS.values(), with_equivalents(key.forbid))
    for library, name in sorted(borrowed.intersection(forbidden)):
        return _incorrect("called the package's version", library=library, name=name)
    # The smallest input comes first, since it is the easiest to follow by hand.
    trials.sort(key=lambda trial: repr(key.inputs[trial.position]).count(","))
    if wrong := [trial for trial in trials if not trial.right]:
        return _slip(key, wrong, reveal) or _known(key, trials, reveal) or _other(wrong[0], reveal)
    for position, name in enumerate(key.parameters):
        if any(position in trial.call["changed"] for trial in trials):
            return _incorrect("changed the input", name=name)
    count = f"all {len(trials)} inputs" if len(trials) > 1 else "the input"
    return Result("correct", f"`{key.name}` gives the right result for {count} tried.")


def _slip(key: Key, wrong: list[Trial], reveal: bool) -> Result | None:
    """The result where one and the same thing is all that is wrong with every trial."""
    first, label = wrong[0], wrong[0].slip()
    if not label or any(trial.slip() != label for trial in wrong):
        return None
    opening = first.story() if reveal and "floats" not in label else ""  # it would show 2.0 as 2
    if "container" not in label:
        return _incorrect(label, opening)
    at, kind = first.call["retry"]["container"]
    real = CONTAINERS[type(decode(key.inputs[first.position][at])).__name__]
    return _incorrect(label, opening, works=CONTAINERS[kind], name=key.parameters[at], real=real)


def _known(key: Key, trials: list[Trial], reveal: bool) -> Result | None:
    for mistake in key.mistakes:
        named = [trial for trial in trials if trial.objection == mistake["label"]]
        if evidence := named or _evidence(key, trials, mistake["calls"]):
            opening = evidence[0].story() if reveal else ""
            return Result("incorrect", opening + mistake["message"], mistake["label"])
    return _only_at_zero(key, trials, reveal)


def _only_at_zero(key: Key, trials: list[Trial], reveal: bool) -> Result | None:
    """Such an answer may raise, give `nan` or guard in part, so no one version can match it."""
    wrong = [trial for trial in trials if not trial.right]
    for mistake in (one for one in key.mistakes if one["label"] in DIVISIONS):
        known = (Trial(key, one.position, mistake["calls"][one.position]) for one in wrong)
        if len(wrong) < len(trials) and all(one.broke for one in known):
            is_unguarded = wrong[0].broke and wrong[0].error in (None, "ZeroDivisionError")
            message = mistake["message"] if is_unguarded else AT_ZERO
            opening = wrong[0].story() if reveal else ""
            return Result("incorrect", opening + message, mistake["label"])
    return None


def _evidence(key: Key, trials: list[Trial], mistaken_calls: list[Record]) -> list[Trial]:
    """The trials that expose a mistake, provided that no other trial rules it out."""
    evidence = []
    for trial in trials:
        known = Trial(key, trial.position, mistaken_calls[trial.position])
        if trial.error or known.error:
            # Any typing error raises on every input, so that alone proves nothing.
            alike = trial.error == known.error and any(one.right for one in trials)
        else:
            alike = same(trial.value, known.value, key.tolerance)
        if not (alike or (trial.right and known.right) or (trial.broke and known.broke)):
            return []
        if alike and not trial.right:
            evidence.append(trial)
    return evidence


def _other(trial: Trial, reveal: bool) -> Result:
    """The result for a wrong answer that is none of the exercise's own known mistakes."""
    if trial.is_lucky:  # in their own cell they may well see the right result
        return _incorrect("relied on the order of a set", trial.story() if reveal else "")
    if "error" in trial.call:
        hidden = f"For some inputs {explain(trial.call['error'], reveal=False)}"
        return Result("incorrect", trial.story() if reveal else hidden, "error")
    if trial.value is None and trial.call["printed"]:
        return _incorrect("printed instead of returning")
    if trial.value is None:
        opening = trial.story() if reveal else "Your function returns `None`. "
        return _incorrect("returned nothing", opening)
    expected, *others = decode(trial.key.right[trial.position])
    yours, wanted = outline(trial.value), outline(expected)
    label = "wrong result" if yours == wanted or trial.objection else "wrong shape"
    if not reveal:
        what = "has the wrong shape" if label == "wrong shape" else "is wrong"
        return Result("incorrect", f"For some inputs your result {what}.", label)
    article = "one" if trial.key.accept or others else "the"
    message = f"{trial.story(then=',')}but {article} right answer is{show(expected, '.')}"
    if label == "wrong shape":
        message += f"The shape is wrong: yours is {yours}, and it should be {wanted}."
    return Result("incorrect", message + trial.objection, label)
