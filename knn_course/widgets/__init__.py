"""Explorers: controls beside a picture. Each has `.controls`, `.numbers` and `.png()`."""

from .board import playground as playground
from .chooser import table_chooser as table_chooser
from .explorer import Explorer as Explorer
from .explorer import explore as explore
from .luck import split_explorer as split_explorer
from .luck import uncertainty_explorer as uncertainty_explorer
from .neighbors import kmeans_explorer as kmeans_explorer
from .neighbors import neighbor_explorer as neighbor_explorer
from .neighbors import scaling_explorer as scaling_explorer
from .neighbors import tree_explorer as tree_explorer
from .neighbors import unit_ball_explorer as unit_ball_explorer
from .predictions import boundary_explorer as boundary_explorer
from .predictions import regression_explorer as regression_explorer
from .scores import confusion_explorer as confusion_explorer
from .scores import digits_explorer as digits_explorer
from .scores import threshold_explorer as threshold_explorer

__all__ = [name for name, value in vars().items() if callable(value)]  # for help()
