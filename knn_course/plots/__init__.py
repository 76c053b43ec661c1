"""Still figures in the course's one look. Each takes `ax=None` and returns the Axes."""

from .._support import alt_text as _alt_text
from .charts import feature_ranges as feature_ranges
from .charts import feature_shares as feature_shares
from .charts import score_bars as score_bars
from .charts import score_histogram as score_histogram
from .charts import score_lines as score_lines
from .charts import score_strip as score_strip
from .geometry import cosine_angle as cosine_angle
from .geometry import routes as routes
from .geometry import unit_balls as unit_balls
from .images import digit_neighbors as digit_neighbors
from .images import digits as digits
from .look import class_styles as class_styles
from .look import label as label
from .look import legend as legend
from .look import panels as panels
from .maps import decision_regions as decision_regions
from .maps import neighbors as neighbors
from .maps import scatter as scatter
from .results import confusion_matrix as confusion_matrix
from .results import regression_curve as regression_curve
from .results import roc_curve as roc_curve
from .trees import tree_regions as tree_regions
from .trees import tree_search as tree_search

__all__ = [name for name, value in vars().items() if callable(value)]  # for help()
_alt_text.describe_new_figures()
