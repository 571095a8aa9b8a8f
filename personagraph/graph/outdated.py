"""The events whose preference or fact has since ended."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from personagraph.records import Fact, Preference


class Ending(NamedTuple):
    """The events at `rows` showed `what`, until the one at `by`."""

    what: Preference | Fact
    rows: tuple[int, ...]
    by: int


class Outdated(Mapping[int, Preference | Fact]):
    """By row, something that the event showed and that has ended.

    `revisions` pairs each such row with that of the event that outdated it, the earliest first.
    """

    def __init__(self, endings: Iterable[Ending], events: int) -> None:
        self._endings = list(endings)
        rows, by = [ending.rows for ending in self._endings], [ending.by for ending in self._endings]
        old = np.fromiter(chain.from_iterable(rows), int)
        numbers = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        pairs = np.sort(old * events + np.array(by, int)[numbers])
        self.revisions = np.column_stack(np.divmod(pairs, max(events, 1)))
        self._numbers = np.full(events, -1)
        np.maximum.at(self._numbers, old, numbers)
        self.mask = self._numbers >= 0

    def __getitem__(self, row: int) -> Preference | Fact:
        if not self.mask[row]:
            raise KeyError(row)
        return self._endings[int(self._numbers[row])].what

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self.mask).tolist())

    def __len__(self) -> int:
        return int(self.mask.sum())
