"""A build that other processes share equals one made alone."""

import os
import signal
import subprocess
import sys
from importlib import import_module

import pytest

from personagraph import Extraction, InputError, Mention, PersonaGraph, Settings, check_store
from personagraph.cli import main
from personagraph.indexing.parallel import workers
from tests.helpers import WordEmbedder, assistant, messages, office_talk, snapshot, tastes

pytestmark = pytest.mark.full

TALK = [assistant("Any ingredients you dislike?"), "Olives.", *office_talk(40), {"item": "7", "value": 5}]
USERS = ["ana", "ben", "cy", "dee", "eli", "fay"]
LOG = [event for user in USERS for event in messages(*TALK, user=user)]


class Counting:
    name = "counting"

    def extract(self, turns):
        return [Extraction((Mention(f"{len(turn.event.text or '')} letters"),)) for turn in turns]


def everything(graph):
    return [snapshot(graph.user(user)) for user in graph.users()]


@pytest.fixture(scope="module")
def dask_client():
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(import_module("personagraph.indexing.ingest"), "BATCH_SIZE", 25)


def worker_killer(dask_client):
    """A list with one worker's pid, and a progress listener that kills it once the build is under way."""
    dask_client.wait_for_workers(2)
    victims = [next(iter(dask_client.run(os.getpid).values()))]

    def kill_one(stage, done, total):
        if total and done and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    return victims, kill_one


def built_alone(open_graph, **options):
    graph = open_graph(**options)
    graph.ingest(LOG)
    return everything(graph)


def test_a_local_worker_changes_nothing(monkeypatch):
    monkeypatch.setattr(workers, "TEXTS_PER_WORKER", 10)
    with (
        PersonaGraph(":memory:", settings=Settings(workers=1)) as shared,
        PersonaGraph(":memory:", settings=Settings(workers=0)) as single,
    ):
        for graph in (shared, single):
            graph.ingest(LOG)
        assert everything(shared) == everything(single)


def test_workers_do_not_run_a_script_again_that_has_no_guard(tmp_path):
    script = """
from personagraph import PersonaGraph, Settings
print("started", flush=True)
graph = PersonaGraph(":memory:", nlp="blank:en", settings=Settings(workers=1))
print(graph.ingest({"user": "a", "text": f"note {n}"} for n in range(700)).added)
"""
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["started", "700"], done.stderr


def test_a_cluster_analyses_for_sqlite_even_when_a_worker_is_killed(open_graph, dask_client):
    victims, kill_one = worker_killer(dask_client)
    embedder = WordEmbedder()
    graph = open_graph(embedder=embedder)
    assert graph.ingest(LOG, cluster=dask_client, progress=kill_one).added == len(LOG)
    assert (victims, embedder.seen) == ([], [])
    assert everything(graph) == built_alone(open_graph)


def test_a_rebuild_takes_an_address_and_the_callers_extractors_still_run(open_graph, dask_client, tmp_path):
    open_graph(tmp_path / "a.db").ingest(LOG)
    graph = open_graph(tmp_path / "a.db", extractors=Counting())
    graph.rebuild(cluster=dask_client.scheduler.address)
    assert everything(graph) == built_alone(open_graph, extractors=Counting())


@pytest.mark.real_models
def test_the_command_moves_a_store_to_another_embedder_on_a_cluster(open_graph, dask_client, tmp_path):
    open_graph(tmp_path / "a.db", embedder=WordEmbedder(), nlp="blank:en").ingest(LOG[:5])
    tasks = len(dask_client.get_task_stream())
    with pytest.raises(SystemExit, match="0"):
        main(["rebuild", "--store", str(tmp_path / "a.db"), "--cluster", dask_client.scheduler.address])
    assert len(dask_client.get_task_stream()) > tasks
    assert tastes(open_graph(tmp_path / "a.db").user("ana").preferences()) == {("dislike", "olives")}


def test_a_cluster_analyses_for_neo4j_even_when_a_worker_is_killed(
    open_graph, dask_client, neo4j_uri, cypher
):
    victims, kill_one = worker_killer(dask_client)
    embedder = WordEmbedder()
    graph = open_graph(neo4j_uri, embedder=embedder)
    report = graph.ingest(LOG, cluster=dask_client, progress=kill_one)
    embedded_here = {row.get("text") for row in LOG} & set(embedder.seen)  # names are, for the projection
    assert (report.added, victims, embedded_here) == (len(LOG), [], set())
    assert (everything(graph), check_store(neo4j_uri)) == (built_alone(open_graph), [])
    assert cypher("MATCH (u:PgOutdated) RETURN u.id") == []


def test_what_is_no_cluster_is_named(graph):
    with pytest.raises(InputError, match="cluster= takes a Dask client"):
        graph.ingest(LOG[:1], cluster=7)
