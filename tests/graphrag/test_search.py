import pytest

from personagraph import PersonaGraphError
from tests.helpers import assistant, day, ids, messages, office_talk


def test_meaning_finds_what_shares_no_word(ana):
    assert "border collie" in " ".join(hit.text for hit in ana.search("Which breed is our canine?", k=3))


@pytest.mark.real_models("embedder")
def test_a_rare_keyword_is_found(user_who_said):
    user = user_who_said(*office_talk(60), "Rolled back ticket XQ-7741 on the server.")
    assert user.search("XQ-7741")[0].id == "m60"


@pytest.mark.real_models
def test_the_graph_finds_a_reply_that_flat_search_misses(user_who_said):
    user = user_who_said(
        *office_talk(60), assistant("Where did you spend your honeymoon?"), "Staging, sadly."
    )
    assert "m61" in ids(user.search("Where was my honeymoon?", k=2))
    assert "m61" not in ids(user.search("Where was my honeymoon?", k=2, mode="flat"))


@pytest.mark.real_models("embedder")
def test_the_end_of_a_long_message_is_searched(user_who_said):
    filler = " ".join(turn["text"] for turn in office_talk(100))
    user = user_who_said(
        f"{filler} Our kitten sleeps in the laundry basket.", *office_talk(20), "The bus was late."
    )
    assert user.search("Where does the cat nap?")[0].id == "m0"


@pytest.mark.parametrize(
    "query", ['C++ / "quoted" AND non-stop -', "'; DROP TABLE", "*", "\ud83d", "x" * 50_000], ids=range(5)
)
def test_any_text_is_a_query(ana, query):
    assert len(ana.search(query, k=3)) == 3
    assert ana.ask(query).text.startswith("Extractive")


def test_an_empty_query_finds_nothing(ana):
    assert ana.search("  ") == []


def test_as_of_hides_what_came_later(user_who_said):
    assert ids(user_who_said("I bought a canoe.", "I sold the canoe.").search("canoe", as_of=day(0.5))) == [
        "m0"
    ]


@pytest.mark.real_models("nlp", "reader")
def test_users_are_apart(graph):
    graph.ingest([*messages("I love zebrafish."), *messages("I love tea.", user="ben")])
    ben = graph.user("ben")
    assert "zebrafish" not in repr(
        [ben.search("zebrafish"), ben.context("fish").text, ben.profile(), ben.entities()]
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"k": -1}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"mode": "deep"}, "Unknown mode"),
        ({"as_of": "soon"}, "as_of 'soon'"),
        ({"query": None}, "A query is text"),
    ],
)
def test_bad_arguments_are_named(ana, arguments, cause):
    with pytest.raises(PersonaGraphError, match=cause):
        ana.search(**{"query": "tea", **arguments})
