import pytest

from personagraph import PersonaGraphError
from personagraph.agents import cognitive, orchestrator, reranking, retrieval, understanding
from tests.helpers import Parrot, ids, messages

DOCUMENTS = {
    "car": ("Jaguar XF", "A saloon car with a turbocharged engine. It costs 40,000 pounds."),
    "cat": ("Jaguar in the wild", "A big cat of the Amazon. It eats deer, caimans and turtles."),
    "panda": ("Giant panda", "What does it eat? Bamboo, almost all day."),
    "satay": ("Satay noodles", "A quick noodle dinner in peanut sauce."),
    "ramen": ("Miso ramen", "A slow Japanese soup with noodles."),
    "udon": ("Fried udon", "Thick noodles, tossed with cabbage."),
    "novel": ("The Salt Orchard", "This novel was written by Mirela Dastou."),
    "author": ("Mirela Dastou", "Her birthplace is Tartu."),
    "stub": ("Tallest lighthouse", None),
    "tower": ("Cape Verin light", "At 91 metres it is the tallest lighthouse, and it was built of granite."),
    **{
        f"other{n}": (f"Birthplace museum {n}", f"The birthplace of a novel writer, in room {n}.")
        for n in range(4)
    },
}


@pytest.fixture
def library(open_graph):
    def library(**options):
        graph = open_graph(**options)
        graph.add_documents(
            {"id": id, "title": title, "text": text} for id, (title, text) in DOCUMENTS.items()
        )
        return graph

    return library


def tells_of_an_allergy(session):
    session.ask("I'm allergic to peanuts. Any ideas for lunch?")
    return "satay" not in ids(session.search("a quick noodle dinner"))


def follows_up(session):
    session.search("Jaguars of the Amazon")
    return session.search("What does it eat?")[0].id == "cat"


def leans_towards_the_last_search(session):
    session.search("Which saloon has a turbocharged engine?")
    return session.search("Tell me about the jaguar species or brand")[0].id == "car"


def rejects_an_exact_title(session):
    session.feedback(session.search("Satay noodles")[0], helpful=False)
    return session.search("noodles")[0].id != "satay" and "satay" not in ids(
        session.search("Satay noodles", 1)
    )


@pytest.mark.real_models
@pytest.mark.parametrize(
    ("agent", "goes_well"),
    [
        (understanding.update_profile, tells_of_an_allergy),
        (understanding.track_session, leans_towards_the_last_search),
        (reranking.rerank, leans_towards_the_last_search),
        (reranking.apply_feedback, rejects_an_exact_title),
    ],
)
def test_the_result_is_worse_without_each_agent(library, monkeypatch, agent, goes_well):
    graph = library()
    assert goes_well(graph.user("ana").session())
    for stage in ("BEFORE_SEARCH", "AFTER_SEARCH"):
        others = [other for other in getattr(orchestrator, stage) if other is not agent]
        monkeypatch.setattr(orchestrator, stage, others)
    assert not goes_well(graph.user("ben").session())


@pytest.mark.real_models
def test_a_session_resolves_a_follow_up(library):
    assert follows_up(library().user("ana").session())


@pytest.mark.real_models
def test_a_session_corrects_a_misspelt_word(library):
    session = library().user("ana").session()
    assert session.search("cabagge")[0].id == "udon"
    assert any("searched for “cabbag" in step.action for step in session.trace)


@pytest.mark.real_models
def test_what_was_just_said_is_no_hit_unless_it_is_asked_for(graph):
    graph.ingest(messages("My knees hurt on stairs.", "I keep bees."))
    session = graph.user("ana").session()
    assert set(ids(session.search("I live in Ghent. Which hotels would suit me?"))) == {"m0", "m1"}
    assert set(ids(session.search("Any more hotels?"))) == {"m0", "m1"}
    assert "Ghent" in session.search("Where do I live?")[0].text


def test_a_long_session_does_not_crowd_out_the_history(user_with, monkeypatch):
    monkeypatch.setattr(retrieval, "MIN_CANDIDATES", 2)
    session = user_with("likes tea").session()
    for number in range(3):
        hits = session.search(f"likes hotel {number} # I want a hotel", 1)
    assert ids(hits) == ["m0"]


@pytest.mark.real_models
def test_a_session_shows_the_llm_its_earlier_answers(library):
    llm = Parrot("1. Satay noodles [1]\n2. Fried udon [2]", "It has cabbage [1].")
    session = library(llm=llm).user("ana").session()
    session.ask("Which noodles should I cook?")
    answer = session.ask("Tell me more about the second one")
    assert answer.context.documents[0].id == "udon"
    assert [message["content"] for message in llm.prompts[-1][1:]] == [
        "Which noodles should I cook?",
        "1. Satay noodles\n2. Fried udon",
        "Tell me more about the second one",
    ]


@pytest.mark.real_models
def test_the_second_one_after_a_search_is_its_second_hit(library):
    session = library().user("ana").session()
    hits = session.search("noodles", 3)
    assert session.ask("Tell me more about the second one").citations[0].id == hits[1].id


def test_the_cognitive_step_has_an_unsupported_draft_revised(library, monkeypatch):
    def answer():
        llm = Parrot("It was written by Tolstoy [1].", "It was written by Mirela Dastou [1].")
        return library(llm=llm).user("ana").ask("Who wrote The Salt Orchard?", agents=True)

    revised = answer()
    assert (revised.text, revised.usage.calls) == ("It was written by Mirela Dastou [1].", 2)
    monkeypatch.setattr(cognitive, "review_draft", lambda llm, pool, evidence, draft: draft)
    assert "Tolstoy" in answer().text


@pytest.mark.real_models("embedder")
def test_with_no_llm_the_cognitive_step_says_that_evidence_is_thin(library):
    user = library().user("ana")
    assert (
        "may not be the answer" in user.ask("What is the insurance premium of a Jaguar XF?", agents=True).text
    )
    assert "may not be the answer" not in user.ask("Who wrote The Salt Orchard?", agents=True).text


def test_a_thumbs_down_lowers_a_document_for_that_user_alone_and_in_later_sessions(library):
    graph = library()
    ana, ben = graph.user("ana"), graph.user("ben")
    before = ben.search_documents("noodles"), ben.session().search("noodles"), ben.recommend()
    session = ana.session()
    best = session.search("noodles")[0]
    event = session.feedback(best, helpful=False)
    assert (event.kind, event.item, event.value) == ("feedback", best.id, -1)
    for hits in (session.search("noodles"), ana.session().search("noodles"), ana.search_documents("noodles")):
        assert best.id not in ids(hits[:2])
    assert (ben.search_documents("noodles"), ben.session().search("noodles"), ben.recommend()) == before
    session.feedback(best, helpful=True)
    assert ana.search_documents("noodles")[0].id == best.id


def test_a_click_lifts_a_document_in_later_sessions(library):
    user = library().user("ana")
    second = user.session().search("Jaguar")[1]
    user.session().click(second)
    assert user.session().search("Jaguar")[0].id == second.id


@pytest.mark.real_models("embedder")
def test_feedback_on_an_event_holds_for_similar_questions_only(graph):
    graph.ingest(messages("We hiked to the lake, and I lost my keys.", "We hiked up a hill.", "Bought milk."))
    user = graph.user("ana")
    session = user.session()
    session.feedback(session.search("hiking by the lake")[0], helpful=False)
    assert ids(user.search("hiking by the lake"))[0] == "m1"
    assert ids(user.search("Where did I lose my keys?"))[0] == "m0"
    assert len(user.search("hiking")) == 3


@pytest.mark.real_models("embedder")
def test_within_a_session_a_rejected_event_stays_low_for_its_own_question(graph):
    graph.ingest(messages("We hiked to the lake, and I lost my keys.", "We hiked up a hill.", "Bought milk."))
    session = graph.user("ana").session()
    session.feedback(session.search("hiking by the lake")[0], helpful=False)
    assert [ids(session.search("hiking by the lake"))[-1] for _ in range(2)] == ["m0", "m0"]
    assert ids(session.search("Where did I lose my keys?"))[0] == "m0"


@pytest.mark.real_models("nlp", "reader")
def test_only_a_message_that_states_something_is_kept(library):
    user = library().user("ana")
    user.ask("I love ramen. What should I cook?", agents=True)
    user.session().ask("What should I cook for my brother Tomas?")
    assert user.events() == []
    assert "What should I cook" not in user.session().ask("I love ramen. What should I cook?").text
    assert [p.target for p in user.preferences()] == ["ramen"]


@pytest.mark.real_models
def test_a_question_costs_at_most_two_calls_and_the_trace_shows_who_did_what(library):
    user = library(llm=(llm := Parrot("Have peanut satay."))).user("ana")
    user.add("I'm allergic to peanuts.")
    session = user.session()
    answer = session.ask("Any suggestions?")
    assert answer.usage.calls == len(llm.prompts) == 2
    agents = "live session, user profile, contextual retrieval, document ranking, feedback, cognitive"
    assert ", ".join(dict.fromkeys(step.agent for step in answer.trace)) == agents
    assert session.trace == answer.trace


@pytest.mark.real_models("embedder")
def test_a_follow_up_with_no_words_of_its_own_asks_the_last_question_again(library):
    session = library().user("ana").session()
    first = session.ask("Which noodles should I cook?").citations[0]
    session.feedback(first, helpful=False)
    again = session.ask("Something else?").citations
    assert again[0].id in {"satay", "ramen", "udon"} - {first.id}


def test_a_session_works_with_nothing_in_the_store(graph):
    session = graph.user("ana").session()
    assert (session.search("anything"), session.search("")) == ([], [])
    assert "nothing relevant" in session.ask("And then?").text
    with pytest.raises(PersonaGraphError, match=r"must be a personagraph\.Hit"):
        session.click("r01")
