"""Streaming readers for JSON Lines, and for JSON that is or contains a list of records."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import count, islice
from typing import IO, Any

import ijson

from personagraph.logs.cells import MAX_NESTING
from personagraph.logs.columns import column_key
from personagraph.logs.io.files import MAX_RECORD_CHARACTERS, LogFile
from personagraph.logs.rows import Row
from personagraph.records import InputError

# A top-level object may hold its records in a list under one of these keys. A generic key counts only if
# the object does not look like a record itself.
WRAPPER_KEYS = ("batch", "conversations", "Browser History")
GENERIC_WRAPPER_KEYS = ("events", "data", "records", "rows", "items", "results", "documents", "logs")
MAX_HEAD_TOKENS = 100_000
TOO_DEEP = f"the JSON is nested too deeply: over {MAX_NESTING} levels."

Tokens = Iterator[tuple[str, Any]]
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def read_json(file: LogFile, known: Collection[str]) -> Iterator[Row]:
    head = file.head().lstrip()
    wrapper = _find_wrapper_key(head, known) if head.startswith("{") else None
    first, _, rest = (part.rstrip() for part in head.partition("\n"))
    if file.suffix in (".jsonl", ".ndjson"):
        is_lines = first not in ("[", "[{", "{")
    else:
        is_lines = not head or (head[0] == "{" and (first[-1] == "}" or rest.startswith("{")))
    return _read_lines(file) if is_lines and not wrapper else _read_stream(file, wrapper)


def _read_lines(file: LogFile) -> Iterator[Row]:
    for number, line in enumerate(file.lines(), start=1):
        where = f"{file.name}, line {number}"
        try:
            if line.strip():
                yield _to_row(where, json.loads(line))
        except json.JSONDecodeError as error:
            fault = f"not valid JSON at column {error.colno} ({error.msg}). Give one object a line."
            yield Row(where, {}, fault)
        except RecursionError:
            yield Row(where, {}, TOO_DEEP)
        except ValueError:
            yield Row(where, {}, "holds a number that is too long.")


def _to_row(where: str, value: object) -> Row:
    if isinstance(value, dict):
        return Row(where, value)
    return Row(where, {}, f"a JSON {type(value).__name__}, not an object.")


def _find_wrapper_key(head: str, known: Collection[str]) -> str | None:
    """Return the key under which the top-level object holds its records, if there is one."""
    tokens = ijson.basic_parse(head.encode(errors="replace"), multiple_values=True)
    keys: dict[str, str] = {}
    depth, key = 0, ""
    with suppress(ijson.JSONError, UnicodeError):  # the head may end anywhere
        for token, value in islice(tokens, MAX_HEAD_TOKENS):
            if depth == 1 and token == "map_key":
                key = value
            elif depth == 1 and token != "end_map":
                keys[key] = token
            if not (depth := depth + _DEPTH_CHANGE.get(token, 0)):
                break
    is_record = sum(column_key(key) in known for key in keys) > 1
    wrappers = WRAPPER_KEYS if is_record else WRAPPER_KEYS + GENERIC_WRAPPER_KEYS
    return next((key for key, token in keys.items() if token == "start_array" and key in wrappers), None)


def _read_stream(file: LogFile, wrapper: str | None) -> Iterator[Row]:
    numbers = count(1)
    with file.text() as text:
        source = _LineCountingStream(file, text)
        tokens = ijson.basic_parse(source, multiple_values=True)
        try:
            for first in _record_starts(tokens, wrapper):
                where = f"{file.name}, record {next(numbers)}"
                source.record_length = 0
                yield _to_row(where, _build_value(first, tokens, where, 1))
        except (ijson.JSONError, UnicodeError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"{file.name}, near line {source.line}: not valid JSON ({cause})") from error


def _record_starts(tokens: Tokens, wrapper: str | None) -> Tokens:
    """Yield the first token of each record. The caller must consume the rest of that record."""
    depth, key, is_inside = 0, None, False
    for token, value in tokens:
        if is_inside and token != "end_array":
            yield token, value
        elif token == "start_array" and (depth, key) == ((1, wrapper) if wrapper else (0, None)):
            is_inside = True
        elif is_inside:
            is_inside = False
        elif not wrapper:
            yield token, value
        else:
            key = value if token == "map_key" and depth == 1 else key
            depth += _DEPTH_CHANGE.get(token, 0)


def _build_value(first: tuple[str, Any], tokens: Tokens, where: str, depth: int) -> Any:
    token, value = first
    if token not in _DEPTH_CHANGE:
        return float(value) if isinstance(value, Decimal) else value
    if depth > MAX_NESTING + 2:
        raise InputError(f"{where}: {TOO_DEEP}")
    if token == "start_array":
        return [
            _build_value(each, tokens, where, depth + 1)
            for each in iter(tokens.__next__, ("end_array", None))
        ]
    keys = iter(tokens.__next__, ("end_map", None))
    return {key: _build_value(next(tokens), tokens, where, depth + 1) for _, key in keys}


class _LineCountingStream:
    """Feeds the parser UTF-8, at most a line at a time, so that an error's line number is known."""

    def __init__(self, file: LogFile, text: IO[str]) -> None:
        self.line = self.record_length = 0
        self._file = file
        self._text = text
        self._is_at_start = True

    def read(self, size: int) -> bytes:
        piece = self._text.readline(size // 4)
        self.line += self._is_at_start and bool(piece)
        self._is_at_start = piece.endswith("\n") or (self._is_at_start and not piece)
        self.record_length += len(piece)
        if self.record_length > MAX_RECORD_CHARACTERS:
            name = self._file.name
            raise InputError(f"{name}: a record of over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
        self._file.check_decoded(piece, self.line)
        return piece.encode()
