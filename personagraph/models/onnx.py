"""The default embedder: all-MiniLM-L6-v2 as int8 ONNX, with no PyTorch."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from personagraph.models.fetching import announce, quiet_hub
from personagraph.models.lazy import Lazy
from personagraph.records import PersonaGraphError
from personagraph.records.stored import Vectors

MAX_TOKENS = 256
WORTH_THREADS = 4


class OnnxEmbedder:
    name = "Xenova/all-MiniLM-L6-v2"

    def __init__(self) -> None:
        self._tokenizer = Lazy(lambda: _load_tokenizer(_model_file(self.name, "tokenizer.json")))
        self._session = Lazy(lambda: _load_session(_model_file(self.name, "onnx/model_quantized.onnx")))

    def embed(self, texts: Sequence[str]) -> Vectors:
        # int8 output depends on the rest of its batch, so each text runs alone, one on each core.
        if len(texts) < WORTH_THREADS:
            return np.stack(list(map(self._embed_one, texts)))
        with ThreadPoolExecutor(cores()) as pool:
            return np.stack(list(pool.map(self._embed_one, texts)))

    def _embed_one(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.get().encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vectors = self._session.get().run(None, inputs)[0][0].mean(axis=0)
        return mean


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _model_file(repository: str, filename: str) -> str:
    """The file from Hugging Face's cache. The network is touched only if it is not there."""
    quiet_hub()
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, filename), str):
        return cached
    announce(f"{filename} of the embedder {repository} from Hugging Face")
    try:
        return hf_hub_download(repository, filename)
    except Exception as error:
        raise PersonaGraphError(
            f"Could not fetch the embedder {repository} ({type(error).__name__}). "
            f"With a network, run: hf download {repository} tokenizer.json onnx/model_quantized.onnx"
        ) from error


def _load_tokenizer(path: str) -> Any:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(path)
    except Exception as error:
        raise _damaged(path) from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def _load_session(path: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise _damaged(path) from error


def _damaged(path: str) -> PersonaGraphError:
    return PersonaGraphError(f"The embedder's file {path} is damaged. Delete it, and it is fetched again.")
