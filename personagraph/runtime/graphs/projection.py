"""A user's graph as the plain records that Neo4j keeps for people to query."""

from collections import defaultdict
from functools import partial

from personagraph.graph.communities.index import LEVELS
from personagraph.graph.user_graph import UserGraph
from personagraph.models.topics import Classifiers
from personagraph.records import Settings
from personagraph.records.stored import GraphProjection, Partition, Version
from personagraph.runtime.graphs import reading
from personagraph.stores import ProjectionStore, Store


def project_store(store: Store) -> None:
    """Project every outdated user of a store that was just copied. No model runs."""
    if isinstance(store, ProjectionStore):
        embedder = identity.embedder if (identity := store.identity()) else ""
        classifiers = reading.read_classifiers(store, embedder) or Classifiers.empty()
        for user in store.outdated_users():
            empty = UserGraph(version=store.version(user), half_life_days=Settings().half_life_days)
            graph = reading.with_preferences(store, empty.extended(reading.read_history(store, user)))
            graph = graph.with_names(partial(store.name_vectors, user, embedder), entities=True)
            graph = graph.with_topics(classifiers)
            partition = reading.read_partition(store, user, graph)
            store.project(to_projection(user, graph, partition, graph.version))


def to_projection(
    user: str, graph: UserGraph, partition: Partition | None, version: Version
) -> GraphProjection:
    """Without a partition it has no communities, since a write must not wait for clustering."""
    graph = graph.with_communities(partition) if partition else graph
    names = dict(zip(graph.entities.column_of, graph.entities.names, strict=True))
    sessions: dict[str, list[str]] = defaultdict(list)
    documents: dict[str, set[str]] = defaultdict(set)
    for entry in graph.history:
        if entry.event.session:
            sessions[entry.event.session].append(entry.event.id)
        if entry.document and entry.item_name:
            documents[names[graph.resolver.key(entry.item_name)]].add(entry.document.document.id)
    ended_preferences, ended_facts = graph.preference_state.ended, graph.fact_state.ended
    phrases = {
        *(preference.target for preference in (*graph.preferences, *ended_preferences)),
        *(phrase for fact in (*graph.facts, *ended_facts) for phrase in (fact.subject, fact.value)),
    }
    return GraphProjection(
        user=user,
        version=version,
        entities=graph.entity_records,
        preferences=graph.preferences,
        ended_preferences=ended_preferences,
        facts=graph.facts,
        ended_facts=ended_facts,
        communities=list(map(graph.communities, range(LEVELS))) if partition else [],
        sessions=sessions,
        entity_of={phrase: names[key] for phrase in phrases if (key := graph.resolver.key(phrase)) in names},
        documents={name: sorted(ids) for name, ids in documents.items()},
    )
