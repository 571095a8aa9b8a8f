"""What pictures show of a graph: entities and preferences as one kind of thing, coloured by community."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from personagraph.graph import UserGraph
from personagraph.records import Fact, Preference

# Tableau's ten, less its red and its grey. The smaller communities beyond them are all grey.
COLOURS = ("#4e79a7", "#f28e2b", "#59a14f", "#b07aa1", "#76b7b2", "#d4ae27", "#9c755f", "#ff9da7")
GREY = "#a5a5a5"


@dataclass(eq=False)
class Thing:
    """`rows` are the events behind it. `preferences` has the current one, if any, before those that ended."""

    name: str
    type: str
    rows: list[int]
    preferences: list[Preference] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    current: Preference | None = None

    def home(self, labels: np.ndarray) -> int:
        """The community that has most of its events."""
        return int(np.bincount(labels[self.rows]).argmax())


def colour_of(community: int) -> str:
    return COLOURS[community] if community < len(COLOURS) else GREY


def things_of(graph: UserGraph) -> dict[str, Thing]:
    """By the resolver's key."""
    entities = graph.entities
    things = {
        key: Thing(entities.names[column], entities.types[column], entities.rows_with(column).tolist())
        for key, column in entities.column_of.items()
    }
    current, ended = graph.preference_state
    for number, preference in enumerate([*current, *ended]):
        thing = things.setdefault(
            graph.resolver.key(preference.target), Thing(preference.target, "concept", [])
        )
        thing.rows = sorted({*thing.rows, *(graph.row_of[id] for id in preference.evidence)})
        thing.preferences.append(preference)
        thing.current = thing.current or (preference if number < len(current) else None)
    for fact in (*graph.facts, *graph.fact_state.ended):
        for key in {graph.resolver.key(fact.subject), graph.resolver.key(fact.value)} & things.keys():
            things[key].facts.append(fact)
    return things


def shared_events(things: Sequence[Thing], events: int) -> sparse.coo_array:
    """Above the diagonal, how many events each two things share."""
    rows = np.array([row for thing in things for row in thing.rows], int)
    starts = np.cumsum([0, *(len(thing.rows) for thing in things)])
    links = sparse.csr_array((np.ones(len(rows)), rows, starts), (len(things), events))
    return sparse.triu(links @ links.T, 1, "coo")
