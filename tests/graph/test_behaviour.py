import pytest

from personagraph.graph.preferences.ratings import infer_scale
from tests.helpers import messages, tastes


def rated(item, value, *tags, **fields):
    return {"item": item, "value": value, "tags": tags, **fields}


def signed(user):
    return {p.target: p.strength * (1 if p.polarity == "like" else -1) for p in user.preferences()}


def test_ratings_are_signed_and_reach_shared_genres(user_who_said):
    user = user_who_said(
        rated("A1", 0.5, "Horror"),
        rated("A2", 0.5, "Horror"),
        rated("B1", 5, "Comedy"),
        rated("B2", 5, "Comedy"),
    )
    assert {target: value > 0 for target, value in signed(user).items()} == {
        **dict.fromkeys(["A1", "A2", "Horror"], False),
        **dict.fromkeys(["B1", "B2", "Comedy"], True),
    }
    assert {p.item for p in user.preferences()} == {"A1", "A2", "B1", "B2", None}


def test_a_rating_counts_against_its_own_scale(user_who_said):
    strength = signed(
        user_who_said(
            rated("five", 5, scale=[1, 5]), rated("seven", 7, scale=[1, 10]), rated("three", 3, scale=[1, 10])
        )
    )
    assert strength["five"] > strength.get("seven", 0) >= 0 > strength["three"]


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([1], (1, 5)),
        ([0.5, 4], (0.5, 5)),
        ([3, 7], (1, 10)),
        ([0, 1], (0, 1)),
        ([-1, 1], (-1, 1)),
        ([40, 85], (1, 100)),
    ],
)
def test_a_missing_scale_is_inferred(values, scale):
    assert infer_scale(values) == scale


@pytest.mark.parametrize(("usual", "polarity"), [(5, "dislike"), (1.5, "like")])
def test_a_middling_rating_counts_against_the_users_usual_rating(user_who_said, usual, polarity):
    user = user_who_said(*(rated(f"film {n}", usual) for n in range(30)), rated("middling", 3))
    assert (polarity, "middling") in tastes(user.preferences())


def test_a_later_rating_replaces_an_earlier_one(user_who_said):
    assert signed(user_who_said(rated("Dune", 5), rated("Dune", 2.5)))["Dune"] < 0
    assert signed(user_who_said(rated("Dune", 4), rated("Dune", 3))) == {}


def test_each_kind_of_action_has_its_weight(user_who_said):
    kinds = ["like", "purchase", "view", "view", "skip", "skip", "dislike"]
    strength = signed(
        user_who_said(*({"kind": kind, "item": kind} for kind in kinds), {"kind": "click", "item": "once"})
    )
    assert strength["like"] > strength["purchase"] > strength["view"] > 0
    assert 0 > strength["skip"] > strength["dislike"]
    assert "once" not in strength


@pytest.mark.real_models("nlp", "reader")
def test_repeated_searches_show_an_interest(user_who_said):
    queries = ["pests on roses", "best soil for roses", "when to water the roses", "train times"]
    assert tastes(user_who_said(*({"kind": "search", "text": query} for query in queries)).preferences()) == {
        ("like", "roses")
    }


def test_a_common_genre_is_not_a_preference(graph):
    films = [{"id": n, "tags": ["Drama"] * (n % 3 > 0) + ["Western"] * (n < 5) + ["Film"]} for n in range(90)]
    graph.add_documents(films)
    graph.ingest(messages(*(rated(n, 5) for n in range(18))))
    assert [p.target for p in graph.user("ana").preferences() if not p.item] == ["Western"]


def test_two_items_with_one_title_stay_apart(graph):
    graph.add_documents([{"id": "old", "title": "Dune"}, {"id": "new", "title": "Dune"}])
    graph.ingest(messages(rated("old", 1), rated("new", 5)))
    assert {(p.item, p.polarity) for p in graph.user("ana").preferences()} == {
        ("old", "dislike"),
        ("new", "like"),
    }
