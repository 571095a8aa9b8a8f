import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from personagraph import StoreError
from personagraph.stores import open_store
from personagraph.stores.sqlite import connections, rows
from tests.helpers import day
from tests.stores.contract import StoreContract, ids, put, stored

# Only a failing test waits this long.
TIMEOUT = 60


@pytest.fixture
def location(tmp_path):
    return tmp_path / "users.db"


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


class TestSQLite(StoreContract):
    pass


@pytest.mark.parametrize(
    "content", [b"user,text\nana,hello\n" * 20, b"x", os.urandom(5000)], ids=["csv", "byte", "noise"]
)
def test_a_file_that_is_no_store_is_refused_untouched(location, content):
    location.write_bytes(content)
    with pytest.raises(StoreError, match=r"users\.db: not a personagraph store"):
        open_store(location)
    assert location.read_bytes() == content


def test_another_programs_database_is_refused_untouched(location):
    run_sql(location, "CREATE TABLE events (id)")
    before = location.read_bytes()
    with pytest.raises(StoreError, match="not a personagraph store"):
        open_store(location)
    assert location.read_bytes() == before


def test_a_newer_format_is_refused(location):
    open_store(location).close()
    run_sql(location, "PRAGMA user_version = 99")
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        open_store(location)


def test_a_damaged_record_is_reported(location):
    with closing(open_store(location)) as store:
        put(store, stored("a"))
        run_sql(location, "UPDATE events SET record = '{'")
        with pytest.raises(StoreError, match="damaged"):
            store.events("ana")


@pytest.mark.parametrize(
    ("name", "cause"), [("missing/users.db", "cannot be created"), (".", "not a personagraph store")]
)
def test_a_bad_path_is_named(tmp_path, name, cause):
    with pytest.raises(StoreError, match=cause):
        open_store(tmp_path / name)


def test_a_closed_store_is_one_private_file(location):
    with closing(open_store(location)) as store:
        put(store, stored("a"))
    assert list(location.parent.iterdir()) == [location]
    assert location.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("in_memory", [False, True])
def test_one_users_slow_read_blocks_no_other_user(location, in_memory, monkeypatch):
    parsing, resume, read = threading.Event(), threading.Event(), rows.read_event

    def read_slowly(record):
        if '"ana"' in record:
            parsing.set()
            resume.wait()
        return read(record)

    monkeypatch.setattr(rows, "read_event", read_slowly)
    with closing(open_store(":memory:" if in_memory else location)) as store, ThreadPoolExecutor() as pool:
        put(store, stored("a"))
        slow = pool.submit(store.events, "ana")
        try:
            assert parsing.wait(TIMEOUT)
            assert pool.submit(put, store, stored("b", user="ben")).result(TIMEOUT)
            assert ids(pool.submit(store.events, "ben").result(TIMEOUT)) == ["b"]
        finally:
            resume.set()
        assert ids(slow.result()) == ["a"]


def test_a_read_does_not_wait_for_others_and_none_is_left_open(location):
    store = open_store(location)
    put(store, stored("a"))
    with ThreadPoolExecutor() as pool, ExitStack() as unfinished_reads:
        for _ in range(connections.MAX_READERS - 1):
            unfinished_reads.enter_context(store._database.reading())
        assert ids(pool.submit(store.events, "ana").result(TIMEOUT)) == ["a"]
    store.close()
    assert list(location.parent.iterdir()) == [location]  # the last connection to close removes the log


def test_later_readers_find_the_file_after_a_change_of_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(open_store("odd?name#%41.db")) as store:
        put(store, stored("a"))
        monkeypatch.chdir(tmp_path.parent)
        with store._database.reading():
            assert store.users() == ["ana"]
    assert [path.name for path in tmp_path.iterdir()] == ["odd?name#%41.db"]


def test_an_items_analysis_is_stored_once_and_goes_with_its_last_event(open_graph, tmp_path):
    def analyses():
        with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
            return [text for (text,) in db.execute("SELECT analysis FROM analyses")]

    graph = open_graph(tmp_path / "shop.db")
    graph.ingest(
        {"user": user, "title": "Zither strings", "kind": "click", "time": day(n)}
        for user in "ab"
        for n in range(9)
    )
    assert ["zither" in text for text in analyses()] == [True]
    graph.forget_user("a")
    assert graph.user("b").entities()[0].name.lower().startswith(("zither", "strings"))
    graph.user("b").forget(about="zither")
    assert not any(b"zither" in file.read_bytes().lower() for file in tmp_path.glob("shop.db*"))
