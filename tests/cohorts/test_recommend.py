import sqlite3
from contextlib import closing

import pytest

from personagraph import Settings
from personagraph.cohorts import crowd
from tests.helpers import ids


def bought(item, users, **fields):
    return [{"user": f"u{n}", "kind": "purchase", "item": item, **fields} for n in users]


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


@pytest.mark.parametrize("harm", ["DELETE FROM models", "UPDATE models SET arrays = substr(arrays, 1, 99)"])
def test_a_model_is_saved_and_safe_to_drop(open_graph, tmp_path, monkeypatch, harm):
    fits, fit = [], crowd.fit_choices
    monkeypatch.setattr(crowd, "fit_choices", lambda histories: fits.append(1) or fit(histories))
    path = tmp_path / "users.db"
    open_graph(path).ingest(bought("tent", range(6)) + bought("stove", range(1, 6)))
    assert not fits
    first, again = (open_graph(path).user("u0").recommend() for _ in range(2))
    assert (ids(first), again, len(fits)) == (["stove"], first, 1)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(harm)
    assert (open_graph(path).user("u0").recommend(), len(fits)) == (first, 2)


def test_a_large_store_is_fitted_again_once_it_has_grown(graph):
    graph.ingest(bought("1", range(1100)))
    assert ids(graph.user("nobody").recommend()) == ["1"]
    graph.ingest(bought("2", range(10)))
    assert ids(graph.user("nobody").recommend()) == ["1"]
    graph.ingest(bought("2", range(100)))
    assert ids(graph.user("nobody").recommend()) == ["1", "2"]


def test_either_source_can_be_switched_off(open_graph, sample_store):
    def whys(part):
        user = open_graph(sample_store, settings=Settings(without=[part])).user("ana")
        return " ".join(hit.why for hit in user.search_documents("film"))

    assert ("people" in whys("history"), "you like" in whys("history")) == (True, False)
    assert ("people" in whys("crowd"), "you like" in whys("crowd")) == (False, True)
