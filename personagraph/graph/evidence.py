"""The sentence behind each preference or fact, so that it is matched by that and not by the whole message."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from personagraph.graph.descriptions import describe_fact
from personagraph.graph.entities.names import NameIndex
from personagraph.graph.event_graph import EventGraph
from personagraph.graph.index.keywords import KeywordIndex
from personagraph.graph.topics import MemoryT, find_topics
from personagraph.models.topics import Classifier
from personagraph.records import Fact, Preference
from personagraph.records.archive import TRANSIENT
from personagraph.records.events import full_text


class _Seen(NamedTuple):
    """A record, its slot, its copy with a topic, and the rows of its evidence."""

    record: object
    slot: int
    copy: Any
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class MemoryIndex:
    """What is costly to work out for a memory. It depends only on its words, its quote and its best event.

    Each such triple has a *slot*, which outlasts it. The quote's vector is the sum of `counts` passages from
    `starts`, times `scales`. `seen` goes by the identity of records and of their copies.
    """

    slot_of: Mapping[str, int] = field(default_factory=dict)
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    starts: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    counts: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    scales: np.ndarray = field(default_factory=lambda: np.empty(0))
    topics: Sequence[str | None] = ()
    keywords: KeywordIndex = field(default_factory=KeywordIndex)
    seen: Mapping[int, _Seen] = field(default_factory=dict, metadata=TRANSIENT)

    def unseen(self, memories: Iterable[Fact | Preference]) -> list[Fact | Preference]:
        seen = self.seen
        return [memory for memory in memories if id(memory) not in seen]

    def extended(
        self, memories: Sequence[Fact | Preference], graph: EventGraph, names: NameIndex, topics: Classifier
    ) -> "MemoryIndex":
        """The index for these memories."""
        if not (unseen := self.unseen(memories)):
            return self
        keys = list(map(_key, unseen))
        new = {key: memory for key, memory in zip(keys, unseen, strict=True) if key not in self.slot_of}
        index = self._with_slots(new, graph, names, topics) if new else self
        seen = dict(self.seen)
        if len(seen) > 4 * len(memories):  # most are of records that have since been replaced
            kept = (seen[id(memory)] for memory in memories if id(memory) in seen)
            seen = {id(record): known for known in kept for record in (known.record, known.copy)}
        for key, memory in zip(keys, unseen, strict=True):
            topic = index.topics[slot := index.slot_of[key]]
            copy = replace(memory, topic=topic) if topic else memory
            rows = np.fromiter(map(graph.row_of.__getitem__, memory.evidence), np.int32)
            seen[id(memory)] = seen[id(copy)] = _Seen(memory, slot, copy, rows)
        return replace(index, seen=seen)

    def with_topics(self, memories: Sequence[MemoryT]) -> list[MemoryT]:
        seen = self.seen
        return [seen[id(memory)].copy for memory in memories]

    def rows_behind(self, memories: Iterable[Fact | Preference]) -> np.ndarray:
        seen = self.seen
        return np.concatenate([seen[id(memory)].rows for memory in memories])

    def select(self, memories: Sequence[Fact | Preference]) -> "Evidence":
        seen = self.seen
        return Evidence(self, np.array([seen[id(memory)].slot for memory in memories], int))

    def _with_slots(
        self, new: Mapping[str, Fact | Preference], graph: EventGraph, names: NameIndex, topics: Classifier
    ) -> "MemoryIndex":
        memories = list(new.values())
        rows, starts, counts = np.array([_passages(memory, graph) for memory in memories], int).T
        vectors = graph.vectors.sums(starts, counts)
        scales = 1 / np.maximum(np.linalg.norm(vectors, axis=1), 1e-12)
        return MemoryIndex(
            {**self.slot_of, **{key: slot for slot, key in enumerate(new, len(self.rows))}},
            np.append(self.rows, rows),
            np.append(self.starts, starts),
            np.append(self.counts, counts),
            np.append(self.scales, scales),
            [*self.topics, *find_topics(memories, vectors * scales[:, None], names, topics)],
            self.keywords.extended(map(_words, memories)),
        )


@dataclass(frozen=True, eq=False)
class Evidence:
    """The slots of a list of memories. Each method gives a value for each memory."""

    index: MemoryIndex
    slots: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        """The row of its best event."""
        return np.asarray(self.index.rows[self.slots])

    def cosines(self, passage_cosines: np.ndarray) -> np.ndarray:
        """Its quote's cosine with a query, from that of each passage."""
        index, totals = self.index, np.append(0, passage_cosines.cumsum(dtype=float))
        starts = index.starts[self.slots]
        return np.asarray(
            (totals[starts + index.counts[self.slots]] - totals[starts]) * index.scales[self.slots]
        )

    def has_any(self, terms: Iterable[str]) -> np.ndarray:
        """Whether a preference's target, or a fact's description, has one of the terms."""
        return np.asarray(self.index.keywords.matches(terms)[self.slots] > 0)


def _words(memory: Fact | Preference) -> str:
    return describe_fact(memory) if isinstance(memory, Fact) else memory.target


def _key(memory: Fact | Preference) -> str:
    kind = (memory.relation, memory.value) if isinstance(memory, Fact) else ("", "item" * bool(memory.item))
    content = "\0".join([memory.evidence[0], memory.quote, _words(memory), *kind])
    return blake2b(content.encode(), digest_size=8).hexdigest()


def _passages(memory: Fact | Preference, graph: EventGraph) -> tuple[int, int, int]:
    """Its event's row, its first passage and their count. A quote that is no whole passage takes all."""
    entry = graph.history[row := graph.row_of[memory.evidence[0]]]
    text, first = full_text(entry.event), graph.vectors.starts[row]
    for number, (start, end) in enumerate(entry.stored.analysis.passages):
        if text and text[start:end] == memory.quote:
            return row, first + number, 1
    return row, first, graph.vectors.counts[row]
