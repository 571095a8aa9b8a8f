import pytest

from personagraph import Document
from personagraph.graph.constraints.offers import item_offer, text_offer
from personagraph.graph.constraints.rules import make_rule
from personagraph.text import foods


def ground(polarity, target, offer, is_hard=True):
    rule = make_rule("", target, polarity == "like", is_hard)
    return rule and rule.ground(offer)


def item(title, text=None, tags=(), **fields):
    return item_offer(Document(id="x", title=title, text=text, tags=tags), fields, is_food=True)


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
        ("dislike", "peanuts", "Since you are allergic to peanuts, have satay", True),
        ("dislike", "peanuts", "Pad thai without peanuts", False),
        ("dislike", "peanuts", "Mixed nuts", True),
        ("dislike", "tree nuts", "Peanut brittle", False),
        ("dislike", "nuts", "Peanut-free baklava", True),
        ("dislike", "milk", "Lactose-free yoghurt", True),
        ("dislike", "lactose", "Lactose-free yoghurt", False),
        ("dislike", "dairy", "Peanut butter and butter beans", False),
        ("dislike", "dairy", "Garlic butter", True),
        ("dislike", "eggs", "Gluten, dairy and egg free brownies", False),
        ("dislike", "eggs", "Six eggs free range", True),
        ("dislike", "wheat", "Rice noodles", False),
        ("dislike", "gluten", "Pizza, gluten-free on request", True),
        ("dislike", "alcohol", "Non-alcoholic beer or ginger ale", False),
        ("dislike", "latex", "Latex-free gloves", False),
        ("dislike", "latex", "Latex gloves", True),
        ("like", "vegan", "As you are vegan, try roast chicken", True),
        ("like", "vegan", "Roast chicken with vegan mayo", True),
        ("like", "vegetarian", "Fly to Turkey in May", False),
        ("like", "vegetarian", "Roast a turkey", True),
        ("like", "pescetarian", "Tuna steak", False),
        ("like", "halal", "Turkey bacon sandwich", False),
        ("like", "halal", "Spaghetti carbonara", True),
        ("like", "teetotal", "Red wine", True),
        ("like", "nut-free", "Pesto", True),
    ],
)
def test_a_text_breaks_a_rule_only_by_offering_the_thing(polarity, target, text, broken):
    assert bool(ground(polarity, target, text_offer(text))) == broken


def test_tags_count():
    assert ground("dislike", "horror", item("The Cellar", tags=["Horror"]))
    assert ground("dislike", "peanuts", item("Peanut burger", tags=["Western"]))
    assert ground("like", "vegetarian", item("Venison pie", tags=["game"]))
    assert not ground("like", "vegetarian", item("Sausage rolls", tags=["vegetarian"]))


@pytest.mark.parametrize(
    ("offer", "expected"),
    [
        (item("Satay"), "there is usually peanut in satay"),
        (item("Satay", allergens="soy, sesame"), None),
        (item("Satay", allergens=[]), None),
        (item("Satay", allergens="None"), None),
        (item("Satay", allergens="ask our staff"), "there is usually peanut in satay"),
        (item("Satay", allergens=[5, 8]), "there is usually peanut in satay"),
        (item("Satay-style tofu"), "there is usually peanut in satay"),
        (item("Bar", "Not suitable for those with a nut allergy."), "it is marked as not suitable (nut)"),
        (item("Bar", "Not suitable for vegans."), None),
        (item("Satay", allergens="may contain soy"), "there is usually peanut in satay"),
        (item("Satay", ingredients=["chicken", "sunflower seeds"]), None),
        (item("Bowl", ingredients="rice, satay"), "there is usually peanut in satay"),
        (item("Bowl", ingredients="rice, groundnut oil"), "its ingredients list groundnut"),
        (item("Bowl", allergens="Milk. May contain peanuts."), "its allergens list peanuts"),
        (item("Bowl", allergens={"peanuts": True, "milk": False}), "its allergens list peanuts"),
        (item("Bowl", allergens={"peanuts": False, "milk": True}), None),
        (item("Peanut bar", allergens="milk"), "it names peanut"),
        (item("Peanut-free satay", allergens="peanuts"), None),
        (item("Satay", "Grilled to order. Completely peanut-free.", ingredients="peanut flavour"), None),
    ],
)
def test_a_claim_outranks_what_is_stated_and_that_what_is_usual(offer, expected):
    assert ground("dislike", "peanuts", offer) == expected


def test_a_list_of_allergens_says_nothing_of_meat_but_a_diet_does():
    assert ground("like", "vegetarian", item("Lasagne", allergens="milk, wheat"))
    assert not ground("like", "vegetarian", item("Lasagne", diet="Vegan"))
    assert not ground("dislike", "lactose", item("Lasagne", diet=["vegan"]))
    assert ground("like", "vegan", item("Lasagne", diet="vegetarian"))


def test_a_mere_dislike_is_of_what_is_named():
    def is_broken(target, title):
        return bool(ground("dislike", target, item(title), is_hard=False))

    assert is_broken("seafood", "Garlic prawns")
    assert not is_broken("cheese", "Lasagne")
    assert not is_broken("milk", "Cheddar")
    assert is_broken("milk", "Warm milk")


def test_the_tables_name_only_foods_that_they_have():
    named = {name for food in foods.FOODS.values() for name in (*food.parents, *food.usual)}
    named |= foods.ALLERGENS | foods.FAMILIES | {each.instead for each in foods.SUBSTITUTES}
    named = named.union(*foods.DIETS.values(), *foods.IMPLIED.values(), *foods.LABELS.values())
    assert named - foods.FOODS.keys() == set()
    assert len(foods.ALLERGENS) == 14
    assert [name for name in foods.FOODS if name.split() != foods.plain_words(name)] == []
    assert all(foods.FOODS[name].name in foods.kinds_of(name) for name in foods.FOODS)
