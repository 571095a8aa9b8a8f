"""A fitted model as bytes: a NumPy archive, which unlike a pickle cannot carry code."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from io import BytesIO
from typing import Any, TypeVar, get_type_hints

import numpy as np
from scipy import sparse

T = TypeVar("T")

_SPARSE_PARTS = ("data", "indices", "indptr")


def pack(model: object) -> bytes:
    """The model is a dataclass of arrays, sparse arrays, JSON values and other such dataclasses."""
    arrays: dict[str, Any] = _arrays(model, "")
    np.savez(buffer := BytesIO(), **arrays)
    return buffer.getvalue()


def unpack(kind: type[T], packed: bytes) -> T:
    with np.load(BytesIO(packed)) as arrays:
        model: T = _value(kind, "", arrays)
    return model


def _arrays(value: Any, path: str) -> dict[str, np.ndarray]:
    if is_dataclass(value):
        parts = (_arrays(getattr(value, field.name), f"{path}.{field.name}") for field in fields(value))
        return {name: array for part in parts for name, array in part.items()}
    if isinstance(value, sparse.csr_array):
        return {f"{path}.{part}": np.asarray(getattr(value, part)) for part in (*_SPARSE_PARTS, "shape")}
    if isinstance(value, np.ndarray):
        return {path: value}
    return {path: np.frombuffer(json.dumps(value).encode(), np.uint8)}


def _value(kind: Any, path: str, arrays: Mapping[str, np.ndarray]) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(*(_value(hints[field.name], f"{path}.{field.name}", arrays) for field in fields(kind)))
    if kind is sparse.csr_array:
        parts = tuple(arrays[f"{path}.{part}"] for part in _SPARSE_PARTS)
        return sparse.csr_array(parts, tuple(arrays[f"{path}.shape"]))
    return arrays[path] if kind is np.ndarray else json.loads(arrays[path].tobytes())
