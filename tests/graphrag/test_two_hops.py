import pytest

from personagraph import PersonaGraph
from tests.helpers import messages, office_talk

CASES = {
    "Where does my brother work?": (
        "My brother Tomas turns forty soon.",
        "Tomas got a job at the observatory.",
        "Tomas",
    ),
    "What is wrong with my bicycle?": ("I named my bike Comet.", "Comet needs a new chain.", "Comet"),
    "Is my pet healthy?": ("My dog is called Biscuit.", "Biscuit limped all evening.", "Biscuit"),
    "What happened at my company?": ("I work at Initech.", "Initech was bought by a rival.", "Initech"),
    "Any news from my city?": ("I moved to Porto.", "Porto opened a second metro line.", "Porto"),
    "When does my favourite band tour?": (
        "My favourite band is Pulp.",
        "Pulp will be in Glasgow in June.",
        "Pulp",
    ),
}


@pytest.fixture(scope="module")
def user(models):
    turns = office_talk(500)
    for number, text in enumerate(text for first, second, _ in CASES.values() for text in (first, second)):
        turns.insert(40 * number, {"text": text, "session": text})
    with PersonaGraph(":memory:", **models) as graph:
        graph.ingest(messages(*turns))
        yield graph.user("ana")


@pytest.mark.parametrize("question", CASES)
def test_the_second_message_is_found_and_the_path_shown(user, question):
    _, second, name = CASES[question]
    (hit,) = [hit for hit in user.search(question, k=5) if hit.text == second]
    assert f"→ {name} (" in hit.why


def test_another_relation_builds_no_bridge(user):
    assert not any("→ Tomas (" in hit.why for hit in user.search("Where does my sister work?"))
