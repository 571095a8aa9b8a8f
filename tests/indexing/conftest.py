from functools import cache

import pytest


class CachingEmbedder:
    def __init__(self, embedder):
        self.name = embedder.name
        self._embed_one = cache(lambda text: embedder.embed([text])[0])

    def embed(self, texts):
        return list(map(self._embed_one, texts))


@pytest.fixture(scope="session")
def cached_models(models):
    """The real models, for tests that open hundreds of graphs on a few texts. Each is embedded only once."""
    return {**models, "embedder": CachingEmbedder(models["embedder"])}
