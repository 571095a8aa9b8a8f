"""How well the labels and ratings of users' later events are predicted."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from personagraph.api import User
from personagraph.evaluation import metrics
from personagraph.evaluation.datasets.shapes import HeldOutSet
from personagraph.evaluation.report import Estimate, Report, estimate
from personagraph.evaluation.systems import DEFAULT, FEW_EVENTS, Bench

Pairs = Sequence[tuple[Any, Any]]
Figures = dict[str, Estimate]


def score_labels(name: str, bench: Bench, data: HeldOutSet) -> Report:
    def predict(user: User, row: Mapping[str, Any]) -> tuple[object, object]:
        return user.predict_label(row["text"]).value, row["label"]

    return _report(name, bench, data, predict, label_figures)


def score_ratings(name: str, bench: Bench, data: HeldOutSet) -> Report:
    def predict(user: User, row: Mapping[str, Any]) -> tuple[object, object]:
        return user.predict_rating(row["text"], item=row["item"]).value, row["value"]

    return _report(name, bench, data, predict, rating_figures)


def label_figures(pairs: Pairs) -> Figures:
    """Of (predicted, true) pairs."""
    return {
        "accuracy": estimate([predicted == true for predicted, true in pairs]),
        "macro F1": estimate(
            range(len(pairs)), lambda picks: metrics.macro_f1([pairs[int(i)] for i in picks])
        ),
    }


def rating_figures(pairs: Pairs) -> Figures:
    errors = [abs(predicted - true) for predicted, true in pairs]
    return {
        "MAE": estimate(errors),
        "RMSE": estimate(errors, lambda picked: float(np.sqrt(np.mean(picked**2)))),
    }


def _report(
    name: str,
    bench: Bench,
    data: HeldOutSet,
    predict: Callable[[User, Mapping[str, Any]], tuple[object, object]],
    score: Callable[[Pairs], Figures],
) -> Report:
    pairs = {
        source: [predict(graph.user(row["user"]), row) for row in data.questions]
        for source, graph in bench.sources()
    }
    known = Counter(event["user"] for event in data.events)
    few = [
        pair
        for pair, row in zip(pairs[DEFAULT], data.questions, strict=True)
        if known[row["user"]] <= FEW_EVENTS
    ]
    pairs[f"… users of {FEW_EVENTS} events or fewer ({len(few):,} questions)"] = few
    return Report(
        f"{name}, {len(data.questions):,} questions", {row: score(p) for row, p in pairs.items() if p}
    )
