"""A dataclass of arrays, JSON values and other such dataclasses as a NumPy archive, which holds no code.

A field's name is part of the format. A renamed field keeps its name as `saved_as` metadata, and one whose
metadata is `TRANSIENT` is left out, and gets its default.
"""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from io import BytesIO
from itertools import pairwise
from typing import Any, TypeVar, get_args, get_origin, get_type_hints
from zipfile import BadZipFile

import numpy as np
from msgspec import json
from scipy import sparse

from personagraph.records.packed import PackedList, Table

T = TypeVar("T")

TRANSIENT = {"saved_as": None}
DAMAGE_ERRORS = (ValueError, TypeError, KeyError, EOFError, OSError, NotImplementedError, BadZipFile)

_SPARSE_PARTS = ("data", "indices", "indptr")


def pack(value: object) -> bytes:
    arrays: dict[str, Any] = dict(_arrays(type(value), "", value))
    np.savez(buffer := BytesIO(), **arrays)
    return buffer.getvalue()


def unpack(kind: type[T], packed: bytes) -> T:
    """Raises one of `DAMAGE_ERRORS` if the bytes are not such an archive. Each array has a checksum."""
    with np.load(BytesIO(packed)) as arrays:
        value: T = _value(kind, "", arrays)
    return value


def _arrays(kind: Any, path: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, Table):
        yield from _arrays(list[str], f"{path}.keys", list(value))
        yield from _arrays(PackedList, path, value.all_packed())
    elif is_dataclass(value):
        for name, own_kind, own_path in _saved_fields(kind, path):
            yield from _arrays(own_kind, own_path, getattr(value, name))
    elif isinstance(value, sparse.csr_array):
        yield from (
            (f"{path}.{part}", np.asarray(getattr(value, part))) for part in (*_SPARSE_PARTS, "shape")
        )
    elif isinstance(value, np.ndarray):
        yield path, value
    elif get_args(kind) == (str, np.ndarray):
        yield from _arrays(list[str], f"{path}.keys", list(value))
        yield f"{path}.ends", np.cumsum([0, *map(len, value.values())])
        yield path, np.concatenate(list(value.values()) or [[]])
    else:
        yield (
            path,
            np.frombuffer(json.encode(list(value.items()) if _has_tuple_keys(kind) else value), np.uint8),
        )


def _value(kind: Any, path: str, arrays: Mapping[str, np.ndarray]) -> Any:
    if get_origin(kind) is Table:
        positions = {key: n for n, key in enumerate(_value(list[str], f"{path}.keys", arrays))}
        return Table(positions, _value(PackedList, path, arrays), *get_args(kind))
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(
            **{name: _value(own, own_path, arrays) for name, own, own_path in _saved_fields(kind, path)}
        )
    if kind is sparse.csr_array:
        parts = tuple(arrays[f"{path}.{part}"] for part in _SPARSE_PARTS)
        return sparse.csr_array(parts, tuple(arrays[f"{path}.shape"]))
    if kind is np.ndarray:
        return arrays[path]
    if get_args(kind) == (str, np.ndarray):
        joined, bounds = arrays[path], pairwise(arrays[f"{path}.ends"].tolist())
        keys = _value(list[str], f"{path}.keys", arrays)
        return {key: joined[start:end] for key, (start, end) in zip(keys, bounds, strict=True)}
    if _has_tuple_keys(kind):
        return dict(json.decode(arrays[path].data, type=list[tuple[get_args(kind)]]))  # type: ignore[misc]
    return json.decode(arrays[path].data, type=kind)


def _saved_fields(kind: Any, parent: str) -> Iterator[tuple[str, Any, str]]:
    """Each one's name, type and path."""
    hints = get_type_hints(kind)
    for field in fields(kind):
        if saved_as := field.metadata.get("saved_as", field.name):
            yield field.name, hints[field.name], f"{parent}.{saved_as}"


def _has_tuple_keys(kind: Any) -> bool:
    return get_origin(kind) is Mapping and get_origin(get_args(kind)[0]) is tuple
