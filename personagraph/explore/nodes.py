"""The entity nodes that every view draws, and the colours of communities."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from personagraph.graph import UserGraph
from personagraph.records import Fact, Preference
from personagraph.records.extraction import THE_USER

# Tableau 10 without red, which marks dislikes, and grey, which is for all further communities.
COLOURS = ("#4e79a7", "#f28e2b", "#59a14f", "#b07aa1", "#76b7b2", "#d4ae27", "#9c755f", "#ff9da7")
GREY = "#a5a5a5"


@dataclass(eq=False)
class EntityNode:
    """An entity, or whatever else a preference or a fact names, with what is known about it."""

    name: str
    type: str
    rows: list[int]  # its events, as positions in the history
    preferences: list[Preference] = field(default_factory=list)  # current ones, then ended ones
    facts: list[Fact] = field(default_factory=list)
    current: Preference | None = None

    def community(self, graph: UserGraph) -> int:
        """The index of the top-level community that holds most of its events."""
        return int(np.bincount(graph.levels[0].labels[self.rows]).argmax())


def community_colour(index: int) -> str:
    return COLOURS[index] if index < len(COLOURS) else GREY


def entity_nodes(graph: UserGraph) -> dict[str, EntityNode]:
    """All of a graph's entity nodes, by resolved entity key."""
    entities, key_of = graph.entities, graph.resolver.key
    nodes = {
        key: EntityNode(
            entities.names[column], graph.entity_types[column], entities.rows_with(column).tolist()
        )
        for key, column in entities.column_of.items()
    }

    def node_for(phrase: str, memory: Preference | Fact) -> EntityNode:
        node = nodes.setdefault(key_of(phrase), EntityNode(phrase, "concept", []))
        node.rows += (graph.row_of[id] for id in memory.evidence)
        return node

    current, ended = graph.preference_state
    for number, preference in enumerate([*current, *ended]):
        node = node_for(preference.target, preference)
        node.preferences.append(preference)
        if node.current is None and number < len(current):
            node.current = preference
    for fact in graph.fact_state.select(history=True):
        for phrase in [fact.value] if fact.subject == THE_USER else [fact.value, fact.subject]:
            node_for(phrase, fact).facts.append(fact)
    for node in nodes.values():
        node.rows = sorted(set(node.rows))
    return nodes


def cooccurrences(nodes: Sequence[EntityNode], event_count: int) -> sparse.coo_array:
    """The number of events that each pair of nodes shares, as an upper triangular matrix."""
    rows = np.array([row for node in nodes for row in node.rows], int)
    starts = np.cumsum([0, *(len(node.rows) for node in nodes)])
    mentions = sparse.csr_array((np.ones(len(rows)), rows, starts), (len(nodes), event_count))
    return sparse.triu(mentions @ mentions.T, 1, "coo")
