import pytest

from personagraph.text.money import Money, find_budget, to_money
from tests.helpers import assistant, ids, messages

SHOP = [
    {"id": "studio", "title": "Studio headphones", "metadata": {"price": "$349.00"}},
    {"id": "basic", "title": "Basic headphones", "metadata": {"price": 100}},
    {"id": "buds", "title": "Noise-cancelling wireless earbuds", "metadata": {"price": 250}},
    {"id": "tent", "title": "Two-person tent", "metadata": {"price": 400}},
]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (12.5, Money(12.5, "")),
        ("1,200", Money(1200, "")),
        ("$1,299.99", Money(1299.99, "$")),
        ("1.299,50 €", Money(1299.5, "€")),
        ("USD 15", Money(15, "$")),
        ("Rs. 1,50,000", Money(150_000, "₹")),
        ("ask us", None),
        (True, None),
        (float("nan"), None),
    ],
)
def test_a_price_is_read_as_catalogues_write_it(value, expected):
    assert to_money(value) == expected


@pytest.mark.parametrize(
    ("target", "quote", "expected"),
    [
        ("$900", "My budget for a laptop is $900.", "spending at most $900 on laptop"),
        ("15 quid", "I never pay over 15 quid for wine", "spending at most £15 on wine"),
        ("under €100", "Hotels must be under €100 a night.", "spending at most €100 a night on hotels"),
        ("$1.5k", "I can spend $1.5k tops", "spending at most $1,500"),
        ("50 to 80 euros", "Shoes: I can afford 50 to 80 euros.", "spending at most €80 on shoes"),
        ("60", "My grocery budget is 60 a week", "spending at most 60 a week on grocery"),
        ("10 pounds", "I can't lift more than 10 pounds.", None),
        ("1500 calories", "My budget is 1500 calories a day.", None),
        ("under 20 g of carbs", "I stay under 20 g of carbs.", None),
    ],
)
def test_a_budget_has_an_amount_and_what_it_is_for(target, quote, expected):
    budget = find_budget(target, quote)
    assert (budget and str(budget)) == expected
    assert not budget or find_budget(str(budget)) == budget


@pytest.fixture
def shopper(open_graph):
    def shopper(*texts):
        graph = open_graph()
        graph.add_documents(SHOP)
        graph.ingest(messages(*texts))
        return graph.user("ana")

    return shopper


@pytest.mark.real_models
@pytest.mark.parametrize(
    "texts",
    [
        ["My budget for headphones is $100."],
        ["I'm looking for headphones. My budget is $100."],
        ["I need new headphones.", assistant("What is your budget?"), "$100 at most."],
        ["My budget for headphones is $400.", "I can only spend $100 on headphones now."],
    ],
)
def test_a_budget_excludes_what_it_names_lowers_its_topic_and_leaves_the_rest(shopper, texts):
    user = shopper(*texts)
    hits = user.recommend()
    assert ids(hits) == ["basic", "tent", "buds"]
    assert "over your budget of $100" in hits[2].why
    assert "spending at most $100 on headphones, and it costs $349" in " ".join(hit.why for hit in hits)
    assert [p.target for p in user.context("Hello").constraints] == ["spending at most $100 on headphones"]


@pytest.mark.real_models
def test_a_budget_ends_when_it_is_lifted_or_retracted(shopper):
    stated = "My budget for headphones is $100."
    assert "studio" in ids(shopper(stated, "Forget the $100 limit, it no longer applies.").recommend())
    user = shopper(stated)
    user.retract(user.preferences()[0].id)
    assert "studio" in ids(user.recommend())


@pytest.mark.real_models
def test_a_budget_in_another_currency_excludes_nothing(shopper):
    assert "studio" in ids(shopper("My budget for headphones is 100 euros.").recommend())
