"""A user's query in a store of 100 users and in one of 10,000; memory when all are queried; a cold start.

python -m benchmarks.many_users LOCOMO_FILE [USERS]

The first 100 users are the same in both stores, and their queries alternate between the two.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.large_stores import analysed, fill, laps
from benchmarks.measuring import apart, peak_memory, timed
from personagraph import PersonaGraph
from personagraph.evaluation.datasets.retrieval import load_locomo
from personagraph.models.embedders import DEFAULT_EMBEDDER, _model_file

FEW = 100
EVENTS_A_USER = 25
COLD_STARTS = 7
BARE = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import numpy, onnxruntime, tokenizers

ids = numpy.array([tokenizers.Tokenizer.from_file(sys.argv[1] + "/tokenizer.json").encode(sys.argv[2]).ids])
session = onnxruntime.InferenceSession(sys.argv[1] + "/onnx/model_quantized.onnx")
session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})
"""


def names(count):
    return [f"user{number}" for number in range(count)]


def compare(small, large, questions):
    with PersonaGraph(small) as first, PersonaGraph(large) as second:
        for number, (name, call) in enumerate(
            [("first search", "search"), ("search", "search"), ("context", "context")]
        ):
            times = [
                [timed(getattr(graph.user(user), call), question) for graph in (first, second)]
                for user, question in zip(names(FEW), questions[number * FEW :], strict=False)
            ]
            few, many = (1000 * median(own) for own in zip(*times, strict=True))
            print(
                f"{name}: {few:.1f} ms among {FEW}, {many:.1f} ms among all: {many / few:.2f} times",
                flush=True,
            )


def query_all(path, count, question):
    with PersonaGraph(path) as graph:
        for number, user in enumerate(names(count), 1):
            graph.user(user).search(question)
            if number % (count // 4) == 0 or number == FEW:
                print(f"Peak memory after {number:,} users: {peak_memory():,.0f} MiB", flush=True)


def cold_search(path, user, question):
    """The medians of the command, and of a bare process that embeds the question. They take turns."""
    commands = [
        [sys.executable, "-m", "personagraph", "search", question, "--store", path, "--user", user],
        [sys.executable, "-c", BARE, _model_file(DEFAULT_EMBEDDER, "tokenizer.json").parent, question],
    ]
    run = partial(subprocess.run, check=True, capture_output=True)
    times = [[timed(run, command) for command in commands] for _ in range(COLD_STARTS)]
    return map(median, zip(*times, strict=True))


def main(path, count=10_000):
    data = load_locomo(Path(path))
    questions = [question.text for question in data.questions]
    with TemporaryDirectory() as folder:
        identity, stored = analysed(data.events, Path(folder))
        small, large = Path(folder, "few.db"), Path(folder, "many.db")
        for store, users in ((small, FEW), (large, int(count))):
            fill(store, identity, laps(stored), names(users), EVENTS_A_USER)
        apart(compare, small, large, questions)
        apart(query_all, large, int(count), questions[0])
        locomo = Path(folder, "locomo.db")
        ours, bare = cold_search(locomo, data.questions[0].user, questions[0])
        print(f"personagraph search: {ours:.2f} s, which is {ours / bare:.1f} times {bare:.2f} s")
        print(f"LoCoMo's store: {locomo.stat().st_size / len(stored):,.0f} bytes a turn")


if __name__ == "__main__":
    main(*sys.argv[1:])
