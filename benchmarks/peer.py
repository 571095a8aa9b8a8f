"""personagraph beside mem0, and beside the bare cost of its own models, on LoCoMo's turns.

python -m benchmarks.peer LOCOMO_FILE MEM0_PYTHON [ROUNDS]

Run it from the light install, on Linux. MEM0_PYTHON is the interpreter of another environment, which has
`pip install mem0ai sentence-transformers`. Each system runs alone, in a new process.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from personagraph.evaluation.datasets.retrieval import load_locomo

QUIET = {"MEM0_TELEMETRY": "False", "HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}
SAMPLE_SECONDS = 0.25


def tree_memory(pid):
    """The PSS of a process and its descendants, in MiB. Pages that they share count once."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        return sum(each.memory_full_info().pss for each in (process, *process.children(True))) / 2**20
    return 0


def run(system, python, work):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "work.json").write_text(json.dumps(work, default=str))
        command = [python, Path(__file__).with_name("peer_systems.py"), system, folder]
        process, peak = subprocess.Popen(command, env=os.environ | QUIET | {"MEM0_DIR": folder}), 0
        while process.poll() is None:
            peak = max(peak, tree_memory(process.pid))
            time.sleep(SAMPLE_SECONDS)
        if process.returncode:
            sys.exit(f"{system} failed.")
        seconds, searches = json.loads((Path(folder) / "times.json").read_text())
    return len(work["events"]) / seconds, 1000 * median(searches), peak


def main(path, mem0_python, rounds=3):
    data = load_locomo(Path(path))
    work = {"events": data.events, "questions": [(q.user, q.text) for q in data.questions]}
    pythons = {"mem0": mem0_python, "personagraph": sys.executable, "models": sys.executable}
    results = {system: [] for system in pythons}
    for _ in range(int(rounds)):
        for system, python in pythons.items():
            results[system].append(run(system, python, work))
            print(system, *(f"{figure:.1f}" for figure in results[system][-1]), file=sys.stderr)
    medians = {system: list(map(median, zip(*runs, strict=True))) for system, runs in results.items()}
    print("| | Turns a second | search, p50 | Peak memory |")
    for system, (rate, search, memory) in medians.items():
        print(f"| {system} | {rate:.0f} | {search:.1f} ms | {memory:,.0f} MiB |")
    rate, search, memory = (a / b for a, b in zip(medians["personagraph"], medians["mem0"], strict=True))
    print(f"| against mem0 | {rate:.1f} times | {1 / search:.1f} times faster | {memory:.2f} times |")


if __name__ == "__main__":
    main(*sys.argv[1:])
