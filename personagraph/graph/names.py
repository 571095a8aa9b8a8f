"""The entities' names as vectors, so that "pets" can reach the events that mention a parrot."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from personagraph.graph.entities import EntityIndex
from personagraph.models.embedder import unit
from personagraph.records.stored import Vectors

NameVectors = Callable[[Collection[str]], Mapping[str, np.ndarray]]

# The most mentioned get a vector. The rest are still found by their own words.
MOST_NAMES = 20_000
NAME_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class NameIndex:
    """The entities at `columns`: all but items, which have vectors of their own, and speakers."""

    columns: np.ndarray
    vectors: Vectors
    links: sparse.csr_array
    types: np.ndarray

    @cached_property
    def mentions(self) -> sparse.csc_array:
        """`links`, by column."""
        return self.links.tocsc()


def index_names(entities: EntityIndex, speakers: Collection[str], embed: NameVectors) -> NameIndex:
    addressed = {name.split()[0].lower() for name in speakers if name.split()}
    columns = [
        i for i, e in enumerate(entities.entities) if e.type != "item" and not _is_speaker(e.name, addressed)
    ][:MOST_NAMES]
    names = [entities.entities[column].name for column in columns]
    return NameIndex(
        np.array(columns, int),
        name_matrix(names, embed),
        entities.links[:, columns],
        np.array([entities.entities[i].type for i in columns], object),
    )


def topical_vectors(events: Vectors, names: NameIndex, rarity: np.ndarray) -> Vectors:
    """Events' vectors, drawn towards their entities' names, which tell a topic better than phrasing."""
    if not (events.size and names.vectors.size):
        return events
    named = names.links.multiply(rarity[names.columns]).tocsr() @ (names.vectors - names.vectors.mean(axis=0))
    return unit(events + NAME_SHARE * unit(named.astype(np.float32)))


def name_matrix(names: Sequence[str], embed: NameVectors) -> Vectors:
    known = embed(names)
    return np.array([known[name] for name in names], np.float32) if names else np.empty((0, 0), np.float32)


def _is_speaker(name: str, first_names: Collection[str]) -> bool:
    """Also by a short form: "Mel" for Melanie."""
    first = name.lower().partition(" ")[0]
    return name[0].isupper() and len(first) >= 3 and any(full.startswith(first) for full in first_names)
