"""The communities of one level, each with a title and an extractive summary."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING

import numpy as np

from personagraph.graph.links import membership
from personagraph.graph.wording import attitude
from personagraph.records import Community, Preference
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
    """`labels` gives each event's index into `communities`, which had the largest first when it was found."""

    graph: UserGraph
    depth: int

    @property
    def labels(self) -> np.ndarray:
        return self.graph.placement.paths[:, self.depth]

    @cached_property
    def members(self) -> list[np.ndarray]:
        rows = membership(self.labels)
        return np.split(rows.indices, rows.indptr[1:-1])

    @cached_property
    def ids(self) -> list[str]:
        events = ("\n".join(self.graph.history[row].event.id for row in rows) for rows in self.members)
        return [blake2b(ids.encode(), digest_size=6).hexdigest() for ids in events]

    @property
    def centres(self) -> Vectors:
        return self.graph.placement.centres[self.depth]

    @cached_property
    def typicality(self) -> np.ndarray:
        """Each event's cosine with its community's centre."""
        found = np.zeros(len(self.labels), np.float32)
        for rows, centre in zip(self.members, self.centres, strict=True):
            found[rows] = self.graph.vectors.events(rows) @ centre
        return found

    @cached_property
    def communities(self) -> list[Community]:
        return [self._describe(label, rows) for label, rows in enumerate(self.members)]

    @cached_property
    def _preferences(self) -> dict[int, list[Preference]]:
        """By label, those that have most of their evidence there."""
        labels, found = self.labels.tolist(), defaultdict(list)
        for preference in self.graph.preferences:
            label, count = Counter(labels[self.graph.row_of[id]] for id in preference.evidence).most_common(
                1
            )[0]
            if 2 * count > len(preference.evidence):
                found[label].append(preference)
        return found

    def _describe(self, label: int, rows: np.ndarray) -> Community:
        entities = _telling_entities(self.graph, rows)
        typical = _typical(self.graph, rows, self.typicality)
        title = ", ".join(_distinct(entities, TITLE_ENTITIES)) or shortened(
            self.graph.history[rows[0]].text, 40
        )
        parts = [_activity(self.graph, rows, entities), *_tastes(self._preferences.get(label, [])), typical]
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
    columns, here = np.unique(index.links[rows].indices, return_counts=True)
    telling = here * np.sqrt(here / index.counts[columns]) * index.rarity[columns]
    return [index.names[column] for column in columns[np.argsort(-telling, kind="stable")[:LISTED_ENTITIES]]]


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


def _tastes(here: list[Preference]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for preference in here:
        groups.setdefault(attitude(preference).capitalize(), []).append(preference.target)
    return [f"{verb} {listed(targets[:SUMMARY_PREFERENCES])}." for verb, targets in groups.items()]


def _typical(graph: UserGraph, rows: np.ndarray, typicality: np.ndarray) -> str:
    """The most central thing that the user said or did, and has not taken back."""
    own = rows[graph.traits.by_user[rows] & ~graph.outdated.mask[rows]]
    if not len(own):
        return ""
    central = own[typicality[own].argmax()]
    return f"Typical: “{shortened(graph.history[central].text, QUOTE_CHARACTERS)}”"
