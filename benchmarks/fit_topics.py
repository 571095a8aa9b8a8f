"""Fits the default embedder's classifiers of topics and entity types, after their examples have changed."""

from functools import partial
from pathlib import Path

from personagraph.models import choose_embedder, embed
from personagraph.models.topics import BUILT_IN, fit_classifiers

if __name__ == "__main__":
    Path(str(BUILT_IN)).write_bytes(fit_classifiers(partial(embed, choose_embedder(None))))
