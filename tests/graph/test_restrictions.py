import pytest

from personagraph import Preference
from personagraph.graph.restrictions import restrictions


def is_broken(polarity, target, text, tags=()):
    preference = Preference(target, polarity, 1.0, True, "stated", None, None, None, ("m0",))
    return any(rule.is_broken_by(text, tags) for rule in restrictions([preference]))


@pytest.mark.parametrize(
    ("polarity", "target", "text", "broken"),
    [
        ("dislike", "peanuts", "Noodles in peanut sauce", True),
        ("dislike", "peanuts", "No cooking needed: just peanuts", True),
        ("dislike", "peanuts", "No bake peanut bars", True),
        ("dislike", "peanuts", "Gluten-free peanut cookies", True),
        ("dislike", "peanuts", "Peanut-free satay", False),
        ("dislike", "peanuts", "Made without any peanuts", False),
        ("dislike", "peanuts", "Since you are allergic to peanuts, have a dal", False),
        ("dislike", "peanuts", "It contains no eggs, milk or peanuts", False),
        ("dislike", "nuts", "Coconut cashew curry", True),
        ("dislike", "nuts", "Coconut and nutmeg cake", False),
        ("dislike", "shellfish", "Garlic prawns", True),
        ("dislike", "lactose", "Oat milk latte", False),
        ("dislike", "lactose", "Macaroni cheese", True),
        ("dislike", "green tea", "Green beans, and black tea", False),
        ("dislike", "horror films", "A horror classic", True),
        ("like", "vegetarian", "Roast chicken", True),
        ("like", "vegetarian", "Rice with chicken", True),
        ("like", "vegetarian", "Mushroom chicken", True),
        ("like", "vegetarian", "Vegetarian sausage rolls", False),
        ("like", "vegetarian", "Vegan sausage rolls", False),
        ("like", "vegetarian", "Roast chicken. A vegetarian dal is also good.", True),
        ("like", "vegan diet", "A cheese omelette", True),
        ("like", "vegan", "Cheese scones, not vegan", True),
        ("like", "gluten-free", "Fresh pasta", True),
        ("like", "gluten-free", "Gluten-free pasta", False),
        ("like", "step-free access", "A hotel by the sea", False),
    ],
)
def test_a_text_breaks_a_rule_only_by_offering_the_thing(polarity, target, text, broken):
    assert is_broken(polarity, target, text) == broken


def test_tags_count():
    assert is_broken("dislike", "horror", "The Cellar", ["Horror"])
    assert is_broken("dislike", "peanuts", "Peanut burger", ["Western"])
    assert is_broken("like", "vegetarian", "Venison pie", ["game"])
    assert not is_broken("like", "vegetarian", "Chicken Run", ["Animation"])
    assert not is_broken("like", "vegetarian", "Sausage rolls", ["vegetarian"])
