"""Score answers with no LLM on made-up lives. A model wrote them without sight of the code or its data.

    python -m benchmarks.lives [FILE] [--show]

An answer is right if its first line has every part of the expected answer, with no wrong one before them.
For a question that the events do not answer, it must cite nothing.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

from personagraph import PersonaGraph

LIVES = Path(__file__).with_name("lives.json")


def position(spellings, text):
    found = (re.search(rf"(?i)(?<!\w){re.escape(each)}(?!\w)", text) for each in spellings)
    return min((match.start() for match in found if match), default=None)


def has_answer(question, text):
    text = re.sub(r"\[\d+\]", "", text)
    parts, wrong = [position(part, text) for part in question["answer"]], position(question["wrong"], text)
    return None not in parts and (wrong is None or wrong >= min(parts))


def outcome(question, answer):
    if not question["answer"]:
        return "made up" if answer.citations else "right"
    if not answer.citations:
        return "not known"
    body = answer.text.split("\n", 1)[1]
    if has_answer(question, body.splitlines()[0]):
        return "right"
    return (
        "only in a quote"
        if question["kind"] not in ("count", "whether") and has_answer(question, body)
        else "wrong"
    )


def users(graph, file):
    for life in json.loads(file.read_bytes()):
        graph.ingest([{**event, "user": life["user"]} for event in life["events"]])
        yield graph.user(life["user"]), life


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=LIVES)
    parser.add_argument("--show", action="store_true", help="print the answers that are not right")
    parser.add_argument("--store", default=":memory:")
    options = parser.parse_args()
    outcomes = defaultdict(list)
    with PersonaGraph(options.store) as graph:
        for user, life in users(graph, options.file):
            for question in life["questions"]:
                answer = user.ask(question["question"], as_of=life["now"])
                for kind in ("all", question["kind"]):
                    outcomes[kind].append(result := outcome(question, answer))
                if options.show and result != "right":
                    print(
                        result,
                        question["question"],
                        question["answer"],
                        answer.text.partition("\n")[2],
                        sep=" | ",
                    )
    for kind, own in outcomes.items():
        print(f"{kind}, {len(own)}:", ", ".join(f"{name} {own.count(name)}" for name in sorted(set(own))))


if __name__ == "__main__":
    main()
