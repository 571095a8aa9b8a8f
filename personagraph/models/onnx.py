"""Loading an ONNX model and the files that go with it."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from personagraph.records import ModelError


def load_tokenizer(path: Path, advice: str) -> Any:
    """A tokenizer that neither pads nor cuts, whatever its file says."""
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:
        raise _damaged(path, advice) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def load_session(path: Path, advice: str) -> Any:
    """A session that runs on the calling thread alone, so that many threads can use it at once."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise _damaged(path, advice) from error


def load_array(path: Path, advice: str) -> np.ndarray:
    try:
        return np.asarray(np.load(path))
    except (OSError, ValueError, EOFError) as error:
        raise _damaged(path, advice) from error


def _damaged(path: Path, advice: str) -> ModelError:
    # Hugging Face's cache has links to its files. Deleting a link would only bring the same file back.
    return ModelError(f"The model's file {path.resolve()} is damaged. {advice}")
