"""How well the nearest events of a user's history predict their next output (the LaMP tasks)."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from personagraph.api import User
from personagraph.evaluation import metrics
from personagraph.evaluation.datasets.lamp import OutputSet
from personagraph.evaluation.predictions import label_figures, rating_figures
from personagraph.evaluation.report import Estimate, Report, estimate
from personagraph.evaluation.systems import Bench
from personagraph.queries import Mode

NEIGHBOURS = 5


def score_outputs(name: str, bench: Bench, data: OutputSet) -> Report:
    """Labels go by a vote of the neighbours, ratings by their mean, and texts by the nearest one's."""
    score = {"label": _label_figures, "rating": _rating_figures, "text": _text_figures}[data.kind]
    figures = {}
    for system, graph, mode in bench.systems():
        neighbours = [_outputs(graph.user(case.user), case.text, mode) for case in data.questions]
        figures[system] = score(neighbours, [case.output for case in data.questions])
    return Report(f"{name}, {len(data.questions):,} questions", figures)


def _outputs(user: User, query: str, mode: Mode) -> list[str]:
    outputs = {event.id: str(event.metadata["output"]) for event in user.events()}
    return [outputs[hit.id] for hit in user.search(query, NEIGHBOURS, mode=mode)]


def _label_figures(neighbours: Sequence[list[str]], truths: Sequence[str]) -> dict[str, Estimate]:
    return label_figures(
        [(Counter(near).most_common(1)[0][0], truth) for near, truth in zip(neighbours, truths, strict=True)]
    )


def _rating_figures(neighbours: Sequence[list[str]], truths: Sequence[str]) -> dict[str, Estimate]:
    return rating_figures(
        [(fmean(map(float, near)), float(truth)) for near, truth in zip(neighbours, truths, strict=True)]
    )


def _text_figures(neighbours: Sequence[list[str]], truths: Sequence[str]) -> dict[str, Estimate]:
    pairs = [(near[0], truth) for near, truth in zip(neighbours, truths, strict=True)]
    return {
        name: estimate([rouge(*pair) for pair in pairs])
        for name, rouge in (("ROUGE-1", metrics.rouge_1), ("ROUGE-L", metrics.rouge_l))
    }
