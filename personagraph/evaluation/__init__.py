"""Measuring the library on public data sets, through its public API."""

from personagraph.evaluation.report import Estimate, Report
from personagraph.evaluation.run import evaluate

__all__ = ["Estimate", "Report", "evaluate"]
