"""One run of benchmarks/peer.py. It imports only the system that it times.

Each system gives two functions: one that ingests events, and one that searches.
"""

import json
import sys
import time
from itertools import groupby
from pathlib import Path


def mem0(folder):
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

    def ingest(events):
        for (user, _), turns in groupby(events, lambda event: (event["user"], event["session"])):
            messages = [{"role": "user", "content": turn["text"], "name": turn["speaker"]} for turn in turns]
            memory.add(messages, user_id=user, infer=False)

    return ingest, lambda user, query: memory.search(query, filters={"user_id": user}, top_k=10)["results"]


def personagraph(folder):
    """Its ingest includes starting workers, and each user's first context, which builds the graph."""
    from personagraph import PersonaGraph

    graph = PersonaGraph(folder / "users.db")

    def ingest(events):
        graph.ingest(events)
        for user in {event["user"] for event in events}:
            graph.user(user).context("What happened lately?")

    return ingest, lambda user, query: graph.user(user).search(query, k=10)


def models(_):
    """spaCy's whole pipeline and then the embedder, in one process. A search only embeds the query."""
    import spacy

    from personagraph.models import DEFAULT_PIPELINE, choose_embedder
    from personagraph.models.nlp.download import locate_pipeline

    nlp, embedder = spacy.load(locate_pipeline(DEFAULT_PIPELINE)), choose_embedder(None)

    def ingest(events):
        texts = [event["text"] for event in events]
        for start in range(0, len(texts), 64):
            list(nlp.pipe(texts[start : start + 64]))
            embedder.embed(texts[start : start + 64])

    return ingest, lambda _, query: embedder.embed([query])


def timed(call, *arguments):
    start = time.perf_counter()
    result = call(*arguments)
    return time.perf_counter() - start, result


def main(system, folder):
    work = json.loads((folder / "work.json").read_text())
    ingest, search = {each.__name__: each for each in (mem0, personagraph, models)}[system](folder)
    ingest([work["events"][0] | {"user": "warm-up"}])
    seconds, _ = timed(ingest, work["events"])
    searches, found = zip(*(timed(search, *question) for question in work["questions"]), strict=True)
    if not all(map(len, found)):
        sys.exit(f"{system} found nothing for some questions.")
    (folder / "times.json").write_text(json.dumps([seconds, searches]))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
