import asyncio
import re
import shutil

import pytest

from personagraph import Completion, ModelError, PersonaGraphError, Settings, Usage
from tests.helpers import Parrot, ids
from tests.llm_server import failure, reply, streamed

DINNER = "What should I cook for dinner tonight?"


@pytest.fixture
def ana_with_llm(open_graph, sample_store, llm_server, models):
    return open_graph(sample_store, llm="openai:some-model", **models).user("ana")


def test_an_extractive_answer_says_so_and_cites_its_evidence(ana):
    answer = ana.ask(DINNER)
    assert answer.text.startswith("Extractive answer")
    assert {int(n) for n in re.findall(r"\[(\d+)\]", answer.text)} == set(range(1, len(answer.citations) + 1))
    assert all(hit in answer.context.hits + answer.context.documents for hit in answer.citations)
    number = int(re.search(r"Must avoid: peanuts \[(\d+)\]", answer.text)[1])
    assert "allergic to peanuts" in answer.citations[number - 1].text


@pytest.mark.real_models
def test_two_users_get_their_own_answers(open_graph, sample_store):
    ana, ben = (open_graph(sample_store).user(name).ask(DINNER).text for name in ("ana", "ben"))
    assert ("vegetarian" in ana, "barbecue" in ana) == (True, False)
    assert ("vegetarian" in ben, "barbecue" in ben) == (False, True)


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


def test_a_cut_off_reply_is_flagged_and_an_empty_one_is_an_error(ana_with_llm, llm_server):
    llm_server.script = reply("Make [1]", "length")
    assert "cut off" in ana_with_llm.ask(DINNER).warnings[0]
    llm_server.script = reply("")
    with pytest.raises(ModelError, match="empty reply"):
        ana_with_llm.ask(DINNER)


def test_the_callers_own_model_can_answer(user_who_said):
    class Echo:
        def complete(self, messages, max_tokens):
            return Completion(f"You asked: {messages[-1]['content']} [1]")

    assert user_who_said("I love tea.", llm=Echo()).ask("Tea?").text == "You asked: Tea? [1]"


@pytest.mark.parametrize(
    ("question", "first_line"),
    [
        ("Where does my brother work?", "Observatory [1]."),
        ("What is my dog called?", "Biscuit [1]."),
        ("What films do I like?", "Documentary [1]"),
        ("What am I interested in?", "- Food: "),
        (DINNER, "- Chickpea and spinach curry: "),
    ],
)
def test_the_extractive_answer_opens_with_what_was_asked_for(ana, question, first_line):
    assert ana.ask(question).text.splitlines()[1].startswith(first_line)


@pytest.mark.real_models
def test_advice_offers_something_disliked_only_if_there_is_nothing_else(open_graph, sample_store, tmp_path):
    ana = open_graph(shutil.copy(sample_store, tmp_path)).user("ana")
    ana.add("I can't stand tofu.", time="2025-09-10")
    answer = ana.ask("What should I cook for dinner?")
    assert any(hit.text.startswith("Mushroom risotto") for hit in answer.context.documents)
    assert "- Red lentil dal" in answer.text
    assert not re.search("^- .*(tofu|mushroom)", answer.text, re.MULTILINE)
    assert "- Mushroom risotto" in ana.ask("How should I make mushroom risotto?").text


@pytest.mark.real_models("embedder")
def test_a_question_without_a_question_mark_is_not_quoted(user_who_said):
    user = user_who_said(
        "What is the fuel use of a van", {"role": "assistant", "text": "A van uses 8 litres of fuel."}
    )
    assert ids(user.ask("How much fuel does a van use?").citations) == ["m1"]


@pytest.mark.real_models("nlp", "reader")
def test_an_answer_against_a_constraint_is_revised_once(user_who_said):
    llm = Parrot("Make satay with peanuts.", "Make dal, since you are allergic to peanuts [1].")
    answer = user_who_said("I'm allergic to peanuts.", llm=llm).ask(DINNER)
    assert (answer.text[:8], answer.usage.calls, len(answer.warnings)) == ("Make dal", 2, 1)
    assert "must avoid peanuts" in llm.prompts[1][-1]["content"]


@pytest.mark.real_models("nlp", "reader")
def test_a_conflict_that_survives_its_revision_is_flagged(user_who_said):
    user = user_who_said("I can't stand mushrooms.", llm=Parrot("Mushroom soup [1]."))
    answer = user.ask(DINNER)
    assert answer.usage.calls == 2
    assert answer.warnings[-1] == "The answer may go against a preference: the user dislikes mushrooms."
    assert user.ask_stream(DINNER).answer.warnings == answer.warnings[-1:]
    assert user.ask("What did I say about soup?").warnings == ()


def test_a_stream_checks_citations_that_are_split_between_pieces(ana_with_llm, llm_server):
    llm_server.script = streamed(" Make dal [", "3], or", " x[0] [99", "9].\n")
    stream = ana_with_llm.ask_stream(DINNER)
    pieces = list(stream)
    assert len(pieces) > 2
    assert "".join(pieces) == stream.answer.text == "Make dal [1], or x[0]."
    assert stream.answer.citations == [stream.answer.context.hits[2]]
    assert stream.answer.usage == Usage(1, 120, 15)


def test_a_stream_that_breaks_off_is_an_error(ana_with_llm, llm_server):
    llm_server.script = streamed("Make", finish_reason=None)
    stream = ana_with_llm.ask_stream(DINNER)
    with pytest.raises(PersonaGraphError, match="broke off"):
        list(stream)
    with pytest.raises(PersonaGraphError, match="no answer"):
        _ = stream.answer


def test_streaming_and_async_work_with_no_llm(ana):
    async def both():
        return await asyncio.gather(ana.aask(DINNER), ana.aask(DINNER, max_tokens=300))

    assert asyncio.run(both())[0].text == "".join(ana.ask_stream(DINNER)) == ana.ask(DINNER).text


def test_a_context_too_long_for_the_llm_says_what_to_lower(ana_with_llm, llm_server):
    llm_server.script = failure(400, "This model's maximum context length is 512 tokens.")
    with pytest.raises(PersonaGraphError, match="Lower max_tokens"):
        ana_with_llm.ask(DINNER)


def test_the_name_of_the_reply_limit_can_be_set(user_who_said, llm_server):
    user_who_said("Hi.", llm="openai:m", settings=Settings(llm_limit_name="max_completion_tokens")).ask("Hi?")
    assert llm_server.requests[0].keys() & {"max_tokens", "max_completion_tokens"} == {
        "max_completion_tokens"
    }
