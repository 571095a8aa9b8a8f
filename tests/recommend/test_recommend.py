import pytest

from personagraph import Settings
from tests.helpers import ids
from tests.recommend.cinema import bought, fill_cinema


def test_one_event_brings_what_others_chose_next_with_a_reason(cinema):
    user = cinema.user("ana")
    user.add(item="romance0", value=5)
    hits = user.recommend(3)
    assert set(ids(hits)) == {"romance1", "romance2", "romance3"}
    assert "people chose it after “Letters”" in hits[0].why


def test_a_user_with_no_event_gets_what_is_popular(cinema):
    hits = cinema.user("nobody").recommend(20)
    assert hits[0].why == "chosen by 6 people"
    assert hits[-1].id == "new"


def test_an_untouched_item_is_recommended_by_its_content(cinema):
    hits = cinema.user("space-fan0").recommend()
    assert hits[0].id == "new"
    assert "you like space" in hits[0].why
    assert not {"space0", "romance0"} & set(ids(hits))


@pytest.mark.real_models("nlp", "reader")
def test_a_stated_taste_is_enough(cinema):
    cinema.user("ana").add("I love romance films.")
    assert all(id.startswith("romance") for id in ids(cinema.user("ana").recommend(4)))


def test_an_item_known_only_from_logs_needs_five_users(graph):
    graph.ingest(bought("tent", range(9)) + bought("stove", range(1, 5), title="Camping stove"))
    user = graph.user("u0")
    assert user.recommend() == []
    assert "people" not in user.rank(["stove"])[0].why
    graph.ingest(bought("stove", [5], title="My secret name for it"))
    assert [(hit.id, hit.text) for hit in user.recommend()] == [("stove", "stove")]
    graph.ingest(bought("stove", [6], title="Camping stove"))
    assert user.recommend()[0].text == "Camping stove"


def test_a_removed_document_does_not_come_back_from_the_logs(cinema):
    cinema.remove_documents(["space1"])
    assert "space1" not in ids(cinema.user("nobody").recommend(20))
    cinema.add_documents([{"id": "space1", "title": "Starfall"}])
    assert "space1" in ids(cinema.user("nobody").recommend(20))


def test_feedback_and_corrections_stay_out_of_the_models(cinema):
    before = cinema.user("nobody").recommend(), cinema.cohorts()
    for fan in range(6):
        cinema.user(f"space-fan{fan}").add(kind="feedback", item="new", value=1)
        cinema.user(f"space-fan{fan}").correct("opera", "like")
    assert (cinema.user("nobody").recommend(), cinema.cohorts()) == before


@pytest.mark.parametrize(("part", "from_crowd"), [("history", True), ("crowd", False)])
def test_either_source_can_be_switched_off(open_graph, part, from_crowd):
    graph = fill_cinema(open_graph(settings=Settings(without=[part])))
    reasons = " ".join(hit.why for hit in graph.user("space-fan0").search_documents("film"))
    assert ("people" in reasons, "you like" in reasons) == (from_crowd, not from_crowd)
