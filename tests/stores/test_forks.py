"""A server such as gunicorn with --preload opens the store, and then forks its workers."""

import subprocess
import sys

import pytest

from personagraph import check_store

SCRIPT = """
import os, sys, threading
from personagraph import PersonaGraph
from tests.helpers import WordEmbedder

def opened():
    return PersonaGraph(sys.argv[1], embedder=WordEmbedder(), nlp="blank:en")

graph = opened()
graph.user("ana").add("before", id="before")
stop = threading.Event()
reader = threading.Thread(target=lambda: [graph.users() for _ in iter(stop.is_set, True)])
reader.start()
wait, go = os.pipe()
children = []
for child in range(2):
    if not (pid := os.fork()):
        graph.user("ana").add("early", id=f"{child}-early")
        os.read(wait, 1)
        for number in range(5):
            graph.user("ana").add("late", id=f"{child}-{number}")
        os._exit(0)
    children.append(pid)
stop.set()
reader.join()
graph.close()
with opened() as again:
    os.write(go, b"..")
    again.user("ana").add("parent", id="parent")
assert [os.waitpid(pid, 0)[1] for pid in children] == [0, 0]
with opened() as last:
    print(len(last.user("ana").events()))
"""


def events_after_forking(location):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, location], capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    assert check_store(location) == []
    return int(done.stdout)


def test_every_write_of_parent_and_children_is_kept(tmp_path):
    assert events_after_forking(tmp_path / "users.db") == 14


@pytest.mark.full
def test_on_neo4j_too(neo4j_uri):
    assert events_after_forking(neo4j_uri) == 14
