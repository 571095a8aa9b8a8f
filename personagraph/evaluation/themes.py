"""Whether communities are the themes that a person would name."""

from collections import Counter

from personagraph.evaluation.datasets.news import READER, ThemeSet
from personagraph.evaluation.metrics import normalized_mutual_information
from personagraph.evaluation.report import Estimate, Report
from personagraph.evaluation.systems import DEFAULT, Bench

QUESTION = "What am I interested in?"


def score_themes(name: str, bench: Bench, data: ThemeSet) -> Report:
    """There is one history and one clustering, so there is no interval."""
    with bench.open() as graph:
        reader = graph.user(READER)
        pairs = [
            (community.id, data.sections[id]) for community in reader.communities() for id in community.events
        ]
        shown = reader.context(QUESTION).communities
    covered = {
        Counter(data.sections[id] for id in community.events).most_common(1)[0][0] for community in shown
    }
    figures = {
        "NMI": Estimate(normalized_mutual_information(pairs)),
        "sections covered": Estimate(len(covered)),
    }
    return Report(
        f"{name}, {len(pairs):,} articles of {len(set(data.sections.values()))} sections", {DEFAULT: figures}
    )
