"""An evaluation's results, and their bootstrap intervals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A metric's value, with its 95% bootstrap interval.

    Attributes:
        value: The metric over all cases.
        low: The interval's lower end, or None if there is no interval.
        high: The interval's upper end, or None.
    """

    value: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.low is None:
            return f"{self.value:.3g}"
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Report:
    """The results of `evaluate`. It prints as a Markdown table.

    Attributes:
        title: The data set's name and size.
        figures: An `Estimate` by system and metric, such as `figures["personagraph"]["recall@10"]`.
    """

    title: str
    figures: Mapping[str, Mapping[str, Estimate]]

    def __str__(self) -> str:
        metrics = list(dict.fromkeys(metric for row in self.figures.values() for metric in row))
        rows = [[system, *(str(row.get(m, "")) for m in metrics)] for system, row in self.figures.items()]
        table = [["", *metrics], ["---"] * (len(metrics) + 1), *rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = (f"| {' | '.join(map(str.ljust, row, widths))} |" for row in table)
        return "\n".join([self.title, "", *lines])

    def _repr_markdown_(self) -> str:
        return str(self)


def estimate(
    cases: Sequence[float] | Sequence[Sequence[float]], metric: Callable[[np.ndarray], float] = np.mean
) -> Estimate:
    """A metric over all cases, with a seeded bootstrap interval."""
    values = np.asarray(cases, float)
    random = np.random.default_rng(0)
    resampled = [metric(values[random.integers(len(values), size=len(values))]) for _ in range(RESAMPLES)]
    return Estimate(float(metric(values)), *map(float, np.percentile(resampled, [2.5, 97.5])))


def paired_difference(cases: Sequence[float], baseline: Sequence[float]) -> Estimate:
    """The mean gain over a baseline on the same cases. Its interval is narrower than either's own."""
    return estimate([ours - theirs for ours, theirs in zip(cases, baseline, strict=True)])
