"""Each user's derived graph as nodes and relationships, for people to query. Only differences are written."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from functools import partial
from itertools import groupby, product
from typing import NamedTuple

from personagraph.records import Community, Fact, Preference
from personagraph.records.extraction import THE_USER
from personagraph.records.stored import GraphProjection
from personagraph.stores.neo4j import cypher
from personagraph.stores.neo4j.database import Database, Transaction
from personagraph.stores.neo4j.properties import Properties, digest, properties
from personagraph.stores.protocols import ProjectionStore

# Nodes and relationships in one transaction, which the server holds in memory.
BATCH_SIZE = 20_000

_USER = "PgUser {id: end}"
_EVENT = "PgEvent {user: $user, id: end}"
_DERIVED = "PgDerived {key: end}"

_BY_KEY = "UNWIND $keys AS key MATCH (n:PgDerived {key: key})"
_DIGESTS = "MATCH (n:PgDerived {user: $user}) RETURN n.key, n.digest, n.links_digest"
_PUT = "UNWIND $nodes AS node MERGE (n:PgDerived {{key: node.key}}) SET n = node, n:{label}"
_LINK = """
UNWIND $rows AS row
MATCH (n:PgDerived {{key: row[0]}})
UNWIND range(0, size(row[1]) - 1) AS rank
WITH n, rank, row[1][rank] AS end
MATCH (other:{other})
CREATE {pattern}
"""
# The relation is a property, since the name of a relationship's type would outlive forgetting.
_LINK_FACTS = """
UNWIND $edges AS edge
MATCH (subject:{subject}) MATCH (value:PgDerived {{key: edge.value}})
CREATE (subject)-[fact:FACT]->(value) SET fact = edge.properties
"""
_UNLINK_FACTS = "MATCH (:PgDerived {user: $user})<-[fact:FACT]-() DELETE fact"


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
    """A derived node. `links` holds the ids or keys at the other ends of its relationships."""

    label: str
    key: str
    properties: Properties
    links: Mapping[Link, Sequence[str]]

    def digests(self) -> tuple[str, str]:
        """Digests of its properties and of its links. They are stored, to show later what has changed."""
        return digest(self.properties), digest([(link.name, ends) for link, ends in self.links.items()])


class Neo4jProjection(ProjectionStore):
    _database: Database

    def outdated_users(self) -> list[str]:
        return sorted(self._database.column("MATCH (u:PgOutdated) RETURN u.id"))

    def event_count(self, user: str) -> int:
        return sum(self._database.column(f"{cypher.USER} RETURN COUNT {{ (u)-[:DID]->() }}", user=user))

    def project(self, graph: GraphProjection) -> None:
        """Stops as soon as the user's version changes, since the writer that changed it projects next."""
        nodes = {node.key: node for node in _nodes(graph)}
        stored = {row[0]: row[1:] for row in self._database.query(_DIGESTS, tuple, user=graph.user)}
        changed = [node for key, node in nodes.items() if stored.get(key) != node.digests()]

        def finish(tx: Transaction) -> None:
            tx.run(f"{_BY_KEY} DETACH DELETE n", keys=list(stored.keys() - nodes.keys()))
            tx.run(_UNLINK_FACTS, user=graph.user)
            for whose, edges in _fact_edges(graph).items():
                tx.run(_LINK_FACTS.format(subject=whose), edges=edges, user=graph.user)
            tx.run(f"{cypher.USER} REMOVE u:PgOutdated", user=graph.user)

        steps: list[Callable[[Transaction], None]]
        steps = [*(partial(_write_nodes, graph.user, batch) for batch in _batches(changed)), finish]
        for step in steps:
            if not self._database.transact(partial(_run_if_current, graph, step)):
                return


def _run_if_current(graph: GraphProjection, step: Callable[[Transaction], None], tx: Transaction) -> bool:
    if tx.run(cypher.LOCKED_VERSION, user=graph.user).values() != [list(graph.version)]:
        return False
    step(tx)
    return True


def _batches(nodes: Sequence[Node]) -> Iterator[list[Node]]:
    batch: list[Node] = []
    size = 0
    for node in nodes:
        batch.append(node)
        size += 1 + sum(map(len, node.links.values()))
        if size >= BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _write_nodes(user: str, nodes: Sequence[Node], tx: Transaction) -> None:
    """Put the nodes, and replace the relationships of those whose links have changed."""
    old_links = dict(tx.run(f"{_BY_KEY} RETURN key, n.links_digest", keys=[n.key for n in nodes]).values())
    relinked = []
    for label, group in groupby(nodes, lambda node: node.label):
        rows = []
        for node in group:
            own, links = node.digests()
            rows.append(
                node.properties | {"key": node.key, "user": user, "digest": own, "links_digest": links}
            )
            if old_links.get(node.key) != links:
                relinked.append(node)
        tx.run(_PUT.format(label=label), nodes=rows)
    for link in Link:
        pattern, other = link.value
        if keys := [node.key for node in relinked if link in node.links and node.key in old_links]:
            tx.run(f"{_BY_KEY} MATCH {pattern} WHERE other:{other.split()[0]} DELETE r", keys=keys)
        if ends := [[node.key, node.links[link]] for node in relinked if node.links.get(link)]:
            set_rank = "SET r.rank = rank" if link in (Link.EVIDENCE, Link.ABOUT) else ""
            tx.run(_LINK.format(pattern=pattern, other=other) + set_rank, rows=ends, user=user)


def _nodes(graph: GraphProjection) -> Iterator[Node]:
    """The graph's nodes, each after those that it links to."""
    for entity in graph.entities:
        links = {Link.MENTIONS: entity.evidence, Link.IS: graph.documents.get(entity.name, ())}
        own = properties(entity, without=("evidence",))
        yield Node("PgEntity", _entity_key(graph, entity.name), own, links)
    for session, events in graph.sessions.items():
        key = digest(graph.user, "session", session)
        yield Node("PgSession", key, {"id": session}, {Link.IN_SESSION: events})
    yield from (_preference(graph, preference, ended=False) for preference in graph.preferences)
    yield from (_preference(graph, preference, ended=True) for preference in graph.ended_preferences)
    yield from (_fact(graph, fact, ended=False) for fact in graph.facts)
    yield from (_fact(graph, fact, ended=True) for fact in graph.ended_facts)
    parents: dict[str, str] = {}
    for level, communities in enumerate(graph.communities):
        nodes = [_community(graph, c, level, parents.get(c.events[0])) for c in communities]
        parents = {event: node.key for node in nodes for event in node.links[Link.MEMBER_OF]}
        yield from nodes


def _preference(graph: GraphProjection, preference: Preference, *, ended: bool) -> Node:
    current, past = (
        (Link.LIKES, Link.LIKED) if preference.polarity == "like" else (Link.DISLIKES, Link.DISLIKED)
    )
    links = {
        past if ended else current: [graph.user],
        Link.EVIDENCE: preference.evidence,
        Link.ABOUT: _entity_keys(graph, [preference.target]),
    }
    identifiers = preference.target, preference.item, preference.polarity, ended and preference.evidence
    key = digest(graph.user, "preference", identifiers)
    return Node("PgPreference", key, properties(preference, without=("evidence",)), links)


def _fact(graph: GraphProjection, fact: Fact, *, ended: bool) -> Node:
    links = {
        Link.HAS_FACT: [graph.user],
        Link.EVIDENCE: fact.evidence,
        Link.ABOUT: _entity_keys(graph, [fact.subject, fact.value]),
    }
    key = digest(graph.user, "fact", fact.subject, fact.relation, fact.value, fact.evidence)
    return Node("PgFact", key, properties(fact, without=("evidence",)) | {"ended": ended}, links)


def _fact_edges(graph: GraphProjection) -> dict[str, list[Properties]]:
    """The facts whose two ends are nodes, by how the subject's is found."""
    edges: dict[str, list[Properties]] = defaultdict(list)
    for ended, facts in ((False, graph.facts), (True, graph.ended_facts)):
        for fact in facts:
            subjects = [graph.user] if fact.subject == THE_USER else _entity_keys(graph, [fact.subject])
            own = properties(fact, without=("subject", "value", "evidence", "quote")) | {"ended": ended}
            whose = (
                "PgUser {id: edge.subject}" if fact.subject == THE_USER else "PgDerived {key: edge.subject}"
            )
            for subject, value in product(subjects, _entity_keys(graph, [fact.value])):
                edges[whose].append({"subject": subject, "value": value, "properties": own})
    return edges


def _community(graph: GraphProjection, community: Community, level: int, parent: str | None) -> Node:
    links = {
        Link.MEMBER_OF: community.events,
        Link.ABOUT: [_entity_key(graph, name) for name in community.entities],
        **({Link.PART_OF: [parent]} if parent else {Link.HAS_THEME: [graph.user]}),
    }
    own = properties(community, without=("entities", "events", "children")) | {"level": level}
    return Node("PgCommunity", digest(graph.user, "community", level, community.id), own, links)


def _entity_keys(graph: GraphProjection, phrases: Sequence[str]) -> list[str]:
    names = dict.fromkeys(graph.entity_of[phrase] for phrase in phrases if phrase in graph.entity_of)
    return [_entity_key(graph, name) for name in names]


def _entity_key(graph: GraphProjection, name: str) -> str:
    return digest(graph.user, "entity", name)
