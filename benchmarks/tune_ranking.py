"""Fit the ranking weights on LoCoMo, PersonaBench and LongMemEval, and report recall cross-validated by user.

    python benchmarks/tune_ranking.py locomo=FILE personabench=FOLDER longmemeval=FILE [--save]

The loss is the softmax cross-entropy of each piece of evidence among its user's events.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from personagraph.evaluation.metrics import recall
from personagraph.evaluation.run import prepare
from personagraph.graphrag.retrieval import ranking

FOLDS = 3
SHRINKAGE = 0.004
# Smaller sets count for less, since they are easier to overfit.
SHARES = {"locomo": 1.0, "personabench": 0.7, "longmemeval": 0.4}
GRAPH_FEATURES = {
    "entities": [name for name in ranking.FITTED_WEIGHTS if "entit" in name],
    "pagerank": ["pagerank"],
}
NAMES = list(ranking.FITTED_WEIGHTS)


class Case(NamedTuple):
    dataset: str
    fold: int
    question: object
    k: int
    keys: np.ndarray
    gold: np.ndarray
    features: np.ndarray
    fixed: np.ndarray  # the score from the features whose weights are not fitted
    expansion: np.ndarray  # the part of that which needs entities


def cases_of(dataset, path, stores):
    data, experiment = prepare(dataset, path, stores and stores / f"{dataset}.db")
    users = list(dict.fromkeys(question.user for question in data.questions))
    with experiment.open() as graph:
        for question in data.questions:
            found = graph.user(question.user)._queries(mode="local").retrieve(question.text)
            keys = np.array([e.event.session if data.by_session else e.event.id for e in found.graph.history])
            gold = np.array([np.isin(keys, list(part)) for part in question.gold])
            features = np.array([found.features[name] for name in NAMES], float).T
            fixed = ranking.weighted_sum(found.features, ranking.FIXED_WEIGHTS, len(keys))
            expansion = ranking.FIXED_WEIGHTS["expansion"] * found.features["expansion"]
            yield Case(
                dataset,
                users.index(question.user) % FOLDS,
                question,
                data.k,
                keys,
                gold[gold.any(axis=1)],
                features,
                fixed,
                expansion,
            )


def fit(cases, used):
    counts = defaultdict(int)
    for case in cases:
        counts[case.dataset] += 1

    def loss_and_gradient(weights):
        loss, gradient = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
        for case in (case for case in cases if len(case.gold)):
            odds = np.exp(case.features @ (weights * used))
            on_gold, share = case.gold @ odds, SHARES[case.dataset] / counts[case.dataset]
            loss += share * (np.log(odds.sum()) - np.log(on_gold).mean())
            wanted = (1 / on_gold) @ case.gold / len(on_gold)
            gradient += share * used * ((odds * (1 / odds.sum() - wanted)) @ case.features)
        return loss, gradient

    return minimize(
        loss_and_gradient, np.zeros(len(NAMES)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}
    ).x


def cross_validated(cases, without):
    dropped = [name for part in without for name in GRAPH_FEATURES[part]]
    used = ~np.isin(NAMES, dropped)
    weights = [fit([case for case in cases if case.fold != fold], used) for fold in range(FOLDS)]
    recalls = defaultdict(list)
    for case in cases:
        scores = case.features @ weights[case.fold] + case.fixed - case.expansion * ("entities" in without)
        found = list(dict.fromkeys(case.keys[np.argsort(-scores)[:100]]))[: case.k]
        for name in (case.dataset, *[f"{case.dataset} 1"] * case.question.category.startswith("1")):
            recalls[name].append(recall(found, case.question.gold))
    return "  ".join(f"{name} {np.mean(values):.3f}" for name, values in sorted(recalls.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", metavar="NAME=PATH")
    parser.add_argument("--stores", type=Path, help="a folder for the built graphs")
    parser.add_argument("--save", action="store_true", help="write the weights into the package")
    options = parser.parse_args()
    cases = [case for pair in options.datasets for case in cases_of(*pair.split("=", 1), options.stores)]
    for without in ([], *([part] for part in GRAPH_FEATURES), list(GRAPH_FEATURES)):
        print(f"without {', '.join(without) or 'nothing':32}", cross_validated(cases, without), flush=True)
    weights = json.dumps(
        dict(zip(NAMES, fit(cases, np.ones(len(NAMES))).round(2).tolist(), strict=True)), indent=2
    )
    print(weights)
    if options.save:
        Path(str(ranking.WEIGHTS_FILE)).write_text(weights + "\n")


if __name__ == "__main__":
    main()
