import pytest

from tests.helpers import ids, messages


def test_similar_users_share_items_and_topics(cinema):
    similar = cinema.similar_users("space-fan0", 5)
    assert ids(similar) == [f"space-fan{n}" for n in range(1, 6)]
    assert {"Orbit", "space"} <= set(similar[0].shared)
    assert cinema.similar_users("nobody") == []


@pytest.mark.real_models("nlp", "reader")
def test_users_who_only_talk_are_alike_by_what_they_like(graph):
    for user, text in {"ana": "I love jazz.", "ben": "I adore jazz.", "cy": "I hate jazz."}.items():
        graph.ingest(messages(text, user=user))
    assert ids(graph.similar_users("ana")) == ["ben"]
    assert [(c.users, c.topics) for c in graph.cohorts()] == [(("ana", "ben"), ())]


def test_cohorts_group_and_describe_users(cinema):
    romance, space = cinema.cohorts()
    assert space.users == tuple(f"space-fan{n}" for n in range(6))
    assert (space.title, romance.title) == ("space", "romance")
    assert "“Starfall”" in space.summary


def test_a_context_can_tell_what_the_cohort_chooses(cinema):
    user = cinema.user("ana")
    user.add(item="space0", value=5)
    assert user.context("What next?").trends == ()
    context = user.context("What next?", cohorts=True)
    assert "Starfall" in context.trends[0]
    assert "Orbit" not in context.trends[0]
    assert all(trend in context.text for trend in context.trends)
    assert "fan" not in context.text


def test_an_empty_store_has_no_crowd(graph):
    user = graph.user("ana")
    assert (graph.cohorts(), graph.similar_users("ana"), user.recommend()) == ([], [], [])
    assert user.context("Hello", cohorts=True).trends == ()
