import re

import pytest

from personagraph import Completion, PersonaGraphError, Usage
from tests.helpers import ids
from tests.llm_server import reply

DINNER = "What should I cook for dinner tonight?"


@pytest.fixture
def ana_with_llm(open_graph, sample_store, llm_server):
    return open_graph(sample_store, llm="openai:some-model").user("ana")


def test_an_extractive_answer_says_so_and_cites_its_evidence(ana):
    answer = ana.ask(DINNER)
    assert answer.text.startswith("Extractive answer")
    assert {int(n) for n in re.findall(r"\[(\d+)\]", answer.text)} == set(range(1, len(answer.citations) + 1))
    assert all(hit in answer.context.hits for hit in answer.citations)
    number = int(re.search(r"Must avoid: peanuts \[(\d+)\]", answer.text)[1])
    assert "allergic to peanuts" in answer.citations[number - 1].text


def test_two_users_get_their_own_answers(open_graph, sample_store):
    ana, ben = (open_graph(sample_store).user(name).ask(DINNER).text for name in ("ana", "ben"))
    assert ("vegetarian" in ana, "barbecue" in ana, "vegetarian" in ben, "barbecue" in ben) == (
        True,
        False,
        False,
        True,
    )


def test_an_unrelated_question_gets_no_made_up_answer(ana):
    answer = ana.ask("What is the boiling point of tungsten?")
    assert "nothing relevant" in answer.text
    assert answer.citations == []


def test_a_key_in_the_environment_switches_nothing_on(ana, llm_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
    assert (ana.ask(DINNER).usage, llm_server.requests) == (Usage(), [])


def test_an_llm_gets_the_context_and_its_citations_are_checked(ana_with_llm, llm_server):
    llm_server.script = reply("Make dal [3], or curry [1, 3] [999].")
    answer = ana_with_llm.ask(DINNER)
    assert llm_server.requests[0]["messages"] == answer.context.messages
    assert answer.text == "Make dal [1], or curry [2][1]."
    assert ids(answer.citations) == [answer.context.hits[2].id, answer.context.hits[0].id]
    assert (answer.usage, answer.warnings) == (
        Usage(1, 120, 15),
        ("Dropped the citation [999]: the context has no such line.",),
    )


def test_a_cut_off_reply_is_flagged_and_an_empty_one_refused(ana_with_llm, llm_server):
    llm_server.script = reply("Make [1]", "length")
    assert "cut off" in ana_with_llm.ask(DINNER).warnings[0]
    llm_server.script = reply("")
    with pytest.raises(PersonaGraphError, match="empty reply"):
        ana_with_llm.ask(DINNER)


def test_the_callers_own_model_can_answer(user_who_said):
    class Echo:
        def complete(self, messages, max_tokens):
            return Completion(f"You asked: {messages[-1]['content']} [1]")

    assert user_who_said("I love tea.", llm=Echo()).ask("Tea?").text == "You asked: Tea? [1]"
