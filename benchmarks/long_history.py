"""Time and memory for one user, at 1, 10 and 100 times the usual size.

python -m benchmarks.long_history LOCOMO_FILE [EVENTS ...]

One history is of LoCoMo's turns, and the turns added to it are ones that it lacks. The other is of
made-up ratings and clicks.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.item_events import ITEMS, item_events
from benchmarks.large_stores import analysed, fill, laps
from benchmarks.measuring import apart, peak_memory, percentiles, timed
from personagraph import PersonaGraph
from personagraph.evaluation.datasets.retrieval import load_locomo

USER = "long"
QUERIES = 100
ADDS = 100
CONTEXTS = 5


def first_search(path):
    with PersonaGraph(path) as graph:
        return timed(graph.user(USER).search, "What happened?")


def measure(path, questions, additions):
    with PersonaGraph(path) as graph:
        user = graph.user(USER)
        graph.user("warm-up").add("The models load here.")
        load = timed(user.search, questions[0])
        searches = percentiles(timed(user.search, question) for question in questions)

        def add_then(call, fields, question):
            user.add(**fields)
            call(question)

        pairs = list(zip(additions, questions, strict=False))
        adds = percentiles(timed(add_then, user.search, *pair) for pair in pairs)
        contexts = percentiles(timed(add_then, user.context, *pair) for pair in pairs[:CONTEXTS])
    return f"{load:.1f} s | {searches} | {adds} | {contexts} | {peak_memory():,.0f} MiB"


def main(path, *sizes):
    data = load_locomo(Path(path))
    questions = [question.text for question in data.questions[:: len(data.questions) // QUERIES]]
    turns = [{name: turn[name] for name in ("text", "role", "speaker")} for turn in data.events[-ADDS:]]
    actions = [
        {k: v for k, v in e.items() if k not in ("user", "time")} for e in item_events(ADDS, 1, seed=1)
    ]
    print(
        "| | First search ever | In a new process | search | add, then search | add, then context | Memory |"
    )
    with TemporaryDirectory() as folder:
        identity, stored = analysed(data.events[:-ADDS], Path(folder))
        for size in map(int, sizes or (1000, 10_000, 100_000)):
            talk, items = Path(folder, f"talk{size}.db"), Path(folder, f"items{size}.db")
            fill(talk, identity, laps(stored), [USER], size)
            with PersonaGraph(items) as graph:
                graph.ingest(event | {"user": USER} for event in item_events(size, 1))
            for name, store, additions in (
                ("turns", talk, turns),
                (f"actions on {ITEMS:,} items", items, actions),
            ):
                first, rest = apart(first_search, store), apart(measure, store, questions, additions)
                print(f"| {size:,} {name} | {first:.1f} s | {rest} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
