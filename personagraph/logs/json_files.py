"""JSON Lines, and JSON that is or holds a list of records. Both stream."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import count, islice
from typing import IO, Any

import ijson

from personagraph.logs import limits
from personagraph.logs.columns import column_key
from personagraph.logs.files import LogFile
from personagraph.logs.rows import Row
from personagraph.records import PersonaGraphError

# An object with a list under one of these keys only wraps its records. The plain ones count if the
# object has no field of an event beside them.
WRAPPERS = ("batch", "conversations", "Browser History")
PLAIN_WRAPPERS = ("events", "data", "records", "rows", "items", "results", "documents", "logs")
TOO_DEEP = f"the JSON is nested too deeply: over {limits.NESTING} levels."

Tokens = Iterator[tuple[str, Any]]
_DEPTH = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def read_json(file: LogFile, known: Collection[str]) -> Iterator[Row]:
    head = file.head().lstrip()
    wrapper = _wrapper(head, known) if head.startswith("{") else None
    first, _, rest = (part.rstrip() for part in head.partition("\n"))
    if file.suffix in (".jsonl", ".ndjson"):
        is_lines = first not in ("[", "[{", "{")
    else:
        is_lines = not head or (head[0] == "{" and (first[-1] == "}" or rest.startswith("{")))
    return _read_lines(file) if is_lines and not wrapper else _read_values(file, wrapper)


def _read_lines(file: LogFile) -> Iterator[Row]:
    for number, line in enumerate(file.lines(), start=1):
        where = f"{file.name}, line {number}"
        try:
            if line.strip():
                yield _row(where, json.loads(line))
        except json.JSONDecodeError as error:
            yield Row(
                where, {}, f"not valid JSON at column {error.colno} ({error.msg}). Give one object a line."
            )
        except RecursionError:
            yield Row(where, {}, TOO_DEEP)
        except ValueError:
            yield Row(where, {}, "holds a number that is too long.")


def _row(where: str, value: object) -> Row:
    if isinstance(value, dict):
        return Row(where, value)
    return Row(where, {}, f"a JSON {type(value).__name__}, not an object.")


def _wrapper(head: str, known: Collection[str]) -> str | None:
    keys: dict[str, str] = {}
    depth, key = 0, ""
    with suppress(ijson.JSONError, UnicodeError):  # the head may end anywhere
        for token, value in islice(
            ijson.basic_parse(head.encode(errors="replace"), multiple_values=True), 100_000
        ):
            if depth == 1 and token == "map_key":
                key = value
            elif depth == 1 and token != "end_map":
                keys[key] = token
            if not (depth := depth + _DEPTH.get(token, 0)):
                break
    lists = [key for key, token in keys.items() if token == "start_array"]
    is_record = sum(column_key(key) in known for key in keys) > 1
    return next((key for key in lists if key in WRAPPERS or (key in PLAIN_WRAPPERS and not is_record)), None)


def _read_values(file: LogFile, wrapper: str | None) -> Iterator[Row]:
    numbers = count(1)
    with file.text() as text:
        source = _Utf8(file, text)
        tokens = ijson.basic_parse(source, multiple_values=True)
        try:
            for first in _starts(tokens, wrapper):
                where = f"{file.name}, record {next(numbers)}"
                source.unused = 0
                yield _row(where, _value(first, tokens, where, 1))
        except (ijson.JSONError, UnicodeError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise PersonaGraphError(
                f"{file.name}, near line {source.line}: not valid JSON ({cause})"
            ) from error


def _starts(tokens: Tokens, wrapper: str | None) -> Tokens:
    """The first token of each record. The caller takes the record's other tokens before it asks again."""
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
            depth += _DEPTH.get(token, 0)


def _value(first: tuple[str, Any], tokens: Tokens, where: str, depth: int) -> Any:
    token, value = first
    if token not in _DEPTH:
        return float(value) if isinstance(value, Decimal) else value
    if depth > limits.NESTING + 2:
        raise PersonaGraphError(f"{where}: {TOO_DEEP}")
    if token == "start_array":
        return [_value(each, tokens, where, depth + 1) for each in iter(tokens.__next__, ("end_array", None))]
    keys = iter(tokens.__next__, ("end_map", None))
    return {key: _value(next(tokens), tokens, where, depth + 1) for _, key in keys}


class _Utf8:
    """The text as the parser takes it, a line or less at a time, so that an error's line is known."""

    def __init__(self, file: LogFile, text: IO[str]) -> None:
        self.line = self.unused = 0
        self._file = file
        self._text = text
        self._is_at_start = True

    def read(self, size: int) -> bytes:
        piece = self._text.readline(size // 4)
        self.line += self._is_at_start and bool(piece)
        self._is_at_start = piece.endswith("\n") or (self._is_at_start and not piece)
        self.unused += len(piece)
        if self.unused > limits.RECORD_CHARACTERS:
            raise PersonaGraphError(
                f"{self._file.name}: a record of over {limits.RECORD_CHARACTERS:,} characters. Split it."
            )
        return (piece if piece.isascii() else self._file.decoded(piece, f"line {self.line}")).encode()
