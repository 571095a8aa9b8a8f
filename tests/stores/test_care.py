"""Crashes, full disks, checks, backups and upgrades."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from personagraph import PersonaGraphError, backup_store, check_store
from personagraph.stores.sqlite import formats
from tests.helpers import WordEmbedder, ids, messages, office_talk, snapshot, tastes

FORMATS = Path(__file__).with_name("formats")
LOG = messages(*office_talk(500))


@pytest.fixture
def open_light(open_graph):
    return lambda path: open_graph(path, embedder=WordEmbedder(), nlp="blank:en")


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.mark.full
def test_kills_and_crowds_of_processes_lose_nothing():
    command = [sys.executable, "-m", "benchmarks.survival", "6", "20"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("Faults: none")) == (0, 2), done.stdout + done.stderr


def test_a_full_disk_keeps_what_was_written_and_a_rerun_finishes(open_light, tmp_path):
    graph = open_light(tmp_path / "a.db")
    graph.ingest(LOG[:10])
    connection = graph._writer.store._database._writer.connection
    connection.execute("PRAGMA max_page_count = 80")
    with pytest.raises(PersonaGraphError, match="disk is full"):
        graph.ingest(LOG)
    kept = len(graph.user("ana").events())
    assert (10 <= kept < len(LOG), check_store(tmp_path / "a.db")) == (True, [])
    assert open_light(tmp_path / "a.db").ingest(LOG).added == len(LOG) - kept


def test_a_query_does_not_wait_for_a_writer(open_light, tmp_path):
    graph = open_light(tmp_path / "a.db")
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


def test_a_backup_of_a_live_store_is_whole_private_and_never_overwrites(open_light, tmp_path):
    graph = open_light(tmp_path / "a.db")
    graph.ingest(LOG[:20])
    backup_store(tmp_path / "a.db", copy := tmp_path / "b.db")
    assert snapshot(open_light(copy).user("ana")) == snapshot(graph.user("ana"))
    assert copy.stat().st_mode & 0o077 == 0
    with pytest.raises(PersonaGraphError, match="does not exist yet"):
        backup_store(tmp_path / "a.db", copy)


@pytest.mark.parametrize(
    ("harm", "fault", "is_mended"),
    [
        ("UPDATE events SET record = '{' WHERE id = 'm1'", "a record is damaged", False),
        ("UPDATE events SET vectors = x'00' WHERE id = 'm1'", "a record is damaged", False),
        ("DELETE FROM events WHERE id = 'm1'", "not the one before it", True),
    ],
)
def test_check_finds_damage(open_light, tmp_path, harm, fault, is_mended):
    graph = open_light(path := tmp_path / "a.db")
    graph.ingest(messages("One", "Two", "Three"))
    execute(path, harm)
    assert fault in check_store(path)[0]
    if is_mended:
        graph.rebuild()
        assert check_store(path) == []


@pytest.mark.parametrize("version", range(1, formats.FORMAT_VERSION + 1))
def test_a_store_of_each_format_opens_whole(open_graph, tmp_path, version):
    """Each holds the same made-up log, built with WordEmbedder."""
    graph = open_graph(shutil.copy(FORMATS / f"{version}.sqlite", tmp_path), embedder=WordEmbedder())
    ana = graph.user("ana")
    assert (graph.users(), ids(ana.events())[:2]) == (["ana", "ben"], ["m0", "m2"])
    assert tastes(ana.preferences()) == {("like", "jazz"), ("like", "Blue Notes")}
    assert ana.search_documents("blue notes")[0].id == "d"
    report = graph.ingest([*messages("I love jazz.", "Forget this."), {"user": "ben", "text": "No id."}])
    assert (report.added, report.unchanged, report.skipped) == (0, 2, 1)


def test_a_migration_is_all_or_nothing(open_graph, tmp_path, monkeypatch):
    path = shutil.copy(FORMATS / "1.sqlite", tmp_path)
    steps = ["CREATE TABLE later (x)", "no statement"]
    monkeypatch.setattr(formats, "FORMAT_VERSION", 2)
    monkeypatch.setattr(formats, "MIGRATIONS", {1: lambda db: [db.execute(step) for step in steps]})
    with pytest.raises(PersonaGraphError, match="syntax error"):
        open_graph(path, embedder=WordEmbedder())
    steps.pop()
    assert open_graph(path, embedder=WordEmbedder()).users() == ["ana", "ben"]
    monkeypatch.undo()
    with pytest.raises(PersonaGraphError, match="has format 2"):
        open_graph(path, embedder=WordEmbedder())
