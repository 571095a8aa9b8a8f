"""Collections that stay compressed in memory, and decode a value only when it is asked for."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from msgspec import json

V = TypeVar("V")

# To read one value, a block of about this size is decompressed.
BLOCK_BYTES = 8192


@dataclass(frozen=True, eq=False)
class PackedList:
    """JSON values in blocks. Block n is `data` from `offsets[n]` on, and starts at the value `starts[n]`."""

    data: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))
    offsets: np.ndarray = field(default_factory=lambda: np.zeros(1, int))
    starts: np.ndarray = field(default_factory=lambda: np.zeros(1, int))

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __getitem__(self, index: int) -> bytes:
        number = int(self.starts.searchsorted(index, "right")) - 1
        return self._block(number)[index - int(self.starts[number])]

    def __iter__(self) -> Iterator[bytes]:
        return chain.from_iterable(map(self._block, range(len(self.starts) - 1)))

    def extended(self, values: Iterable[bytes]) -> "PackedList":
        blocks = [(len(block), zlib.compress(b"\n".join(block), 1)) for block in _blocks(values)]
        return PackedList(
            np.append(self.data, np.frombuffer(b"".join(data for _, data in blocks), np.uint8)),
            np.append(
                self.offsets, self.offsets[-1] + np.cumsum([len(data) for _, data in blocks], dtype=int)
            ),
            np.append(self.starts, self.starts[-1] + np.cumsum([count for count, _ in blocks], dtype=int)),
        )

    def _block(self, number: int) -> list[bytes]:
        return zlib.decompress(self.data[self.offsets[number] : self.offsets[number + 1]].data).split(b"\n")


@dataclass(frozen=True, eq=False)
class Table(Mapping[str, V]):
    """An immutable mapping. Its values are packed, as a `kind`, but for those set since it was loaded."""

    positions: Mapping[str, int] = field(default_factory=dict)
    packed: PackedList = field(default_factory=PackedList)
    kind: Any = None
    recent: Mapping[str, V] = field(default_factory=dict)

    def __getitem__(self, key: str) -> V:
        if key in self.recent:
            return self.recent[key]
        value: V = json.decode(self.packed[self.positions[key]], type=self.kind)
        return value

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self.recent or key in self.positions else default

    def __contains__(self, key: object) -> bool:
        return key in self.recent or key in self.positions

    def __iter__(self) -> Iterator[str]:
        return chain(self.positions, (key for key in self.recent if key not in self.positions))

    def __len__(self) -> int:
        return len(self.positions.keys() | self.recent.keys())

    def __or__(self, changed: Mapping[str, V]) -> "Table[V]":
        return Table(self.positions, self.packed, self.kind, {**self.recent, **changed}) if changed else self

    def all_packed(self) -> PackedList:
        """Every value, in the order of the keys."""
        old = chain(self.packed, [b""] * len(self.recent))
        pairs = zip(self, old, strict=False)
        return PackedList().extended(
            json.encode(self.recent[k]) if k in self.recent else raw for k, raw in pairs
        )


def _blocks(values: Iterable[bytes]) -> Iterator[list[bytes]]:
    """A large value gets a block of its own, so that reading its neighbours stays cheap."""
    block: list[bytes] = []
    size = 0
    for value in values:
        if block and size + len(value) > BLOCK_BYTES:
            yield block
            block, size = [], 0
        block.append(value)
        size += len(value)
    if block:
        yield block
