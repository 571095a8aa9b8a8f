"""Time and peak memory to read and validate a large made-up log, at a tenth of the size and in full.

python -m benchmarks.large_file csv|jsonl [MEGABYTES]
"""

import csv
import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import peak_memory
from personagraph import PersonaGraph

TEXT = "A made-up message about nothing much, of about the length of a paragraph. " * 12


class CheckedError(Exception):
    """Ends the import before any model runs."""


def write(path, megabytes):
    with path.open("w", newline="") as file:
        table = csv.DictWriter(file, ["user", "time", "text"])
        if path.suffix == ".csv":
            table.writeheader()
        for number in range(megabytes * 10**6 // len(TEXT)):
            row = {"user": f"u{number % 1000}", "time": 1_700_000_000 + number, "text": f"{number} {TEXT}"}
            if path.suffix == ".csv":
                table.writerow(row)
            else:
                print(json.dumps(row), file=file)


def stop_when_checked(stage, done, total):
    if total:
        raise CheckedError(total)


def main(suffix, megabytes="1000"):
    for size in (int(megabytes) // 10, int(megabytes)):
        with TemporaryDirectory() as folder, PersonaGraph(":memory:") as graph:
            write(path := Path(folder) / f"log.{suffix}", size)
            start = time.perf_counter()
            try:
                graph.ingest(path, progress=stop_when_checked)
            except CheckedError as rows:
                seconds, written = time.perf_counter() - start, path.stat().st_size / 1e6
                print(f"{written:,.0f} MB, {rows} rows: {seconds:.1f} s, {peak_memory():.0f} MiB", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
