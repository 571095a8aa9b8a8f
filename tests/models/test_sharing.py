"""One user's large job holds a shared model for one batch at a time."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from personagraph.models import Pipeline, choose_embedder, embedders

TIMEOUT = 60


class PausedModel:
    """Stands in for spaCy and sentence-transformers. It records batches, and pauses in the first."""

    def __init__(self):
        self.meta = {"lang": "xx", "name": "paused"}
        self.vocab = Vocab()
        self.batches, self.started, self.resume = [], threading.Event(), threading.Event()

    def pipe(self, texts, **_):
        self.batches.append(texts)
        self.started.set()
        assert self.resume.wait(TIMEOUT)
        return [Doc(self.vocab, [text] if text else [], [False] * bool(text)) for text in texts]

    def encode(self, texts, **_):
        return [[len(doc.text)] for doc in self.pipe(texts)]


@pytest.fixture(params=["pipeline", "embedder"])
def shared(request, monkeypatch):
    model = PausedModel()
    monkeypatch.setattr(embedders, "load_sentence_transformer", lambda *_: model)
    wrapper = Pipeline(model) if request.param == "pipeline" else choose_embedder("paused")
    run = wrapper.parse if request.param == "pipeline" else wrapper.embed
    return SimpleNamespace(model=model, run=run, has_waiter=wrapper._lock._next_in_line.locked)


def test_a_short_call_runs_after_the_current_batch_of_a_large_one(shared):
    texts = ["x" * (number % 50) for number in range(500)]
    with ThreadPoolExecutor(2) as pool:
        large = pool.submit(shared.run, texts)
        assert shared.model.started.wait(TIMEOUT)
        short = pool.submit(shared.run, ["short"])
        while not (shared.has_waiter() or short.done()):
            pass
        shared.model.resume.set()
    assert shared.model.batches[1] == ["short"]
    assert len(shared.model.batches) > 2
    assert [len(row.text) if isinstance(row, Doc) else row[0] for row in large.result()] == list(
        map(len, texts)
    )


def test_long_texts_are_parsed_in_smaller_batches():
    model = PausedModel()
    model.resume.set()
    Pipeline(model).parse(["x" * 30_000, *["x" * 9_000] * 3])
    assert list(map(len, model.batches)) == [1, 2, 1]
