"""Measures the library's quality on public data sets or your own questions, through the public API."""

from personagraph.evaluation.report import Estimate, Report
from personagraph.evaluation.run import evaluate

__all__ = ["Estimate", "Report", "evaluate"]
