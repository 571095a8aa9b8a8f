"""Importing made-up ratings and clicks from a CSV file, beside `executemany` of the same rows.

python -m benchmarks.item_events [EVENTS ...]

Their items have been analysed before, and what those take in the store is not counted.
"""

import csv
import random
import sqlite3
import sys
from contextlib import closing
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import apart, peak_memory, timed
from personagraph import PersonaGraph, backup_store

_WORDS = (
    "Red Blue Green Old New Quiet Small Grand Wild Plain",
    "Oak Steel Wool Glass Stone Paper Silk Clay Copper Linen",
    "Lamp Chair Kettle Basket Clock Jacket Vase Tent Harp Puzzle Rug Pan Desk Boat Drum Pen Cup Bag Hat Toy",
)
TITLES = [" ".join(words) for words in product(*map(str.split, _WORDS))]
ITEMS = len(TITLES)
EVENTS_PER_USER = 100


def item_events(count, users, seed=0):
    """A few items are far more popular than the rest. Half of the events are ratings."""
    generator = random.Random(seed)
    for number in range(count):
        item = int(ITEMS ** generator.random()) - 1
        value = generator.randint(1, 5) if number % 2 else None
        yield {
            "user": generator.randrange(users),
            "time": 1_600_000_000 + 60 * number,
            "kind": "rating" if value else "click",
            "item": f"p{item}",
            "title": TITLES[item],
            "value": value,
        }


def insert(log, path):
    """Read the file's rows into a table with no index."""
    with closing(sqlite3.connect(path)) as db, db, log.open(newline="") as file:
        db.execute("CREATE TABLE events (user, time, kind, item, title, value)")
        db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", csv.reader(file))


def measure(count):
    with TemporaryDirectory() as folder, PersonaGraph(Path(folder, "a.db")) as graph:
        with Path(folder, "log.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, next(item_events(1, 1)))
            writer.writeheader()
            writer.writerows(item_events(count, count // EVENTS_PER_USER))
        graph.ingest({"user": "first", "kind": "view", "title": title} for title in TITLES)
        backup_store(Path(folder, "a.db"), Path(folder, "items.db"))
        before = Path(folder, "items.db").stat().st_size
        seconds = timed(graph.ingest, Path(folder, "log.csv"))
        bare, memory = timed(insert, Path(folder, "log.csv"), Path(folder, "bare.db")), peak_memory()
        graph.close()
        size = Path(folder, "a.db").stat().st_size - before
    return f"{count / seconds:,.0f}; 1/{seconds / bare:.0f} | {memory:,.0f} MiB | {size / count:,.0f}"


def main(*counts):
    print("| Events | A second; against executemany | Peak memory | Bytes an event |")
    for count in map(int, counts or (10_000, 100_000, 1_000_000)):
        print(f"| {count:,} | {apart(measure, count)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
