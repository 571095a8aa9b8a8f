"""One user's graph in memory: entities, facts, preferences, communities and the search indexes."""

from personagraph.graph.user_graph import UserGraph
