"""Vectors as every store keeps them: little-endian float16, one row after another."""

import numpy as np

VECTOR_TYPE = "<f2"


def vector_bytes(vectors: np.ndarray) -> bytes:
    return vectors.astype(VECTOR_TYPE).tobytes()


def read_vector(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, VECTOR_TYPE)


def read_vectors(blob: bytes, count: int) -> np.ndarray:
    return read_vector(blob).reshape((count, -1 if blob else 0))
