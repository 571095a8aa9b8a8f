"""When the models across users are fitted, saved and loaded, and who waits for a fit."""

import gc
import shutil
import sqlite3
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from personagraph import PersonaGraph
from personagraph.runtime import crowd, model_cache
from tests.helpers import ids
from tests.recommend.cinema import bought, fill_cinema
from tests.release.made_up import HashEmbedder, ScriptedLLM

TIMEOUT = 60  # reached only when a test fails


class Fits:
    """Counts the fits of the interactions, and can hold one open after it has read the store."""

    def __init__(self, fit):
        self.models = []
        self._fit = fit
        self._pause = None

    def __call__(self, histories):
        model, pause, self._pause = self._fit(histories), self._pause, None
        self.models.append(weakref.ref(model))
        if pause:
            pause()
        return model

    def __len__(self):
        return len(self.models)

    @contextmanager
    def paused_in(self, call):
        """Run `call` in a thread, and hold its fit open. Yields a function that runs another call."""
        started, resume = threading.Event(), threading.Event()
        self._pause = lambda: (started.set(), resume.wait())
        with ThreadPoolExecutor(8) as pool:
            fitting = pool.submit(call)
            try:
                assert started.wait(TIMEOUT)
                yield pool.submit
            finally:
                resume.set()
            fitting.result(TIMEOUT)


@pytest.fixture
def fits(monkeypatch):
    monkeypatch.setattr(crowd, "fit_interactions", fits := Fits(crowd.fit_interactions))
    return fits


@pytest.fixture
def path(tmp_path):
    return tmp_path / "users.db"


@pytest.fixture
def shop(open_graph, path):
    """Exactly five users bought the stove, so it is recommended only while all five are remembered."""
    graph = open_graph(path)
    graph.add_documents([{"id": "guide", "title": "Camping guide"}])
    graph.ingest(bought("tent", range(6)) + bought("stove", range(1, 6)))
    graph.user("ana").add("We went camping.", id="trip")
    return graph


@pytest.mark.parametrize(
    "damage", ["DELETE FROM models", "UPDATE models SET arrays = substr(arrays, 1, 99)"], ids=["lost", "cut"]
)
def test_a_model_is_saved_and_fitted_again_if_lost_or_damaged(fits, shop, open_graph, path, damage):
    assert not fits
    first, again = (open_graph(path).user("u0").recommend() for _ in range(2))
    assert (ids(first), again, len(fits)) == (["stove", "guide"], first, 1)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(damage)
    assert (open_graph(path).user("u0").recommend(), len(fits)) == (first, 2)


def test_a_large_store_is_fitted_again_once_it_has_grown(graph):
    graph.ingest(bought("1", range(11), id=f"{n}")[row] for n in range(100) for row in range(11))
    assert ids(graph.user("nobody").recommend()) == ["1"]
    graph.ingest(bought("2", range(10)))
    assert ids(graph.user("nobody").recommend()) == ["1"]
    graph.ingest(bought("2", range(100)))
    assert set(ids(graph.user("nobody").recommend())) == {"1", "2"}


def test_models_saved_by_the_release_load_without_a_fit(fits, monkeypatch, tmp_path):
    monkeypatch.setattr(crowd, "group_users", lambda *_: pytest.fail("The cohorts were fitted again."))
    store = shutil.copy(Path(__file__).parents[1] / "release/store.sqlite", tmp_path)
    with PersonaGraph(store, embedder=HashEmbedder(), extractors=ScriptedLLM()) as graph:
        assert ids(graph.user("ana").recommend()) == ["harbour", "moons", "ledger"]
        assert graph.cohorts()[0].items == ("The Quiet Orbit", "Harbour Lights")
        assert graph.similar_users("cai")[0].shared
    assert not fits


def test_models_and_their_arrays_are_saved_under_the_released_names(open_graph, path):
    graph = fill_cinema(open_graph(path))
    graph.user("ana").predict_label("Hello")
    graph.user("ana").predict_rating("Hello")
    graph.cohorts()
    with closing(sqlite3.connect(path)) as db:
        saved = {
            name: " ".join(key[1:] for key in np.load(BytesIO(data.partition(b"\n")[2])))
            for name, data in db.execute("SELECT name, arrays FROM models")
        }
    vocabulary = "vocabulary.hashes vocabulary.idf vocabulary.with_pairs"
    csr = "{0}.data {0}.indices {0}.indptr {0}.shape".format
    interests = f"interests.users interests.keys interests.names interests.rarity {csr('interests.links')}"
    assert saved == {
        "Choices": "users items starts chosen scores times titles tags",
        "LabelModel": f"labels examples users {vocabulary} classifier.weights classifier.intercepts",
        "RatingModel": f"mean scale leans reviews levels {vocabulary} weights intercepts",
        "Grouping": f"{interests} labels {csr('centres')} traits",
    }


@pytest.mark.parametrize("older_model", ["in memory", "in the store"])
def test_other_users_get_the_older_model_during_a_refit(fits, shop, open_graph, path, older_model):
    before = shop.user("ana").recommend()
    shop.ingest(bought("lamp", range(6)))
    graph = shop if older_model == "in memory" else open_graph(path)
    ana = graph.user("ana")
    with fits.paused_in(graph.user("u0").recommend) as submit:
        assert submit(ana.recommend).result(TIMEOUT) == before
        assert ids(submit(ana.search, "camping").result(TIMEOUT)) == ["trip"]
        assert ids(submit(ana.context, "Camping guide").result(TIMEOUT).documents) == ["guide"]
    assert "lamp" in ids(ana.recommend())
    assert len(fits) == 2


def test_search_and_context_do_not_wait_for_the_first_fit(fits, shop):
    ana = shop.user("ana")
    with fits.paused_in(shop.user("u0").recommend) as submit:
        assert ids(submit(ana.search, "camping").result(TIMEOUT)) == ["trip"]
        assert ids(submit(ana.context, "Camping guide").result(TIMEOUT).documents) == ["guide"]
        assert submit(ana.add, "Hello").result(TIMEOUT)
    assert len(fits) == 1


def test_one_thread_fits_for_all(fits, shop):
    with fits.paused_in(shop.user("u0").recommend) as submit:
        waiting = [submit(shop.user(f"new{n}").recommend) for n in range(4)]
    assert all("stove" in ids(call.result(TIMEOUT)) for call in waiting)
    assert len(fits) == 1


@pytest.mark.parametrize("forgetter", ["this graph", "another graph"])
def test_a_forget_during_a_fit_voids_it(fits, shop, open_graph, path, forgetter):
    graph = shop if forgetter == "this graph" else open_graph(path)
    with fits.paused_in(shop.user("u0").recommend) as submit:
        assert submit(graph.user("u5").forget, about="stove").result(TIMEOUT)
    gc.collect()
    assert fits.models[0]() is None
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT name FROM models").fetchall() == []
    assert ids(shop.user("u0").recommend()) == ["guide"]


def test_a_call_after_a_forget_gets_neither_the_older_model_nor_the_running_fit(fits, shop):
    assert "stove" in ids(shop.user("ana").recommend())
    shop.user("ana").add("Hello")
    with fits.paused_in(shop.user("u0").recommend) as submit:
        submit(shop.user("u5").forget, about="stove").result(TIMEOUT)
        later = submit(shop.user("ana").recommend)
    assert set(ids(later.result(TIMEOUT))) == {"tent", "guide"}


def test_a_failed_fit_blocks_no_later_call(shop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(crowd, "fit_interactions", lambda histories: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            shop.user("u0").recommend()
    assert "stove" in ids(shop.user("u0").recommend())


def test_the_caller_does_not_wait_for_a_refit_and_closing_does(graph, fits, monkeypatch):
    graph.ingest(bought("1", range(11), id=f"{n}")[row] for n in range(100) for row in range(11))
    assert ids(graph.user("nobody").recommend()) == ["1"]
    graph.ingest(bought("2", range(100)))
    resume, fit = threading.Event(), crowd.fit_interactions
    monkeypatch.setattr(crowd, "fit_interactions", lambda histories: resume.wait(60) and fit(histories))
    assert [ids(graph.user("nobody").recommend()) for _ in range(2)] == [["1"]] * 2
    resume.set()
    graph._services.crowd.close()
    assert (set(ids(graph.user("nobody").recommend())), len(fits)) == ({"1", "2"}, 2)


def test_a_model_of_another_embedder_is_not_used_during_its_refit(open_graph, path, monkeypatch):
    monkeypatch.setattr(model_cache, "SMALL_STORE", 0)
    monkeypatch.setattr(model_cache.ModelCache, "_refit_aside", lambda self: None)  # it never ends
    texts = {"sport": "a late goal", "money": "shares fell"}
    log = [
        {"user": n, "text": f"{text} {n}", "label": label} for n in range(9) for label, text in texts.items()
    ]
    with open_graph(path) as graph:
        graph.ingest(log)
        graph.user("ana").predict_label("a goal")
    rebuilt, fresh = (
        open_graph(path, embedder=HashEmbedder(), rebuild=True),
        open_graph(embedder=HashEmbedder()),
    )
    fresh.ingest(log)
    assert rebuilt.user("ana").predict_label("a goal") == fresh.user("ana").predict_label("a goal")
