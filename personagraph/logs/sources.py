"""Choosing the reader for a source."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from personagraph.logs.delimited import read_delimited
from personagraph.logs.jsonl import read_jsonl
from personagraph.logs.objects import read_frame, read_objects
from personagraph.logs.pages import SUFFIXES, read_pages
from personagraph.logs.rows import Row
from personagraph.records import PersonaGraphError

LogSource: TypeAlias = str | os.PathLike[str] | Iterable[Any]

READERS: Mapping[str, Callable[[Path], Iterator[Row]]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "jsonl": read_jsonl,
    "ndjson": read_jsonl,
}


def read_rows(source: LogSource, format: str | None = None) -> Iterator[Row]:
    if isinstance(source, str | os.PathLike):
        return _read_file(_existing(source), format)
    if hasattr(source, "itertuples"):
        return read_frame(source)
    if isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        return read_objects(source)
    raise PersonaGraphError(
        f"Cannot import a {type(source).__name__}. Give a path, a DataFrame or a list of records."
    )


def read_documents(source: LogSource, format: str | None = None) -> Iterator[Row]:
    """Also from a text or Markdown file, or a folder of them."""
    if isinstance(source, str | os.PathLike) and not format:
        path = _existing(source)
        if path.is_dir() or path.suffix.lower() in SUFFIXES:
            return read_pages(path)
    return read_rows(source, format)


def _existing(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise PersonaGraphError(f"{path}: no such file. Check the path.")
    return path


def _read_file(path: Path, format: str | None) -> Iterator[Row]:
    if path.is_dir():
        raise PersonaGraphError(f"{path}: a folder. Give a file inside it.")
    name = (format or path.suffix).lower().lstrip(".")
    if name not in READERS:
        raise PersonaGraphError(
            f"{path}: unknown format {name!r}. Name one of {', '.join(READERS)} with format= (--format)."
        )
    return READERS[name](path)
