from functools import reduce
from types import SimpleNamespace

import pytest

from personagraph.graph.entities.resolution import Resolver
from personagraph.graph.history import EntityMention
from personagraph.records import Extraction
from tests.helpers import tastes


def same(first, second, *others):
    """Whether two names share a key. Adding the mentions at once or singly, in either order, must agree."""
    history = [
        SimpleNamespace(mentions=[EntityMention(*m)], extraction=Extraction())
        for m in (first, second, *others)
    ]
    resolvers = [Resolver().extended(history)]
    for order in (history, history[::-1]):
        resolvers.append(reduce(Resolver.extended, (order[: n + 1] for n in range(len(order))), Resolver()))
    (answer,) = {resolver.key(first[0]) == resolver.key(second[0]) for resolver in resolvers}
    return answer


@pytest.mark.real_models("nlp", "reader")
def test_case_and_possessives_make_one_entity(user_who_said):
    user = user_who_said("I work for ACME.", "Acme is hiring.", "Acme's office is cold.")
    (acme,) = [entity for entity in user.entities() if "acme" in entity.name.lower()]
    assert ({acme.name, *acme.aliases}, acme.evidence) == ({"ACME", "Acme"}, ("m0", "m1", "m2"))


@pytest.mark.real_models("nlp", "reader")
def test_near_names_stay_apart(user_who_said):
    user = user_who_said("We met at Gate 14.", "We left from Gate 15.", "I flew to Oman.", "I called Roman.")
    evidence = {entity.name: entity.evidence for entity in user.entities()}
    assert evidence == {"Gate 14": ("m0",), "Gate 15": ("m1",), "Oman": ("m2",), "Roman": ("m3",)}


@pytest.mark.parametrize(
    "pair",
    [
        (("NYU", "organization"), ("New York University", "organization")),
        (("Acme Inc.", "organization"), ("Acme", "organization")),
        (("Tomas", "person"), ("Tomas Novak", "person")),
        (("Horror", "category"), ("horror movies", "target")),
        (("Thai", "target"), ("Thai cuisine", "concept")),
    ],
)
def test_aliases_merge(pair):
    assert same(*pair)


@pytest.mark.parametrize(
    "mentions",
    [
        (("Adam", "person"), ("Adams", "person")),
        (("Alien", "item"), ("Aliens", "item")),
        (("Tomas", "person"), ("Tomas Novak", "person"), ("Tomas Berg", "person")),
        (("cat", "concept"), ("Central Arts Trust", "organization")),
        (("dog", "target"), ("dog food", "concept")),
        (("Italian food", "target"), ("Italian films", "target")),
    ],
)
def test_ambiguous_names_do_not_merge(mentions):
    assert not same(*mentions)


@pytest.mark.real_models("nlp", "reader")
def test_a_change_of_mind_is_seen_across_spellings(user_who_said):
    assert tastes(user_who_said("I love horror movies.", "I hate horror films.").preferences()) == {
        ("dislike", "horror films")
    }
