"""Writes store.sqlite and store.neo4j.json from made-up data. Only the release's code may write them.

Copy this folder into a checkout of commit 3e4a9c7, and run `python -m tests.release.make_stores` there.
It needs the default spaCy pipeline, and Java and Maven for Neo4j.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from personagraph import PersonaGraph
from tests.neo4j_server import Server
from tests.neo4j_server.fixtures import run_cypher
from tests.release import neo4j_dump
from tests.release.made_up import DOCUMENTS, LOG, HashEmbedder, ScriptedLLM

HERE = Path(__file__).parent


def fill(store, auth=None):
    llm = ScriptedLLM()
    with PersonaGraph(store, auth=auth, embedder=HashEmbedder(), extractors=llm, summarizer=llm) as graph:
        graph.add_documents(DOCUMENTS)
        graph.ingest(LOG)
        graph.remove_documents(["recalled"])
        ana = graph.user("ana")
        ana.correct("jazz", "dislike")
        ana.forget(event="a10")
        # Forgetting drops saved work, so the calls that save some come last.
        ana.communities()  # the communities and their summaries
        ana.context("What do I like to eat?")  # the vectors of names
        ana.recommend()  # the crowd's models
        graph.cohorts()


if __name__ == "__main__":
    (HERE / "store.sqlite").unlink(missing_ok=True)
    fill(HERE / "store.sqlite")
    with TemporaryDirectory() as home, Server(home, "made-up-password") as server:
        fill(server.uri, server.auth)
        neo4j_dump.dump(partial(run_cypher, server.uri, server.auth), HERE / "store.neo4j.json")
