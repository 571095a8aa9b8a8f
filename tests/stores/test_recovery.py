"""Crashes, full disks, checks and backups."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from personagraph import InputError, StoreError, backup_store, check_store
from tests.helpers import messages, office_talk, snapshot

LOG = messages(*office_talk(500))


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.mark.full
def test_kills_and_concurrent_processes_lose_nothing():
    command = [sys.executable, "-m", "benchmarks.survival", "6", "20"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("Faults: none")) == (0, 2), done.stdout + done.stderr


def test_a_full_disk_keeps_what_was_written_and_a_rerun_finishes(open_graph, tmp_path):
    graph = open_graph(tmp_path / "a.db")
    graph.ingest(LOG[:10])
    connection = graph._services.store._database._connections._writer
    connection.execute("PRAGMA max_page_count = 80")
    with pytest.raises(StoreError, match="disk is full"):
        graph.ingest(LOG)
    kept = len(graph.user("ana").events())
    assert (10 <= kept < len(LOG), check_store(tmp_path / "a.db")) == (True, [])
    assert open_graph(tmp_path / "a.db").ingest(LOG).added == len(LOG) - kept


def test_a_query_does_not_wait_for_a_writer(open_graph, tmp_path):
    graph = open_graph(tmp_path / "a.db")
    graph.ingest(LOG[:10])
    with (
        closing(sqlite3.connect(tmp_path / "a.db", isolation_level=None)) as other,
        ThreadPoolExecutor() as pool,
    ):
        other.execute("BEGIN IMMEDIATE")
        adding = pool.submit(graph.user("ana").add, "Later")
        try:
            assert len(pool.submit(graph.user("ana").search, "login").result(60)) == 10
            assert not adding.done()
        finally:
            other.execute("ROLLBACK")
    assert graph.user("ana").events()[-1] == adding.result()


def test_a_backup_of_a_live_store_is_complete_private_and_never_overwrites(open_graph, tmp_path):
    graph = open_graph(tmp_path / "a.db")
    graph.ingest(LOG[:20])
    backup_store(tmp_path / "a.db", copy := tmp_path / "b.db")
    assert snapshot(open_graph(copy).user("ana")) == snapshot(graph.user("ana"))
    assert copy.stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="does not exist yet"):
        backup_store(tmp_path / "a.db", copy)


def test_a_backup_lacks_what_an_unfinished_forget_has_left(open_graph, tmp_path, monkeypatch):
    graph = open_graph(tmp_path / "a.db")
    graph.ingest(messages({"kind": "purchase", "title": "Zither"}))
    monkeypatch.setattr(type(graph._services.store), "scrub", lambda *_: None)
    graph.forget_user("ana")
    backup_store(tmp_path / "a.db", copy := tmp_path / "b.db")
    assert b"zither" not in copy.read_bytes().lower()


@pytest.mark.parametrize(
    ("damage", "fault", "rebuild_repairs"),
    [
        ("UPDATE events SET record = '{' WHERE id = 'm1'", "a record is damaged", False),
        ("UPDATE events SET vectors = x'00' WHERE id = 'm1'", "a record is damaged", False),
        ("DELETE FROM events WHERE id = 'm1'", "not the one before it", True),
    ],
)
def test_check_finds_damage(open_graph, tmp_path, damage, fault, rebuild_repairs):
    graph = open_graph(path := tmp_path / "a.db")
    graph.ingest(messages("One", "Two", "Three"))
    execute(path, damage)
    assert fault in check_store(path)[0]
    if rebuild_repairs:
        graph.rebuild()
        assert check_store(path) == []
