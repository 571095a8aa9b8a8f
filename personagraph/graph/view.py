"""A user's graph as plain records."""

from collections import defaultdict

from personagraph.graph.user_graph import UserGraph
from personagraph.records.view import GraphView


def view_of(graph: UserGraph, user: str, *, with_communities: bool) -> GraphView:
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
    return GraphView(
        user=user,
        version=graph.version,
        entities=graph.entity_records,
        preferences=graph.preferences,
        ended_preferences=ended_preferences,
        facts=graph.facts,
        ended_facts=ended_facts,
        communities=[level.communities for level in graph.levels] if with_communities else [],
        sessions=sessions,
        entity_of={phrase: names[key] for phrase in phrases if (key := graph.resolver.key(phrase)) in names},
        documents={name: sorted(ids) for name, ids in documents.items()},
    )
