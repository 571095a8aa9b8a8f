"""A user's whole graph in NetworkX. Its attributes are text, numbers and booleans, so GraphML takes it."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import count
from typing import Any

import networkx

from personagraph.explore.things import Thing, shared_events, things_of
from personagraph.graph import UserGraph
from personagraph.records.extraction import THE_USER
from personagraph.records.writing import private_file

USER = "user"
# Two things are related if they share this many events.
RELATED = 2

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Builder:
    def __init__(self) -> None:
        self.network: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        self._keys = (f"e{number}" for number in count())

    def node(self, id: str, kind: str, label: str, **attributes: object) -> None:
        self.network.add_node(_id(id), **_plain({"kind": kind, "label": label, **attributes}))

    def edge(self, source: str, relation: str, target: str, **attributes: object) -> None:
        plain = _plain({"relation": relation, **attributes})
        self.network.add_edge(_id(source), _id(target), next(self._keys), **plain)


def to_networkx(user: str, graph: UserGraph) -> "networkx.MultiDiGraph[str]":
    build, things = _Builder(), things_of(graph)
    build.node(USER, "user", user)
    _add_events(build, graph)
    _add_communities(build, graph)
    _add_things(build, graph, things)
    _add_facts(build, graph, things)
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
    """One that is too small to split stands only at the top."""
    parents: dict[str, str] = {}
    for depth, level in enumerate(graph.levels):
        for community in (each for each in level.communities if not depth or each.id in parents):
            node = f"community:{community.id}"
            build.node(node, "community", community.title, summary=community.summary, level=depth)
            parents |= dict.fromkeys(community.children, node)
            if depth:
                build.edge(node, "member_of", parents[community.id])
            for event in community.events:
                build.edge(f"event:{event}", "member_of", node)


def _add_things(build: _Builder, graph: UserGraph, things: dict[str, Thing]) -> None:
    nodes = [f"entity:{key}" for key in things]
    for node, thing in zip(nodes, things.values(), strict=True):
        kind = thing.type if thing.type in ("item", "category") else "entity"
        home = graph.levels[0].ids[thing.home(graph.levels[0].labels)]
        build.node(node, kind, thing.name, type=thing.type, community=home)
        for row in thing.rows:
            build.edge(f"event:{graph.history[row].event.id}", "mentions", node)
    pairs = shared_events(list(things.values()), len(graph.history))
    for first, second, shared in zip(pairs.row, pairs.col, pairs.data.tolist(), strict=True):
        if shared >= RELATED:
            build.edge(nodes[first], "related_to", nodes[second], events=int(shared))
    for ending, preferences in zip("sd", graph.preference_state, strict=True):
        for p in preferences:
            held = {"strength": p.strength, "constraint": p.constraint, "basis": p.source}
            target = f"entity:{graph.resolver.key(p.target)}"
            build.edge(
                USER, p.polarity + ending, target, **held, since=p.since, until=p.until, evidence=p.evidence
            )


def _add_facts(build: _Builder, graph: UserGraph, things: dict[str, Thing]) -> None:
    def node(phrase: str) -> str:
        if (key := graph.resolver.key(phrase)) not in things:
            build.node(f"entity:{key}", "entity", phrase, type="concept")
        return f"entity:{key}"

    for ended, facts in enumerate(graph.fact_state):
        for f in facts:
            subject = USER if f.subject == THE_USER else node(f.subject)
            when = {"since": f.since, "until": f.until, "ended": bool(ended)}
            build.edge(subject, f.relation, node(f.value), **when, evidence=f.evidence)


def _id(text: str) -> str:
    return _NOT_XML.sub(lambda match: f"%{ord(match[0]):02X}", text)


def _plain(attributes: dict[str, object]) -> dict[str, Any]:
    def values() -> Iterator[tuple[str, object]]:
        for name, value in attributes.items():
            value = value.isoformat() if isinstance(value, datetime) else value
            value = " ".join(value) if isinstance(value, tuple) else value
            yield name, _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value

    return {name: value for name, value in values() if value is not None}
