"""The communities of one level, each with a title and an extractive summary."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING

import numpy as np

from personagraph.graph.keywords import KeywordIndex
from personagraph.graph.links import membership
from personagraph.graph.wording import attitude
from personagraph.models.embedder import unit
from personagraph.records import Community
from personagraph.records.stored import Vectors
from personagraph.text.prose import counted, listed, period, shortened
from personagraph.text.terms import terms

if TYPE_CHECKING:
    from personagraph.graph.user_graph import UserGraph

TITLE_ENTITIES = 3
SUMMARY_ENTITIES = 6
LISTED_ENTITIES = 20
SUMMARY_PREFERENCES = 4
QUOTE_CHARACTERS = 110


@dataclass(frozen=True, eq=False)
class Level:
    """`labels` gives each event's index into `communities`, which has the largest first."""

    graph: UserGraph
    depth: int

    @cached_property
    def labels(self) -> np.ndarray:
        paths = self.graph.paths[:, : self.depth + 1]
        _, first, labels, sizes = np.unique(paths, True, True, True, axis=0)
        rank: np.ndarray = np.argsort(np.lexsort((first, -sizes)))
        return rank[labels.ravel()]

    @cached_property
    def members(self) -> list[np.ndarray]:
        rows = membership(self.labels)
        return np.split(rows.indices, rows.indptr[1:-1]) if len(self.labels) else []

    @cached_property
    def ids(self) -> list[str]:
        events = ("\n".join(self.graph.history[row].event.id for row in rows) for rows in self.members)
        return [blake2b(ids.encode(), digest_size=6).hexdigest() for ids in events]

    @cached_property
    def centres(self) -> Vectors:
        return unit(membership(self.labels) @ self.graph.vectors.events)

    @cached_property
    def communities(self) -> list[Community]:
        return [self._describe(label, rows) for label, rows in enumerate(self.members)]

    @cached_property
    def summaries(self) -> KeywordIndex:
        return KeywordIndex(f"{c.title} {c.summary}" for c in self.communities)

    def _describe(self, label: int, rows: np.ndarray) -> Community:
        entities = _telling_entities(self.graph, rows)
        typical = _typical(self.graph, rows, self.centres[label])
        title = ", ".join(_distinct(entities, TITLE_ENTITIES)) or shortened(
            self.graph.history[rows[0]].text, 40
        )
        parts = [_activity(self.graph, rows, entities), *_tastes(self.graph, rows), typical]
        events = tuple(self.graph.history[row].event.id for row in rows)
        summary = " ".join(filter(None, parts))
        return Community(self.ids[label], title, summary, tuple(entities), events, self._children(rows))

    def _children(self, rows: np.ndarray) -> tuple[str, ...]:
        below = self.graph.levels[self.depth + 1 : self.depth + 2]
        parts = tuple(level.ids[label] for level in below for label in np.unique(level.labels[rows]))
        return parts if len(parts) > 1 else ()


def _telling_entities(graph: UserGraph, rows: np.ndarray) -> list[str]:
    """Those that are frequent here and rare elsewhere."""
    index = graph.entities
    here = index.links[rows].sum(axis=0)
    telling = here * np.sqrt(here / index.counts) * index.rarity
    best = np.argsort(-telling, kind="stable")[:LISTED_ENTITIES]
    return [index.entities[column].name for column in best if here[column]]


def _distinct(names: list[str], count: int) -> list[str]:
    """The first few that share no word."""
    chosen: list[str] = []
    used: set[str] = set()
    for name in names:
        if used.isdisjoint(stems := terms(name)):
            chosen.append(shortened(name, 40))
            used.update(stems)
    return chosen[:count]


def _activity(graph: UserGraph, rows: np.ndarray, entities: list[str]) -> str:
    events = [graph.history[row].event for row in rows]
    kinds = Counter(event.kind for event in events)
    times = [event.time for event in events if event.time]
    when = f" {period(times[0], times[-1])}" if times else ""
    others = _distinct(entities, SUMMARY_ENTITIES)[TITLE_ENTITIES:]
    about = f", also about {listed(others)}" if others else ""
    return f"{listed([counted(count, kind) for kind, count in kinds.most_common()])}{when}{about}."


def _tastes(graph: UserGraph, rows: np.ndarray) -> list[str]:
    ids = {graph.history[row].event.id for row in rows}
    here = [p for p in graph.preferences if 2 * sum(id in ids for id in p.evidence) > len(p.evidence)]
    groups: dict[str, list[str]] = {}
    for preference in here:
        groups.setdefault(attitude(preference).capitalize(), []).append(preference.target)
    return [f"{verb} {listed(targets[:SUMMARY_PREFERENCES])}." for verb, targets in groups.items()]


def _typical(graph: UserGraph, rows: np.ndarray, centre: Vectors) -> str:
    """The most central thing that the user said or did, and has not taken back."""
    own = [row for row in rows if graph.history[row].event.role == "user" and row not in graph.outdated]
    if not own:
        return ""
    central = own[int((graph.vectors.events[own] @ centre).argmax())]
    return f"Typical: “{shortened(graph.history[central].text, QUOTE_CHARACTERS)}”"
