"""Import LoCoMo into SQLite and into Neo4j; compare the times, and the rankings of every question.

python -m benchmarks.compare_stores LOCOMO_FILE
"""

import secrets
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from personagraph import PersonaGraph
from personagraph.evaluation.datasets.retrieval import load_locomo
from tests.neo4j_server import Server
from tests.neo4j_server.fixtures import wipe

ROUNDS = 3


def measure(data, store, auth=None):
    """Seconds to import, milliseconds for a warm search, and every question's hits."""
    with PersonaGraph(store, auth=auth) as graph:
        graph.user("warm-up").add("The models load here.")
        start = time.perf_counter()
        graph.ingest(data.events)
        imported = time.perf_counter() - start
        hits, searches = [], []
        for question in data.questions:
            start = time.perf_counter()
            hits.append(graph.user(question.user).search(question.text))
            searches.append(time.perf_counter() - start)
    return imported, 1000 * median(searches), hits


def main(path):
    data = load_locomo(Path(path))
    print(f"{len(data.events):,} turns. The server is new in round 1.")
    with TemporaryDirectory() as folder, Server(folder, secrets.token_hex()) as server:
        for number in range(1, ROUNDS + 1):
            file, file_search, expected = measure(data, Path(folder) / f"{number}.db")
            graph, graph_search, found = measure(data, server.uri, server.auth)
            wipe(server.uri, server.auth)
            same = sum(a == b for a, b in zip(expected, found, strict=True))
            print(
                f"Round {number}: import {file:.1f} s in SQLite, {graph:.1f} s in Neo4j",
                f"({graph / file:.2f} times); search {file_search:.1f} and {graph_search:.1f} ms;",
                f"{same} of {len(found)} rankings identical",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
