"""From an untidy table to a score that can be defended. Lesson 12 explains each step."""

from .columns import choose_columns, review_columns
from .judging import judge, rounded
from .preparer import Preparer
from .splitting import split_rows
from .target import features_and_target, guess_task

__all__ = ["Preparer", "choose_columns", "features_and_target", "guess_task", "review_columns"]
__all__ += ["judge", "rounded", "split_rows"]
