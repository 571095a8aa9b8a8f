"""A user's derived graph, as it is handed to a store in which people can look at it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from personagraph.records.knowledge import Community, Entity, Fact, Preference
from personagraph.records.stored import Version


@dataclass(frozen=True, slots=True, kw_only=True)
class GraphView:
    user: str
    version: Version
    entities: Sequence[Entity]
    preferences: Sequence[Preference]
    ended_preferences: Sequence[Preference]
    facts: Sequence[Fact]
    ended_facts: Sequence[Fact]

    communities: Sequence[Sequence[Community]]
    """By level. There are none until they have been found."""

    sessions: Mapping[str, Sequence[str]]
    """The ids of each session's events."""

    entity_of: Mapping[str, str]
    """The name of the entity that a preference's target, or a fact's subject or value, stands for."""

    documents: Mapping[str, Sequence[str]]
    """By an entity's name, the ids of the documents that it is."""
