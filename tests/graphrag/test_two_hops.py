"""Questions whose answer is in a message that only another message connects to the question."""

from typing import NamedTuple

import pytest

from personagraph import PersonaGraph
from tests.helpers import messages, office_talk

K = 5


class Case(NamedTuple):
    """`link` introduces `name`, and `answer` uses it. The `distractors` resemble the question more."""

    question: str
    name: str
    link: str
    answer: str
    distractors: list[str]


CASES = [
    Case(
        "Where does my brother work?",
        "Tomas",
        "My brother Tomas turns forty soon.",
        "Tomas got a job at the observatory.",
        [
            "The neighbour's brother works at a bakery.",
            "Two brothers work at the garage on the corner.",
            "The film is about a man who works for his brother.",
            "A colleague asked where the intern's brother works.",
            "Working with a brother must be hard.",
        ],
    ),
    Case(
        "What is wrong with my bicycle?",
        "Comet",
        "I named my bike Comet.",
        "Comet needs a new chain.",
        [
            "The rental bicycle had a flat tyre.",
            "Something was wrong with the courier's bicycle.",
            "A broken bicycle is blocking the stairs.",
            "The bicycle repair shop closes at six.",
            "Someone rode a bicycle the wrong way down the street.",
        ],
    ),
    Case(
        "Is my pet healthy?",
        "Biscuit",
        "My dog is called Biscuit.",
        "Biscuit limped all evening.",
        [
            "The vet gave a talk on keeping pets healthy.",
            "Pet health insurance costs more every year.",
            "The neighbour's pet looks very healthy.",
            "The shop now sells healthy pet food.",
            "A study says that pet owners are healthier.",
        ],
    ),
    Case(
        "What happened at my company?",
        "Initech",
        "I work at Initech.",
        "Initech was bought by a rival.",
        [
            "Nobody knows what happened at the water company.",
            "The company next door had a fire.",
            "A podcast explained what happened to a failed company.",
            "The bus company went bankrupt.",
            "Layoffs happened at a friend's company.",
        ],
    ),
    Case(
        "Any news from my city?",
        "Porto",
        "I moved to Porto.",
        "Porto opened a second metro line.",
        [
            "The news showed a flooded city.",
            "City news is mostly about traffic.",
            "A friend sent news from her city.",
            "Every big city used to have its own newspaper.",
            "The news ranked the cleanest cities.",
        ],
    ),
    Case(
        "When does my favourite band tour?",
        "Pulp",
        "My favourite band is Pulp.",
        "Pulp will be in Glasgow in June.",
        [
            "The school band tours in the spring.",
            "A colleague's favourite band cancelled its tour.",
            "Most bands tour in the summer.",
            "The brass band announced its tour dates.",
            "The documentary follows a band on tour.",
        ],
    ),
]


@pytest.fixture(scope="module")
def user(models):
    """Each message has a session of its own, so that no neighbouring turn leads to an answer."""
    texts = [text for case in CASES for text in (case.link, *case.distractors, case.answer)]
    turns = office_talk(4 * len(texts))
    for number, text in enumerate(texts):
        turns.insert(5 * number, {"text": text, "session": text})
    with PersonaGraph(":memory:", **models) as graph:
        graph.ingest(messages(*turns))
        yield graph.user("ana")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_flat_search_misses_the_answer(user, case):
    hits = user.search(case.question, K, mode="flat")
    assert len(hits) == K
    assert case.answer not in [hit.text for hit in hits]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_graph_search_finds_the_answer_and_shows_its_path(user, case):
    why = {hit.text: hit.why for hit in user.search(case.question, K)}
    assert f"→ {case.name} (" in why[case.answer]


def test_another_relation_is_not_expanded(user):
    assert not any("→ Tomas (" in hit.why for hit in user.search("Where does my sister work?"))
