"""Fit the ranking weights, and report recall cross-validated by user, with and without the graph.

    python -m benchmarks.tune_ranking locomo=FILE personabench=FOLDER longmemeval=FILE \\
        ikat=FOLDER prefeval=FOLDER [--save]

The loss is the softmax cross-entropy of each piece of evidence among its user's events. This script reads the
features through private calls. Two made-up sets, of notes and of assistant logs, are scored but never fitted.
"""

import argparse
import json
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from personagraph import PersonaGraph
from personagraph.evaluation.datasets.retrieval import Question, RetrievalSet
from personagraph.evaluation.metrics import recall
from personagraph.evaluation.run import prepare
from personagraph.graphrag.retrieval import ranking
from personagraph.graphrag.retrieval.features import top_indices
from personagraph.records import Settings
from personagraph.records.settings import GRAPH_PARTS

HERE = Path(__file__).parent
FOLDS = 3
SHRINKAGE = 0.004
CANDIDATES = 200
# Smaller sets count for less, since they are easier to overfit.
SHARES = {"locomo": 1.0, "personabench": 0.7, "longmemeval": 0.4, "ikat": 0.7, "prefeval": 0.4}
# "I" should never count against the user's words. A request's own meaning must count, for iKAT's sake.
LEAST = {"speaker": 0.3, "meaning, for a request": 0.4}
CATEGORIES_SHOWN = ("1 several facts", "two-hop")
NAMES = list(ranking.FITTED_WEIGHTS)
TWO_PERSON_CHAT = [
    *("answers a match", "two turns after a match", "two turns before a match", "first speaker"),
    *("ends asking", "opens a session", "the speaker's entity of that type"),
    *("talks of the speaker's entity", "speaker's entity in session"),
]


class Case(NamedTuple):
    dataset: str
    fold: int
    question: Question
    k: int
    keys: np.ndarray
    gold: np.ndarray
    features: np.ndarray
    fixed: np.ndarray  # the score from the features whose weights are not fitted


def lives():
    """A question's `answer` carries the time at which it is asked."""
    labelled = [
        x for x in json.loads((HERE / "lives_for_tuning.json").read_bytes()) if "id" in x["events"][0]
    ]
    questions = [
        Question(life["user"], q["question"], gold_of(q["evidence"]), q["kind"], life["now"])
        for life in labelled
        for q in life["questions"]
        if q["evidence"]
    ]
    return RetrievalSet(
        [{**e, "user": life["user"]} for life in labelled for e in life["events"]], questions, 3
    )


def requests():
    events, questions = [], []
    for number, block in enumerate((HERE / "requests.txt").read_text(encoding="utf-8").strip().split("\n\n")):
        for day, line in enumerate(block.splitlines()):
            mark, text = line.split(" ", 1)
            if mark == "?":
                request, needed = text.split(" | ")
                questions.append(Question(f"person {number}", request, gold_of(needed.split())))
            else:
                time = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(day)
                events.append({"user": f"person {number}", "id": mark[:-1], "text": text, "time": time})
    return RetrievalSet(events, questions, 3)


def gold_of(ids):
    return tuple(frozenset([id]) for id in ids)


def cases_of(dataset, data, store, without):
    """Only the best events, and the evidence, are kept."""
    users = list(dict.fromkeys(question.user for question in data.questions))
    with PersonaGraph(store, settings=Settings(without=without)) as graph:
        graph.ingest(() if dataset in SHARES else data.events)
        for question in data.questions:
            as_of = question.answer if dataset == "lives" else None
            found = graph.user(question.user)._queries(as_of=as_of, mode="local").retrieve(question.text)
            keys = np.array([e.event.session if data.by_session else e.event.id for e in found.graph.history])
            gold = np.array([np.isin(keys, list(part)) for part in question.gold])
            rows = np.union1d(top_indices(found.scores, CANDIDATES), np.flatnonzero(gold.any(axis=0)))
            features = np.array(
                [found.features.get(name, np.zeros(len(keys)))[rows] for name in NAMES], float
            )
            fixed = ranking.weighted_sum(found.features, ranking.FIXED_WEIGHTS, len(keys))[rows]
            fold, gold = users.index(question.user) % FOLDS, gold[gold.any(axis=1)][:, rows]
            yield Case(dataset, fold, question, data.k, keys[rows], gold, features.T, fixed)


def fit(cases):
    cases = [case for case in cases if case.dataset in SHARES and len(case.gold)]
    counts = Counter(case.dataset for case in cases)

    def loss_and_gradient(weights):
        loss, gradient = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
        for case in cases:
            odds = np.exp(case.features @ weights)
            on_gold, share = case.gold @ odds, SHARES[case.dataset] / counts[case.dataset]
            loss += share * (np.log(odds.sum()) - np.log(on_gold).mean())
            wanted = (1 / on_gold) @ case.gold / len(on_gold)
            gradient += share * (odds * (1 / odds.sum() - wanted)) @ case.features
        return loss, gradient

    bounds = [(LEAST.get(name), None) for name in NAMES]
    return minimize(
        loss_and_gradient, np.zeros(len(NAMES)), jac=True, bounds=bounds, options={"ftol": 1e-6}
    ).x


def recalls(cases, weights_by_fold):
    found = defaultdict(list)
    for case in cases:
        scores = case.features @ weights_by_fold[case.fold] + case.fixed
        gold, best = case.question.gold, list(dict.fromkeys(case.keys[np.argsort(-scores)[:100]]))[: case.k]
        at_most_k = len(gold) / min(len(gold), case.k) if case.dataset == "ikat" else 1
        for name in (case.dataset, *{case.question.category}.intersection(CATEGORIES_SHOWN)):
            found[name].append(recall(best, gold) * at_most_k)
    return "  ".join(f"{name} {np.mean(values):.3f}" for name, values in found.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", metavar="NAME=PATH")
    parser.add_argument("--stores", type=Path, help="a folder for the built graphs")
    parser.add_argument("--save", action="store_true", help="write the weights into the package")
    options = parser.parse_args()
    sets = {}
    for name, path in (pair.split("=", 1) for pair in options.datasets):
        data, experiment = prepare(name, path, options.stores and options.stores / f"{name}.db")
        if name == "prefeval":  # here, only the turn has to be found
            asked = [Question(q.user, q.text, gold_of([q.evidence])) for q in data.questions]
            data = RetrievalSet(data.events, asked, 3)
        elif name == "ikat":
            data = RetrievalSet(data.events, data.with_openings(), 3)
        sets[name] = data, experiment.store
    for load in (lives, requests):
        sets[load.__name__] = load(), options.stores / f"{load.__name__}.db" if options.stores else ":memory:"

    for without in ((), GRAPH_PARTS, ("memories",)):
        cases = [case for name, own in sets.items() for case in cases_of(name, *own, without)]
        weights = [fit([case for case in cases if case.fold != fold]) for fold in range(FOLDS)]
        print(f"without {', '.join(without) or 'nothing'}:", recalls(cases, weights), flush=True)
        if not without:
            muted = [own * ~np.isin(NAMES, TWO_PERSON_CHAT) for own in weights]
            print("with the weights for two-person chat at 0:", recalls(cases, muted), flush=True)
            if options.save:
                fitted = dict(zip(NAMES, fit(cases).round(2).tolist(), strict=True))
                Path(str(ranking.WEIGHTS_FILE)).write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
