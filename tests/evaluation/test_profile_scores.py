import json

import pytest

from personagraph.evaluation import evaluate
from personagraph.evaluation.datasets.labels import parse_label
from personagraph.evaluation.datasets.profiles import ProfileSet
from personagraph.evaluation.profiles import score_profiles
from personagraph.evaluation.systems import Experiment
from tests.helpers import messages


def test_profiles_are_scored_by_the_protocol(tmp_path):
    labelled = {
        "I love jazz.": ["practises: jazz"],  # a like relation
        "My sister Priya lives in Oslo.": ["has_person: sister", "is_named@sister: Priya", "lives_in: Oslo"],
        "I hate golf.": ["?dislike: golf"],  # right, but not asked for
        "Hello there.": ["like: there"],  # missed
    }
    labels = [parse_label(label, "", text) for text, own in labelled.items() for label in own]
    data, experiment = (
        ProfileSet(messages(*labelled), {"ana": labels}),
        Experiment(tmp_path / "s.db", None, False),
    )
    with experiment.open() as graph:
        graph.ingest(data.events)
    report = score_profiles("Profiles", experiment, data)
    figures = report.figures["personagraph"]
    # The home is the sister's and not the user's, so it counts against both.
    assert (figures["precision"].value, figures["recall"].value) == pytest.approx((4 / 5, 3 / 5))
    assert "1 of 1 dislikes right" in report.title


def test_ikat_is_scored_from_its_own_format(tmp_path):
    statements = {
        "1": "I'm vegetarian.",
        "2": "It is raining.",
        "3": "I live in Ghent.",
        "4": "I play chess.",
    }
    turns = [
        {"utterance": "Suggest a vegetarian dinner.", "ptkb_provenance": [1]},
        {"utterance": "Thanks.", "ptkb_provenance": []},
    ]
    (tmp_path / "2023_test_topics.json").write_text(
        json.dumps([{"number": 9, "ptkb": statements, "turns": turns}])
    )
    report = evaluate("ikat", tmp_path, store=tmp_path / "s.db")
    figures = report.figures["personagraph"]
    assert (figures["recall@3"].value, figures["statements read"].value) == (1, 0.75)
    assert report.figures["a session"]["turn by turn"].value == figures["turn by turn"].value == 1
    assert "4 statements and 1 requests" in report.title
