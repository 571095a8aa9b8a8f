"""Score `history=` on made-up conversations, which a model wrote without sight of the code or its data.

    python -m benchmarks.follow_ups [--tuning] [--show]

The figure is the share of a last message's needed events that are among the three best of its context.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from personagraph import PersonaGraph

HERE = Path(__file__).parent


def recall(user, item, query, history, now):
    hits = sorted(user.context(query, history=history, as_of=now).hits, key=lambda hit: -hit.score)
    return fmean(str(number) in [hit.id for hit in hits[:3]] for number in item["events"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the set whose errors may be read")
    parser.add_argument("--show", action="store_true", help="print what the rewritten message does better on")
    parser.add_argument("--store", default=":memory:")
    options = parser.parse_args()
    suffix = "_for_tuning" * options.tuning
    items = [json.loads(line) for line in (HERE / f"follow_ups{suffix}.jsonl").read_bytes().splitlines()]
    lives = {life["user"]: life for life in json.loads((HERE / f"lives{suffix}.json").read_bytes())}
    scores = defaultdict(list)
    with PersonaGraph(options.store) as graph:
        for id in dict.fromkeys(item["user"] for item in items):
            graph.ingest([{**event, "id": str(n)} for n, event in enumerate(lives[id]["events"])], user=id)
        for item in items:
            user, now, query = graph.user(item["user"]), lives[item["user"]]["now"], item["query"]
            pasted = " ".join([*(turn["content"] for turn in item["history"][-2:]), query])
            ways = (query, []), (pasted, []), (query, item["history"]), (item["standalone"], [])
            own = [recall(user, item, *way, now) for way in ways]
            for kind in (item["kind"], "all"):
                scores[kind].append(own)
            if options.show and own[2] < own[3]:
                print(*(turn["content"] for turn in item["history"]), query, sep=" | ")
    print("| | Alone | After the last two turns | With history= | Rewritten by its author |")
    for kind, own in scores.items():
        print(f"| {kind}, {len(own)} |", *(f"{fmean(column):.2f} |" for column in zip(*own, strict=True)))


if __name__ == "__main__":
    main()
