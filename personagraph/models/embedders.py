"""The Embedder protocol, the default int8 ONNX model, and sentence-transformers models."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from cachetools import LRUCache
from numpy.typing import ArrayLike

from personagraph.models.loading import (
    FairLock,
    Lazy,
    announce_download,
    configure_hub,
    load_sentence_transformer,
)
from personagraph.models.onnx import load_session, load_tokenizer
from personagraph.records import InputError, ModelError
from personagraph.records.stored import Vectors

Embed = Callable[[Sequence[str]], Vectors]

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
# For less than this, as for the words of a query, starting threads costs more than they gain.
MIN_TEXTS_FOR_THREADS = 12
BATCH_SIZE = 32
DAMAGE_ADVICE = "Delete it, and it is fetched again."


@runtime_checkable
class Embedder(Protocol):
    """Turns texts into vectors. Pass one as `embedder=`."""

    @property
    def name(self) -> str:
        """The identity that a store records, so that it never compares the vectors of two models."""

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """One vector for each text. It should not depend on the other texts in the call."""


def choose_embedder(choice: str | Embedder | None) -> Embedder:
    """The embedder that an `embedder=` argument asks for."""
    if choice is None or choice == DEFAULT_EMBEDDER:
        return OnnxEmbedder()
    if isinstance(choice, str):
        return SentenceTransformerEmbedder(choice)
    if isinstance(choice, Embedder):
        return choice
    raise InputError(
        "embedder= takes a sentence-transformers model's name or path, or an object with `name` and "
        f"`embed(texts)`, not a {type(choice).__name__}."
    )


def embed(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """The texts' vectors, checked and of unit length."""
    vectors = np.asarray(embedder.embed(texts), dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise ModelError(
            f"The embedder {embedder.name!r} must give one finite vector a text. "
            f"For {len(texts)} texts it gave an array of shape {vectors.shape}."
        )
    return normalize(vectors)


def normalize(vectors: Vectors) -> Vectors:
    """Each row scaled to length 1. A row of zeros stays as it is."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


class EmbeddingCache:
    """The vectors of the `capacity` most recently used texts, rounded to float16 as stores keep them."""

    def __init__(self, embed: Embed, capacity: int) -> None:
        self._embed = embed
        self._vectors: LRUCache[str, np.ndarray] = LRUCache(capacity)
        self._lock = threading.Lock()

    def by_text(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        """Each text's vector. Those not cached are embedded outside the lock."""
        wanted = dict.fromkeys(texts)
        with self._lock:
            known = {text: self._vectors[text] for text in wanted if text in self._vectors}
        if new := [text for text in wanted if text not in known]:
            known |= zip(new, (row.astype(np.float16) for row in self._embed(new)), strict=True)
            with self._lock:
                self._vectors.update(known)
        return known

    def matrix(self, texts: Sequence[str]) -> Vectors:
        known = self.by_text(texts)
        return np.array([known[text] for text in texts], np.float32)

    def clear(self) -> None:
        with self._lock:
            self._vectors.clear()


class OnnxEmbedder:
    """The default embedder: all-MiniLM-L6-v2 in int8. Any number of threads can use it at once."""

    name = DEFAULT_EMBEDDER

    def __init__(self) -> None:
        self._tokenizer = Lazy(lambda: _load_tokenizer(_model_file(self.name, "tokenizer.json")))
        self._session = Lazy(
            lambda: load_session(_model_file(self.name, "onnx/model_quantized.onnx"), DAMAGE_ADVICE)
        )

    def embed(self, texts: Sequence[str]) -> Vectors:
        # int8 output depends on the rest of its batch, so each text runs alone, one on each core.
        if len(texts) < MIN_TEXTS_FOR_THREADS:
            return np.stack(list(map(self._embed_one, texts)))
        with ThreadPoolExecutor(cores()) as pool:
            return np.stack(list(pool.map(self._embed_one, texts)))

    def _embed_one(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.get().encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vectors = self._session.get().run(None, inputs)[0][0].mean(axis=0)
        return mean


class SentenceTransformerEmbedder:
    """Any sentence-transformers model. Threads take turns with it, one batch at a time."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model = Lazy(lambda: load_sentence_transformer("SentenceTransformer", "embedder", name))
        self._lock = FairLock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        model = self._model.get()
        longest_first = sorted(texts, key=len, reverse=True)  # so that a batch needs little padding
        vectors: dict[str, Vectors] = {}
        for start in range(0, len(texts), BATCH_SIZE):
            batch = longest_first[start : start + BATCH_SIZE]
            with self._lock:  # encoding reconfigures the shared tokenizer
                vectors |= zip(batch, model.encode(batch, show_progress_bar=False), strict=True)
        return np.array([vectors[text] for text in texts])


def cores() -> int:
    """The number of CPU cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _model_file(repository: str, filename: str) -> Path:
    """The path of a model's file, which is downloaded if it is not in Hugging Face's cache."""
    configure_hub()
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, filename), str):
        return Path(cached)
    announce_download(f"{filename} of the embedder {repository} from Hugging Face")
    try:
        return Path(hf_hub_download(repository, filename))
    except Exception as error:
        raise ModelError(
            f"Could not fetch the embedder {repository} ({type(error).__name__}). "
            f"With a network, run: hf download {repository} tokenizer.json onnx/model_quantized.onnx"
        ) from error


def _load_tokenizer(path: Path) -> Any:
    tokenizer = load_tokenizer(path, DAMAGE_ADVICE)
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer
