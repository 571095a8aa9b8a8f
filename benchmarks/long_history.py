"""Time and memory for one user, at 1, 10 and 100 times the usual size.

python -m benchmarks.long_history LOCOMO_FILE FOLDER [EVENTS ...]

A long history is LoCoMo's turns over and over, in later sessions. Each turn is analysed once, so the
vocabulary is smaller than that of a real history so long. Stores are kept in FOLDER for the next run.
"""

import resource
import sys
import time
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from itertools import count, islice
from pathlib import Path

import numpy as np

from personagraph import PersonaGraph
from personagraph.evaluation.datasets.locomo import load_locomo
from personagraph.indexing.writer import batches
from personagraph.stores import Change, open_store

USER = "long"
QUERIES = 100
ADDS = 30


def repeated(store):
    for lap in count():
        for number, user in enumerate(store.users()):
            for stored in store.events(user):
                event, prefix = stored.event, f"{lap}/{user}/"
                when = event.time - timedelta(days=40_000 - 200 * (5 * lap + number))
                moved = replace(
                    event, user=USER, id=prefix + event.id, session=prefix + event.session, time=when
                )
                yield replace(stored, event=moved, previous=stored.previous and prefix + stored.previous)


def build(data, folder, size):
    with PersonaGraph(folder / "locomo.db") as graph:
        graph.ingest(data.events)
    with (
        closing(open_store(folder / "locomo.db")) as source,
        closing(open_store(folder / f"{size}.db")) as store,
    ):
        store.set_identity(source.identity())
        for events in batches(list(islice(repeated(source), size))):
            store.commit([Change(USER, store.version(USER), events)])


def milliseconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - start)


def measure(data, path):
    questions = [question.text for question in data.questions[:: len(data.questions) // QUERIES]]
    with PersonaGraph(path) as graph:
        user = graph.user(USER)
        graph.user("warm-up").add("The models load here.")
        first = milliseconds(user.search, questions[0])
        searches = [milliseconds(user.search, question) for question in questions]

        def add_then_search(turn, question):
            user.add(turn["text"], session="new")
            user.search(question)

        adds = [
            milliseconds(add_then_search, *pair) for pair in zip(data.events[-ADDS:], questions, strict=False)
        ]
    figures = (*np.percentile(searches, [50, 95]), *np.percentile(adds, [50, 95]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{first / 1000:.1f} s | "
        + "{:.0f} ms; {:.0f} ms | {:.0f} ms; {:.0f} ms".format(*figures)
        + f" | {peak:,.0f} MiB"
    )


def main(path, folder, *sizes):
    data, folder = load_locomo(Path(path)), Path(folder)
    folder.mkdir(exist_ok=True)
    print("| Events | First search | search: p50; p95 | add, then search: p50; p95 | Peak memory |")
    for size in map(int, sizes or (1000, 10_000, 100_000)):
        if not (folder / f"{size}.db").exists():
            build(data, folder, size)
        print(f"| {size:,} | {measure(data, folder / f'{size}.db')} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
