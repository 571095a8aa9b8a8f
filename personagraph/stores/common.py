"""What both stores share: the encoding of vectors and records, and the errors that either can raise."""

from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np
from msgspec import json

from personagraph.records import StoreError

# Little-endian float16, one row after another.
VECTOR_TYPE = "<f2"


def vector_bytes(vectors: np.ndarray) -> bytes:
    return vectors.astype(VECTOR_TYPE).tobytes()


def read_vector(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, VECTOR_TYPE)


def read_vectors(blob: bytes, count: int) -> np.ndarray:
    return read_vector(blob).reshape((count, -1 if blob else 0))


def to_json(record: object) -> str:
    """Without the fields that have their defaults."""
    return json.encode(_without_defaults(record), enc_hook=_from_numpy).decode()


def _without_defaults(value: Any) -> Any:
    kind: type = type(value)
    if kind is tuple:
        return list(map(_without_defaults, value))
    if (defaults := _defaults(kind)) is None:
        return value
    return {
        name: each if type(each) is str else _without_defaults(each)
        for name, default in defaults
        if (each := getattr(value, name)) != default
    }


@cache
def _defaults(kind: type) -> list[tuple[str, object]] | None:
    if not is_dataclass(kind):
        return None
    return [
        (f.name, f.default if f.default_factory is MISSING else f.default_factory()) for f in fields(kind)
    ]


def _from_numpy(value: Any) -> Any:
    """An extractor of the caller's may give NumPy's numbers and strings."""
    return value.item()


class BusyError(StoreError):
    """The wait for another connection timed out."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name}: another program has held it for too long. End that, and try again.")


def closed_error(name: str) -> StoreError:
    return StoreError(f"{name}: the graph is closed. Open it again.")


def damaged_error(name: str) -> StoreError:
    return StoreError(f"{name}: a record is damaged. Restore a backup.")


def format_error(name: str, found: object, supported: int) -> StoreError:
    return StoreError(
        f"{name}: the store has format {found}, and this personagraph reads format {supported}. "
        "Upgrade personagraph."
    )
