"""The figures of one evaluation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A figure and its 95% bootstrap interval, if it has one."""

    value: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.low is None:
            return f"{self.value:.3g}"
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Report:
    """`figures[system][metric]`. It prints as a Markdown table."""

    title: str
    figures: Mapping[str, Mapping[str, Estimate]]

    def __str__(self) -> str:
        metrics = list(dict.fromkeys(metric for row in self.figures.values() for metric in row))
        rows = [[system, *(str(row.get(m, "")) for m in metrics)] for system, row in self.figures.items()]
        table = [["", *metrics], ["---"] * (len(metrics) + 1), *rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join(
            [self.title, "", *(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in table)]
        )

    def _repr_markdown_(self) -> str:
        return str(self)


def estimate(
    cases: Sequence[float] | Sequence[Sequence[float]], figure: Callable[[np.ndarray], float] = np.mean
) -> Estimate:
    """The figure over all cases, and over seeded resamples of them."""
    values = np.asarray(cases, float)
    random = np.random.default_rng(0)
    resampled = [figure(values[random.integers(len(values), size=len(values))]) for _ in range(RESAMPLES)]
    return Estimate(float(figure(values)), *map(float, np.percentile(resampled, [2.5, 97.5])))
