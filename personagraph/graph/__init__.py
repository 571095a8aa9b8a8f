"""One user's graph in memory: pure functions of what the store holds."""

from personagraph.graph.user_graph import UserGraph

__all__ = ["UserGraph"]
