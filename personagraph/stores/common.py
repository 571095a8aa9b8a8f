"""What both stores share: the encoding of vectors and records, and the errors that either can raise."""

from typing import Any

import numpy as np
from pydantic import TypeAdapter

from personagraph.records import StoreError

# Little-endian float16, one row after another.
VECTOR_TYPE = "<f2"


def vector_bytes(vectors: np.ndarray) -> bytes:
    return vectors.astype(VECTOR_TYPE).tobytes()


def read_vector(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, VECTOR_TYPE)


def read_vectors(blob: bytes, count: int) -> np.ndarray:
    return read_vector(blob).reshape((count, -1 if blob else 0))


def to_json(adapter: TypeAdapter[Any], record: object) -> str:
    return adapter.dump_json(record, exclude_defaults=True).decode()


def closed_error(name: str) -> StoreError:
    return StoreError(f"{name}: the graph is closed. Open it again.")


def damaged_error(name: str) -> StoreError:
    return StoreError(f"{name}: a record is damaged. Restore a backup.")


def format_error(name: str, found: object, supported: int) -> StoreError:
    return StoreError(
        f"{name}: the store has format {found}, and this personagraph reads format {supported}. "
        "Upgrade personagraph."
    )
