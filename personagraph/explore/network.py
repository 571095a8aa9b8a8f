"""A user's whole graph as a NetworkX graph, an igraph graph or a GraphML file."""

import os
import re
from datetime import datetime
from itertools import count
from typing import Any

import networkx

from personagraph.explore.nodes import EntityNode, cooccurrences, entity_nodes
from personagraph.graph import UserGraph
from personagraph.records import Fact, Preference
from personagraph.records.extraction import THE_USER
from personagraph.records.files import private_file

USER = "user"
MIN_SHARED_EVENTS = 2  # for a related_to edge

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Builder:
    """Adds nodes and edges, with only such ids and attributes as GraphML can hold."""

    def __init__(self) -> None:
        self.network: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        self._keys = (f"e{number}" for number in count())

    def node(self, id: str, kind: str, label: str, **attributes: object) -> None:
        self.network.add_node(_xml_id(id), **_xml_attributes({"kind": kind, "label": label, **attributes}))

    def edge(self, source: str, relation: str, target: str, **attributes: object) -> None:
        values = _xml_attributes({"relation": relation, **attributes})
        self.network.add_edge(_xml_id(source), _xml_id(target), next(self._keys), **values)


def to_networkx(user: str, graph: UserGraph) -> "networkx.MultiDiGraph[str]":
    build, entities = _Builder(), entity_nodes(graph)
    build.node(USER, "user", user)
    _add_events(build, graph)
    _add_communities(build, graph)
    _add_entities(build, graph, entities)
    _add_preferences(build, graph)
    _add_facts(build, graph)
    return build.network


def to_igraph(network: "networkx.MultiDiGraph[str]") -> Any:
    import igraph

    graph = igraph.Graph.from_networkx(network, vertex_attr_hashable="name")
    if "_nx_multiedge_key" in graph.es.attributes():
        del graph.es["_nx_multiedge_key"]
    return graph


def write_graphml(path: str | os.PathLike[str], network: "networkx.MultiDiGraph[str]") -> None:
    with private_file(path) as draft:
        networkx.write_graphml(network, draft)


def _add_events(build: _Builder, graph: UserGraph) -> None:
    for entry in graph.history:
        event, node = entry.event, f"event:{entry.event.id}"
        build.node(node, "event", entry.text, type=event.kind, author=entry.author, time=event.time)
        build.edge(USER, "did", node)
        if entry.stored.previous in graph.row_of:
            build.edge(f"event:{entry.stored.previous}", "next_turn", node)
        if event.session:
            build.node(f"session:{event.session}", "session", event.session)
            build.edge(node, "in_session", f"session:{event.session}")


def _add_communities(build: _Builder, graph: UserGraph) -> None:
    """A community that was too small to split appears at the top level only."""
    parents: dict[str, str] = {}
    for depth in range(len(graph.levels)):
        for community in (each for each in graph.communities(depth) if not depth or each.id in parents):
            node = f"community:{community.id}"
            build.node(
                node,
                "community",
                community.title,
                summary=community.summary,
                topic=community.topic,
                level=depth,
            )
            parents |= dict.fromkeys(community.children, node)
            if depth:
                build.edge(node, "member_of", parents[community.id])
            for event in community.events:
                build.edge(f"event:{event}", "member_of", node)


def _add_entities(build: _Builder, graph: UserGraph, entities: dict[str, EntityNode]) -> None:
    nodes = [f"entity:{key}" for key in entities]
    for node, entity in zip(nodes, entities.values(), strict=True):
        kind = entity.type if entity.type in ("item", "category") else "entity"
        community = graph.levels[0].ids[entity.community(graph)]
        build.node(node, kind, entity.name, type=entity.type, community=community)
        for row in entity.rows:
            build.edge(f"event:{graph.history[row].event.id}", "mentions", node)
    pairs = cooccurrences(list(entities.values()), len(graph.history))
    for first, second, shared in zip(pairs.row, pairs.col, pairs.data.tolist(), strict=True):
        if shared >= MIN_SHARED_EVENTS:
            build.edge(nodes[first], "related_to", nodes[second], events=int(shared))


def _add_preferences(build: _Builder, graph: UserGraph) -> None:
    """Current preferences are `likes` and `dislikes`; ended ones are `liked` and `disliked`."""
    current, ended = graph.preference_state
    for suffix, preferences in (("s", current), ("d", ended)):
        for p in preferences:
            target = f"entity:{graph.resolver.key(p.target)}"
            details = {"strength": p.strength, "constraint": p.constraint, "basis": p.source}
            period = {"since": p.since, "until": p.until}
            build.edge(USER, p.polarity + suffix, target, **details, **period, **_basis(p))


def _add_facts(build: _Builder, graph: UserGraph) -> None:
    def node(phrase: str) -> str:
        return f"entity:{graph.resolver.key(phrase)}"

    for ended, facts in zip((False, True), graph.fact_state, strict=True):
        for fact in facts:
            subject = USER if fact.subject == THE_USER else node(fact.subject)
            period = {"since": fact.since, "until": fact.until, "ended": ended}
            build.edge(subject, fact.relation, node(fact.value), **period, **_basis(fact))


def _basis(memory: Preference | Fact) -> dict[str, object]:
    """GraphML has an id of its own for each edge."""
    return {
        "memory": memory.id,
        "confidence": memory.confidence,
        "topic": memory.topic,
        "evidence": memory.evidence,
    }


def _xml_id(text: str) -> str:
    return _NOT_XML.sub(lambda match: f"%{ord(match[0]):02X}", text)


def _xml_attributes(attributes: dict[str, object]) -> dict[str, Any]:
    return {name: _xml_value(value) for name, value in attributes.items() if value is not None}


def _xml_value(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, tuple):
        value = " ".join(value)
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value
