import json

import pytest

from personagraph import PersonaGraphError
from tests.helpers import Parrot

NOTES = {
    "sport": [
        "The striker scored twice in the final.",
        "Our team won the cup.",
        "A tennis match in five sets.",
    ],
    "food": ["A recipe for lemon cake.", "How to roast potatoes.", "The best soup for winter."],
}
GOOD_REVIEWS = ["Wonderful, I love it.", "Excellent and well made.", "Great value, highly recommended."]
BAD_REVIEWS = ["Terrible, it broke at once.", "Awful waste of money.", "Useless, I sent it back."]


def labelled(users):
    return [
        {"user": user, "kind": "note", "text": text, "label": label}
        for user in users
        for label, texts in NOTES.items()
        for text in texts
    ]


def reviews(users):
    return [
        {"user": user, "text": text, "value": value, "scale": "1-5"}
        for user in users
        for value, texts in ((5, GOOD_REVIEWS), (1, BAD_REVIEWS))
        for text in texts
    ]


@pytest.mark.real_models("embedder")
def test_a_label_comes_from_the_users_own_events(graph):
    graph.ingest(labelled(["ana"]))
    prediction = graph.user("ana").predict_label("The goalkeeper saved a penalty.")
    assert prediction.value == "sport"
    assert 0.5 < prediction.confidence <= 1
    assert "you used it for 3 of 6" in prediction.why


@pytest.mark.real_models("embedder")
def test_a_new_user_gets_only_labels_that_five_others_use(graph):
    graph.ingest(labelled("abcd"))
    user = graph.user("new")
    assert user.predict_label("Baking bread").value is None
    graph.ingest(labelled("e"))
    assert user.predict_label("Baking bread").value == "food"


@pytest.mark.real_models("embedder")
def test_labels_that_nobody_has_used_go_by_their_meaning(graph):
    assert (
        graph.user("ana").predict_label("The senate passed a bill.", ["cooking", "politics"]).value
        == "politics"
    )


@pytest.mark.real_models("embedder")
def test_the_users_usual_label_decides_an_unclear_text(graph):
    graph.ingest(labelled("abcde"))
    for label, texts in NOTES.items():
        graph.ingest({"user": label, "kind": "note", "text": text, "label": label} for text in texts)
    assert [graph.user(name).predict_label("My plans for Saturday").value for name in NOTES] == list(NOTES)


@pytest.mark.real_models("embedder")
def test_a_reviews_words_set_its_rating_on_the_users_scale(graph):
    graph.ingest(reviews("abcdefghijklmnopqrst"))
    user = graph.user("ana")
    assert user.predict_rating("I love it, excellent.").value > 4
    assert user.predict_rating("Terrible and useless.").value < 2
    user.add(item="lamp", value=6, scale="1-10")
    assert 7 < user.predict_rating("I love it, excellent.").value <= 10


@pytest.mark.real_models("embedder")
def test_an_items_rating_follows_similar_items(cinema):
    ratings = [cinema.user(fan).predict_rating(item="new") for fan in ("space-fan0", "romance-fan0")]
    assert ratings[0].value > ratings[1].value
    assert "you gave 5 to" in ratings[0].why


def test_an_items_rating_follows_items_with_its_tags(graph):
    films = {"Cellar": "horror", "Pines": "horror", "Boots": "comedy", "Picnic": "comedy"}
    graph.add_documents({"id": title, "title": title, "tags": [tag]} for title, tag in films.items())
    graph.add_documents([{"id": "new", "title": "Ward Nine", "text": "A nurse's shift.", "tags": ["horror"]}])
    graph.ingest(
        {"user": "ana", "item": title, "value": 1 if tag == "horror" else 5, "scale": (1, 5)}
        for title, tag in films.items()
    )
    assert graph.user("ana").predict_rating(item="new").value < 2


def test_with_nothing_known_a_rating_has_no_confidence(graph):
    prediction = graph.user("ana").predict_rating(item=7)
    assert (round(prediction.value), prediction.confidence) == (3, 0)


@pytest.mark.real_models("embedder")
@pytest.mark.parametrize(("reply", "value"), [("Food.", "food"), ("sport or food", "sport"), ("", "sport")])
def test_an_llm_sees_the_evidence_and_may_only_choose_an_allowed_label(open_graph, reply, value):
    graph = open_graph(llm=(llm := Parrot(reply)))
    graph.ingest(labelled(["ana"]))
    prediction = graph.user("ana").predict_label("The goalkeeper saved a penalty.")
    assert (prediction.value, prediction.usage.calls) == (value, 1)
    assert json.loads(llm.prompts[0][1]["content"])["their nearest examples"][0]["label"] == "sport"


def test_an_llms_rating_must_be_on_the_scale(open_graph):
    assert open_graph(llm=Parrot("2 stars")).user("ana").predict_rating("Poor.").value == 2
    assert "no allowed value" in open_graph(llm=Parrot("11")).user("ana").predict_rating("Poor.").why


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda user: user.predict_rating(), "needs a text, an item or both"),
        (lambda user: user.predict_label(" "), "text must be some text"),
        (lambda user: user.predict_label("x", "sport"), "labels must be a list"),
        (lambda user: user.predict_label("x", []), "labels is empty"),
        (lambda user: user.rank([None]), "A candidate cannot be None"),
        (lambda user: user.search_documents(None), "A query is text"),
    ],
)
def test_bad_arguments_are_named(graph, call, message):
    with pytest.raises(PersonaGraphError, match=message):
        call(graph.user("ana"))
