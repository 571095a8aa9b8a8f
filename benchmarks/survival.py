"""Kill imports, forgets and rebuilds at random points; then run four writers beside four readers.

python -m benchmarks.survival [KILLS] [WRITES_A_WRITER]

The models are stand-ins, so that most of the time, and so most kills, fall within the store's own work.
"""

import multiprocessing
import os
import random
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy

from personagraph import PersonaGraph, backup_store, check_store
from tests.helpers import WordEmbedder, day, snapshot

FORK = multiprocessing.get_context("fork")
NLP = spacy.blank("en")
WORKERS = 4


def open_graph(path):
    return PersonaGraph(path, embedder=WordEmbedder(), nlp=NLP)


def log(word, count):
    return [
        {"user": "ana", "id": f"{word}{n}", "time": day(n), "text": f"{word} number{n % 50}"}
        for n in range(count)
    ]


JOBS = {
    "import": lambda graph: graph.ingest(log("later", 800)),
    "forget": lambda graph: graph.user("ana").forget(about="secret"),
    "rebuild": lambda graph: graph.rebuild(),
}


def work(path, job, pipe):
    """Add three events, telling the parent of each once it has returned, and then do the job."""
    with open_graph(path) as graph:
        for number in range(3):
            graph.user("ben").add(f"note {number}", id=f"b{number}", time=day(number))
            os.write(pipe, b"+")
        JOBS[job](graph)


def run(path, job, seconds=None):
    """Run a job in a child process. Returns whether it was killed, and how many adds it acknowledged."""
    output, pipe = os.pipe()
    child = FORK.Process(target=work, args=(path, job, pipe))
    child.start()
    os.close(pipe)
    child.join(seconds)
    child.kill()
    child.join()
    with os.fdopen(output, "rb") as acknowledged:
        return child.exitcode != 0, len(acknowledged.read())


def faults_after_a_kill(path, job, acknowledged, expected):
    """Check the store as the kill left it, run the job again, and check the result."""
    with open_graph(path) as graph:
        ids = {event.id for event in graph.user("ana").events()}
        secrets = sum(id.startswith("secret") for id in ids)
        checks = {
            "an add was lost": len(graph.user("ben").events()) < acknowledged,
            "an older event was lost": not ids >= {event["id"] for event in log("kept", 400)},
            "a forget was half done": secrets not in ((0, 200) if job == "forget" else (200,)),
            "bytes were left": not secrets and b"secret" in bytes_of(path),
        }
        yield from (fault for fault in check_store(path) if "rebuild was interrupted" not in fault)
        report = JOBS[job](graph)
        checks["finished work was done again"] = job == "import" and report.unchanged != len(ids) - 600
        checks["the result differs"] = snapshot(graph.user("ana"), "number7") != expected
    yield from (fault for fault, is_found in checks.items() if is_found)
    yield from check_store(path)


def bytes_of(path):
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


def kill_trials(folder, count):
    """Returns how often each job was killed, and the faults."""
    with open_graph(folder / "start.db") as graph:
        graph.ingest(log("kept", 400) + log("secret", 200))
    seconds, expected = {}, {}
    for job in JOBS:
        backup_store(folder / "start.db", folder / job)
        start = time.perf_counter()
        run(folder / job, job)
        seconds[job] = time.perf_counter() - start
        with open_graph(folder / job) as graph:
            expected[job] = snapshot(graph.user("ana"), "number7")
    rng, killed, faults = random.Random(0), Counter(), []
    while killed.total() < count:
        job, path = list(JOBS)[killed.total() % len(JOBS)], folder / "trial.db"
        backup_store(folder / "start.db", path)
        was_killed, acknowledged = run(path, job, rng.uniform(0, seconds[job]))
        killed[job] += was_killed
        faults += faults_after_a_kill(path, job, acknowledged, expected[job])
        for file in folder.glob("trial.db*"):
            file.unlink()
    return dict(killed), faults


def write(path, writer, count, done):
    """Writers share one user and one session, which is the hardest case. One of them also forgets."""
    with open_graph(path) as graph:
        for number in range(count):
            graph.user("ana").add(f"w{writer}x{number}", id=f"{writer}-{number}")
            done[writer] = number + 1
            if writer == 0 and number % 25 == 0:
                graph.user("ana").forget(event=graph.user("ana").add("secret").id)


def read(path, writer, count, done, reads):
    """A reader must find what its writer has just acknowledged."""
    with open_graph(path) as graph:
        while (latest := done[writer]) < count:
            if latest:
                hits = graph.user("ana").search(f"w{writer}x{latest - 1}", 3, mode="flat")
                assert f"{writer}-{latest - 1}" in [hit.id for hit in hits], "a stale read"
                reads[writer] += 1


def concurrent_use(folder, count):
    """Returns the number of reads, and the faults."""
    path, done, reads = folder / "shared.db", FORK.Array("i", WORKERS), FORK.Array("i", WORKERS)
    writers = [FORK.Process(target=write, args=(path, n, count, done)) for n in range(WORKERS)]
    readers = [FORK.Process(target=read, args=(path, n, count, done, reads)) for n in range(WORKERS)]
    for process in writers + readers:
        process.start()
    for process in writers:
        process.join()
    done[:] = [count] * WORKERS
    for process in readers:
        process.join()
    with open_graph(path) as graph:
        lost = WORKERS * count - len(graph.user("ana").events())
    failed = ["a process failed" for process in writers + readers if process.exitcode]
    return sum(reads), [*failed, *[f"{lost} writes lost"] * bool(lost), *check_store(path)]


def main(kill_count="200", writes="250"):
    with TemporaryDirectory() as folder:
        killed, faults = kill_trials(Path(folder), int(kill_count))
        print(f"Kills: {killed}. Faults: {dict(Counter(faults)) or 'none'}.", flush=True)
        reads, more = concurrent_use(Path(folder), int(writes))
        print(f"{WORKERS * int(writes):,} writes beside {reads:,} reads. Faults: {more or 'none'}.")
    sys.exit(int(bool(faults or more)))


if __name__ == "__main__":
    main(*sys.argv[1:])
