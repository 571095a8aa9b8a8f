"""The services of an open store: the graph cache, queries, recommendation, forgetting and export."""
