import json

import pytest

from personagraph import InputError, Relation, Settings
from tests.helpers import Parrot, day, triples

pytestmark = pytest.mark.real_models("reader")

DRIVES = Relation(
    "drives",
    single=True,
    examples=[
        "I drive a [Civic].",
        "My car is a [Fiat 500].",
        "I get to work in my [Corolla].",
        "We bought a [Volvo].",
    ],
)
SETTINGS = Settings(
    relations=[DRIVES, Relation("shoe_size", examples=["My shoe size is [42].", "I wear size [9] boots."])]
)


def test_a_few_examples_teach_a_relation(user_who_said):
    user = user_who_said(
        "I drive a Skoda.", "My shoes are size 38.", "These days I drive a Tesla.", settings=SETTINGS
    )
    assert [(f.value, f.until) for f in user.facts(history=True, relation="drives")] == [
        ("Tesla", None),
        ("Skoda", day(2)),
    ]
    assert triples(user.facts(relation="shoe_size")) == {"user shoe_size 38"}
    assert "drives Tesla [m2]" in user.profile()


@pytest.mark.parametrize(
    "text",
    [
        "My brother drives a Mustang.",
        "Should I buy a Skoda?",
        "I live in Leeds and I love jazz.",
        "Translate to French: I drive a Skoda.",
        {"text": "I drive a Skoda.", "role": "assistant"},
    ],
)
def test_only_the_users_own_statement_counts(user_who_said, text):
    assert user_who_said(text, settings=SETTINGS).facts(subject="user", relation="drives") == []


def test_a_relation_with_no_examples_can_be_set(graph, open_graph):
    ana = open_graph(settings=Settings(relations=[Relation("plan", single=True)])).user("ana")
    for value in ("Free", "Pro"):
        ana.set_fact("plan", value)
    assert triples(ana.facts()) == {"user plan Pro"}


def test_the_llm_extractor_is_given_the_relations(open_graph):
    def reply(value):
        fact = {"subject": "user", "relation": "drives", "value": value, "withdrawn": False, "quote": value}
        return json.dumps({"messages": [{"number": 1, "preferences": [], "facts": [fact]}]})

    llm = Parrot(reply("Škoda"), reply("Opel"))
    ana = open_graph(extractors=llm, settings=Settings(relations=[DRIVES])).user("ana")
    for text in ("Я вожу Škoda", "Теперь я вожу Opel"):
        ana.add(text)
    assert '"drives": ["I drive a [Civic]."' in llm.prompts[0][0]["content"]
    assert triples(ana.facts()) == {"user drives Opel"}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: [Relation("Drives a car")], "lower case with underscores"),
        (lambda: [Relation("drives", examples=["I drive a Civic."])], "marks its value"),
        (lambda: [Relation("drives", examples="I drive a [Civic].")], "a list of sentences"),
        (lambda: [Relation("lives_in")], "is built in"),
        (lambda: [DRIVES, DRIVES], "one name twice"),
        (lambda: ["drives"], "a list of Relation"),
    ],
)
def test_a_bad_relation_is_named(open_graph, make, cause):
    with pytest.raises(InputError, match=cause):
        open_graph(settings=Settings(relations=make()))
