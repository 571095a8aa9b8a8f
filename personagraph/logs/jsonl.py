"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator
from pathlib import Path

from personagraph.logs.files import read_lines
from personagraph.logs.rows import Row


def read_jsonl(path: Path) -> Iterator[Row]:
    for number, line in enumerate(read_lines(path), start=1):
        if line.strip():
            yield _row(f"{path}, line {number}", line)


def _row(where: str, line: str) -> Row:
    try:
        cells = json.loads(line)
    except json.JSONDecodeError as error:
        return Row(
            where, {}, f"not valid JSON at column {error.colno} ({error.msg}). Give one object a line."
        )
    except (RecursionError, ValueError):
        return Row(where, {}, "the JSON is nested too deeply, or holds a number that is too long.")
    if not isinstance(cells, dict):
        return Row(where, {}, f"a JSON {type(cells).__name__}, not an object. Give one object a line.")
    return Row(where, cells)
