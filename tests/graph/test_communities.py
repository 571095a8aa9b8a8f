import random

import pytest

from personagraph.graph.communities import clustering
from tests.helpers import ids, messages, office_talk

BEES = [
    "Inspected the hive and found the queen bee.",
    "The bees swarmed into the apple tree.",
    "Harvested ten jars of honey from the hive.",
    "Treated the bee colony for varroa mites.",
    "Bought a smoker and a beekeeping veil.",
    "Fed the bees sugar syrup for the winter.",
]


def community_of(user, id):
    return next(community for community in user.communities() if id in community.events)


def test_each_event_is_in_one_community_at_each_level(ana):
    for level in (0, 1):
        assert sorted(id for c in ana.communities(level) for id in c.events) == sorted(ids(ana.events()))
    assert ana.communities(2) == []


def test_children_split_their_parent(ana):
    below = {community.id: community for community in ana.communities(1)}
    parents = [community for community in ana.communities() if community.children]
    assert parents
    for parent in parents:
        assert sorted(id for child in parent.children for id in below[child].events) == sorted(parent.events)


def test_a_summary_gives_the_period_and_the_preferences_with_their_events(ana):
    summary = community_of(ana, "ana-11").summary
    assert all(
        part in summary
        for part in ("[ana-11]", "from Jan 2025 to Aug 2025", "Likes", "science fiction", "horror")
    )


@pytest.mark.real_models
def test_a_small_interest_keeps_its_own_community(user_who_said):
    turns = [turn["text"] for turn in office_talk(300)]
    for number, text in enumerate(BEES):
        turns.insert(50 * number, text)
    bees = community_of(user_who_said(*turns), "m0")
    assert bees.events == tuple(f"m{50 * number}" for number in range(6))
    assert bees.title == "Farming and beekeeping"


@pytest.mark.real_models
def test_communities_are_saved_and_new_events_join_without_clustering(open_graph, tmp_path, monkeypatch):
    first = open_graph(tmp_path / "users.db")
    first.ingest(messages(*BEES, *office_talk(30)))
    before = first.user("ana").communities()
    user = open_graph(tmp_path / "users.db").user("ana")
    with monkeypatch.context() as patch:
        patch.setattr(clustering, "cluster", lambda *_: pytest.fail("clustered again"))
        assert user.communities() == before
        added = user.add("The honey bees are busy.")
        assert added.id in user.context("honey bees").communities[0].events
    assert "m0" in community_of(user, added.id).events


@pytest.mark.real_models
def test_a_history_longer_than_the_sample_still_places_every_event(user_who_said, monkeypatch):
    monkeypatch.setattr(clustering, "MAX_SAMPLE", 20)
    user = user_who_said(*BEES, *office_talk(34))
    assert community_of(user, "m0").events == tuple(f"m{number}" for number in range(6))


def test_clustering_leaves_the_global_generator_alone(user_who_said):
    user = user_who_said(*BEES)
    state = random.getstate()
    user.communities()
    assert random.getstate() == state
