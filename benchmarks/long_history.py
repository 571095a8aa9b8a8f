"""Time and memory for one user, from 1,000 events to 100,000.

python -m benchmarks.long_history LOCOMO_FILE [EVENTS ...]

One history is of LoCoMo's turns, and the turns added to it are ones that it lacks. Its import time is that
of LoCoMo itself in this run, scaled to its length. The other history is of made-up ratings and clicks.
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.item_events import item_events
from benchmarks.large_stores import analysed, fill, laps
from benchmarks.measuring import apart, peak_memory, timed
from personagraph import PersonaGraph
from personagraph.evaluation.datasets.retrieval import load_locomo

USER = "long"
CALLS = 50
COLUMNS = (
    "First context ever",
    "First in a later process; against the import",
    "context; against the shortest",
    "add, then context; against context; the slowest",
    "forget, then context; against the import",
    "Memory beyond the models; with the adds",
)


def opened(path):
    graph = PersonaGraph(path)
    graph.user("warm-up").add("The models load here.")
    graph.user("warm-up").context("What should I load?")
    return graph


def first_ever(path):
    """A request, so it finds the communities too."""
    with opened(path) as graph:
        return timed(graph.user(USER).context, "What should I do this weekend?")


def measure(path, questions, additions):
    with opened(path) as graph:
        user, models, asked = graph.user(USER), peak_memory(), iter(questions)

        def then_context(change):
            return timed(lambda: (change(), user.context(next(asked))))

        first = then_context(lambda: None)
        warm = median(then_context(lambda: None) for _ in range(CALLS))
        memory = peak_memory() - models
        adds = [then_context(lambda fields=fields: user.add(**fields)) for fields in additions]
        with_adds = peak_memory() - models
        forget = median(
            then_context(lambda e=e: user.forget(event=e)) for e in user.events(limit=3, offset=500)
        )
    return first, warm, adds, forget, f"{memory:.0f}; {with_adds:.0f} MiB"


def report(name, store, import_seconds, questions, additions, shortest):
    ever = apart(first_ever, store)
    first, warm, adds, forget, memory = apart(measure, store, questions, additions)
    cells = (
        f"{ever:.1f} s",
        f"{1000 * first:.0f} ms; 1/{import_seconds / first:.0f}",
        f"{1000 * warm:.0f} ms; {warm / (shortest or warm):.1f}",
        f"{1000 * median(adds):.0f} ms; {median(adds) / warm:.1f}; {max(adds):.1f} s",
        f"{forget:.2f} s; 1/{import_seconds / forget:.0f}",
        memory,
    )
    print(name, *cells, sep=" | ", flush=True)
    return shortest or warm


def import_actions(path, size):
    with opened(path) as graph:
        return timed(graph.ingest, [event | {"user": USER} for event in item_events(size, 1)])


def import_turns(path, events):
    with opened(path) as graph:
        seconds = timed(graph.ingest, events)
        graph.forget_user("warm-up")
    return seconds / len(events)


def main(path, *sizes):
    data = load_locomo(Path(path))
    questions = [question.text for question in data.questions[:: len(data.questions) // (3 * CALLS)]]
    turns = [{name: turn[name] for name in ("text", "role", "speaker")} for turn in data.events[-CALLS:]]
    actions = [
        {k: v for k, v in e.items() if k not in ("user", "time")} for e in item_events(CALLS, 1, seed=1)
    ]
    print("", *COLUMNS, sep=" | ")
    with TemporaryDirectory() as name:
        folder, of_turns, of_actions = Path(name), None, None
        per_turn = apart(import_turns, folder / "locomo.db", data.events[:-CALLS])
        identity, stored = analysed([], folder)
        for size in map(int, sizes or (1000, 3000, 10_000, 100_000)):
            talk, items = folder / f"talk{size}.db", folder / f"items{size}.db"
            apart(fill_with_laps, talk, identity, stored, size)
            of_turns = report(f"{size:,} turns", talk, size * per_turn, questions, turns, of_turns)
            seconds = apart(import_actions, items, size)
            of_actions = report(f"{size:,} actions", items, seconds, questions, actions, of_actions)


def fill_with_laps(path, identity, stored, size):
    fill(path, identity, laps(stored), [USER], size)


if __name__ == "__main__":
    main(*sys.argv[1:])
