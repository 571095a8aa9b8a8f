"""Vectors that can be added to without copying those before them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from personagraph.records.stored import Vectors

SPARE_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Pile:
    """`rows` is the start of a longer array. The first to extend a pile takes that; a second has to copy."""

    rows: Vectors = field(default_factory=lambda: np.empty((0, 0), np.float32))
    _room: list[Vectors] = field(default_factory=list)

    def extended(self, blocks: Sequence[np.ndarray]) -> "Pile":
        if not blocks:
            return self
        start, end, room = len(self.rows), len(self.rows) + sum(map(len, blocks)), self.rows
        with suppress(IndexError):
            room = self._room.pop()
        if len(room) < end:
            room = np.empty((int(end * (1 + SPARE_SHARE)), blocks[0].shape[1]), np.float32)
            room[:start, : self.rows.shape[1]] = self.rows
        np.concatenate(blocks, out=room[start:end])
        return Pile(room[:end], [room])
