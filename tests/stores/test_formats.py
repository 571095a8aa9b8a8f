"""SQLite stores of every format. Each file in formats/ holds one made-up log, built with WordEmbedder."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from personagraph import StoreError, backup_store, check_store, copy_store
from personagraph.stores import open_store
from personagraph.stores.sqlite import formats
from tests.helpers import ids, messages, tastes
from tests.stores.contract import put_documents

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(FORMATS / "1.sqlite", tmp_path))


def select(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def format_of(path):
    return select(path, "PRAGMA user_version")[0][0]


@pytest.mark.real_models("nlp", "reader")
@pytest.mark.parametrize("version", range(1, formats.FORMAT_VERSION + 1))
def test_a_store_of_each_format_opens_with_all_its_data(open_graph, tmp_path, version):
    path = shutil.copy(FORMATS / f"{version}.sqlite", tmp_path)
    assert format_of(path) == version
    graph = open_graph(path)
    ana = graph.user("ana")
    assert (graph.users(), ids(ana.events())[:2]) == (["ana", "ben"], ["m0", "m2"])
    assert tastes(ana.preferences()) == {("like", "jazz"), ("like", "Blue Notes")}
    assert ana.search_documents("blue notes")[0].id == "d"
    report = graph.ingest([*messages("I love jazz.", "Forget this."), {"user": "ben", "text": "No id."}])
    assert (report.added, report.unchanged, report.skipped) == (0, 2, 1)


def test_a_migrated_store_has_the_schema_of_a_new_one(old, tmp_path):
    schema = """
        SELECT m.type, m.name, c.* FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c
        ORDER BY m.name, c.cid
    """
    for path in (old, new := tmp_path / "new.db"):
        open_store(path).close()
    assert select(old, schema) == select(new, schema)


def test_changes_are_tracked_from_the_migration_on(old):
    with closing(open_store(old, migrate=False)) as store:
        version = store.version("ana")
    earlier = version._replace(shared=version.shared - 1)
    with closing(open_store(old)) as store:
        assert store.version("ana") == version
        put_documents(store, "new")
        assert (store.changed_documents(earlier), store.changed_documents(version)) == (None, {"new"})


def test_a_read_only_store_is_searched_in_its_old_format(open_graph, old, monkeypatch):
    connect = sqlite3.connect  # file permissions would not hold back root

    def connect_read_only(location, **options):
        return connect(str(location).replace("mode=rw", "mode=ro"), **options)

    monkeypatch.setattr(sqlite3, "connect", connect_read_only)
    graph = open_graph(old)
    assert graph.user("ana").search("jazz")[0].id == "m0"
    with pytest.raises(StoreError, match="readonly"):
        graph.forget_user("ana")
    with closing(open_store(old)) as store:
        version = store.version("ana")
        assert store.changed_documents(version) == set()
        assert store.changed_documents(version._replace(shared=0)) is None
    assert format_of(old) == 1


def test_check_backup_and_copy_leave_their_source_in_its_format(open_graph, old, tmp_path):
    backup, copy = tmp_path / "backup.db", tmp_path / "copy.db"
    assert check_store(old) == []
    backup_store(old, backup)
    copy_store(old, copy)
    assert list(map(format_of, (old, backup, copy))) == [1, 1, formats.FORMAT_VERSION]
    found = [open_graph(path).user("ana").search("jazz") for path in (old, backup, copy)]
    assert found[0] == found[1] == found[2] != []


def test_a_migration_that_is_killed_leaves_the_old_format_and_is_run_again(old):
    code = """
import os, signal, sys
from personagraph.stores import open_store
from personagraph.stores.sqlite import formats

def migrate_and_die(db, name, migrate=formats.make_current):
    migrate(db, name)
    os.kill(os.getpid(), signal.SIGKILL)

formats.make_current = migrate_and_die
open_store(sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", code, old]).returncode == -signal.SIGKILL
    assert format_of(old) == 1
    open_store(old).close()
    assert (format_of(old), check_store(old)) == (formats.FORMAT_VERSION, [])


def test_a_migration_is_all_or_nothing(open_graph, old, monkeypatch):
    steps = ["CREATE TABLE later (x)", "no statement"]
    monkeypatch.setattr(formats, "FORMAT_VERSION", later := formats.FORMAT_VERSION + 1)
    monkeypatch.setattr(
        formats,
        "MIGRATIONS",
        {**formats.MIGRATIONS, later - 1: lambda db: [db.execute(step) for step in steps]},
    )
    with pytest.raises(StoreError, match="syntax error"):
        open_graph(old)
    steps.pop()
    assert open_graph(old).users() == ["ana", "ben"]
    monkeypatch.undo()
    with pytest.raises(StoreError, match=f"has format {later}"):
        open_graph(old)
