"""Scores for outputs, with intervals and paired tests. Nothing here imports torch."""

from dsg.metrics.evaluation import compare, evaluate
from dsg.metrics.results import Comparison, Scores
from dsg.metrics.tables import latex_table, markdown_table

__all__ = ["Comparison", "Scores", "compare", "evaluate", "latex_table", "markdown_table"]
