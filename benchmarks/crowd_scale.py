"""Fit the models across users on a large made-up store, and time `recommend`, also during a refit.

python -m benchmarks.crowd_scale STORE [USERS]

The store has half as many items as users, and 20 events per user. It is built if it does not exist.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.measuring import peak_memory, timed
from personagraph import PersonaGraph

EVENTS_PER_USER = 20
GENRES = 50
QUERIES = 500


def build(store, users):
    """Each user favours one genre, and within it a few items are far more popular than the rest."""
    random, items = np.random.default_rng(0), users // 2

    def ratings(user):
        is_favourite = random.random(EVENTS_PER_USER) < 0.7
        genres = np.where(is_favourite, user, random.integers(GENRES, size=EVENTS_PER_USER))
        ranks = ((items // GENRES) ** random.random(EVENTS_PER_USER)).astype(int)
        for number, item in enumerate(ranks * GENRES + genres % GENRES):
            value, time = int(random.integers(2, 6)), 1_700_000_000 + user + 3600 * number
            yield {"user": user, "item": int(item), "value": value, "time": time}

    with PersonaGraph(store) as graph:
        graph.add_documents(
            {"id": n, "title": f"Item {n}", "tags": [f"genre {n % GENRES}"]} for n in range(items)
        )
        graph.ingest(rating for user in range(users) for rating in ratings(user))


def measure(store):
    with PersonaGraph(store) as graph:
        users = graph.users()
        print(f"{len(users):,} users. The first call of each kind loads its model, or else fits it.")
        print(f"First recommend: {timed(graph.user(users[0]).recommend):.1f} s")
        picked = np.random.default_rng(0).choice(users, QUERIES, replace=False)
        for cache in ("not yet loaded", "loaded"):
            p50, p95 = 1000 * np.percentile([timed(graph.user(user).recommend) for user in picked], [50, 95])
            print(f"recommend, user {cache}: p50 {p50:.1f} ms, p95 {p95:.1f} ms")
        print(f"First predict_rating: {timed(graph.user(users[0]).predict_rating, None, 1):.1f} s")
        print(f"First cohorts: {timed(graph.cohorts):.1f} s, for {len(graph.cohorts())} cohorts")
        print(f"similar_users: {1000 * timed(graph.similar_users, users[0]):.0f} ms")
        more = ({"user": f"new {n // 20}", "item": n % 1000, "value": 4} for n in range(len(users) * 2))
        graph.ingest(more)
        first, *during = (timed(graph.user(user).recommend) for user in picked[:50])
        print(f"recommend after 10% more events: {first:.2f} s; then p50 {1000 * np.median(during):.0f} ms")
    print(f"Peak memory: {peak_memory() / 1024:.2f} GiB")


def main(store, users="100000"):
    if Path(store).exists():
        measure(store)
    else:
        build(store, int(users))
        print(f"Peak memory of the import: {peak_memory() / 1024:.2f} GiB")
        subprocess.run([sys.executable, "-m", __spec__.name, store], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
