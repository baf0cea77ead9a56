"""Charts, each a pure function from a result of `purerf.analysis` to an Altair chart.

A chart shows in a notebook, and `chart.save("name.svg")` or `.png` writes it. Each function takes
a `width` in pixels, and lays out its titles, labels and legend to fit inside that width.
"""

from purerf.charts import extra  # noqa: F401
from purerf.charts.contributions import shap_summary, waterfall
from purerf.charts.dependence import partial_dependence
from purerf.charts.drawing import tree
from purerf.charts.importances import importance
from purerf.charts.scores import correlation, curves, pruning, sweep
from purerf.charts.splitting import gains, regions

__all__ = [
    "correlation",
    "curves",
    "gains",
    "importance",
    "partial_dependence",
    "pruning",
    "regions",
    "shap_summary",
    "sweep",
    "tree",
    "waterfall",
]
