"""The k nearest rows. Every algorithm gives the same answer, ties included.

Read plain.py first, then the two trees. `_fast` reaches the same neighbors with less work.
"""

from ._fast.index import ALGORITHMS, Index, copy_rows
from ._fast.matrix import pairwise_distances
from .ball_tree import BallTree

__all__ = ["ALGORITHMS", "BallTree", "Index", "copy_rows", "pairwise_distances"]
