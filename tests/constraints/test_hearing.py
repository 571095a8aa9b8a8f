import pytest

from tests.helpers import triples

pytestmark = pytest.mark.real_models


def limits(user):
    return {p.target.lower() for p in user.preferences() if p.constraint}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm allergic to:\n- peanuts\n- shellfish\n- sesame", {"peanuts", "shellfish", "sesame"}),
        ("I'm allergic to:\n1. peanuts\n2. shellfish\n3. sesame", {"peanuts", "shellfish", "sesame"}),
        ("I'm allergic to:\npeanuts\nshellfish\nsesame", {"peanuts", "shellfish", "sesame"}),
        ("I'm allergic to\npeanuts\nshellfish\nsesame", {"peanuts", "shellfish", "sesame"}),
        ("Peanut allergy here.", {"peanut"}),
        ("im alergic to peanuts", {"peanuts"}),
        ("Shrimp makes my throat swell up.", {"shrimp"}),
        ("I carry an EpiPen for peanuts.", {"peanuts"}),
        ("Suggest a snack, given I'm allergic to peanuts?", {"peanuts"}),
        ("My doctor told me to avoid grapefruit.", {"grapefruit"}),
        ("I'm Muslim, so no pork.", {"pork"}),
        ("my son cant have nuts and i cant have gluten", {"gluten"}),
        ("I'm teetotal.", {"alcohol"}),
        ("I'm allergic to Mondays.", set()),
        ("I can't eat another bite!", set()),
        ("I don't eat much beef.", set()),
        ("I'm vegan-curious but still eat steak.", set()),
        ("I thought I was allergic to eggs, but the test was negative.", set()),
    ],
)
def test_a_limit_is_heard_and_a_look_alike_is_not(user_who_said, text, expected):
    assert limits(user_who_said(text)) == expected


@pytest.mark.parametrize(
    "text", ["I might be allergic to kiwi.", "I think I'm allergic to kiwi, not sure yet."]
)
def test_a_suspected_allergy_is_kept_and_shown_as_unsure(user_who_said, text):
    user = user_who_said(text)
    assert "must avoid kiwi (unsure)" in user.context("What should I eat?").text
    assert "kiwi (unsure)" in user.profile()
    user.add("The test confirmed it: I'm allergic to kiwi.")
    assert "unsure" not in user.context("What should I eat?").text


def test_another_persons_limit_is_a_fact_and_not_the_users(user_who_said):
    user = user_who_said("My son is allergic to peanuts.", "My wife is vegan.", "My dad has coeliac disease.")
    assert triples(user.facts()) >= {"son avoids peanuts", "wife requires vegan", "father avoids gluten"}
    assert limits(user) == set()
