"""From a question to the statements that it needs: "Book me a hotel" leads to "stairs are hard for me"."""

from functools import cache

import numpy as np

from personagraph.models.embedders import DEFAULT_EMBEDDER, normalize
from personagraph.models.onnx import load_array
from personagraph.models.questions.network import ADVICE, WEIGHTS
from personagraph.records.stored import Vectors

FILE = WEIGHTS / "needs.npy"
# The model is fitted to the vectors of one embedder, which has two names.
EMBEDDERS = (DEFAULT_EMBEDDER, "sentence-transformers/all-MiniLM-L6-v2")
KERNEL_SHARPNESS = 4
# The rest of the result is the question itself.
PREDICTED_SHARE = 0.8


def needs_vector(question: Vectors, embedder: str, *, is_request: bool) -> Vectors | None:
    """By kernel regression, a vector like those of what matters to a request, or answers a question."""
    if embedder not in EMBEDDERS:
        return None
    centres, effects = _arrays()[int(is_request)]
    return blended(np.einsum("c,cd", kernel(question, centres), effects), question)


def blended(predicted: Vectors, questions: Vectors) -> Vectors:
    return normalize(PREDICTED_SHARE * normalize(predicted) + (1 - PREDICTED_SHARE) * questions)


def kernel(questions: Vectors, centres: Vectors) -> Vectors:
    """Not by `@`, after which BLAS's threads would keep every other core spinning between queries."""
    return np.asarray(np.exp(KERNEL_SHARPNESS * (np.einsum("...d,cd", questions, centres) - 1)))


@cache
def _arrays() -> Vectors:
    return load_array(FILE, ADVICE).astype(np.float32)
