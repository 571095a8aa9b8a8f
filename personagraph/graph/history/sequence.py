"""The sequence of a user's entries. Those from a snapshot stay compressed until one is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple, overload

import numpy as np
from msgspec import json

from personagraph.graph.history.entries import HistoryEntry
from personagraph.records import Event, Extraction
from personagraph.records.archive import TRANSIENT
from personagraph.records.events import full_text
from personagraph.records.packed import PackedList
from personagraph.records.stored import Analysis, ModelIdentity, Span, StoredDocument, StoredEvent


class _Record(NamedTuple):
    """A stored event without its vectors."""

    event: Event
    position: int
    previous: str | None
    extraction: Extraction
    passages: tuple[Span, ...]
    made_by: ModelIdentity


@dataclass(frozen=True, eq=False)
class PackedEntries:
    """The entries' records, and each one's number among the history's `items` or -1.

    Documents and vectors are in the store already, so a snapshot leaves them out and they are joined on
    loading. An entry's own vectors begin at its place in `starts`. One with no text may have none there.
    """

    records: PackedList = field(default_factory=PackedList)
    item_numbers: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    has_text: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    documents: Mapping[str, StoredDocument] = field(default_factory=dict, metadata=TRANSIENT)
    vectors: np.ndarray = field(default_factory=lambda: np.empty((0, 0)), metadata=TRANSIENT)
    starts: np.ndarray = field(default_factory=lambda: np.empty(0, int), metadata=TRANSIENT)
    decoded: dict[int, HistoryEntry] = field(default_factory=dict, metadata=TRANSIENT)

    def entry(self, row: int, raw: bytes) -> HistoryEntry:
        event, position, previous, extraction, passages, made_by = json.decode(raw, type=_Record)
        document, start = self.documents.get(event.item or ""), self.starts[row]
        passages = passages if self.has_text[row] or not document else ()
        analysis = Analysis(extraction, passages, self.vectors[start : start + len(passages)], made_by)
        return HistoryEntry(StoredEvent(event, position, previous=previous, analysis=analysis), document)


@dataclass(frozen=True, eq=False)
class History(Sequence[HistoryEntry]):
    """The `packed` entries, and then the `recent` ones. `items` numbers the items that they refer to."""

    ids: Sequence[str] = ()
    items: Mapping[str, int] = field(default_factory=dict)
    packed: PackedEntries = field(default_factory=PackedEntries)
    recent: Sequence[HistoryEntry] = field(default=(), metadata=TRANSIENT)
    row_of: dict[str, int] = field(default_factory=dict, metadata=TRANSIENT)

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, index: int) -> HistoryEntry: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[HistoryEntry]: ...
    def __getitem__(self, index: int | slice) -> HistoryEntry | Sequence[HistoryEntry]:
        rows, packed = range(len(self.ids))[index], self.packed
        if isinstance(rows, range):
            return self._scan(rows.stop) if rows == range(rows.stop) else list(map(self.__getitem__, rows))
        if rows >= len(packed.has_text):
            return self.recent[rows - len(packed.has_text)]
        return packed.decoded.get(rows) or packed.decoded.setdefault(
            rows, packed.entry(rows, packed.records[rows])
        )

    def __iter__(self) -> Iterator[HistoryEntry]:
        """What is decoded for this is kept, since a filter, for one, reads every entry at every call."""
        packed = self.packed
        if len(packed.decoded) < (count := len(packed.has_text)):
            packed.decoded.update(enumerate(self._scan(count)))
        yield from map(packed.decoded.__getitem__, range(count))
        yield from self.recent

    @property
    def unpacked_count(self) -> int:
        return len(self.packed.decoded) + len(self.recent)

    def extended(self, entries: Sequence[HistoryEntry]) -> "History":
        ids, items = [entry.event.id for entry in entries], dict(self.items)
        for item in filter(None, (entry.event.item for entry in entries)):
            items.setdefault(item, len(items))
        row_of = self.row_of | {id: row for row, id in enumerate(ids, len(self))}
        return History([*self.ids, *ids], items, self.packed, [*self.recent, *entries], row_of)

    def all_packed(self) -> "History":
        """The history as a snapshot holds it. It can be read once it is `joined`."""
        old, events = self.packed, [entry.event for entry in self.recent]
        packed = PackedEntries(
            old.records.extended(json.encode(_record(entry.stored)) for entry in self.recent),
            np.append(
                old.item_numbers, np.array([self.items.get(e.item or "", -1) for e in events], np.int32)
            ),
            np.append(old.has_text, np.array([bool(full_text(event)) for event in events], bool)),
        )
        return History(self.ids, self.items, packed)

    def joined(
        self, documents: Mapping[str, StoredDocument], vectors: np.ndarray, starts: np.ndarray
    ) -> "History":
        packed = replace(self.packed, documents=documents, vectors=vectors, starts=starts)
        return replace(self, packed=packed, row_of={id: row for row, id in enumerate(self.ids)})

    def _scan(self, count: int) -> list[HistoryEntry]:
        """The first entries, which are not kept: an index that is built again needs them only once."""
        packed = self.packed
        records = enumerate(islice(packed.records, count))
        decoded = [packed.decoded.get(row) or packed.entry(row, raw) for row, raw in records]
        return [*decoded, *self.recent[: count - len(decoded)]]


def _record(stored: StoredEvent) -> _Record:
    found = stored.analysis
    return _Record(
        stored.event, stored.position, stored.previous, found.extraction, found.passages, found.made_by
    )
