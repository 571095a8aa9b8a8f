import pytest

from personagraph import Completion, PersonaGraphError, Settings, Usage
from tests.helpers import ids, office_talk
from tests.llm_server import reply

BROAD = "What am I interested in?"


def community_numbers(user, hits):
    return [next(n for n, c in enumerate(user.communities()) if hit.id in c.events) for hit in hits]


def test_a_broad_question_goes_through_every_community(ana):
    count = len(ana.communities())
    assert community_numbers(ana, ana.search(BROAD, k=count)) == list(range(count))
    assert ana.context(BROAD).communities == [c for c in ana.communities() if c.topic != "small talk"]
    assert ana.communities()[0].title in ana.ask(BROAD).text


def test_drift_keeps_to_the_best_communities(ana):
    drift, local = ana.search("my job", k=12, mode="drift"), ana.search("my job", k=30)
    assert len(set(community_numbers(ana, drift))) <= 3 < len(set(community_numbers(ana, local)))


@pytest.mark.real_models
def test_a_global_answer_maps_over_summaries_and_then_reduces(open_graph, sample_store, llm_server):
    llm_server.script = lambda r: reply("NOTE on hiking" if "120 words" in str(r) else "Hiking [1].")
    ana = open_graph(sample_store, llm="openai:some-model").user("ana")
    answer = ana.ask(BROAD)
    mapped, reduced = (request["messages"][0]["content"] for request in llm_server.requests)
    assert all(community.title in mapped for community in ana.communities())
    assert "NOTE on hiking" in reduced
    assert (answer.text, answer.usage) == ("Hiking [1].", Usage(2, 240, 30))


@pytest.mark.real_models
def test_a_change_of_mind_outranks_what_it_replaced(user_who_said):
    first, second = user_who_said("I love sushi.", *office_talk(20), "I can't stand sushi any more.").search(
        "Do I love sushi?", k=2
    )
    assert (first.id, second.id) == ("m21", "m0")
    assert "outdated" in second.why


@pytest.mark.real_models
def test_an_entity_matches_a_related_word(user_who_said):
    hit = user_who_said(*office_talk(30), "The parrot chewed through the cable.").search("birds")[0]
    assert "birds ≈ parrot" in hit.why


@pytest.mark.parametrize("word", ["ok", "zq7", "Ng"])
@pytest.mark.real_models
def test_a_short_or_unusual_keyword_is_never_lost(user_who_said, word):
    fillers = [f"Yesterday I told my sister about our trip to place {n}." for n in range(30)]
    user = user_who_said(
        *fillers, {"text": f"Was that about {word}, or about the build pipeline?", "role": "assistant"}
    )
    assert user.search(word)[0].id == "m30"


def test_near_duplicates_take_one_line_but_different_numbers_stay(user_who_said):
    user = user_who_said("I ran by the river.", "I ran by the river!", "I ran 5 km.", "I ran 8 km.")
    assert sorted(hit.text[:8] for hit in user.context("running").hits) == [
        "I ran 5 ",
        "I ran 8 ",
        "I ran by",
    ]


def test_a_long_message_is_cut_to_the_matching_sentence(user_who_said):
    filler = " ".join(turn["text"] for turn in office_talk(30))
    (hit,) = (
        user_who_said(f"{filler} The spare key is under the flowerpot. {filler}").context("spare key").hits
    )
    assert "under the flowerpot" in hit.text
    assert len(hit.text) < 450


def test_the_retired_communities_part_is_accepted_and_changes_nothing(user_who_said):
    plain, without = (
        user_who_said(*office_talk(20), settings=Settings(without=w)) for w in ([], ["communities"])
    )
    assert plain.search("billing") == without.search("billing")


class Shortest:
    def score(self, query, texts):
        return [100.0 * (len(text) == min(map(len, texts))) for text in texts]


def test_a_reranker_changes_the_order(user_who_said):
    turns = [*office_talk(20), "Hm."]
    plain, reranked = (
        ids(user_who_said(*turns, **options).search("billing", k=21))
        for options in ({}, {"reranker": Shortest()})
    )
    assert reranked.index("m20") < plain.index("m20")


@pytest.mark.full
@pytest.mark.real_models
def test_a_real_cross_encoder_lifts_the_answer_most(user_who_said):
    turns = ["The bus was late.", "The key is under the mat.", "We leave on Sunday."]
    plain, reranked = (
        {hit.id: hit.score for hit in user_who_said(*turns, reranker=reranker).search("Where is the key?")}
        for reranker in (None, "cross-encoder/ms-marco-MiniLM-L6-v2")
    )
    lifts = {id: reranked[id] - plain[id] for id in plain}
    assert lifts["m1"] > max(lifts["m0"], lifts["m2"]) + 1


class Summarizer:
    def __init__(self, text="Office work\nThey maintained software."):
        self.text, self.calls = text, 0

    def complete(self, messages, max_tokens):
        self.calls += 1
        return Completion(self.text)


def test_llm_summaries_are_written_on_demand_and_reused(open_graph, tmp_path):
    summarizer = Summarizer()
    graph = open_graph(tmp_path / "users.db", summarizer=summarizer)
    graph.ingest([{"id": n, "text": "Deployed the billing service."} for n in range(10)], user="ana")
    graph.user("ana").search("billing")
    assert summarizer.calls == 0
    assert [(c.title, c.summary) for c in graph.user("ana").communities()] == [
        ("Office work", "They maintained software.")
    ]
    user = open_graph(tmp_path / "users.db", summarizer=summarizer).user("ana")
    user.add("Deployed the billing service.")
    assert ("They maintained software." in user.context("billing").text, summarizer.calls) == (True, 1)
    user.add("Deployed the billing service again.", id=3)
    user.communities()
    assert summarizer.calls == 2


@pytest.mark.real_models("nlp", "reader")
def test_an_incomplete_llm_summary_is_not_used(user_who_said):
    with pytest.warns(UserWarning, match="extractive one stands"):
        (community,) = user_who_said("I love tea.", summarizer=Summarizer("Tea")).communities()
    assert "Likes tea" in community.summary


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (lambda: {"reranker": 5}, "reranker="),
        (lambda: {"settings": Settings(without=["luck"])}, "without"),
        (lambda: {"settings": Settings(rewrite_queries=True)}, "needs llm="),
    ],
)
def test_bad_options_are_named(open_graph, options, cause):
    with pytest.raises(PersonaGraphError, match=cause):
        open_graph(**options())
