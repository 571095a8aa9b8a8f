import json

import pytest

from personagraph import InputError, Settings
from tests.helpers import Parrot, Scripted, ids, messages

pytestmark = pytest.mark.real_models("embedder")

MENU = [
    {"id": "noodles", "title": "Peanut noodles", "text": "A quick lunch to pack."},
    {
        "id": "rice",
        "title": "Rice salad",
        "text": "A quick lunch to pack.",
        "metadata": {"price": 6, "sku": 71},
    },
    {"id": "satay", "title": "Chicken satay", "metadata": {"allergens": ["peanuts", "soy"]}},
]
FAMILY = "user has_son Leo; Leo avoids peanuts; user has_friend Mia; Mia avoids rice"


@pytest.fixture
def shopper(open_graph):
    def shopper(*statements, documents=MENU, **options):
        graph = open_graph(extractors=[Scripted()], **options)
        graph.add_documents(documents)
        graph.ingest(messages(*statements))
        return graph.user("ana")

    return shopper


@pytest.mark.parametrize(
    ("limit", "item", "is_offered"),
    [
        ("avoids peanuts", {"title": "Peanut bar", "tags": ["adventure"]}, False),
        ("avoids peanuts", {"title": "Trail mix", "metadata": {"allergens": "peanuts"}}, False),
        ("avoids peanuts", {"title": "Bar No. 3", "metadata": {"Allergens": "PEANUTS"}}, False),
        ("avoids lactose", {"title": "Enchiladas"}, False),
        ("requires vegan", {"title": "Tiramisu"}, False),
        ("requires vegetarian", {"title": "Turkey travel guide"}, True),
        ("requires vegetarian", {"title": "Chicken Run", "tags": ["Animation"]}, True),
        ("requires pescetarian", {"title": "Beef stew"}, False),
        ("requires teetotal", {"title": "Red wine"}, False),
        ("avoids nuts", {"title": "Almond oil hand cream"}, False),
    ],
)
def test_an_item_is_held_to_a_limit(shopper, limit, item, is_offered):
    user = shopper(limit, documents=[{"id": "x", **item}])
    found = user.recommend(), user.search_documents(item["title"]), user.rank(["x"])
    assert list(map(ids, found)) == [["x"] * is_offered] * 3


def test_why_names_what_was_left_out_and_the_ground(shopper):
    (hit,) = shopper("avoids peanuts").search_documents("peanut noodles")
    assert "“Peanut noodles” (the user must avoid peanuts, and it names peanut)" in hit.why
    assert "“Chicken satay” (the user must avoid peanuts, and its allergens list peanuts)" in hit.why


@pytest.mark.parametrize(
    ("request_", "left_out"),
    [
        ("What should I pack for lunch?", set()),
        ("What should I pack for my son's lunch?", {"noodles", "satay"}),
        ("What should I pack for his lunch?", {"noodles", "satay", "rice"}),
        ("What should I pack for Leo?", {"noodles", "satay"}),
        ("Lunch for the kids", {"noodles", "satay"}),
        ("What should we have for lunch?", {"noodles", "satay"}),
        ("Lunch for Mia and her dog", {"rice"}),
        ("What should I cook for my dad on his birthday?", set()),
    ],
)
def test_another_persons_limit_binds_a_request_about_them(shopper, request_, left_out):
    user = shopper(FAMILY)
    assert {"noodles", "rice", "satay"} - set(ids(user.search_documents(request_))) == left_out
    context = user.context(request_)
    assert left_out.isdisjoint(ids(context.documents))
    assert "- the user's son Leo must avoid peanuts" in context.text.partition("History")[0]
    assert (context.constraints, context.facts[0].value) == ([], "peanuts")


def test_an_answer_is_checked_against_the_limits_of_whom_it_is_for(shopper):
    user = shopper(FAMILY, llm=Parrot("Pack pad thai."))
    assert "Leo must avoid peanuts" in user.ask("What should I pack for my son?").warnings[-1]
    assert not any("peanuts" in warning for warning in user.ask("What should I pack for work?").warnings)


def test_an_answer_may_name_an_item_that_the_catalogue_clears(shopper):
    documents = [{"id": "x", "title": "Enchiladas", "metadata": {"diet": "vegan"}}]
    llm = Parrot("Have the enchiladas [2].")
    answer = shopper("avoids lactose", documents=documents, llm=llm).ask("Suggest a Mexican dinner")
    assert (ids(answer.citations), answer.warnings) == (["x"], ())


@pytest.mark.parametrize("question", ["Does the satay have peanuts?", "Can I eat the chicken satay?"])
@pytest.mark.parametrize("agents", [False, True])
def test_a_question_about_an_item_keeps_it_marked(shopper, question, agents):
    mark = (
        "(allergens: peanuts, soy; unsuitable: the user must avoid peanuts, and its allergens list peanuts)"
    )
    answer = shopper("avoids peanuts").ask(question, agents=agents)
    assert mark in answer.context.text
    assert mark in answer.text
    assert "noodles" not in ids(answer.context.documents)
    llm = Parrot("It has peanuts [2].")
    assert shopper("avoids peanuts", llm=llm).ask(question, agents=agents).warnings == ()


def test_a_request_for_something_like_an_item_does_not_keep_it(shopper):
    assert "satay" not in ids(shopper("avoids peanuts").context("Can you suggest a satay?").documents)


def test_only_chosen_fields_reach_the_prompt_and_the_tools(shopper):
    user = shopper("likes tea")
    assert "pack. (price: 6)" in user.context("Suggest a rice salad").text
    found = json.loads(user.tools().dispatch("search_documents", {"query": "rice salad"}))
    assert found[0]["metadata"] == {"price": 6}
    assert (
        "pack. (sku: 71)"
        in shopper("likes tea", settings=Settings(prompt_fields=["SKU"])).context("Suggest a rice salad").text
    )


def test_a_catalogue_may_have_its_own_names_for_fields(shopper):
    documents = [{"id": "x", "title": "Oat bar", "metadata": {"contains": "oats", "May contain": "peanuts"}}]
    settings = Settings(catalogue_fields={"allergens": ["contains", "may_contain"]})
    assert ids(shopper("avoids peanuts", documents=documents).recommend()) == ["x"]
    assert ids(shopper("avoids peanuts", documents=documents, settings=settings).recommend()) == []


@pytest.mark.parametrize(
    "settings",
    [{"catalogue_fields": {"cost": "price"}}, {"catalogue_fields": {"price": 3}}, {"prompt_fields": "a"}],
)
def test_a_faulty_setting_is_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Settings(**settings)


@pytest.mark.parametrize(
    "stock", [{"stock": 0}, {"in_stock": False}, {"In stock": "no"}, {"stock": "Sold out"}]
)
def test_what_is_out_of_stock_comes_last(shopper, stock):
    teas = [{"id": "a", "title": "Green tea", "metadata": stock}, {"id": "b", "title": "Black tea"}]
    hits = shopper("likes green tea", documents=teas).recommend()
    assert (ids(hits), hits[1].why.endswith("out of stock")) == (["b", "a"], True)


def test_a_question_about_an_item_finds_it_however_it_is_lowered(shopper):
    teas = [{"id": "a", "title": "Green tea", "metadata": {"stock": 0}}]
    context = shopper("dislikes green tea", documents=teas).context("Is the green tea in stock?")
    assert "Green tea (stock: 0)" in context.text


def test_a_rating_follows_what_the_user_said(shopper):
    films = [
        {"id": genre, "title": f"Film {n}", "tags": [genre]}
        for n, genre in enumerate(["horror", "comedy", "war"])
    ]
    user = shopper("dislikes horror films", "likes comedies", "avoids peanuts", documents=[*films, *MENU])
    limit, horror, war, comedy = (user.predict_rating(item=id) for id in ("satay", "horror", "war", "comedy"))
    assert limit.value < horror.value < war.value < comedy.value
    assert (horror.why, horror.evidence) == ("you dislike horror films", ("m0",))
    assert user.predict_rating("A horror film set in a cellar").value < war.value
    user.add(item="horror", value=5, scale=(1, 5))
    assert user.predict_rating(item="horror").value > war.value
