"""One user's search, right after or during something that concerns only others, against a warm one.

python -m benchmarks.isolation LOCOMO_FILE

The user has all of LoCoMo's turns. So has the neighbour who is loaded and clustered on another thread.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measuring import timed
from personagraph import PersonaGraph
from personagraph.evaluation.datasets.retrieval import load_locomo

ROUNDS = 15


def history(turns, user):
    return [turn | {"user": user, "id": f"e{number}"} for number, turn in enumerate(turns)]


def main(path):
    data = load_locomo(Path(path))
    questions = (question.text for question in data.questions * 10)
    with TemporaryDirectory() as folder, PersonaGraph(Path(folder, "users.db")) as graph:
        graph.ingest(history(data.events, "ana") + history(data.events, "neighbour"))
        graph.ingest(history(data.events[:50], "ben"))
        ana, ben = graph.user("ana"), graph.user("ben")
        ana.search(next(questions))

        def search():
            return timed(ana.search, next(questions))

        changes = {
            "another's add": lambda n: ben.add(f"Note {n}"),
            "another's forget": lambda n: ben.forget(event=f"e{n}"),
            "another's forget that matches nothing": lambda n: ben.forget(about="zeppelins"),
            "a new document": lambda n: graph.add_documents([{"id": f"d{n}", "title": f"Guide {n}"}]),
        }
        for name, change in changes.items():
            warm, after = [], []
            for number in range(ROUNDS):
                warm.append(search())
                change(number)
                after.append(search())
            print(f"After {name}: {median(after) / median(warm):.2f} times {1000 * median(warm):.0f} ms")

        size = Path(folder, "users.db").stat().st_size / 1e6
        seconds = median(timed(lambda n=n: ben.forget(event=f"e{n}")) for n in range(ROUNDS, 2 * ROUNDS))
        print(f"A forget in this store of {size:.0f} MB: {1000 * seconds:.0f} ms")

        with ThreadPoolExecutor(1) as pool:
            load, during = pool.submit(timed, graph.user("neighbour").communities), []
            while not load.done():
                during.append(search())
        ratio, worst = median(during) / median(warm), max(during)
        print(f"During another's first load of {load.result():.1f} s: {ratio:.2f} times; worst {worst:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
