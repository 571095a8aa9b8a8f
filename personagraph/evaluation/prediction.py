"""Scores the prediction of the labels, ratings and texts of users' later events."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from personagraph.api import User
from personagraph.evaluation.datasets.prediction import HeldOutSet, LampSet
from personagraph.evaluation.metrics import rouge_1, rouge_l
from personagraph.evaluation.report import Estimate, Report, estimate
from personagraph.evaluation.systems import COLD_START_EVENTS, DEFAULT, Experiment
from personagraph.queries import Mode

LAMP_NEIGHBOURS = 5

Pairs = Sequence[tuple[Any, Any]]  # (predicted, true)
Figures = dict[str, Estimate]


def score_labels(name: str, experiment: Experiment, data: HeldOutSet) -> Report:
    def predict(user: User, row: Mapping[str, Any]) -> tuple[object, object]:
        return user.predict_label(row["text"]).value, row["label"]

    return _score_held_out(name, experiment, data, predict, label_figures)


def score_ratings(name: str, experiment: Experiment, data: HeldOutSet) -> Report:
    def predict(user: User, row: Mapping[str, Any]) -> tuple[object, object]:
        return user.predict_rating(row["text"], item=row["item"]).value, row["value"]

    return _score_held_out(name, experiment, data, predict, rating_figures)


def score_lamp(name: str, experiment: Experiment, data: LampSet) -> Report:
    """Predicts from the top hits: a label by their vote, a rating by their mean, a text by the first."""
    figures = {}
    for system, graph, mode in experiment.search_systems():
        cases = [(_nearest_outputs(graph.user(q.user), q.text, mode), q.output) for q in data.questions]
        if data.kind == "label":
            row = label_figures([(Counter(outputs).most_common(1)[0][0], true) for outputs, true in cases])
        elif data.kind == "rating":
            row = rating_figures([(fmean(map(float, outputs)), float(true)) for outputs, true in cases])
        else:
            row = text_figures([(outputs[0], true) for outputs, true in cases])
        figures[system] = row
    return Report(f"{name}, {len(data.questions):,} questions", figures)


def label_figures(pairs: Pairs) -> Figures:
    from sklearn.metrics import f1_score

    codes: dict[object, int] = {}
    coded = [[codes.setdefault(label, len(codes)) for label in pair] for pair in pairs]
    return {
        "accuracy": estimate([predicted == true for predicted, true in pairs]),
        "macro F1": estimate(coded, lambda sample: f1_score(sample[:, 1], sample[:, 0], average="macro")),
    }


def rating_figures(pairs: Pairs) -> Figures:
    errors = [abs(predicted - true) for predicted, true in pairs]
    return {"MAE": estimate(errors), "RMSE": estimate(errors, lambda sample: np.sqrt(np.mean(sample**2)))}


def text_figures(pairs: Pairs) -> Figures:
    return {
        "ROUGE-1": estimate([rouge_1(*pair) for pair in pairs]),
        "ROUGE-L": estimate([rouge_l(*pair) for pair in pairs]),
    }


def _score_held_out(
    name: str,
    experiment: Experiment,
    data: HeldOutSet,
    predict: Callable[[User, Mapping[str, Any]], tuple[object, object]],
    score: Callable[[Pairs], Figures],
) -> Report:
    results = {
        system: [predict(graph.user(row["user"]), row) for row in data.questions]
        for system, graph in experiment.prediction_systems()
    }
    event_counts = Counter(event["user"] for event in data.events)
    cold_start = [
        pair
        for pair, row in zip(results[DEFAULT], data.questions, strict=True)
        if event_counts[row["user"]] <= COLD_START_EVENTS
    ]
    results[f"… users of {COLD_START_EVENTS} events or fewer ({len(cold_start):,} questions)"] = cold_start
    figures = {system: score(pairs) for system, pairs in results.items() if pairs}
    return Report(f"{name}, {len(data.questions):,} questions", figures)


def _nearest_outputs(user: User, query: str, mode: Mode) -> list[str]:
    outputs = {event.id: str(event.metadata["output"]) for event in user.events()}
    return [outputs[hit.id] for hit in user.search(query, LAMP_NEIGHBOURS, mode=mode)]
