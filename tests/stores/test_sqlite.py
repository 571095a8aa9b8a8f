import os
import sqlite3
from contextlib import closing

import pytest

from personagraph import PersonaGraphError
from personagraph.stores import open_store
from tests.stores.contract import StoreContract, put, stored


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
    with pytest.raises(PersonaGraphError, match=r"users\.db: not a personagraph store"):
        open_store(location)
    assert location.read_bytes() == content


def test_another_programs_database_is_refused_untouched(location):
    run_sql(location, "CREATE TABLE events (id)")
    before = location.read_bytes()
    with pytest.raises(PersonaGraphError, match="not a personagraph store"):
        open_store(location)
    assert location.read_bytes() == before


def test_a_newer_format_is_refused(location):
    open_store(location).close()
    run_sql(location, "PRAGMA user_version = 99")
    with pytest.raises(PersonaGraphError, match=r"format 99.*Upgrade"):
        open_store(location)


def test_a_damaged_record_is_reported(location):
    with closing(open_store(location)) as store:
        put(store, stored("a"))
        run_sql(location, "UPDATE events SET record = '{'")
        with pytest.raises(PersonaGraphError, match="damaged"):
            store.events("ana")


@pytest.mark.parametrize(
    ("name", "cause"), [("missing/users.db", "cannot be created"), (".", "not a personagraph store")]
)
def test_a_bad_path_is_named(tmp_path, name, cause):
    with pytest.raises(PersonaGraphError, match=cause):
        open_store(tmp_path / name)


def test_a_closed_store_is_one_private_file(location):
    with closing(open_store(location)) as store:
        put(store, stored("a"))
    assert list(location.parent.iterdir()) == [location]
    assert location.stat().st_mode & 0o077 == 0
