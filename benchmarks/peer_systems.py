"""One run of benchmarks/peer.py. It imports only the system that it times.

Each system gives two functions: one that ingests the events, and one that searches.
"""

import json
import sys
import time
from itertools import groupby
from pathlib import Path


def mem0(folder, events):
    """With no LLM it builds no graph. Its client wants a key all the same, and gets a closed local port."""
    from mem0 import Memory

    vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": 384, "on_disk": True}
    memory = Memory.from_config(
        {
            "embedder": {
                "provider": "huggingface",
                "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"},
            },
            "vector_store": {"provider": "qdrant", "config": vectors},
            "llm": {
                "provider": "openai",
                "config": {"api_key": "none", "openai_base_url": "http://127.0.0.1:1"},
            },
            "history_db_path": str(folder / "history.db"),
        }
    )

    def ingest():
        for (user, _), turns in groupby(events, lambda event: (event["user"], event["session"])):
            messages = [{"role": "user", "content": turn["text"], "name": turn["speaker"]} for turn in turns]
            memory.add(messages, user_id=user, infer=False)

    return ingest, lambda user, query: memory.search(query, filters={"user_id": user}, top_k=10)["results"]


def personagraph(folder, events):
    """Its ingest includes loading the models, which mem0 has done beforehand."""
    from personagraph import PersonaGraph

    graph = PersonaGraph(folder / "users.db")

    def ingest():
        graph.ingest(events)
        for user in graph.users():
            graph.user(user).context("What happened lately?")

    return ingest, lambda user, query: graph.user(user).search(query, k=10)


def models(_, events):
    """spaCy's whole pipeline and then the embedder, in one process. A search only embeds the query."""
    from personagraph.models import Pipeline, choose_embedder

    pipeline, embedder, texts = Pipeline(), choose_embedder(None), [event["text"] for event in events]

    def ingest():
        for start in range(0, len(texts), 64):
            pipeline.parse(texts[start : start + 64])
            embedder.embed(texts[start : start + 64])

    return ingest, lambda _, query: embedder.embed([query])


def timed(call, *arguments):
    start = time.perf_counter()
    result = call(*arguments)
    return time.perf_counter() - start, result


def main(system, folder):
    work = json.loads((folder / "work.json").read_text())
    ingest, search = {each.__name__: each for each in (mem0, personagraph, models)}[system](
        folder, work["events"]
    )
    seconds, _ = timed(ingest)
    searches, found = zip(*(timed(search, *question) for question in work["questions"]), strict=True)
    if not all(map(len, found)):
        sys.exit(f"{system} found nothing for some questions.")
    (folder / "times.json").write_text(json.dumps([seconds, searches]))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
