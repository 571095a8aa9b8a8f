"""Many statements become one memory. The statements are scripted, so that no model decides the result."""

import pytest

from tests.helpers import tastes, triples


def test_the_varieties_of_an_activity_support_each_other(user_with):
    user = user_with("likes beach volleyball ?0.5", "likes playing volleyball ?0.5", "likes volleyball ?0.5")
    ((target, confidence, evidence),) = [
        (p.target, p.confidence, set(p.evidence)) for p in user.preferences()
    ]
    assert (target, confidence, evidence) == ("volleyball", 0.875, {"m0", "m1", "m2"})


@pytest.mark.parametrize(
    "texts",
    [
        ("likes vitamin C", "likes vitamin D"),
        ("likes playing tennis", "likes table tennis"),
        ("likes dogs", "likes hot dogs"),
        ("likes playing volleyball", "dislikes beach volleyball"),
        ("user takes vitamin C", "user takes vitamin D"),
        ("user takes vitamin A", "user takes vitamin D"),
        ("user has_condition type 1 diabetes", "user has_condition type 2 diabetes"),
        ("user owns car", "user owns car seat"),
        ("user studied_at York", "user studied_at New York"),
        ("user visited York", "user visited New York"),
        ("user plans trip to Japan", "user plans trip to Peru"),
    ],
)
def test_things_that_are_merely_similar_stay_apart(user_with, texts):
    user = user_with(*texts)
    assert len([*user.preferences(), *user.facts()]) == 2


@pytest.mark.parametrize(
    ("relation", "first", "second", "shown"),
    [
        ("works_as", "nurse", "ICU nurse", "ICU nurse"),
        ("lives_in", "Austin, Texas", "Austin", "Austin, Texas"),
        ("studies_at", "Stanford", "Stanford University", "Stanford University"),
        ("has_condition", "type 2 diabetes", "diabetes", "type 2 diabetes"),
        ("owns", "car", "Honda Civic", "Honda Civic"),
        ("practises", "beach volleyball", "playing volleyball", "volleyball"),
        ("plans", "trip to Japan", "visit Japan", "trip to Japan"),
    ],
)
def test_two_wordings_are_one_fact(user_with, relation, first, second, shown):
    user = user_with(f"user {relation} {first}", f"user {relation} {second}")
    assert [(fact.value, fact.evidence) for fact in user.facts(history=True)] == [(shown, ("m0", "m1"))]


@pytest.mark.parametrize("relation", ["comes_from", "lives_in"])
@pytest.mark.parametrize("places", [("California", "Los Angeles"), ("Leeds", "the UK"), ("Norway", "Hamar")])
def test_a_place_within_another_is_no_change(user_with, relation, places):
    user = user_with(*(f"user {relation} {place}" for place in places))
    assert [fact.value for fact in user.facts()] == list(places)


@pytest.mark.parametrize(("old", "new"), [("Leeds", "Portugal"), ("Norway", "Walla Walla # I moved")])
def test_a_place_elsewhere_is_a_move(user_with, old, new):
    user = user_with(f"user lives_in {old}", f"user lives_in {new}")
    assert [fact.evidence for fact in user.facts()] == [("m1",)]


def test_confidence_grows_with_new_wordings_and_not_with_copies(user_with):
    once, again = "user speaks Welsh ?0.65", "user speaks Welsh ?0.65 # in other words"
    found = [user_with(*texts).facts()[0].confidence for texts in ([once], [once, once], [once, again])]
    assert found == [0.65, 0.65, 0.8775]


def test_a_doubtful_statement_counts_only_once_it_is_confirmed(user_with):
    doubtful = [
        "user lives_in Leeds; likes jazz",
        "user lives_in Oslo ?0.5; dislikes jazz ?0.5; likes golf ?0.5",
    ]
    user = user_with(*doubtful)
    assert (triples(user.facts(history=True)), tastes(user.preferences(history=True))) == (
        {"user lives_in Leeds"},
        {("like", "jazz")},
    )
    user = user_with(*doubtful, "user lives_in Oslo ?0.5; likes golf ?0.5")
    assert triples(user.facts()) == {"user lives_in Oslo"}
    assert ("like", "golf") in tastes(user.preferences())


def test_a_fairly_sure_statement_is_listed_but_neither_overturns_nor_shows_in_the_profile(user_with):
    user = user_with("user lives_in Leeds", "user lives_in Oslo ?0.65; user speaks Welsh ?0.65")
    assert triples(user.facts()) == {"user lives_in Leeds", "user speaks Welsh"}
    assert user.profile().splitlines()[1] == "About: lives in Leeds [m0]."


def test_an_outweighed_value_counts_once_its_rival_has_ended(user_with):
    user = user_with("user lives_in Leeds", "user lives_in Porto ?0.65", "~user lives_in Leeds")
    assert triples(user.facts()) == {"user lives_in Porto"}


def test_somebodys_doubtful_allergy_is_shown_as_such(user_with):
    assert (
        "son Leo [m0] (avoids nuts (unsure) [m0])"
        in user_with("user has_son Leo; Leo avoids nuts ?0.4").profile()
    )


def test_an_id_comes_from_the_content_and_tells_two_periods_apart(user_with):
    leeds = user_with("user lives_in Leeds").facts()[0].id
    user = user_with("likes jazz", "user lives_in Leeds", "user lives_in Oslo", "user lives_in Leeds")
    ids = [fact.id for fact in user.facts(history=True)]
    assert (len(set(ids)), ids[1]) == (3, leeds)
    assert user.preferences()[0].id == user_with("likes jazz", "likes jazz # again").preferences()[0].id


def test_one_item_makes_no_taste_of_its_tags(graph):
    user = graph.user("ana")
    for kind in ("view", "click", "purchase"):
        user.add(kind=kind, item="Spice tin", tags=["kitchen"])
    for kind in ("skip", "dislike"):
        user.add(kind=kind, item="Risotto", tags=["creamy"])
    assert tastes(user.preferences()) == {("like", "Spice tin"), ("dislike", "Risotto")}
