"""Fit the weights that decide whether an event answers a question, on the lives that are kept for tuning.

    python -m benchmarks.tune_answers [--save]

It is a logistic regression, and reads its features through private calls.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.lives import LIVES, position, users
from personagraph import PersonaGraph
from personagraph.graphrag.generation import findings

NAMES = [name for name in findings.WEIGHTS if name != "bias"]


def answers(question, entry):
    """By the labelled evidence or, where a life has none, by the expected words. None if neither tells."""
    if "evidence" in question and question["kind"] not in ("two-hop", "change"):
        return entry.event.id in question["evidence"]
    if question["kind"] in ("count", "time", "whether"):
        return None
    return any(position(part, entry.text) is not None for part in question["answer"])


def labelled_findings(graph):
    for user, life in users(graph, LIVES.with_name("lives_for_tuning.json")):
        for question in life["questions"]:
            found = user._queries(as_of=life["now"]).retrieve(question["question"])
            for finding in findings.find_answers(found) if found.plan.question.is_recall else ():
                if (label := answers(question, found.graph.history[finding.row])) is not None:
                    yield [finding.features[name] for name in NAMES], label


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", action="store_true", help="write the weights into the package")
    parser.add_argument("--store", default=":memory:")
    options = parser.parse_args()
    with PersonaGraph(options.store) as graph:
        features, labels = zip(*labelled_findings(graph), strict=True)
    model = LogisticRegression(C=3, max_iter=1000).fit(np.array(features, float), labels)
    weights = dict(
        zip([*NAMES, "bias"], np.append(model.coef_, model.intercept_).round(2).tolist(), strict=True)
    )
    print(text := json.dumps(weights, indent=2))
    if options.save:
        Path(str(findings.WEIGHTS_FILE)).write_text(text + "\n")


if __name__ == "__main__":
    main()
