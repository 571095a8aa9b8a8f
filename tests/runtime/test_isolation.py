"""No user's work makes another wait, or load again. Threads are ordered by events, never by clocks."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from personagraph.graph import UserGraph
from personagraph.runtime.graphs import parts, reading
from tests.helpers import ids, messages, office_talk, snapshot

PATIENCE = 60  # seconds until a wait that should have ended at once counts as a deadlock
CATALOGUE = [{"id": "tea", "title": "Green tea", "tags": ["drinks"]}, {"id": "map", "title": "Old map"}]


@pytest.fixture(params=["file", "memory"])
def graph(request, open_graph, tmp_path):
    graph = open_graph(tmp_path / "users.db" if request.param == "file" else ":memory:")
    graph.add_documents(CATALOGUE)
    graph.ingest(messages(*office_talk(20), {"item": "tea", "value": 5}, user="ana"))
    graph.ingest(messages(*office_talk(30), user="ben"))
    return graph


@pytest.fixture
def work(monkeypatch):
    """How often a history was read, and how often one was clustered."""
    counts = Counter()

    def count(module, name):
        original = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: counts.update([name]) or original(*args))

    count(reading, "read_history")
    count(parts, "find_partition")
    return counts


@contextmanager
def paused(monkeypatch, owner, name, call):
    """Runs `call` on a thread, and holds it at the first call of `owner.name` until the block ends."""
    reached, resume, original = threading.Event(), threading.Event(), getattr(owner, name)

    def pause_once(*args):
        if not reached.is_set():
            reached.set()
            resume.wait()
        return original(*args)

    monkeypatch.setattr(owner, name, pause_once)
    with ThreadPoolExecutor(8) as pool:
        slow = pool.submit(call)
        try:
            assert reached.wait(PATIENCE)
            yield pool
            assert not slow.done()
        finally:
            resume.set()
        slow.result()


@pytest.mark.parametrize(
    "stage",
    [(reading, "read_history"), (parts, "find_partition"), (UserGraph, "_summarize")],
    ids=["reading", "clustering", "a cached property"],
)
def test_one_users_slow_load_blocks_nobody(graph, monkeypatch, stage):
    ana = graph.user("ana")
    with paused(monkeypatch, *stage, graph.user("ben").communities) as pool:
        assert all(pool.submit(snapshot, ana).result(PATIENCE)[:2])
        added = pool.submit(ana.add, "Bought a kayak").result(PATIENCE)
        assert pool.submit(ana.context, "kayak").result(PATIENCE).hits[0].id == added.id
        assert pool.submit(ana.forget, event=added).result(PATIENCE) == [added]


def test_one_thread_loads_a_user_for_all_who_ask(graph, monkeypatch, work):
    def search():
        return ids(graph.user("ben").search("billing API", mode="drift"))

    with paused(monkeypatch, reading, "read_history", search) as pool:
        waiting = [pool.submit(search) for _ in range(4)]
    assert [each.result() for each in waiting] == [search()] * 4
    assert work == {"read_history": 1, "find_partition": 1}


@pytest.mark.parametrize(
    "change",
    [
        lambda graph: graph.user("ben").add("Another message"),
        lambda graph: graph.user("ben").forget(event="m3"),
        lambda graph: graph.user("ben").forget(about="zebras"),
        lambda graph: graph.forget_user("ben"),
        lambda graph: graph.forget_user("nobody"),
        lambda graph: graph.add_documents([{"id": "cup", "title": "Tea cup", "tags": ["drinks"]}]),
        lambda graph: graph.remove_documents(["map"]),
    ],
    ids=[
        "add",
        "forget",
        "forget nothing",
        "forget_user",
        "forget nobody",
        "add document",
        "remove document",
    ],
)
def test_what_happens_to_others_makes_no_user_load_again(graph, work, change):
    ana = graph.user("ana")
    ana.communities()
    change(graph)
    work.clear()
    cached = snapshot(ana)
    assert not work
    graph._services.graphs.evict("ana")
    assert snapshot(ana) == cached


def test_a_change_to_a_users_own_item_is_seen(graph):
    ana = graph.user("ana")
    assert ana.search("tea")[0].text == "Rated Green tea at 5"
    graph.add_documents([{"id": "tea", "title": "Smoky tea"}])
    assert ana.search("tea")[0].text == "Rated Smoky tea at 5"
