"""The events whose preference or fact has since ended."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from personagraph.records import Fact, Preference

Ended_co = TypeVar("Ended_co", bound=Preference | Fact, covariant=True)


class Ending(NamedTuple, Generic[Ended_co]):
    """A preference or fact that ended, the `rows` of the events behind it, and the row that ended it."""

    record: Ended_co
    rows: tuple[int, ...]
    by: int


class OutdatedEvents(Mapping[int, Preference | Fact]):
    """Maps an event's row to a preference or fact that the event supported and that has ended.

    `mask` is True at those rows. `revisions` has the pairs (outdated row, row that outdated it), sorted.
    """

    def __init__(self, endings: Iterable[Ending[Preference | Fact]], event_count: int) -> None:
        self._endings = list(endings)
        old_rows = np.fromiter(chain.from_iterable(ending.rows for ending in self._endings), int)
        numbers = np.repeat(np.arange(len(self._endings)), [len(ending.rows) for ending in self._endings])
        new_rows = np.array([ending.by for ending in self._endings], int)[numbers]
        pairs = np.sort(old_rows * event_count + new_rows)  # one integer a pair sorts fastest
        self.revisions = np.column_stack(np.divmod(pairs, max(event_count, 1)))
        self._ending_of = np.full(event_count, -1)
        np.maximum.at(self._ending_of, old_rows, numbers)
        self.mask = self._ending_of >= 0

    def __getitem__(self, row: int) -> Preference | Fact:
        if not self.mask[row]:
            raise KeyError(row)
        return self._endings[int(self._ending_of[row])].record

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self.mask).tolist())

    def __len__(self) -> int:
        return int(self.mask.sum())
