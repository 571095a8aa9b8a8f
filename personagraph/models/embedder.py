"""The Embedder protocol, and how one is chosen."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from personagraph.models.onnx import OnnxEmbedder
from personagraph.models.sentence_transformer import SentenceTransformerEmbedder
from personagraph.records import PersonaGraphError
from personagraph.records.stored import Vectors

DEFAULT_EMBEDDER = OnnxEmbedder.name


@runtime_checkable
class Embedder(Protocol):
    @property
    def name(self) -> str:
        """What a store records, so that it never compares the vectors of two models."""

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """One vector a text. A text's vector should not depend on the others in the call."""


def choose_embedder(choice: str | Embedder | None) -> Embedder:
    if choice is None or choice == DEFAULT_EMBEDDER:
        return OnnxEmbedder()
    if isinstance(choice, str):
        return SentenceTransformerEmbedder(choice)
    if isinstance(choice, Embedder):
        return choice
    raise PersonaGraphError(
        "embedder= takes a sentence-transformers model's name or path, or an object with `name` and "
        f"`embed(texts)`, not a {type(choice).__name__}."
    )


def embed(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """The texts' vectors, checked and of unit length."""
    vectors = np.asarray(embedder.embed(texts), dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise PersonaGraphError(
            f"The embedder {embedder.name!r} must give one finite vector a text. "
            f"For {len(texts)} texts it gave an array of shape {vectors.shape}."
        )
    return unit(vectors)


def unit(vectors: Vectors) -> Vectors:
    """Each row scaled to length 1. A row of zeros stays so."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
