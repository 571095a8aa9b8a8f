"""A user's derived graph as nodes and relationships."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from personagraph.records import Community, Fact, Preference
from personagraph.records.view import GraphView
from personagraph.stores.neo4j.properties import Properties, digest, properties

_USER = "PgUser {id: end}"
_EVENT = "PgEvent {user: $user, id: end}"
_DERIVED = "PgDerived {key: end}"


class Link(Enum):
    """The relationships that a derived node `n` owns: their pattern, and how their other end is found."""

    MENTIONS = "(n)<-[r:MENTIONS]-(other)", _EVENT
    IN_SESSION = "(n)<-[r:IN_SESSION]-(other)", _EVENT
    MEMBER_OF = "(n)<-[r:MEMBER_OF]-(other)", _EVENT
    EVIDENCE = "(n)-[r:EVIDENCE]->(other)", _EVENT
    IS = "(n)-[r:IS]->(other)", "PgDocument {id: end}"
    ABOUT = "(n)-[r:ABOUT]->(other)", _DERIVED
    PART_OF = "(n)-[r:PART_OF]->(other)", _DERIVED
    LIKES = "(n)<-[r:LIKES]-(other)", _USER
    DISLIKES = "(n)<-[r:DISLIKES]-(other)", _USER
    LIKED = "(n)<-[r:LIKED]-(other)", _USER
    DISLIKED = "(n)<-[r:DISLIKED]-(other)", _USER
    HAS_FACT = "(n)<-[r:HAS_FACT]-(other)", _USER
    HAS_THEME = "(n)<-[r:HAS_THEME]-(other)", _USER


class Node(NamedTuple):
    label: str
    key: str
    properties: Properties
    links: Mapping[Link, Sequence[str]]


def nodes_of(view: GraphView) -> Iterator[Node]:
    """Each node comes after those that it links to."""
    for entity in view.entities:
        links = {Link.MENTIONS: entity.evidence, Link.IS: view.documents.get(entity.name, ())}
        yield Node(
            "PgEntity", _entity_key(view, entity.name), properties(entity, without=("evidence",)), links
        )
    for session, events in view.sessions.items():
        yield Node(
            "PgSession", digest(view.user, "session", session), {"id": session}, {Link.IN_SESSION: events}
        )
    yield from (_preference(view, preference, False) for preference in view.preferences)
    yield from (_preference(view, preference, True) for preference in view.ended_preferences)
    yield from (_fact(view, fact, False) for fact in view.facts)
    yield from (_fact(view, fact, True) for fact in view.ended_facts)
    parents: dict[str, str] = {}
    for level, communities in enumerate(view.communities):
        nodes = [_community(view, c, level, parents.get(c.events[0])) for c in communities]
        parents = {event: node.key for node in nodes for event in node.links[Link.MEMBER_OF]}
        yield from nodes


def _preference(view: GraphView, preference: Preference, ended: bool) -> Node:
    held = {"like": (Link.LIKES, Link.LIKED), "dislike": (Link.DISLIKES, Link.DISLIKED)}[preference.polarity]
    links = {
        held[ended]: [view.user],
        Link.EVIDENCE: preference.evidence,
        Link.ABOUT: _entities(view, [preference.target]),
    }
    which = preference.target, preference.item, preference.polarity, ended and preference.evidence
    key = digest(view.user, "preference", which)
    return Node("PgPreference", key, properties(preference, without=("evidence",)), links)


def _fact(view: GraphView, fact: Fact, ended: bool) -> Node:
    links = {
        Link.HAS_FACT: [view.user],
        Link.EVIDENCE: fact.evidence,
        Link.ABOUT: _entities(view, [fact.subject, fact.value]),
    }
    key = digest(view.user, "fact", fact.subject, fact.relation, fact.value, fact.evidence)
    return Node("PgFact", key, properties(fact, without=("evidence",)) | {"ended": ended}, links)


def _community(view: GraphView, community: Community, level: int, parent: str | None) -> Node:
    links = {
        Link.MEMBER_OF: community.events,
        Link.ABOUT: [_entity_key(view, name) for name in community.entities],
        **({Link.PART_OF: [parent]} if parent else {Link.HAS_THEME: [view.user]}),
    }
    own = properties(community, without=("entities", "events", "children")) | {"level": level}
    return Node("PgCommunity", digest(view.user, "community", level, community.id), own, links)


def _entities(view: GraphView, phrases: Sequence[str]) -> list[str]:
    names = dict.fromkeys(view.entity_of[phrase] for phrase in phrases if phrase in view.entity_of)
    return [_entity_key(view, name) for name in names]


def _entity_key(view: GraphView, name: str) -> str:
    return digest(view.user, "entity", name)
